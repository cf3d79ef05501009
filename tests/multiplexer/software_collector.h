/* What a test's collector of software events is to count. */
#ifndef SOFTWARE_COLLECTOR_H
#define SOFTWARE_COLLECTOR_H

#include "common/counting/multiplexer.h"
#include "common/event.h"

const struct order *software_order(void);

#endif

/* Settles the collectors' claims (<skopa/ext/claims.h>). */
#ifndef COLLECT_RIVALS_H
#define COLLECT_RIVALS_H

#include <skopa/ext/claims.h>

/* For a host that has `peers`. */
extern const skopa_rivals rivals_extension;

#endif

/* Whether the program is likely enough to use ROCTx to be worth an LD_PRELOAD. */
#ifndef MARKERS_ROCTX_SIGNS_H
#define MARKERS_ROCTX_SIGNS_H

#include <skopa/collector.h>

bool roctx_signs_found(const skopa_launch *launch);

#endif

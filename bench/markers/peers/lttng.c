/* The events of LTTng-UST. */
#include "../bursts.h"

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

void mark_regions(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        lttng_ust_tracepoint(bench, begin, 1);
        lttng_ust_tracepoint(bench, end, 1);
    }
}

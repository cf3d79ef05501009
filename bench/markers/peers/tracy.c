/* The events of Tracy's C API. With no viewer they pile up in its queue. */
#include "../bursts.h"

#include <stdio.h>
#include <stdlib.h>
#include <tracy/TracyC.h>

void mark_regions(uint32_t count)
{
    static uint32_t marked;
    TracyCZoneCtx last = {0};
    for (uint32_t i = 0; i < count; i++) {
        TracyCZoneN(zone, "step", 1);
        TracyCZoneEnd(zone);
        last = zone;
    }
    /* It numbers the zones that it queues, from 1. */
    marked += count;
    if (!last.active || last.id != marked) {
        fprintf(stderr, "Tracy has queued %u zones of %u.\n", last.id, marked);
        exit(1);
    }
}

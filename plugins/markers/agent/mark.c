/* The module's side of <skopa/mark.h>, which the Python module uses too. */
#include "events.h"
#include "module.h"

#define SKOPA_DISABLE /* only its table is wanted */
#include <skopa/mark.h>

static uint64_t start_range(uint32_t name)
{
    uint64_t range = module_new_range();
    events_start(OWN_CATEGORY, name, range);
    return range;
}

static void stop_range(uint64_t range)
{
    events_stop(OWN_CATEGORY, range);
}

SKOPA_EXPORT const skopa_mark_table *skopa_mark_connect(uint32_t version);

const skopa_mark_table *skopa_mark_connect(uint32_t version)
{
    static const skopa_mark_table table = {.size = sizeof table,
                                           .name = module_name,
                                           .begin = events_begin,
                                           .end = events_end,
                                           .instant = events_instant,
                                           .counter = events_counter,
                                           .range_start = start_range,
                                           .range_stop = stop_range,
                                           .pause = module_pause,
                                           .resume = module_resume};
    return version == SKOPA_MARK_VERSION && module_connect() ? &table : NULL;
}

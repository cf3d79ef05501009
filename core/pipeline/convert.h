/* From a stream's own ids and clock to the capture's. An id that its stream never gave becomes 0,
 * so a plugin's mistake cannot put a wrong name on a record or spoil the capture. */
#ifndef PIPELINE_CONVERT_H
#define PIPELINE_CONVERT_H

#include "pipeline/registry.h"
#include "pipeline/timeline.h"

/* A stream's id N is at index N - 1. */
typedef SKOPA_ARRAY(uint32_t) id_table;

struct converter {
    id_table strings;
    id_table tracks;
    id_table stacks;
    struct timeline timeline;
    uint64_t origin;    /* the time on skopa's clock that becomes 0 */
    bool has_stray_ids; /* in a record */
};

/* Records of one schema, `stride` bytes apart, up to before `end`. */
struct record_run {
    skopa_record *first;
    const void *end;
    size_t stride;
};

static inline uint32_t convert_id(const id_table *table, uint64_t id)
{
    return id - 1 < table->count ? table->items[id - 1] : 0;
}

/* Until it has, every time becomes 0. */
static inline bool converter_has_times(const struct converter *converter)
{
    return converter->timeline.ticks_per_second == 0 || converter->timeline.pairs.count > 0;
}

uint64_t convert_time(struct converter *converter, uint64_t ticks);

/* In place. `unselected` is for the field in that role. */
void convert_records(struct converter *converter, const struct registry_entry *entry,
                     struct record_run run, uint64_t unselected);

void converter_free(struct converter *converter);

#endif

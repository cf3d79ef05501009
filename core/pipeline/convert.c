/* A run of records is converted field by field, which keeps each loop's state in registers. */
#include "pipeline/convert.h"

static skopa_record *next(struct record_run run, skopa_record *record)
{
    return (void *)((char *)record + run.stride);
}

static uint64_t *value_at(skopa_record *record, int index)
{
    return &((skopa_value *)(record + 1))[index].u;
}

static inline uint32_t convert_own_id(struct converter *converter, const id_table *table,
                                      uint64_t id)
{
    if (__builtin_expect(id > table->count, 0))
        converter->has_stray_ids = true;
    return convert_id(table, id);
}

static void convert_tracks(struct converter *converter, struct record_run run)
{
    const id_table table = converter->tracks;
    for (skopa_record *record = run.first; record != run.end; record = next(run, record))
        record->track = convert_own_id(converter, &table, record->track);
}

static inline void convert_ids(struct converter *converter, struct record_run run, id_table table,
                               uint64_t fields)
{
    for (; fields; fields &= fields - 1) {
        int index = __builtin_ctzll(fields);
        for (skopa_record *record = run.first; record != run.end; record = next(run, record))
            *value_at(record, index) = convert_own_id(converter, &table, *value_at(record, index));
    }
}

static inline uint64_t run_time(struct converter *converter, uint64_t ticks)
{
    uint64_t time = timeline_convert(&converter->timeline, ticks);
    return time > converter->origin ? time - converter->origin : 0;
}

uint64_t convert_time(struct converter *converter, uint64_t ticks)
{
    return run_time(converter, ticks);
}

static void convert_moments(struct converter *converter, struct record_run run)
{
    for (skopa_record *record = run.first; record != run.end; record = next(run, record))
        record->time = run_time(converter, record->time);
}

static void convert_spans(struct converter *converter, struct record_run run,
                          const struct registry_entry *entry)
{
    int index = __builtin_ctzll(entry->duration);
    bool is_optional = entry->schema->fields[index].flags & SKOPA_FIELD_OPTIONAL;
    for (skopa_record *record = run.first; record != run.end; record = next(run, record)) {
        uint64_t ticks = record->time;
        uint64_t duration = *value_at(record, index);
        uint64_t start = record->time = run_time(converter, ticks);
        if (duration == SKOPA_MISSING_UNSIGNED && is_optional)
            continue;
        uint64_t end = run_time(converter, duration <= ~ticks ? ticks + duration : UINT64_MAX);
        *value_at(record, index) = end > start ? end - start : 0;
    }
}

void convert_records(struct converter *converter, const struct registry_entry *entry,
                     struct record_run run, uint64_t unselected)
{
    convert_tracks(converter, run);
    convert_ids(converter, run, converter->strings, entry->strings);
    convert_ids(converter, run, converter->stacks, entry->stacks);
    if (entry->duration)
        convert_spans(converter, run, entry);
    else
        convert_moments(converter, run);
    if (!entry->unselected)
        return;
    for (skopa_record *record = run.first; record != run.end; record = next(run, record))
        *value_at(record, __builtin_ctzll(entry->unselected)) = unselected;
}

void converter_free(struct converter *converter)
{
    SKOPA_ARRAY_FREE(&converter->strings);
    SKOPA_ARRAY_FREE(&converter->tracks);
    SKOPA_ARRAY_FREE(&converter->stacks);
    SKOPA_ARRAY_FREE(&converter->timeline.pairs);
}

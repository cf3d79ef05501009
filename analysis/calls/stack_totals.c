/* Adding up samples and waits by thread and stack. */
#include "calls/stack_totals.h"

#include "series.h"
#include "table/number.h"

struct stack_totals stack_totals_make(const skopa_catalog *catalog)
{
    return (struct stack_totals){.catalog = catalog,
                                 .window = facts_window(catalog),
                                 .totals.value_size = sizeof(struct stack_total)};
}

void stack_totals_free(struct stack_totals *totals)
{
    skopa_map_free(&totals->totals);
    SKOPA_ARRAY_FREE(&totals->kinds);
}

static bool add(struct stack_totals *totals, struct stack_total place, uint64_t weight)
{
    if (totals->joins_threads)
        place.track = 0;
    const uint32_t key[] = {place.track, place.stack, place.activity, place.reason};
    bool is_new;
    struct stack_total *total = skopa_map_put(&totals->totals, key, sizeof key, &is_new);
    if (!total)
        return false;
    if (is_new)
        *total = place;
    tally_add(&total->tally, weight);
    tally_add(&totals->sums[place.activity], weight);
    return true;
}

static bool add_sample(struct stack_totals *totals, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct stack_total place = {.track = record->track,
                                .stack = (skopa_stack_id)values[SKOPA_SAMPLE_STACK].u,
                                .activity = ACTIVITY_CPU};
    return add(totals, place, values[SKOPA_SAMPLE_WEIGHT].u);
}

static bool add_wait(struct stack_totals *totals, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct span span = {&totals->window, record->time, values[SKOPA_WAIT_DURATION].u,
                        values[SKOPA_WAIT_UNSELECTED].u};
    struct stack_total place = {.track = record->track,
                                .stack = (skopa_stack_id)values[SKOPA_WAIT_STACK].u,
                                .activity = ACTIVITY_WAITING,
                                .reason = (skopa_string_id)values[SKOPA_WAIT_REASON].u};
    uint64_t weight = span_part(&span, values[SKOPA_WAIT_WEIGHT].u);
    return weight == 0 || add(totals, place, weight);
}

static bool add_record(struct stack_totals *totals, const skopa_record *record)
{
    enum published kind;
    if (!published_recall(&totals->kinds, totals->catalog, record->schema, &kind))
        return false;
    if (kind == PUBLISHED_SAMPLES)
        return add_sample(totals, record);
    return kind != PUBLISHED_WAITS || add_wait(totals, record);
}

bool stack_totals_consume(struct stack_totals *totals, const skopa_batch *batch, skopa_error *error)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!add_record(totals, batch->records[i]))
            return skopa_fail_memory(error);
    }
    return true;
}

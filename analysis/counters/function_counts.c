/* Adding up counter_samples. A selection or a window may have taken a thread's previous record
 * away, so a delta's first end is matched by its time. */
#include "counters/function_counts.h"

struct function_counts function_counts_make(const skopa_catalog *catalog)
{
    return (struct function_counts){.catalog = catalog,
                                    .sums.value_size = sizeof(struct function_sums)};
}

void function_counts_free(struct function_counts *counts)
{
    for (uint32_t id = 1; id <= skopa_map_count(&counts->sums); id++)
        free(((struct function_sums *)skopa_map_value(&counts->sums, id))->counts);
    skopa_map_free(&counts->sums);
    skopa_map_free(&counts->functions);
    SKOPA_ARRAY_FREE(&counts->groups);
    SKOPA_ARRAY_FREE(&counts->places);
}

struct function_key function_key_of(const skopa_catalog *catalog, skopa_stack_id id)
{
    const skopa_stack *stack = catalog->stack(catalog, id);
    const skopa_frame *frame = stack ? catalog->frame(catalog, stack->frame) : NULL;
    return (struct function_key){frame ? frame->function : 0, frame ? frame->module : 0};
}

static bool charge(struct function_sums *sums, const skopa_value *deltas, size_t bucket)
{
    size_t count = 0;
    while (count < SKOPA_MAX_GROUP && deltas[count].u != SKOPA_MISSING_UNSIGNED)
        count++;
    if (count == 0 || (sums->counts && count != sums->member_count))
        return true;
    if (!sums->counts && !(sums->counts = calloc(count, sizeof *sums->counts)))
        return false;
    sums->member_count = count;
    sums->deltas++;
    for (size_t i = 0; i < count; i++)
        sums->counts[i][bucket] += (double)deltas[i].u;
    return true;
}

bool function_counts_add(struct function_counts *counts, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    uint32_t index = 0;
    while (index < counts->groups.count &&
           counts->groups.items[index].id != values[SKOPA_COUNTED_GROUP].u)
        index++;
    if (index == FUNCTION_MAX_GROUPS)
        return true;
    const struct function_key name =
        function_key_of(counts->catalog, (skopa_stack_id)values[SKOPA_COUNTED_STACK].u);
    uint32_t function = skopa_map_intern(&counts->functions, &name, sizeof name, NULL);
    const uint32_t key[] = {function, index};
    struct function_group *group = SKOPA_ARRAY_REACH(&counts->groups, index);
    struct function_place *place = SKOPA_ARRAY_REACH(&counts->places, record->track);
    struct function_sums *sums = skopa_map_put(&counts->sums, key, sizeof key, NULL);
    if (!function || !group || !place || !sums)
        return false;

    size_t bucket = values[SKOPA_COUNTED_TURN].u % FUNCTION_BUCKETS;
    uint64_t weight = values[SKOPA_COUNTED_WEIGHT].u;
    group->id = values[SKOPA_COUNTED_GROUP].u;
    if (weight != SKOPA_MISSING_UNSIGNED) {
        group->weights[bucket] += (double)weight;
        sums->weights[bucket] += (double)weight;
        sums->samples++;
        if (counts->period == 0 || weight < counts->period)
            counts->period = weight;
    }
    const struct function_place before = *place;
    *place = (struct function_place){function, record->time};
    uint64_t since = values[SKOPA_COUNTED_SINCE].u;
    if (since == SKOPA_MISSING_UNSIGNED || !before.function || record->time - before.time != since)
        return true;
    sums->crossings += before.function != function;
    return before.function != function || charge(sums, values + SKOPA_COUNTED_COUNTS, bucket);
}

const struct function_sums *function_counts_find(const struct function_counts *counts,
                                                 uint32_t function, size_t group)
{
    const uint32_t key[] = {function, (uint32_t)group};
    return skopa_map_get(&counts->sums, key, sizeof key);
}

/* The spread is kept by Welford's method: a sum of squared nanoseconds soon overflows. */
#include "rocprofv3_stats.h"

#include "table/number.h"

#include <math.h>

struct entry {
    const char *name;
    uint64_t count;
    uint64_t total;
    uint64_t least;
    uint64_t most;
    double mean;
    double squares; /* of the differences from the mean */
};

bool stats_add(struct stats *stats, const char *name, uint64_t duration)
{
    stats->names.value_size = sizeof(struct entry);
    struct entry *entry = skopa_map_put(&stats->names, &name, sizeof name, NULL);
    if (!entry)
        return false;
    entry->name = name;
    entry->least = entry->count++ == 0 || duration < entry->least ? duration : entry->least;
    entry->most = duration > entry->most ? duration : entry->most;
    entry->total = number_sum(entry->total, duration);
    double step = (double)duration - entry->mean;
    entry->mean += step / (double)entry->count;
    entry->squares += step * ((double)duration - entry->mean);
    return true;
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *one = first;
    const struct entry *other = second;
    if (one->total != other->total)
        return one->total > other->total ? -1 : 1;
    return strcmp(one->name, other->name);
}

static bool write_entry(const struct entry *entry, uint64_t total, struct table_sink *sink,
                        skopa_error *error)
{
    const struct cell cells[] = {
        cell_text(entry->name),
        cell_unsigned(entry->count),
        cell_unsigned(entry->total),
        cell_real((double)entry->total / (double)entry->count),
        total ? cell_real((double)entry->total / (double)total * 100) : cell_null(),
        cell_unsigned(entry->least),
        cell_unsigned(entry->most),
        cell_real(entry->count > 1 ? sqrt(entry->squares / (double)(entry->count - 1)) : 0)};
    return sink->row(sink, cells, error);
}

bool stats_write(const struct stats *stats, const char *table_name, struct table_sink *sink,
                 skopa_error *error)
{
    static const struct column columns[] = {{"Name", CELL_TEXT, NULL},
                                            {"Calls", CELL_UNSIGNED, NULL},
                                            {"TotalDurationNs", CELL_UNSIGNED, "ns"},
                                            {"AverageNs", CELL_REAL, "ns"},
                                            {"Percentage", CELL_REAL, "%"},
                                            {"MinNs", CELL_UNSIGNED, "ns"},
                                            {"MaxNs", CELL_UNSIGNED, "ns"},
                                            {"StdDev", CELL_REAL, "ns"}};
    const struct table table = TABLE(table_name, columns);
    SKOPA_ARRAY(struct entry) sorted = {0};
    if (!SKOPA_ARRAY_RESIZE(&sorted, skopa_map_count(&stats->names)))
        return skopa_fail_memory(error);
    uint64_t total = 0;
    for (uint32_t id = 1; id <= sorted.count; id++) {
        sorted.items[id - 1] = *(const struct entry *)skopa_map_value(&stats->names, id);
        total = number_sum(total, sorted.items[id - 1].total);
    }
    SKOPA_ARRAY_SORT(&sorted, compare_entries);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < sorted.count; i++)
        good = write_entry(&sorted.items[i], total, sink, error);
    SKOPA_ARRAY_FREE(&sorted);
    return good && sink->end(sink, error);
}

void stats_free(struct stats *stats)
{
    skopa_map_free(&stats->names);
}

/* Tables of regions, and of the functions inside them. */
#include "regions/region_tables.h"

#include "compare.h"

static int compare_rows(const void *first, const void *second)
{
    const struct region_total *one = ((const struct region_row *)first)->total;
    const struct region_total *other = ((const struct region_row *)second)->total;
    if (!one->open != !other->open)
        return one->open ? -1 : 1;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    int order = compare_text(one->name, other->name);
    return order ? order : compare_text(one->category, other->category);
}

bool region_rows_build(struct region_rows *rows, const struct interiors *interiors,
                       skopa_error *error)
{
    const struct regions *regions = &interiors->profile->regions;
    *rows = (struct region_rows){0};
    if (!SKOPA_ARRAY_RESIZE(&rows->list, regions_count(regions)))
        return skopa_fail_memory(error);
    for (uint32_t id = 1; id <= rows->list.count; id++)
        rows->list.items[id - 1] = (struct region_row){skopa_map_value(&regions->totals, id),
                                                       interiors_get(interiors, id)};
    SKOPA_ARRAY_SORT(&rows->list, compare_rows);
    return true;
}

struct cell region_row_figure(const struct region_row *row, int figure)
{
    const struct durations *durations = &row->total->durations;
    bool any_ended = durations->count > 0;
    switch (figure) {
    case REGION_COUNT:
        return cell_unsigned(durations->count + row->total->open);
    case REGION_TOTAL:
        return cell_if(any_ended, cell_unsigned(row->total->total_ns));
    case REGION_SELF:
        return cell_if(row->interior->has_self, cell_unsigned(row->interior->self_ns));
    case REGION_MIN:
        return cell_if(any_ended, cell_unsigned(durations->least));
    case REGION_MEDIAN:
        return any_ended ? cell_unsigned(durations_median(durations)) : cell_null();
    case REGION_MAX:
        return cell_if(any_ended, cell_unsigned(durations->most));
    default:
        return cell_unsigned(row->total->open);
    }
}

bool region_rows_write_totals(const struct region_rows *rows, size_t limit, struct table_sink *sink,
                              skopa_error *error)
{
    static const struct column columns[] = {{"name", CELL_TEXT, NULL},
                                            {"category", CELL_TEXT, NULL},
                                            {"count", CELL_UNSIGNED, "count"},
                                            {"total_ns", CELL_UNSIGNED, "ns"},
                                            {"self_ns", CELL_UNSIGNED, "ns"},
                                            {"min_ns", CELL_UNSIGNED, "ns"},
                                            {"median_ns", CELL_UNSIGNED, "ns"},
                                            {"max_ns", CELL_UNSIGNED, "ns"},
                                            {"open", CELL_UNSIGNED, "count"},
                                            {"median_status", CELL_TEXT, NULL},
                                            {"hottest_function", CELL_TEXT, NULL}};
    static const struct table table = TABLE("region_totals", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < rows->list.count && i < limit; i++) {
        const struct region_row *row = &rows->list.items[i];
        const struct durations *durations = &row->total->durations;
        const struct cell cells[] = {
            cell_text(row->total->name),
            cell_text(row->total->category),
            region_row_figure(row, REGION_COUNT),
            region_row_figure(row, REGION_TOTAL),
            region_row_figure(row, REGION_SELF),
            region_row_figure(row, REGION_MIN),
            region_row_figure(row, REGION_MEDIAN),
            region_row_figure(row, REGION_MAX),
            region_row_figure(row, REGION_OPEN),
            cell_text(durations->count == 0            ? "missing"
                      : durations_are_exact(durations) ? "exact"
                                                       : "estimated"),
            cell_text(row->interior->functions ? row->interior->functions->name : NULL)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool region_rows_write_functions(const struct region_rows *rows, size_t limit,
                                 struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {
        {"region", CELL_TEXT, NULL},      {"category", CELL_TEXT, NULL},
        {"function", CELL_TEXT, NULL},    {"module", CELL_TEXT, NULL},
        {"self_ns", CELL_UNSIGNED, "ns"}, {"samples", CELL_UNSIGNED, "count"},
        {"share", CELL_REAL, "share"}};
    static const struct table table = TABLE("region_functions", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < rows->list.count && i < limit; i++) {
        const struct region_row *row = &rows->list.items[i];
        for (size_t j = 0; good && j < row->interior->function_count; j++) {
            const struct interior_function *function = &row->interior->functions[j];
            const struct cell cells[] = {
                cell_text(row->total->name),
                cell_text(row->total->category),
                cell_text(function->name),
                cell_text(function->module),
                cell_unsigned(function->samples.weight),
                cell_unsigned(function->samples.count),
                cell_share(function->samples.weight, row->interior->sampled_ns)};
            good = sink->row(sink, cells, error);
        }
    }
    return good && sink->end(sink, error);
}

/* The view `summary` for programs. */
#include "view.h"

#include "gpu/kernel_counters.h"
#include "gpu/pc_tables.h"

/* A CSV file has one header, so this sink turns each cell of several tables into a row. */
struct flattener {
    struct table_sink sink;
    struct table_sink *next;
    const struct table *table;
    uint64_t row;
};

static bool begin_flat(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    (void)error;
    struct flattener *flattener = (struct flattener *)sink;
    flattener->table = table;
    flattener->row = 0;
    return true;
}

static bool add_flat_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct flattener *flattener = (struct flattener *)sink;
    const struct table *table = flattener->table;
    bool good = true;
    flattener->row++;
    for (size_t i = 1; good && i < table->column_count; i++) {
        const struct cell flat[] = {cell_text(table->name), cell_unsigned(flattener->row), cells[0],
                                    cell_text(table->columns[i].name), cells[i]};
        good = flattener->next->row(flattener->next, flat, error);
    }
    return good;
}

static bool end_flat(struct table_sink *sink, skopa_error *error)
{
    (void)sink;
    (void)error;
    return true;
}

/* `flat` is NULL for JSON. */
static struct table_sink *next(struct view *view, struct flattener *flat, const char *name)
{
    return flat ? &flat->sink : view_add_member(view, name);
}

static bool add_gpus(struct view *view, struct flattener *flat, size_t limit, skopa_error *error)
{
    const struct profile *profile = &view->profile;
    return (!gpu_totals_are_present(&profile->gpu) ||
            (gpu_write_kernel_totals(&view->gpu, limit, next(view, flat, "kernel_totals"), error) &&
             gpu_write_busy(&view->gpu, SIZE_MAX, next(view, flat, "gpu_busy"), error))) &&
           (view->pc.samples == 0 ||
            pc_table_write(&view->pc, PC_TABLE_KERNELS, PC_DROP_EMPTY_COLUMNS,
                           next(view, flat, pc_table_name(PC_TABLE_KERNELS)), error)) &&
           (!gpu_readings_are_expected(&profile->gpu_counts.readings) ||
            kernel_counters_write(profile, limit, next(view, flat, "kernel_counters"), error));
}

static bool add_tables(struct view *view, struct flattener *flat, size_t limit, skopa_error *error)
{
    return facts_write_run(view->profile.catalog, next(view, flat, "run"), error) &&
           functions_write(&view->calls, limit, next(view, flat, "functions"), error) &&
           (view->ranks.rows.count == 0 ||
            ranks_write_spread(&view->ranks, limit, next(view, flat, "rank_spread"), error)) &&
           (view->threads.threads.count == 0 ||
            (threads_write_totals(&view->threads, limit, next(view, flat, "thread_totals"),
                                  error) &&
             threads_write_waits(&view->threads, limit, next(view, flat, "wait_totals"), error))) &&
           add_gpus(view, flat, limit, error) &&
           (view->regions.list.count == 0 ||
            region_rows_write_totals(&view->regions, limit, next(view, flat, "region_totals"),
                                     error)) &&
           counters_write(&view->counters, SIZE_MAX, next(view, flat, "counters"), error) &&
           (view->metrics.list.count == 0 ||
            metrics_write(&view->metrics, SIZE_MAX, next(view, flat, "metrics"), error)) &&
           findings_write(&view->findings, next(view, flat, "findings"), error);
}

bool view_add_summary_tables(struct view *view, size_t limit, skopa_error *error)
{
    static const struct column columns[] = {{"section", CELL_TEXT, NULL},
                                            {"row", CELL_UNSIGNED, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            {"field", CELL_TEXT, NULL},
                                            {"value", CELL_TEXT, NULL}};
    static const struct table table = TABLE("summary", columns);
    struct table_sink *sink = &view->renderer.sink;
    if (view->options.format == TABLE_CSV) {
        struct flattener flat = {.sink = {begin_flat, add_flat_row, end_flat}, .next = sink};
        return sink->begin(sink, &table, error) && add_tables(view, &flat, limit, error) &&
               sink->end(sink, error);
    }
    bool good = add_tables(view, NULL, limit, error);
    skopa_buffer_add_text(&view->out, "}\n");
    return good;
}

/* Every table begins with its kernel, and all but that of stalls end with the same five columns. */
#include "gpu/pc_tables.h"

#include <skopa/plugin.h>

#define STALL_COLUMN_COUNT 3

/* clang-format off */
#define KERNEL_COLUMNS {"kernel_index", CELL_UNSIGNED, NULL}, {"kernel", CELL_TEXT, NULL}
#define LINE_COLUMNS                                                                               \
    {"file", CELL_TEXT, NULL}, {"line", CELL_UNSIGNED, NULL}, {"source", CELL_TEXT, NULL}
#define SAMPLE_COLUMNS {"samples", CELL_UNSIGNED, "count"}, {"share", CELL_REAL, "share"}
#define STALL_COLUMNS                                                                              \
    {"issued_share", CELL_REAL, "share"}, {"stall_reason", CELL_TEXT, NULL},                       \
    {"stall_share", CELL_REAL, "share"}

static const struct column kernel_columns[] = {KERNEL_COLUMNS, SAMPLE_COLUMNS, STALL_COLUMNS};
static const struct column instruction_columns[] = {
    KERNEL_COLUMNS, {"code_object", CELL_TEXT, NULL}, {"offset", CELL_UNSIGNED, NULL},
    {"instruction", CELL_TEXT, NULL}, LINE_COLUMNS, SAMPLE_COLUMNS, STALL_COLUMNS};
static const struct column line_columns[] = {
    KERNEL_COLUMNS, LINE_COLUMNS, SAMPLE_COLUMNS, STALL_COLUMNS};
static const struct column stall_columns[] = {
    KERNEL_COLUMNS, {"stall_reason", CELL_TEXT, NULL}, SAMPLE_COLUMNS};
/* clang-format on */

static const struct table tables[PC_TABLES] = {
    [PC_TABLE_INSTRUCTIONS] = TABLE("gpu_sample_instructions", instruction_columns),
    [PC_TABLE_LINES] = TABLE("gpu_sample_lines", line_columns),
    [PC_TABLE_STALLS] = TABLE("gpu_sample_stalls", stall_columns),
    [PC_TABLE_KERNELS] = TABLE("gpu_sample_kernels", kernel_columns)};

const char *pc_table_name(enum pc_table table)
{
    return tables[table].name;
}

static bool write_row(const struct pc_report *report, enum pc_table table, size_t index,
                      const struct pc_row *row, struct table_sink *sink, skopa_error *error)
{
    const struct pc_kernel *kernel = &report->kernels.items[index];
    uint64_t whole = table == PC_TABLE_KERNELS  ? report->samples
                     : table == PC_TABLE_STALLS ? kernel->total.explained
                                                : kernel->total.samples;
    struct cell cells[SKOPA_COUNT_OF(instruction_columns)];
    struct cell *cell = cells;
    *cell++ = cell_unsigned(index);
    *cell++ = cell_text(kernel->name);
    if (table == PC_TABLE_INSTRUCTIONS) {
        *cell++ = cell_text(row->code_object);
        *cell++ = cell_optional(row->offset);
        *cell++ = cell_text(row->instruction);
    }
    if (table == PC_TABLE_INSTRUCTIONS || table == PC_TABLE_LINES) {
        *cell++ = cell_text(row->file);
        *cell++ = cell_optional(row->line);
        *cell++ = cell_text(row->source);
    }
    if (table == PC_TABLE_STALLS)
        *cell++ = cell_text(row->stall_reason);
    *cell++ = cell_unsigned(row->samples);
    *cell++ = cell_share(row->samples, whole);
    *cell++ = cell_share(row->issued, row->explained);
    *cell++ = cell_text(row->stall_reason);
    *cell = cell_if(row->stall_reason != NULL, cell_share(row->stalled, row->explained));
    return sink->row(sink, cells, error);
}

static bool write_kernel(const struct pc_report *report, enum pc_table table, size_t index,
                         struct table_sink *sink, skopa_error *error)
{
    const struct pc_kernel *kernel = &report->kernels.items[index];
    if (table == PC_TABLE_KERNELS)
        return write_row(report, table, index, &kernel->total, sink, error);
    const struct pc_rows *rows = &kernel->levels[table];
    bool good = true;
    for (size_t i = 0; good && i < rows->shown; i++)
        good = write_row(report, table, index, &rows->list.items[i], sink, error);
    return good;
}

bool pc_table_write(const struct pc_report *report, enum pc_table table, enum pc_columns columns,
                    struct table_sink *sink, skopa_error *error)
{
    struct table shape = tables[table];
    if (columns == PC_DROP_EMPTY_COLUMNS && !report->has_stalls && table != PC_TABLE_STALLS)
        shape.column_count -= STALL_COLUMN_COUNT;
    bool good = sink->begin(sink, &shape, error);
    for (size_t i = 0; good && i < report->kernels.count; i++)
        good = !report->kernels.items[i].is_chosen || write_kernel(report, table, i, sink, error);
    return good && sink->end(sink, error);
}

/* Naming a schema's table and columns so that none takes another's place. */
#include "records/layout.h"

#include "compare.h"
#include "published.h"
#include "ranks/jobs.h"

#include <skopa/plugin.h>

#define PREFIX "plugin_"

/* Besides the published schemas. Some are kept for tables to come, so that a vendor's table never
 * has to change its name. */
static const char *const own_tables[] = {"callers",
                                         "copy_totals",
                                         "counter_counts",
                                         "counters",
                                         "counters_collection",
                                         "findings",
                                         "function_lines",
                                         "function_metrics",
                                         "functions",
                                         "gpu_busy",
                                         "gpu_gap_activity",
                                         "gpu_gaps",
                                         "gpu_sample_instructions",
                                         "gpu_sample_kernels",
                                         "gpu_sample_lines",
                                         "gpu_sample_stalls",
                                         "imbalance",
                                         "kernel_counters",
                                         "kernel_totals",
                                         "metrics",
                                         "notices",
                                         "parallelism",
                                         "process_totals",
                                         "processes",
                                         "rank_spread",
                                         "rank_totals",
                                         "ranks",
                                         "region_functions",
                                         "region_totals",
                                         "run",
                                         "stack_frames",
                                         "thread_totals",
                                         "threads",
                                         "top_kernels",
                                         "wait_totals"};

/* Looking past earlier prefixes keeps a renamed table from meeting one that was so named. */
static bool is_reserved(const char *name)
{
    while (strncmp(name, PREFIX, strlen(PREFIX)) == 0)
        name += strlen(PREFIX);
    bool reserved = strncmp(name, "sqlite_", strlen("sqlite_")) == 0;
    for (size_t i = 0; i < SKOPA_COUNT_OF(own_tables); i++)
        reserved |= strcmp(name, own_tables[i]) == 0;
    for (enum published kind = 0; kind < PUBLISHED_NONE; kind++)
        reserved |= strcmp(name, published_schema(kind)->name) == 0;
    return reserved;
}

static char *name_table(const skopa_schema *schema)
{
    bool renamed = published_identify(schema) == PUBLISHED_NONE && is_reserved(schema->name);
    skopa_buffer name = {0};
    skopa_buffer_printf(&name, "%s%s", renamed ? PREFIX : "", schema->name);
    return skopa_buffer_take(&name);
}

/* Names a column `stem` + `suffix`, with as many prefixes as it takes for the name to be new. */
static bool name_column(struct layout *layout, struct column *column, const char *stem,
                        const char *suffix)
{
    skopa_buffer name = {0};
    bool added = false;
    uint32_t id = 1;
    for (size_t prefixes = 0; id && !added; prefixes++) {
        name.size = 0;
        for (size_t i = 0; i < prefixes; i++)
            skopa_buffer_add_text(&name, PREFIX);
        skopa_buffer_printf(&name, "%s%s", stem, suffix);
        id = name.failed ? 0 : skopa_map_intern(&layout->names, name.data, name.size, &added);
    }
    skopa_buffer_free(&name);
    column->name = id ? skopa_map_key(&layout->names, id) : NULL;
    return id != 0;
}

static bool add_column(struct layout *layout, const char *stem, const char *suffix,
                       enum cell_type type, const char *unit)
{
    struct column *column = &layout->columns[layout->table.column_count++];
    *column = (struct column){NULL, type, unit};
    return !stem || name_column(layout, column, stem, suffix);
}

/* A plugin's number is no stack's id, whatever it calls its unit. */
static const char *unit_of(const skopa_field *field)
{
    bool is_ours = is_same_text(field->unit, STACK_UNIT) || is_same_text(field->unit, PACKED_UNIT);
    return is_ours ? NULL : field->unit;
}

/* skopa's own columns are named first, and the fields' own are left for later. */
static bool add_columns(struct layout *layout)
{
    static const enum cell_type types[] = {[SKOPA_TYPE_UNSIGNED] = CELL_UNSIGNED,
                                           [SKOPA_TYPE_SIGNED] = CELL_SIGNED,
                                           [SKOPA_TYPE_REAL] = CELL_REAL,
                                           [SKOPA_TYPE_STRING] = CELL_TEXT};
    const skopa_schema *schema = layout->schema;
    const char *time = schema->shape == SKOPA_SHAPE_SLICE ? "start" : "time";
    struct table rocpd = rocpd_columns(layout->kind);
    bool good = add_column(layout, time, rocpd.columns ? "" : "_ns", CELL_UNSIGNED, "ns") &&
                add_column(layout, "pid", "", CELL_SIGNED, NULL) &&
                add_column(layout, "tid", "", CELL_SIGNED, NULL) &&
                add_column(layout, "track", "", CELL_TEXT, NULL);
    for (uint32_t i = 0; good && i < schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(schema, i);
        if (field->type == SKOPA_TYPE_STACK)
            good = add_column(layout, field->name, "_id", CELL_UNSIGNED, STACK_UNIT) &&
                   add_column(layout, field->name, "_status", CELL_TEXT, NULL);
        else if (layout_field_width(layout, i) > 0)
            good = add_column(layout, NULL, NULL, types[field->type], unit_of(field));
    }
    for (size_t i = 0; good && rocpd.columns && i < rocpd.column_count; i++)
        good = add_column(layout, rocpd.columns[i].name, "", rocpd.columns[i].type,
                          rocpd.columns[i].unit);
    /* A plain run keeps the name free too, so that a field is called the same in both. */
    good = good && add_column(layout, "rank", "", CELL_UNSIGNED, NULL);
    layout->table.column_count -= !layout->has_rank;
    return good;
}

/* Names the fields' columns that have no name yet: only those whose name is free, or all. */
static bool name_fields(struct layout *layout, bool only_free)
{
    struct column *column = &layout->columns[LAYOUT_FIELDS];
    for (uint32_t i = 0; i < layout->schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(layout->schema, i);
        size_t width = layout_field_width(layout, i);
        bool waits = only_free && skopa_map_find(&layout->names, field->name, strlen(field->name));
        if (width > 0 && !column->name && !waits && !name_column(layout, column, field->name, ""))
            return false;
        column += width;
    }
    return true;
}

static int find_task_field(enum published kind, const char *name)
{
    const skopa_schema *schema = kind == PUBLISHED_NONE ? NULL : published_schema(kind);
    for (uint32_t i = 0; schema && i < schema->field_count; i++) {
        if (strcmp(skopa_schema_field(schema, i)->name, name) == 0)
            return (int)i;
    }
    return -1;
}

struct layout *layout_create(const skopa_catalog *catalog, const skopa_schema *schema)
{
    size_t most_columns = LAYOUT_FIELDS + 2 * (size_t)schema->field_count + ROCPD_MAX_COLUMNS + 1;
    struct layout *layout = calloc(1, sizeof *layout + most_columns * sizeof(struct column));
    if (!layout)
        return NULL;
    layout->schema = schema;
    layout->has_rank = jobs_is_job(catalog);
    layout->kind = published_identify(schema);
    layout->pid_field = find_task_field(layout->kind, "pid");
    layout->tid_field = find_task_field(layout->kind, "tid");
    layout->name = name_table(schema);
    layout->table = (struct table){.name = layout->name, .columns = layout->columns};
    if (layout->name && add_columns(layout) && name_fields(layout, true) &&
        name_fields(layout, false))
        return layout;
    layout_destroy(layout);
    return NULL;
}

void layout_destroy(struct layout *layout)
{
    if (!layout)
        return;
    skopa_map_free(&layout->names);
    free(layout->name);
    free(layout);
}

/* Turning records into rows, and keeping a store's tables in step with them. */
#include "dataset.h"

#include "functions.h"
#include "layout.h"
#include "number.h"
#include "published.h"
#include "region_tables.h"
#include "stacks.h"

#include <skopa/ext/rereading.h>

#include <inttypes.h>

/* A track's label names it and so many of its ancestors at most. */
#define LABEL_PARTS 8

enum {
    RUN,
    PROCESSES,
    THREADS,
    NOTICES,
    COUNTERS,
    FUNCTIONS,
    REGION_TOTALS,
    REGION_FUNCTIONS,
    COMPUTED_TABLES
};

/* These have their table even in a capture with none of their records. */
static const enum published promised[] = {PUBLISHED_SAMPLES, PUBLISHED_LOSSES, PUBLISHED_REGIONS};
#define PROMISED_TABLES (sizeof promised / sizeof promised[0])

/* Both are NULL until the table has begun. */
struct record_table {
    struct layout *layout;
    struct table_sink *sink;
};

struct dataset {
    const skopa_catalog *catalog;
    struct table_store *store;
    struct profile profile;
    struct interiors interiors;
    struct stacks stacks;
    struct table_sink *computed[COMPUTED_TABLES];
    struct record_table empty[PROMISED_TABLES]; /* each moves to `tables` with its first record */
    SKOPA_ARRAY(struct record_table) tables;    /* by schema id */
    SKOPA_ARRAY(char *) labels;                 /* by track id */
};

static bool open_sink(struct dataset *dataset, struct table_sink **sink, skopa_error *error)
{
    *sink = dataset->store->open(dataset->store, error);
    return *sink != NULL;
}

/* Begins the table, or begins it again: a capture's schema may have more fields than ours. */
static bool begin_table(struct dataset *dataset, struct record_table *table,
                        const skopa_schema *schema, skopa_error *error)
{
    if (!(table->sink ? table->sink->end(table->sink, error)
                      : open_sink(dataset, &table->sink, error)))
        return false;
    layout_destroy(table->layout);
    table->layout = layout_create(schema);
    return table->layout ? table->sink->begin(table->sink, &table->layout->table, error)
                         : skopa_fail_memory(error);
}

static bool begin_tables(struct dataset *dataset, skopa_error *error)
{
    struct stacks *stacks = &dataset->stacks;
    bool good = open_sink(dataset, &stacks->levels, error) &&
                (!dataset->store->can_join || open_sink(dataset, &stacks->frames, error)) &&
                stacks_begin(stacks, error);
    for (size_t i = 0; good && i < PROMISED_TABLES; i++)
        good = begin_table(dataset, &dataset->empty[i], published_schema(promised[i]), error);
    for (size_t i = 0; good && i < COMPUTED_TABLES; i++)
        good = open_sink(dataset, &dataset->computed[i], error);
    return good;
}

struct dataset *dataset_create(const skopa_catalog *catalog, struct table_store *store,
                               skopa_error *error)
{
    struct dataset *dataset = malloc(sizeof *dataset);
    if (!dataset) {
        skopa_fail_memory(error);
        return NULL;
    }
    *dataset = (struct dataset){.catalog = catalog,
                                .store = store,
                                .profile = profile_make(catalog),
                                .interiors.profile = &dataset->profile,
                                .stacks.catalog = catalog};
    if (begin_tables(dataset, error))
        return dataset;
    dataset_destroy(dataset);
    return NULL;
}

void dataset_destroy(struct dataset *dataset)
{
    if (!dataset)
        return;
    for (size_t i = 0; i < PROMISED_TABLES; i++)
        layout_destroy(dataset->empty[i].layout);
    for (size_t i = 0; i < dataset->tables.count; i++)
        layout_destroy(dataset->tables.items[i].layout);
    for (size_t i = 0; i < dataset->labels.count; i++)
        free(dataset->labels.items[i]);
    SKOPA_ARRAY_FREE(&dataset->tables);
    SKOPA_ARRAY_FREE(&dataset->labels);
    stacks_free(&dataset->stacks);
    interiors_free(&dataset->interiors);
    profile_free(&dataset->profile);
    free(dataset);
}

static struct record_table *find_table(struct dataset *dataset, skopa_schema_id id,
                                       skopa_error *error)
{
    struct record_table *table = SKOPA_ARRAY_REACH(&dataset->tables, id);
    if (!table)
        skopa_fail_memory(error);
    if (!table || table->layout)
        return table;
    const skopa_schema *schema = dataset->catalog->schema(dataset->catalog, id);
    for (size_t i = 0; i < PROMISED_TABLES; i++) {
        if (published_identify(schema) == promised[i]) {
            *table = dataset->empty[i];
            dataset->empty[i] = (struct record_table){0};
        }
    }
    return begin_table(dataset, table, schema, error) ? table : NULL;
}

static bool needs_label(const skopa_track *track)
{
    return track && track->kind != SKOPA_TRACK_PROCESS && track->kind != SKOPA_TRACK_THREAD;
}

/* "GPU 0/queue 3": queues on different devices often have the same name. */
static void add_label(skopa_buffer *label, const skopa_catalog *catalog, const skopa_track *track,
                      int parts)
{
    const skopa_track *parent = catalog->track(catalog, track->parent);
    if (parts > 1 && needs_label(parent)) {
        add_label(label, catalog, parent, parts - 1);
        skopa_buffer_add_char(label, '/');
    }
    const char *kind = track->kind == SKOPA_TRACK_DEVICE  ? "device"
                       : track->kind == SKOPA_TRACK_QUEUE ? "queue"
                                                          : "track";
    if (track->name)
        skopa_buffer_add_text(label, catalog->string(catalog, track->name));
    else
        skopa_buffer_printf(label, "%s %" PRIu64, kind, track->number);
}

/* False when out of memory, here and below. */
static bool describe_track(struct dataset *dataset, skopa_track_id id, struct cell *cells)
{
    const skopa_track *track = dataset->catalog->track(dataset->catalog, id);
    cells[LAYOUT_PID] = track && track->pid ? cell_signed(track->pid) : cell_null();
    cells[LAYOUT_TID] = track && track->tid ? cell_signed(track->tid) : cell_null();
    cells[LAYOUT_TRACK] = cell_null();
    if (!needs_label(track))
        return true;
    char **label = SKOPA_ARRAY_REACH(&dataset->labels, id);
    if (label && !*label) {
        skopa_buffer text = {0};
        add_label(&text, dataset->catalog, track, LABEL_PARTS);
        *label = skopa_buffer_take(&text);
    }
    cells[LAYOUT_TRACK] = cell_text(label ? *label : NULL);
    return label && *label;
}

static bool describe_stack(struct dataset *dataset, skopa_stack_id id, struct cell *cells)
{
    const skopa_stack *stack = dataset->catalog->stack(dataset->catalog, id);
    if (!stack) {
        cells[0] = cells[1] = cell_null();
        return true;
    }
    cells[0] = cell_unsigned(id);
    cells[1] = cell_text(stack->status == SKOPA_STACK_COMPLETE ? "complete"
                         : stack->status == SKOPA_STACK_JOINED ? "joined"
                                                               : "cut");
    return stacks_use(&dataset->stacks, id);
}

static struct cell describe_value(const skopa_catalog *catalog, const skopa_field *field,
                                  skopa_value value)
{
    if (skopa_value_is_missing(field, value))
        return cell_null();
    if (field->type == SKOPA_TYPE_STRING)
        return cell_text(catalog->string(catalog, (skopa_string_id)value.u));
    if (field->type == SKOPA_TYPE_REAL)
        return cell_real(value.real);
    return field->type == SKOPA_TYPE_SIGNED ? cell_signed(value.i) : cell_unsigned(value.u);
}

static struct cell describe_end(const skopa_schema *schema, const skopa_record *record)
{
    uint64_t duration =
        skopa_record_values(record)[skopa_schema_find_role(schema, SKOPA_ROLE_DURATION)].u;
    return cell_if(duration != SKOPA_MISSING_UNSIGNED,
                   cell_unsigned(number_sum(record->time, duration)));
}

static bool describe_record(struct dataset *dataset, const struct layout *layout,
                            const skopa_record *record, struct cell *cells)
{
    const skopa_schema *schema = layout->schema;
    const skopa_value *values = skopa_record_values(record);
    cells[LAYOUT_TIME] = cell_unsigned(record->time);
    bool good = describe_track(dataset, record->track, cells);
    cells += LAYOUT_FIELDS;
    for (uint32_t i = 0; good && i < schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(schema, i);
        if (field->type == SKOPA_TYPE_STACK)
            good = describe_stack(dataset, (skopa_stack_id)values[i].u, cells++);
        else
            *cells = describe_value(dataset->catalog, field, values[i]);
        cells++;
    }
    if (layout->has_end)
        *cells = describe_end(schema, record);
    return good;
}

bool dataset_consume(struct dataset *dataset, const skopa_batch *batch, skopa_error *error)
{
    struct cell cells[LAYOUT_MAX_COLUMNS];
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        struct record_table *table = find_table(dataset, record->schema, error);
        if (!table)
            return false;
        if (!describe_record(dataset, table->layout, record, cells))
            return skopa_fail_memory(error);
        if (!table->sink->row(table->sink, cells, error))
            return false;
    }
    return profile_consume(&dataset->profile, batch, error);
}

static bool write_regions(struct dataset *dataset, skopa_error *error)
{
    struct table_sink **sinks = dataset->computed;
    struct region_rows rows;
    bool good = region_rows_build(&rows, &dataset->interiors, error) &&
                region_rows_write_totals(&rows, SIZE_MAX, sinks[REGION_TOTALS], error) &&
                region_rows_write_functions(&rows, SIZE_MAX, sinks[REGION_FUNCTIONS], error);
    SKOPA_ARRAY_FREE(&rows.list);
    return good;
}

bool dataset_update(struct dataset *dataset, skopa_error *error)
{
    const skopa_catalog *catalog = dataset->catalog;
    struct table_sink **sinks = dataset->computed;
    struct calls calls;
    bool good = calls_build(&calls, &dataset->profile, error) &&
                functions_write(&calls, SIZE_MAX, sinks[FUNCTIONS], error);
    calls_free(&calls);
    return good && stacks_write(&dataset->stacks, error) && write_regions(dataset, error) &&
           counters_write(&dataset->profile.counters, SIZE_MAX, sinks[COUNTERS], error) &&
           facts_write_processes(catalog, sinks[PROCESSES], error) &&
           facts_write_threads(catalog, sinks[THREADS], error) &&
           facts_write_notices(catalog, sinks[NOTICES], error) &&
           facts_write_run(catalog, sinks[RUN], error);
}

static bool end_tables(struct record_table *tables, size_t count, skopa_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (tables[i].sink && !tables[i].sink->end(tables[i].sink, error))
            return false;
    }
    return true;
}

static bool look_inside_regions(struct dataset *dataset, const skopa_export_host *host,
                                skopa_error *error)
{
    if (regions_count(&dataset->profile.regions) == 0)
        return true;
    const skopa_rereading *rereading = host->extension(host, SKOPA_EXT_REREADING);
    return !rereading || (rereading->read(host, INTERIORS_SORTED_SHAPES, interiors_consume,
                                          &dataset->interiors, error) &&
                          interiors_finish(&dataset->interiors, error));
}

bool dataset_finish(struct dataset *dataset, const skopa_export_host *host, skopa_error *error)
{
    /* `run` goes last, so that whoever waits for `complete` then finds all the rest. */
    return end_tables(dataset->empty, PROMISED_TABLES, error) &&
           end_tables(dataset->tables.items, dataset->tables.count, error) &&
           stacks_write(&dataset->stacks, error) && stacks_end(&dataset->stacks, error) &&
           look_inside_regions(dataset, host, error) && dataset_update(dataset, error);
}

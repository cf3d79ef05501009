/* Describing a record's time, its track and its values. */
#include "records/rows.h"

#include "ranks/jobs.h"

#include <inttypes.h>

/* A track's label names it and so many of its ancestors at most. */
#define LABEL_PARTS 8

/* Processes, threads and ranks have columns of their own. */
static bool needs_label(const skopa_catalog *catalog, const skopa_track *track, skopa_track_id id)
{
    return track && track->kind != SKOPA_TRACK_PROCESS && track->kind != SKOPA_TRACK_THREAD &&
           !(track->rank && catalog->rank(catalog, track->rank)->track == id);
}

/* "GPU 0/queue 3": queues on different devices often have the same name. */
static void add_label(skopa_buffer *label, const skopa_catalog *catalog, const skopa_track *track,
                      int parts)
{
    const skopa_track *parent = catalog->track(catalog, track->parent);
    if (parts > 1 && needs_label(catalog, parent, track->parent)) {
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
static bool describe_track(struct rows *rows, skopa_track_id id, struct cell *cells)
{
    const skopa_track *track = rows->catalog->track(rows->catalog, id);
    cells[LAYOUT_PID] = track && track->pid ? cell_signed(track->pid) : cell_null();
    cells[LAYOUT_TID] = track && track->tid ? cell_signed(track->tid) : cell_null();
    cells[LAYOUT_TRACK] = cell_null();
    if (!needs_label(rows->catalog, track, id))
        return true;
    char **label = SKOPA_ARRAY_REACH(&rows->labels, id);
    if (label && !*label) {
        skopa_buffer text = {0};
        add_label(&text, rows->catalog, track, LABEL_PARTS);
        *label = skopa_buffer_take(&text);
    }
    cells[LAYOUT_TRACK] = cell_text(label ? *label : NULL);
    return label && *label;
}

static bool describe_stack(struct rows *rows, skopa_stack_id id, struct cell *cells)
{
    const skopa_stack *stack = rows->catalog->stack(rows->catalog, id);
    if (!stack) {
        cells[0] = cells[1] = cell_null();
        return true;
    }
    cells[0] = cell_unsigned(id);
    cells[1] = cell_text(stack->status == SKOPA_STACK_COMPLETE ? "complete"
                         : stack->status == SKOPA_STACK_JOINED ? "joined"
                                                               : "cut");
    return stacks_use(rows->stacks, id);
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

static struct cell describe_task(skopa_value value)
{
    return cell_if(value.u != SKOPA_MISSING_UNSIGNED, cell_signed(value.i));
}

/* Only the header of `record` is read: the values are those of `row`. */
static bool describe_record(struct rows *rows, const struct layout *layout,
                            const skopa_record *record, struct rocpd_row *row, struct cell *cells)
{
    cells[LAYOUT_TIME] = cell_unsigned(record->time);
    bool good = describe_track(rows, record->track, cells);
    if (layout->pid_field >= 0)
        cells[LAYOUT_PID] = describe_task(row->values[layout->pid_field]);
    if (layout->tid_field >= 0)
        cells[LAYOUT_TID] = describe_task(row->values[layout->tid_field]);
    struct cell *next = cells + LAYOUT_FIELDS;
    for (uint32_t i = 0; good && i < layout->schema->field_count; i++) {
        const skopa_field *field = skopa_schema_field(layout->schema, i);
        size_t width = layout_field_width(layout, i);
        if (field->type == SKOPA_TYPE_STACK)
            good = describe_stack(rows, (skopa_stack_id)row->values[i].u, next);
        else if (width > 0)
            *next = describe_value(rows->catalog, field, row->values[i]);
        next += width;
    }
    row->pid = cells[LAYOUT_PID];
    row->start = record->time;
    row->rank = layout->has_rank ? jobs_rank_of(rows->catalog, record->track) : 0;
    rocpd_describe(layout->kind, row, rows->gpu, next);
    if (layout->has_rank)
        cells[layout->table.column_count - 1] = jobs_rank_cell(rows->catalog, row->rank);
    return good;
}

static void respell(struct cell *cell, const char *(*spell)(const char *))
{
    *cell = cell_text(spell(cell->type == CELL_TEXT ? cell->text : NULL));
}

bool rows_describe_call(struct rows *rows, const struct layout *layout, const skopa_record *record,
                        uint64_t id, struct cell *cells)
{
    const skopa_value *call = skopa_record_values(record);
    const skopa_value values[SKOPA_MAX_FIELDS] = {
        [SKOPA_REGION_NAME] = call[SKOPA_CALL_NAME],
        [SKOPA_REGION_DURATION] = call[SKOPA_CALL_DURATION],
        [SKOPA_REGION_CATEGORY] = call[SKOPA_CALL_CATEGORY],
        [SKOPA_REGION_DEPTH] = {SKOPA_MISSING_UNSIGNED}};
    struct rocpd_row row = {
        .id = id, .values = values, .call = call[SKOPA_CALL_CORRELATION].u, .is_call = true};
    if (!describe_record(rows, layout, record, &row, cells))
        return false;
    respell(&cells[LAYOUT_FIELDS + SKOPA_REGION_CATEGORY], rocpd_category);
    return true;
}

bool rows_describe(struct rows *rows, const struct layout *layout, const skopa_record *record,
                   uint64_t id, struct cell *cells)
{
    struct rocpd_row row = {
        .id = id, .values = skopa_record_values(record), .call = SKOPA_MISSING_UNSIGNED};
    if (!describe_record(rows, layout, record, &row, cells))
        return false;
    if (layout->kind == PUBLISHED_MEMORY_COPIES)
        respell(&cells[LAYOUT_FIELDS + SKOPA_COPY_NAME], rocpd_direction);
    else if (layout->kind == PUBLISHED_REGIONS)
        cells[LAYOUT_FIELDS + SKOPA_REGION_CATEGORY] = cell_text(ROCPD_MARKER_CATEGORY);
    return true;
}

void rows_free(struct rows *rows)
{
    for (size_t i = 0; i < rows->labels.count; i++)
        free(rows->labels.items[i]);
    SKOPA_ARRAY_FREE(&rows->labels);
}

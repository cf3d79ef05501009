/* The records that an exporter is tried on. */
#include "check.h"

#include "base/clock.h"
#include "base/schema.h"
#include "capture/encoder.h"

#include <skopa/schemas.h>

#include <math.h>

static const skopa_field odd_fields[] = {
    {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"duration", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, SKOPA_FIELD_OPTIONAL},
    {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
    {"level", "furlongs", SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE, 0},
    {"order", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_VALUE, SKOPA_FIELD_OPTIONAL},
    {"remark", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0}};

static const skopa_schema odd_schemas[] = {
    SKOPA_SCHEMA("unheard_of_slices", SKOPA_SHAPE_SLICE, odd_fields),
    SKOPA_SCHEMA("unheard_of_instants", SKOPA_SHAPE_INSTANT, odd_fields),
    SKOPA_SCHEMA("unheard_of_counters", SKOPA_SHAPE_COUNTER, odd_fields),
    SKOPA_SCHEMA("unheard_of_samples", SKOPA_SHAPE_SAMPLE, odd_fields),
    SKOPA_SCHEMA("unheard_of_metadata", SKOPA_SHAPE_METADATA, odd_fields),
    {sizeof(skopa_schema), SKOPA_SHAPE_INSTANT, "unheard_of_ticks", NULL, 0, sizeof(skopa_field)}};

enum row { ROW_PLAIN, ROW_MISSING, ROW_EXTREME, ROW_COUNT };

struct oddities {
    struct encoder *encoder;
    skopa_track_id tracks[ROW_COUNT];
    skopa_string_id strings[ROW_COUNT];
    skopa_stack_id stacks[ROW_COUNT];
};

static skopa_value make_value(const struct oddities *oddities, const skopa_field *field,
                              enum row row)
{
    if (row == ROW_MISSING)
        return schema_missing_value(field);
    if (field->type == SKOPA_TYPE_STRING)
        return (skopa_value){.u = oddities->strings[row]};
    if (field->type == SKOPA_TYPE_STACK)
        return (skopa_value){.u = oddities->stacks[row]};
    if (field->type == SKOPA_TYPE_REAL)
        return (skopa_value){.real = row == ROW_PLAIN ? 1.5 : -HUGE_VAL};
    if (field->type == SKOPA_TYPE_SIGNED)
        return (skopa_value){.i = row == ROW_PLAIN ? 1 : INT64_MIN + 1};
    return (skopa_value){.u = field->role == SKOPA_ROLE_NONE ? 1 : SKOPA_MILLISECOND};
}

static void add_rows(const struct oddities *oddities, const skopa_schema *schema, size_t id)
{
    for (enum row row = ROW_PLAIN; row < ROW_COUNT; row++) {
        struct {
            skopa_record header;
            skopa_value values[SKOPA_MAX_FIELDS];
        } record = {.header = {.schema = (skopa_schema_id)id,
                               .track = oddities->tracks[row],
                               .time = (uint64_t)(ROW_COUNT - row) * SKOPA_MILLISECOND}};
        for (uint32_t i = 0; i < schema->field_count; i++)
            record.values[i] = make_value(oddities, &schema->fields[i], row);
        encoder_record(oddities->encoder, schema, &record.header);
    }
}

static skopa_track_id add_track(struct encoder *encoder, uint32_t kind, skopa_track_id parent,
                                const char *name)
{
    skopa_track_info info = {
        .size = sizeof info, .kind = kind, .parent = parent, .number = 1000, .name = name};
    return encoder_track(encoder, &info);
}

static skopa_stack_id add_stack(struct encoder *encoder, const char *function, int depth)
{
    skopa_frame_info info = {.size = sizeof info, .function = function};
    uint32_t frame = encoder_frame(encoder, &info);
    skopa_stack_id stack = 0;
    while (depth-- > 0)
        stack = encoder_stack(encoder, stack, frame, SKOPA_STACK_COMPLETE);
    return stack;
}

void oddities_add(struct encoder *encoder)
{
    static const char odd_text[] = "\"quoted\", %s%n\\ <b>\n\xff\xfe";
    static char long_text[SKOPA_MAX_STRING + 1];
    memset(long_text, 'x', SKOPA_MAX_STRING);
    memcpy(long_text, odd_text, sizeof odd_text - 1);
    struct oddities oddities = {.encoder = encoder};
    skopa_track_id process = add_track(encoder, SKOPA_TRACK_PROCESS, 0, "program");
    oddities.tracks[ROW_PLAIN] = add_track(encoder, SKOPA_TRACK_THREAD, process, NULL);
    skopa_track_id device = add_track(encoder, SKOPA_TRACK_DEVICE, 0, odd_text);
    oddities.tracks[ROW_EXTREME] = add_track(encoder, SKOPA_TRACK_QUEUE, device, NULL);
    oddities.strings[ROW_PLAIN] = encoder_string(encoder, "plain");
    oddities.strings[ROW_EXTREME] = encoder_string(encoder, long_text);
    oddities.stacks[ROW_PLAIN] = add_stack(encoder, "main", 1);
    oddities.stacks[ROW_EXTREME] = add_stack(encoder, odd_text, 2000);
    size_t id = 0;
    for (; id < SKOPA_COUNT_OF(odd_schemas); id++)
        add_rows(&oddities, &odd_schemas[id], id + 1);
    add_rows(&oddities, skopa_schema_samples(), ++id);
    add_rows(&oddities, skopa_schema_regions(), ++id);
    add_rows(&oddities, skopa_schema_losses(), ++id);
}

/* Interning the ranks' definitions, and rewriting their records. */
#include "job/merge.h"

#include "base/prefetch.h"
#include "base/schema.h"
#include "capture/format.h"

#include <skopa/plugin.h>

/* The part of an arrow's number that counts up from skopa_flow_base. */
#define FLOW_COUNT_MASK ((UINT64_C(1) << 40) - 1)

/* Interns a key, and appends the item to the catalog's array if the key is new. */
#define INTERN(id, map, key, size, array, item)                                                    \
    (SKOPA_ARRAY_RESERVE(array, (array)->count + 1) &&                                             \
     ((id) = skopa_map_intern(map, key, size, NULL)) != 0 &&                                       \
     ((id) <= (array)->count || ((array)->items[(array)->count++] = (item), true)))

static uint32_t intern_string(struct merge *merge, const char *text)
{
    uint32_t id;
    return INTERN(id, &merge->strings, text, strlen(text), &merge->catalog.strings,
                  skopa_map_key(&merge->strings, id))
               ? id
               : 0;
}

static uint32_t intern_frame(struct merge *merge, const skopa_frame *frame)
{
    _Static_assert(sizeof *frame == 8 * sizeof(uint32_t) + sizeof(uint64_t), "it has no padding");
    uint32_t id;
    return INTERN(id, &merge->frames, frame, sizeof *frame, &merge->catalog.frames, *frame) ? id
                                                                                            : 0;
}

static uint32_t intern_stack(struct merge *merge, const skopa_stack *stack)
{
    _Static_assert(sizeof *stack == 3 * sizeof(uint32_t), "it has no padding");
    uint32_t id;
    return INTERN(id, &merge->stacks, stack, sizeof *stack, &merge->catalog.stacks, *stack) ? id
                                                                                            : 0;
}

bool merge_init(struct merge *merge)
{
    *merge = (struct merge){0};
    bool good = catalog_init(&merge->catalog) && intern_string(merge, LOST_TEXT) &&
                intern_frame(merge, &(skopa_frame){.function = LOST_STRING});
    merge->catalog.left_out = &merge->left_out;
    return good;
}

void merge_free(struct merge *merge)
{
    catalog_free(&merge->catalog);
    skopa_map_free(&merge->strings);
    skopa_map_free(&merge->frames);
    skopa_map_free(&merge->stacks);
    skopa_map_free(&merge->left_out);
}

void translation_free(struct translation *translation)
{
    SKOPA_ARRAY_FREE(&translation->strings);
    SKOPA_ARRAY_FREE(&translation->frames);
    SKOPA_ARRAY_FREE(&translation->stacks);
    SKOPA_ARRAY_FREE(&translation->schemas);
}

static bool add_group(struct merge *merge, uint32_t rank_id)
{
    skopa_rank *rank = &merge->catalog.ranks.items[rank_id - 1];
    char name[24];
    (void)snprintf(name, sizeof name, "rank %u", rank->number);
    skopa_track *group = SKOPA_ARRAY_PUSH(&merge->catalog.tracks);
    if (!group)
        return false;
    *group = (skopa_track){.kind = SKOPA_TRACK_GROUP,
                           .number = rank->number,
                           .name = intern_string(merge, name),
                           .rank = rank_id};
    rank->track = (skopa_track_id)merge->catalog.tracks.count;
    return group->name != 0;
}

bool merge_begin_rank(struct merge *merge, struct translation *translation, uint32_t rank_id)
{
    const skopa_rank *rank = &merge->catalog.ranks.items[rank_id - 1];
    if (!rank->track && !add_group(merge, rank_id))
        return false;
    translation->rank_id = rank_id;
    translation->group = rank->track;
    translation->flow_offset += translation->flow_span;
    translation->flow_span = 0;
    translation->schemas.count = 0;
    /* Id 0 stays 0. */
    return SKOPA_ARRAY_RESIZE(&translation->strings, 1) &&
           SKOPA_ARRAY_RESIZE(&translation->frames, 1) &&
           SKOPA_ARRAY_RESIZE(&translation->stacks, 1);
}

static bool merge_strings(struct merge *merge, struct translation *translation,
                          const struct parcel *parcel)
{
    for (size_t i = 0; i < parcel->strings.count; i++) {
        uint32_t *id = SKOPA_ARRAY_PUSH(&translation->strings);
        if (!id || !(*id = intern_string(merge, parcel->strings.items[i])))
            return false;
    }
    return true;
}

static bool merge_frames(struct merge *merge, struct translation *translation,
                         const skopa_frame *own, size_t count)
{
    skopa_frame frames[PREFETCH_KEYS];
    for (size_t i = 0; i < count; i++) {
        skopa_frame *frame = &frames[i];
        *frame = own[i];
        skopa_string_id *strings[] = {&frame->function,    &frame->symbol,   &frame->module,
                                      &frame->module_path, &frame->build_id, &frame->file};
        for (size_t j = 0; j < SKOPA_COUNT_OF(strings); j++)
            *strings[j] = translation->strings.items[*strings[j]];
    }
    prefetch_keys(&merge->frames, frames, sizeof *frames, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t *id = SKOPA_ARRAY_PUSH(&translation->frames);
        if (!id || !(*id = intern_frame(merge, &frames[i])))
            return false;
    }
    return true;
}

/* The caller is 0 for now if it is among the stacks that are being merged. */
static skopa_stack translate_stack(const struct translation *translation, skopa_stack stack)
{
    stack.caller =
        stack.caller < translation->stacks.count ? translation->stacks.items[stack.caller] : 0;
    stack.frame = translation->frames.items[stack.frame];
    return stack;
}

static bool merge_stacks(struct merge *merge, struct translation *translation,
                         const skopa_stack *own, size_t count)
{
    skopa_stack stacks[PREFETCH_KEYS];
    for (size_t i = 0; i < count; i++)
        stacks[i] = translate_stack(translation, own[i]);
    prefetch_keys(&merge->stacks, stacks, sizeof *stacks, count);
    for (size_t i = 0; i < count; i++) {
        const skopa_stack stack = translate_stack(translation, own[i]);
        uint32_t *id = SKOPA_ARRAY_PUSH(&translation->stacks);
        if (!id || !(*id = intern_stack(merge, &stack)))
            return false;
    }
    return true;
}

static size_t lot_size(size_t left)
{
    return left < PREFETCH_KEYS ? left : PREFETCH_KEYS;
}

static bool plan_conversion(struct catalog *catalog, const skopa_schema *schema,
                            struct conversion *conversion)
{
    conversion->is_known = true;
    skopa_schema_id id = catalog_find_schema(catalog, schema->name);
    if (!id && catalog->schemas.count == SKOPA_MAX_SCHEMAS)
        return true;
    if (!id && !(id = catalog_add_schema(catalog, schema)))
        return false;
    const skopa_schema *known = catalog->schemas.items[id - 1];
    if (known->field_count == schema->field_count && schema_is_compatible(known, schema))
        conversion->schema = id;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const skopa_field *field = &schema->fields[i];
        bool is_flow = field->role == SKOPA_ROLE_FLOW_IN || field->role == SKOPA_ROLE_FLOW_OUT;
        conversion->strings |= (uint64_t)(field->type == SKOPA_TYPE_STRING) << i;
        conversion->stacks |= (uint64_t)(field->type == SKOPA_TYPE_STACK) << i;
        conversion->flows |= (uint64_t)is_flow << i;
    }
    return true;
}

bool merge_definitions(struct merge *merge, struct translation *translation,
                       const struct parcel *parcel)
{
    bool good = merge_strings(merge, translation, parcel);
    for (size_t i = 0; good && i < parcel->frames.count; i += PREFETCH_KEYS)
        good = merge_frames(merge, translation, parcel->frames.items + i,
                            lot_size(parcel->frames.count - i));
    for (size_t i = 0; good && i < parcel->stacks.count; i += PREFETCH_KEYS)
        good = merge_stacks(merge, translation, parcel->stacks.items + i,
                            lot_size(parcel->stacks.count - i));
    for (size_t i = 0; good && i < parcel->schemas.count; i++) {
        const skopa_schema *schema = parcel->schemas.items[i];
        struct conversion *conversion = SKOPA_ARRAY_REACH(&translation->schemas, i + 1);
        good = conversion && (!schema || conversion->is_known ||
                              plan_conversion(&merge->catalog, schema, conversion));
    }
    return good;
}

bool merge_tracks(struct merge *merge, const struct translation *translation,
                  const struct parcel *parcel)
{
    if (!SKOPA_ARRAY_RESIZE(&merge->catalog.tracks, translation->group + parcel->tracks.count))
        return false;
    for (size_t i = 0; i < parcel->tracks.count; i++) {
        skopa_track track = parcel->tracks.items[i];
        if (track.parent || track.kind != SKOPA_TRACK_PROCESS)
            track.parent += translation->group;
        track.name = translation->strings.items[track.name];
        track.command = translation->strings.items[track.command];
        track.rank = translation->rank_id;
        merge->catalog.tracks.items[translation->group + i] = track;
    }
    return true;
}

static unsigned take_lowest(uint64_t *bits)
{
    unsigned lowest = (unsigned)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return lowest;
}

bool merge_record(struct translation *translation, skopa_record *record)
{
    struct conversion conversion = translation->schemas.items[record->schema];
    skopa_value *values = (skopa_value *)(void *)(record + 1);
    record->schema = conversion.schema;
    record->track += translation->group;
    while (conversion.strings) {
        skopa_value *value = &values[take_lowest(&conversion.strings)];
        value->u = translation->strings.items[value->u];
    }
    while (conversion.stacks) {
        skopa_value *value = &values[take_lowest(&conversion.stacks)];
        value->u = translation->stacks.items[value->u];
    }
    while (conversion.flows) {
        skopa_value *value = &values[take_lowest(&conversion.flows)];
        if (value->u == 0 || value->u == SKOPA_MISSING_UNSIGNED)
            continue;
        if ((value->u & FLOW_COUNT_MASK) >= translation->flow_span)
            translation->flow_span = (value->u & FLOW_COUNT_MASK) + 1;
        value->u += translation->flow_offset;
    }
    return conversion.schema != 0;
}

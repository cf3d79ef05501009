/* The tables behind a skopa_catalog. */
#include "capture/catalog.h"

#include "base/schema.h"
#include "capture/format.h"

#include <inttypes.h>

#define ITEM(array, id) ((id) >= 1 && (id) <= (array).count ? &(array).items[(id)-1] : NULL)

static const struct catalog *catalog_of(const skopa_catalog *api)
{
    return (const struct catalog *)api;
}

static uint32_t get_count(const skopa_catalog *api, uint32_t part)
{
    const struct catalog *catalog = catalog_of(api);
    const size_t counts[] = {[SKOPA_CATALOG_STRINGS] = catalog->strings.count,
                             [SKOPA_CATALOG_SCHEMAS] = catalog->schemas.count,
                             [SKOPA_CATALOG_TRACKS] = catalog->tracks.count,
                             [SKOPA_CATALOG_FRAMES] = catalog->frames.count,
                             [SKOPA_CATALOG_STACKS] = catalog->stacks.count,
                             [SKOPA_CATALOG_FACTS] = skopa_map_count(&catalog->facts),
                             [SKOPA_CATALOG_NOTICES] = catalog->notices.count,
                             [SKOPA_CATALOG_RANKS] = catalog->ranks.count};
    return part < sizeof counts / sizeof counts[0] ? (uint32_t)counts[part] : 0;
}

static const char *get_string(const skopa_catalog *api, skopa_string_id id)
{
    const char **string = ITEM(catalog_of(api)->strings, id);
    return string ? *string : NULL;
}

static const skopa_schema *get_schema(const skopa_catalog *api, uint32_t id)
{
    skopa_schema **schema = ITEM(catalog_of(api)->schemas, id);
    return schema ? *schema : NULL;
}

static const skopa_track *get_track(const skopa_catalog *api, skopa_track_id id)
{
    return ITEM(catalog_of(api)->tracks, id);
}

static const skopa_frame *get_frame(const skopa_catalog *api, uint32_t id)
{
    return ITEM(catalog_of(api)->frames, id);
}

static const skopa_stack *get_stack(const skopa_catalog *api, skopa_stack_id id)
{
    return ITEM(catalog_of(api)->stacks, id);
}

static const skopa_fact *get_fact(const skopa_catalog *api, uint32_t id)
{
    const skopa_map *facts = &catalog_of(api)->facts;
    return id >= 1 && id <= skopa_map_count(facts) ? skopa_map_value(facts, id) : NULL;
}

static const skopa_notice *get_notice(const skopa_catalog *api, uint32_t id)
{
    return ITEM(catalog_of(api)->notices, id);
}

static const char *find_fact(const skopa_catalog *api, const char *key)
{
    const skopa_fact *fact = skopa_map_get(&catalog_of(api)->facts, key, strlen(key));
    return fact ? fact->value : NULL;
}

static bool is_left_out(const skopa_catalog *api, skopa_track_id id)
{
    const skopa_map *ids = catalog_of(api)->left_out;
    return ids && skopa_map_find(ids, &id, sizeof id) != 0;
}

static const skopa_rank *get_rank(const skopa_catalog *api, uint32_t id)
{
    return ITEM(catalog_of(api)->ranks, id);
}

static const char *find_rank_fact(const skopa_catalog *api, uint32_t rank_id, const char *key)
{
    const struct catalog *catalog = catalog_of(api);
    const uint32_t ids[] = {rank_id, skopa_map_find(&catalog->texts, key, strlen(key))};
    const char **value = skopa_map_get(&catalog->rank_facts, ids, sizeof ids);
    return value ? *value : NULL;
}

bool catalog_init(struct catalog *catalog)
{
    *catalog = (struct catalog){.api = {.size = sizeof(skopa_catalog),
                                        .count = get_count,
                                        .string = get_string,
                                        .schema = get_schema,
                                        .track = get_track,
                                        .frame = get_frame,
                                        .stack = get_stack,
                                        .fact = get_fact,
                                        .notice = get_notice,
                                        .find_fact = find_fact,
                                        .is_left_out = is_left_out,
                                        .rank = get_rank,
                                        .find_rank_fact = find_rank_fact},
                                .rank_facts.value_size = sizeof(const char *),
                                .facts.value_size = sizeof(skopa_fact)};
    return catalog_pad(catalog, SKOPA_CATALOG_STRINGS, LOST_STRING) &&
           catalog_pad(catalog, SKOPA_CATALOG_FRAMES, LOST_FRAME);
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->schemas.count; i++)
        free(catalog->schemas.items[i]);
    SKOPA_ARRAY_FREE(&catalog->strings);
    SKOPA_ARRAY_FREE(&catalog->schemas);
    SKOPA_ARRAY_FREE(&catalog->tracks);
    SKOPA_ARRAY_FREE(&catalog->frames);
    SKOPA_ARRAY_FREE(&catalog->stacks);
    SKOPA_ARRAY_FREE(&catalog->notices);
    SKOPA_ARRAY_FREE(&catalog->ranks);
    skopa_map_free(&catalog->rank_facts);
    skopa_map_free(&catalog->facts);
    skopa_map_free(&catalog->texts);
}

const char *catalog_keep(struct catalog *catalog, const char *text)
{
    uint32_t id = skopa_map_intern(&catalog->texts, text, strlen(text), NULL);
    return id ? skopa_map_key(&catalog->texts, id) : NULL;
}

bool catalog_add_string(struct catalog *catalog, const char *text)
{
    const char *kept = catalog->drops_strings ? "" : catalog_keep(catalog, text);
    const char **string = kept ? SKOPA_ARRAY_PUSH(&catalog->strings) : NULL;
    if (string)
        *string = kept;
    return string != NULL;
}

bool catalog_set_fact(struct catalog *catalog, const char *key, const char *value)
{
    const char *kept = catalog_keep(catalog, value);
    uint32_t id = kept ? skopa_map_intern(&catalog->facts, key, strlen(key), NULL) : 0;
    if (id)
        *(skopa_fact *)skopa_map_value(&catalog->facts, id) =
            (skopa_fact){skopa_map_key(&catalog->facts, id), kept};
    return id != 0;
}

bool catalog_set_number_fact(struct catalog *catalog, const char *key, uint64_t value)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, value);
    return catalog_set_fact(catalog, key, text);
}

bool catalog_set_window(struct catalog *catalog, uint64_t from, uint64_t to)
{
    return (!from || catalog_set_number_fact(catalog, "window_from_ns", from)) &&
           (!to || catalog_set_number_fact(catalog, "window_to_ns", to));
}

bool catalog_set_rank_fact(struct catalog *catalog, uint32_t rank_id, const char *key,
                           const char *value)
{
    const uint32_t ids[] = {rank_id, skopa_map_intern(&catalog->texts, key, strlen(key), NULL)};
    const char *kept = ids[1] ? catalog_keep(catalog, value) : NULL;
    const char **stored = kept ? skopa_map_put(&catalog->rank_facts, ids, sizeof ids, NULL) : NULL;
    if (stored)
        *stored = kept;
    return stored != NULL;
}

bool catalog_add_notice(struct catalog *catalog, const skopa_notice *notice)
{
    skopa_notice kept = {catalog_keep(catalog, notice->source), catalog_keep(catalog, notice->what),
                         catalog_keep(catalog, notice->remedy),
                         catalog_keep(catalog, notice->subject)};
    skopa_notice *added = kept.source && kept.what && kept.remedy && kept.subject
                              ? SKOPA_ARRAY_PUSH(&catalog->notices)
                              : NULL;
    if (added)
        *added = kept;
    return added != NULL;
}

skopa_schema_id catalog_find_schema(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->schemas.count; i++) {
        const skopa_schema *known = catalog->schemas.items[i];
        if (known && strcmp(known->name, name) == 0)
            return (skopa_schema_id)(i + 1);
    }
    return 0;
}

skopa_schema_id catalog_add_schema(struct catalog *catalog, const skopa_schema *schema)
{
    skopa_schema **added = SKOPA_ARRAY_PUSH(&catalog->schemas);
    if (added)
        *added = schema_copy(schema);
    return added && *added ? (skopa_schema_id)catalog->schemas.count : 0;
}

static bool add_placeholder(struct catalog *catalog, enum skopa_catalog_part part)
{
    if (part == SKOPA_CATALOG_TRACKS) {
        skopa_track *track = SKOPA_ARRAY_PUSH(&catalog->tracks);
        if (track)
            *track = (skopa_track){.kind = SKOPA_TRACK_GROUP, .name = LOST_STRING};
        return track != NULL;
    }
    if (part == SKOPA_CATALOG_FRAMES) {
        skopa_frame *frame = SKOPA_ARRAY_PUSH(&catalog->frames);
        if (frame)
            frame->function = LOST_STRING;
        return frame != NULL;
    }
    if (part == SKOPA_CATALOG_STACKS) {
        skopa_stack *stack = SKOPA_ARRAY_PUSH(&catalog->stacks);
        if (stack)
            *stack = (skopa_stack){.frame = LOST_FRAME, .depth = 1, .status = SKOPA_STACK_CUT};
        return stack != NULL;
    }
    return catalog_add_string(catalog, LOST_TEXT);
}

bool catalog_pad(struct catalog *catalog, enum skopa_catalog_part part, size_t count)
{
    for (size_t have = get_count(&catalog->api, part); have < count; have++) {
        if (!add_placeholder(catalog, part))
            return false;
    }
    return true;
}

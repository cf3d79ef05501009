/* The tables behind a skopa_catalog. The decoder fills them; everyone else reads through `api`. */
#ifndef CAPTURE_CATALOG_H
#define CAPTURE_CATALOG_H

#include <skopa/catalog.h>
#include <skopa/util/map.h>

/* In every array, id N is at index N - 1. */
struct catalog {
    skopa_catalog api;
    SKOPA_ARRAY(const char *) strings;
    SKOPA_ARRAY(skopa_schema *) schemas;
    SKOPA_ARRAY(skopa_track) tracks;
    SKOPA_ARRAY(skopa_frame) frames;
    SKOPA_ARRAY(skopa_stack) stacks;
    SKOPA_ARRAY(skopa_notice) notices;
    SKOPA_ARRAY(skopa_rank) ranks;
    skopa_map rank_facts;      /* a rank's id and the id of a key in `texts`, to the value */
    skopa_map facts;           /* key to skopa_fact */
    skopa_map texts;           /* owns every string above */
    const skopa_map *left_out; /* the ids of tracks; borrowed, or NULL */
    bool drops_strings;        /* each reads as empty, for a reader that only passes records on */
};

/* Free the catalog even when this fails. Here and below, failure means out of memory. */
bool catalog_init(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

/* A copy that lasts as long as the catalog, or NULL. */
const char *catalog_keep(struct catalog *catalog, const char *text);

bool catalog_add_string(struct catalog *catalog, const char *text);
bool catalog_set_fact(struct catalog *catalog, const char *key, const char *value);
bool catalog_set_number_fact(struct catalog *catalog, const char *key, uint64_t value);
/* Sets `window_from_ns` and `window_to_ns`, each unless it is 0. */
bool catalog_set_window(struct catalog *catalog, uint64_t from, uint64_t to);
bool catalog_set_rank_fact(struct catalog *catalog, uint32_t rank_id, const char *key,
                           const char *value);
bool catalog_add_notice(struct catalog *catalog, const skopa_notice *notice);

/* The id of the schema of that name, or 0. */
skopa_schema_id catalog_find_schema(const struct catalog *catalog, const char *name);

/* Gives a schema the next id, of which there must be one left; or 0. */
skopa_schema_id catalog_add_schema(struct catalog *catalog, const skopa_schema *schema);

/* Grows the strings, tracks, frames or stacks to `count` with entries that read "[lost]". */
bool catalog_pad(struct catalog *catalog, enum skopa_catalog_part part, size_t count);

#endif

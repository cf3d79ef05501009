/* Merging the ranks' notices. Those that differ only in their numbers count as one kind, or a
 * thousand ranks would give a thousand lines. */
#include "job/notices.h"

#include "job/members.h"

#include <skopa/plugin.h>

#include <ctype.h>

#define MOST_KINDS 100

struct kind {
    char *texts[4]; /* source, what, remedy and subject, of the first rank that has it */
    rank_set ranks;
    size_t rank_count;
    bool varies;
};

static bool has_joined(const struct kind *kind, uint32_t rank)
{
    return kind && kind->ranks.items[kind->ranks.count - 1].last == rank;
}

static bool is_letter(char sign)
{
    return isalpha((unsigned char)sign) || sign == '_';
}

/* A digit between letters is part of a name, such as l2d_cache. Those of node12 are a number. */
static void add_key(skopa_buffer *key, const char *const texts[4])
{
    for (size_t i = 0; i < 4; i++) {
        for (const char *at = texts[i]; *at; at++) {
            bool is_in_name = at > texts[i] && is_letter(at[-1]) && is_letter(at[1]);
            if (is_in_name || (!isdigit((unsigned char)*at) && *at != ',' && *at != '.'))
                skopa_buffer_add_char(key, *at);
        }
        skopa_buffer_add_char(key, '\0');
    }
}

bool job_notices_add(struct job_notices *notices, uint32_t rank, const skopa_notice *notice)
{
    const char *const texts[] = {notice->source, notice->what, notice->remedy, notice->subject};
    skopa_buffer key = {0};
    add_key(&key, texts);
    notices->kinds.value_size = sizeof(struct kind);
    /* A rank's second of a kind, as for its second GPU, goes with the other ranks' second. */
    while (!key.failed && has_joined(skopa_map_get(&notices->kinds, key.data, key.size), rank))
        skopa_buffer_add_char(&key, '+');
    bool is_full = skopa_map_count(&notices->kinds) == MOST_KINDS;
    struct kind *kind = key.failed ? NULL
                        : is_full  ? skopa_map_get(&notices->kinds, key.data, key.size)
                                   : skopa_map_put(&notices->kinds, key.data, key.size, NULL);
    skopa_buffer_free(&key);
    if (!kind)
        return is_full &&
               (rank_set_has(&notices->unheard, rank) || rank_set_add(&notices->unheard, rank));
    for (size_t i = 0; i < 4; i++) {
        if (!kind->texts[i] && !(kind->texts[i] = strdup(texts[i])))
            return false;
        kind->varies |= strcmp(kind->texts[i], texts[i]) != 0;
    }
    kind->rank_count++;
    return rank_set_add(&kind->ranks, rank);
}

void job_notices_free(struct job_notices *notices)
{
    for (uint32_t id = 1; id <= skopa_map_count(&notices->kinds); id++) {
        struct kind *kind = skopa_map_value(&notices->kinds, id);
        for (size_t i = 0; i < 4; i++)
            free(kind->texts[i]);
        SKOPA_ARRAY_FREE(&kind->ranks);
    }
    skopa_map_free(&notices->kinds);
    SKOPA_ARRAY_FREE(&notices->unheard);
}

/* A notice that all ranks have keeps its words, by which a reason may refer to it. */
static bool publish_kind(const struct kind *kind, size_t ranks_read, struct catalog *catalog)
{
    skopa_buffer what = {0};
    if (kind->rank_count < ranks_read || kind->varies) {
        rank_set_add_phrase(&what, &kind->ranks);
        if (kind->varies && kind->rank_count > 1)
            skopa_buffer_printf(&what, ", with the numbers of rank %u", kind->ranks.items[0].first);
        skopa_buffer_add_text(&what, ": ");
    }
    skopa_buffer_add_text(&what, kind->texts[1]);
    const skopa_notice notice = {kind->texts[0], skopa_buffer_text(&what), kind->texts[2],
                                 kind->texts[3]};
    bool good = !what.failed && catalog_add_notice(catalog, &notice);
    skopa_buffer_free(&what);
    return good;
}

/* With a folder, the remedy goes on to name the report of the first of those ranks. */
static bool publish(struct catalog *catalog, const rank_set *ranks, const char *what,
                    const char *remedy, const char *folder)
{
    if (ranks->count == 0)
        return true;
    skopa_buffer texts[3] = {0};
    rank_set_add_phrase(&texts[0], ranks);
    skopa_buffer_printf(&texts[0], ": %s", what);
    skopa_buffer_add_text(&texts[1], remedy);
    if (folder) {
        skopa_buffer_printf(&texts[2], "%s%s" RANK_FOLDER_PREFIX "%u", folder,
                            folder[strlen(folder) - 1] == '/' ? "" : "/", ranks->items[0].first);
        skopa_buffer_add_text(&texts[1], " For more: skopa report ");
        skopa_buffer_add_shell_word(&texts[1], skopa_buffer_text(&texts[2]));
    }
    const skopa_notice notice = {"", skopa_buffer_text(&texts[0]), skopa_buffer_text(&texts[1]),
                                 ""};
    bool good = !texts[0].failed && !texts[1].failed && !texts[2].failed &&
                catalog_add_notice(catalog, &notice);
    for (size_t i = 0; i < SKOPA_COUNT_OF(texts); i++)
        skopa_buffer_free(&texts[i]);
    return good;
}

enum fate { FATE_MISSING, FATE_INCOMPLETE, FATE_KILLED };

/* Empties `what` if the rank did not meet that fate. */
static void describe(const skopa_catalog *catalog, uint32_t id, enum fate fate, skopa_buffer *what)
{
    const skopa_rank *rank = catalog->rank(catalog, id);
    const char *signal =
        fate == FATE_KILLED ? catalog->find_rank_fact(catalog, id, "signal") : NULL;
    what->size = 0;
    if (fate == FATE_MISSING && rank->state == SKOPA_RANK_MISSING)
        skopa_buffer_printf(what, "missing (%s)", rank->problem);
    else if (fate == FATE_INCOMPLETE && rank->state != SKOPA_RANK_MISSING && rank->problem)
        skopa_buffer_printf(what, "incomplete (%s)", rank->problem);
    else if (signal)
        skopa_buffer_printf(what, "killed by %s", signal);
}

static bool publish_fate(enum fate fate, const char *folder, struct catalog *catalog)
{
    static const char *const remedies[] = {
        [FATE_MISSING] = "The figures are of the other ranks. The job's log may say what happened.",
        [FATE_INCOMPLETE] = "What was written is counted, so the totals are too low.",
        [FATE_KILLED] = "What ran until then is counted."};
    skopa_map groups = {.value_size = sizeof(rank_set)};
    skopa_buffer what = {0};
    bool good = true;
    for (uint32_t id = 1; good && id <= catalog->ranks.count; id++) {
        describe(&catalog->api, id, fate, &what);
        rank_set *ranks = what.size ? skopa_map_put(&groups, what.data, what.size, NULL) : NULL;
        good = !what.failed &&
               (!what.size || (ranks && rank_set_add(ranks, catalog->ranks.items[id - 1].number)));
    }
    for (uint32_t id = 1; id <= skopa_map_count(&groups); id++) {
        rank_set *ranks = skopa_map_value(&groups, id);
        good = good && publish(catalog, ranks, skopa_map_key(&groups, id), remedies[fate],
                               fate == FATE_INCOMPLETE ? folder : NULL);
        SKOPA_ARRAY_FREE(ranks);
    }
    skopa_map_free(&groups);
    skopa_buffer_free(&what);
    return good;
}

bool job_notices_publish(const struct job_notices *notices, const rank_set *strangers,
                         const char *folder, struct catalog *catalog)
{
    size_t ranks_read = 0;
    for (size_t i = 0; i < catalog->ranks.count; i++)
        ranks_read += catalog->ranks.items[i].track != 0;
    bool good = publish_fate(FATE_MISSING, folder, catalog) &&
                publish_fate(FATE_INCOMPLETE, folder, catalog) &&
                publish_fate(FATE_KILLED, folder, catalog) &&
                publish(catalog, strangers, "left out, as the remains of an earlier launch",
                        "Give each launch a folder of its own.", folder);
    for (uint32_t id = 1; good && id <= skopa_map_count(&notices->kinds); id++)
        good = publish_kind(skopa_map_value(&notices->kinds, id), ranks_read, catalog);
    return good && publish(catalog, &notices->unheard, "more notices than are shown",
                           "Each rank's report has all of its own.", folder);
}

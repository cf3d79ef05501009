/* Who belongs to a job. The launch that began last is the job; what an earlier one left in the
 * folder is named and left out, since its times and its work would falsify the rest. */
#include "job/roster.h"

#include "base/threads.h"
#include "capture/file.h"
#include "job/facts.h"
#include "job/members.h"

/* A folder, as its capture begins. */
struct entrant {
    uint32_t number;
    int32_t error_code;
    bool is_stranger;
    uint64_t start;     /* since the epoch, or 0 */
    skopa_buffer facts; /* keys and values, each with its terminator */
};

struct roll {
    const char *folder;
    rank_set chosen;
    rank_list folders;
    SKOPA_ARRAY(struct entrant) entrants; /* the chosen folders */
    const struct entrant *latest;         /* or NULL if none can be read */
};

const char *roster_problem(int32_t error_code)
{
    switch (error_code) {
    case SKOPA_ERROR_LIMIT:
        return NULL;
    case SKOPA_ERROR_NOT_FOUND:
        return "no capture in its folder";
    case SKOPA_ERROR_DENIED:
        return "no permission to read its capture";
    case SKOPA_ERROR_UNSUPPORTED:
        return "a capture of a later format";
    case SKOPA_ERROR_INVALID:
        return "an empty or garbled capture";
    default:
        return "an error in reading its capture";
    }
}

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

static const char *fact_of(const struct entrant *entrant, const char *key)
{
    const skopa_buffer *facts = &entrant->facts;
    for (const char *at = facts->data; at && at < facts->data + facts->size;
         at = next_text(next_text(at))) {
        if (strcmp(at, key) == 0)
            return next_text(at);
    }
    return NULL;
}

static bool read_entrant(const char *folder, struct entrant *entrant, skopa_error *error)
{
    char *path = members_capture(folder, entrant->number);
    if (!path)
        return skopa_fail_memory(error);
    struct capture_file *file =
        capture_file_open(path, &(struct read_options){0}, (struct file_place){0}, error);
    bool good = file && capture_file_begin(file, error);
    const skopa_catalog *catalog = good ? &capture_file_catalog(file)->api : NULL;
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_FACTS); id++) {
        const skopa_fact *fact = catalog->fact(catalog, id);
        skopa_buffer_append(&entrant->facts, fact->key, strlen(fact->key) + 1);
        skopa_buffer_append(&entrant->facts, fact->value, strlen(fact->value) + 1);
    }
    capture_file_close(file);
    free(path);
    return good && (!entrant->facts.failed || skopa_fail_memory(error));
}

static void call_entrant(void *context, size_t index)
{
    struct roll *roll = context;
    struct entrant *entrant = &roll->entrants.items[index];
    skopa_error error;
    if (read_entrant(roll->folder, entrant, &error))
        (void)job_facts_parse(fact_of(entrant, "start_unix_ns"), &entrant->start);
    else
        entrant->error_code = error.code;
}

/* Reads a capture that has failed again, for the whole of the error. */
static bool fail_as(const struct roll *roll, const struct entrant *entrant, skopa_error *error)
{
    struct entrant again = {.number = entrant->number};
    if (read_entrant(roll->folder, &again, error))
        skopa_fail(error, entrant->error_code, "rank %u could not be read%s", entrant->number,
                   entrant->error_code == SKOPA_ERROR_LIMIT
                       ? ": skopa ran out of memory or descriptors"
                       : "");
    skopa_buffer_free(&again.facts);
    return false;
}

static bool fail_for_choice(const struct roll *roll, const char *chosen, skopa_error *error)
{
    rank_set present = {0};
    skopa_buffer phrase = {0};
    for (size_t i = 0; i < roll->folders.count; i++)
        phrase.failed |= !rank_set_add(&present, roll->folders.items[i]);
    rank_set_add_phrase(&phrase, &present);
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "%s has none of the ranks %s", roll->folder, chosen);
    skopa_advise(error, "It has %s.", skopa_buffer_text(&phrase));
    skopa_buffer_free(&phrase);
    SKOPA_ARRAY_FREE(&present);
    return false;
}

static bool call_entrants(struct roll *roll, const char *chosen, skopa_error *error)
{
    if (!rank_set_parse(&roll->chosen, chosen, error) ||
        !members_list(roll->folder, &roll->folders, error))
        return false;
    for (size_t i = 0; i < roll->folders.count; i++) {
        if (!rank_set_has(&roll->chosen, roll->folders.items[i]))
            continue;
        struct entrant *entrant = SKOPA_ARRAY_PUSH(&roll->entrants);
        if (!entrant)
            return skopa_fail_memory(error);
        entrant->number = roll->folders.items[i];
    }
    if (roll->entrants.count == 0)
        return fail_for_choice(roll, chosen, error);
    threads_for_each(roll->entrants.count, call_entrant, roll);
    for (size_t i = 0; i < roll->entrants.count; i++) {
        const struct entrant *entrant = &roll->entrants.items[i];
        if (entrant->error_code && !roster_problem(entrant->error_code))
            return fail_as(roll, entrant, error);
        if (!entrant->error_code && (!roll->latest || entrant->start > roll->latest->start))
            roll->latest = entrant;
    }
    return roll->latest || fail_as(roll, &roll->entrants.items[0], error);
}

/* "12" agrees with "12.0": a launcher may start one node's ranks outside the scheduler's step. */
static bool may_agree(const char *one, const char *other)
{
    if (!one || !other)
        return true;
    for (; *one && *one == *other; one++)
        other++;
    return (!*one && (!*other || *other == '.')) || (!*other && *one == '.');
}

static bool is_like(const struct entrant *one, const struct entrant *other)
{
    const char *ranks[] = {fact_of(one, "recorded_ranks"), fact_of(other, "recorded_ranks")};
    return may_agree(fact_of(one, "job"), fact_of(other, "job")) &&
           may_agree(fact_of(one, "rank_count"), fact_of(other, "rank_count")) &&
           may_agree(ranks[0] ? ranks[0] : "all", ranks[1] ? ranks[1] : "all");
}

/* One that began among the others is theirs, whatever it calls its launch, and so is one whose
 * beginning is lost. Returns time 0. */
static uint64_t find_strangers(struct roll *roll)
{
    uint64_t first = roll->latest->start;
    for (size_t i = 0; i < roll->entrants.count; i++) {
        struct entrant *entrant = &roll->entrants.items[i];
        entrant->is_stranger = entrant->start && !is_like(entrant, roll->latest);
        if (!entrant->is_stranger && entrant->start && entrant->start < first)
            first = entrant->start;
    }
    for (size_t i = 0; i < roll->entrants.count; i++)
        roll->entrants.items[i].is_stranger &= roll->entrants.items[i].start < first;
    return first;
}

/* `entrant` is NULL for a rank with no folder. */
static bool add_rank(struct catalog *catalog, uint32_t number, const struct entrant *entrant,
                     uint64_t origin)
{
    skopa_rank *rank = SKOPA_ARRAY_PUSH(&catalog->ranks);
    if (!rank)
        return false;
    rank->number = number;
    if (!entrant || entrant->is_stranger || entrant->error_code) {
        rank->state = SKOPA_RANK_MISSING;
        rank->problem = !entrant               ? "no folder"
                        : entrant->is_stranger ? "a capture of an earlier launch"
                                               : roster_problem(entrant->error_code);
        return true;
    }
    rank->start = entrant->start ? entrant->start - origin : 0;
    const skopa_buffer *facts = &entrant->facts;
    bool good = true;
    for (const char *at = facts->data; good && at && at < facts->data + facts->size;
         at = next_text(next_text(at)))
        good = catalog_set_rank_fact(catalog, (uint32_t)catalog->ranks.count, at, next_text(at));
    return good;
}

/* Where the launcher told no size, the ranks below the highest are expected. */
static uint32_t count_expected(const struct roll *roll)
{
    uint64_t count = 0;
    if (job_facts_parse(fact_of(roll->latest, "rank_count"), &count) && count <= RANK_LIMIT)
        return (uint32_t)count;
    size_t end = roll->entrants.count;
    while (end > 1 && roll->entrants.items[end - 1].is_stranger)
        end--;
    return roll->entrants.items[end - 1].number + 1;
}

static bool add_ranks(struct roll *roll, struct catalog *catalog, rank_set *strangers)
{
    uint64_t origin = find_strangers(roll);
    uint32_t expected = count_expected(roll);
    const char *list = fact_of(roll->latest, "recorded_ranks");
    rank_set recorded = {0};
    skopa_error ignored;
    bool has_list = list && rank_set_parse(&recorded, list, &ignored);
    bool good = true;
    size_t next = 0;
    for (uint32_t number = 0; good && (number < expected || next < roll->entrants.count);
         number++) {
        const struct entrant *entrant = NULL;
        if (next < roll->entrants.count && roll->entrants.items[next].number == number)
            entrant = &roll->entrants.items[next++];
        bool is_expected = number < expected && rank_set_has(&roll->chosen, number) &&
                           (!has_list || rank_set_has(&recorded, number));
        if (is_expected || (entrant && !entrant->is_stranger && !entrant->error_code))
            good = add_rank(catalog, number, entrant, origin);
        else if (entrant && entrant->is_stranger)
            good = rank_set_add(strangers, number);
    }
    SKOPA_ARRAY_FREE(&recorded);
    return good;
}

bool roster_call(const char *folder, const char *chosen, struct catalog *catalog,
                 rank_set *strangers, skopa_error *error)
{
    struct roll roll = {.folder = folder};
    bool good = call_entrants(&roll, chosen ? chosen : "all", error) &&
                (add_ranks(&roll, catalog, strangers) || skopa_fail_memory(error));
    for (size_t i = 0; i < roll.entrants.count; i++)
        skopa_buffer_free(&roll.entrants.items[i].facts);
    SKOPA_ARRAY_FREE(&roll.entrants);
    SKOPA_ARRAY_FREE(&roll.folders);
    SKOPA_ARRAY_FREE(&roll.chosen);
    return good;
}

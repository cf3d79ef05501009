/* Matching patterns against a capture's names, and joining visits into histories. */
#include "capture/choice.h"

#include "base/schema.h"
#include "base/suggest.h"

#include <skopa/schemas.h>

#include <fnmatch.h>

#define LISTED_NAME_SIZE 80

struct visit {
    uint64_t from;
    uint64_t to;
    skopa_track_id track;
};

struct visitor {
    skopa_track_id track;
    skopa_string_id name;
};

static bool fits_name(const char *pattern, const char *name)
{
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}

static bool fits_id(const char *pattern, uint64_t id)
{
    if (pattern[strspn(pattern, "0123456789, ")] != '\0')
        return false;
    for (char *end; *(pattern += strspn(pattern, ", ")); pattern = end) {
        if (strtoull(pattern, &end, 10) == id)
            return true;
    }
    return false;
}

bool choice_has_region(const struct choice *choice, const char *name)
{
    for (size_t i = 0; i < choice->filter.regions.count; i++) {
        if (fits_name(choice->filter.regions.items[i], name))
            return true;
    }
    return false;
}

static bool is_schema(const skopa_schema *schema, const skopa_schema *published)
{
    return strcmp(schema->name, published->name) == 0 &&
           schema->field_count >= published->field_count && schema_is_compatible(schema, published);
}

static bool set_visit(struct visit *visit, const skopa_record *record, skopa_value duration)
{
    uint64_t to = duration.u < UINT64_MAX - record->time ? record->time + duration.u : UINT64_MAX;
    if (visit)
        *visit = (struct visit){record->time, to, record->track};
    return visit != NULL;
}

bool choice_survey(struct choice *choice, const skopa_catalog *catalog, const skopa_record *record)
{
    const skopa_schema *schema = catalog->schema(catalog, record->schema);
    const skopa_value *values = skopa_record_values(record);
    if (choice->filter.regions.count == 0 || schema->shape != SKOPA_SHAPE_SLICE)
        return true;
    if (is_schema(schema, skopa_schema_selection()))
        return set_visit(SKOPA_ARRAY_PUSH(&choice->recorded), record,
                         values[SKOPA_SELECTION_DURATION]);
    if (!is_schema(schema, skopa_schema_regions()))
        return true;
    struct visitor visitor = {record->track, (skopa_string_id)values[SKOPA_REGION_NAME].u};
    bool is_new;
    choice->names.value_size = sizeof(bool);
    bool *is_chosen = skopa_map_put(&choice->names, &visitor.name, sizeof visitor.name, &is_new);
    if (!is_chosen || !skopa_map_intern(&choice->visitors, &visitor, sizeof visitor, NULL))
        return false;
    if (is_new)
        *is_chosen = choice_has_region(choice, catalog->string(catalog, visitor.name));
    return !*is_chosen ||
           set_visit(SKOPA_ARRAY_PUSH(&choice->visits), record, values[SKOPA_REGION_DURATION]);
}

static const char *task_name(const skopa_catalog *catalog, const skopa_track *track)
{
    const skopa_track *parent = catalog->track(catalog, track->parent);
    return catalog->string(catalog, track->name || !parent ? track->name : parent->name);
}

static bool fits_task(const char *pattern, const skopa_catalog *catalog, const skopa_track *track)
{
    return fits_id(pattern, track->number) || fits_name(pattern, task_name(catalog, track));
}

static bool is_task_among(const struct patterns *patterns, const skopa_catalog *catalog,
                          const skopa_track *track)
{
    for (size_t i = 0; track && i < patterns->count; i++) {
        if (fits_task(patterns->items[i], catalog, track))
            return true;
    }
    return patterns->count == 0;
}

/* A byte that might steer a terminal becomes '?', which as a pattern still fits it. */
static void list_name(struct suggestion *list, const skopa_track *task, const char *name)
{
    char entry[LISTED_NAME_SIZE];
    if (task)
        (void)snprintf(entry, sizeof entry, "%s (%llu)", name ? name : "?",
                       (unsigned long long)task->number);
    else
        (void)snprintf(entry, sizeof entry, "%s", name ? name : "?");
    for (unsigned char *at = (unsigned char *)entry; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
        if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    suggest_consider(list, entry);
}

static bool is_candidate(const struct choice *choice, const skopa_catalog *catalog,
                         const skopa_track *track, enum skopa_track_kind kind)
{
    return track->kind == kind &&
           (kind == SKOPA_TRACK_PROCESS || is_task_among(&choice->filter.processes, catalog,
                                                         catalog->track(catalog, track->parent)));
}

static bool check_task(const struct choice *choice, const skopa_catalog *catalog,
                       enum skopa_track_kind kind, const char *pattern, skopa_error *error)
{
    struct suggestion list = {.typed = pattern};
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_TRACKS); id++) {
        const skopa_track *track = catalog->track(catalog, id);
        if (!is_candidate(choice, catalog, track, kind))
            continue;
        if (fits_task(pattern, catalog, track))
            return true;
        list_name(&list, track, task_name(catalog, track));
    }
    bool is_thread = kind == SKOPA_TRACK_THREAD;
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "no %s%s has the id or name '%s'",
               is_thread ? "thread" : "process",
               is_thread && choice->filter.processes.count ? " of the chosen processes" : "",
               pattern);
    list.nearest[0] = '\0';
    return suggest_advise(&list, is_thread ? "threads" : "processes", error);
}

static bool check_process(const struct choice *choice, const skopa_catalog *catalog,
                          const char *pattern, skopa_error *error)
{
    return check_task(choice, catalog, SKOPA_TRACK_PROCESS, pattern, error);
}

static bool check_thread(const struct choice *choice, const skopa_catalog *catalog,
                         const char *pattern, skopa_error *error)
{
    return check_task(choice, catalog, SKOPA_TRACK_THREAD, pattern, error);
}

static bool check_each(const struct choice *choice, const skopa_catalog *catalog,
                       const struct patterns *patterns,
                       bool (*check)(const struct choice *, const skopa_catalog *, const char *,
                                     skopa_error *),
                       uint32_t *misfits, skopa_error *error)
{
    bool has_fit = patterns->count == 0;
    for (size_t i = 0; i < patterns->count; i++) {
        if (check(choice, catalog, patterns->items[i], error))
            has_fit = true;
        else if (choice->filter.is_lenient)
            *misfits |= UINT32_C(1) << i;
        else
            return false;
    }
    return has_fit;
}

static bool add_task(struct choice *choice, uint64_t pid, uint64_t tid)
{
    const uint64_t key[] = {pid, tid};
    return skopa_map_intern(&choice->tasks, key, sizeof key, NULL) != 0;
}

bool choice_has_task(const struct choice *choice, uint64_t pid, uint64_t tid)
{
    /* Without a word about threads, one that has no track of its own goes with its process. */
    const uint64_t key[] = {pid, choice->filter.threads.count ? tid : 0};
    return !read_filter_chooses_tasks(&choice->filter) ||
           skopa_map_find(&choice->tasks, key, sizeof key) != 0;
}

static bool settle_tasks(struct choice *choice, const skopa_catalog *catalog, skopa_error *error)
{
    const struct read_filter *filter = &choice->filter;
    bool good = check_each(choice, catalog, &filter->processes, check_process,
                           &choice->misfits.processes, error) &&
                check_each(choice, catalog, &filter->threads, check_thread,
                           &choice->misfits.threads, error);
    enum skopa_track_kind kind = filter->threads.count ? SKOPA_TRACK_THREAD : SKOPA_TRACK_PROCESS;
    const struct patterns *patterns = filter->threads.count ? &filter->threads : &filter->processes;
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_TRACKS); id++) {
        const skopa_track *track = catalog->track(catalog, id);
        if (is_candidate(choice, catalog, track, kind) && is_task_among(patterns, catalog, track))
            good = (add_task(choice, (uint32_t)track->pid, 0) &&
                    add_task(choice, (uint32_t)track->pid, (uint32_t)track->tid)) ||
                   skopa_fail_memory(error);
    }
    return good;
}

static bool list_left_out(struct choice *choice, const skopa_catalog *catalog)
{
    for (skopa_track_id id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_TRACKS); id++) {
        const skopa_track *track = catalog->track(catalog, id);
        if ((track->kind == SKOPA_TRACK_PROCESS || track->kind == SKOPA_TRACK_THREAD) &&
            !choice_has_task(choice, (uint32_t)track->pid, (uint32_t)track->tid) &&
            !skopa_map_intern(&choice->left_out, &id, sizeof id, NULL))
            return false;
    }
    return true;
}

static uint64_t owner_of(const struct choice *choice, uint64_t pid, uint64_t tid)
{
    return choice->filter.scope == SCOPE_THREAD    ? pid << 32 | tid
           : choice->filter.scope == SCOPE_PROCESS ? pid
                                                   : 0;
}

struct history *choice_history(const struct choice *choice, uint64_t pid, uint64_t tid)
{
    uint64_t owner = owner_of(choice, pid, tid);
    return skopa_map_get(&choice->owners, &owner, sizeof owner);
}

/* Whether a visit on this track keeps the records of some chosen thread. */
static bool is_relevant(const struct choice *choice, const skopa_track *track)
{
    return track &&
           (choice->filter.scope == SCOPE_RUN ||
            choice_has_task(choice, (uint32_t)track->pid,
                            choice->filter.scope == SCOPE_THREAD ? (uint32_t)track->tid : 0));
}

static bool check_region(const struct choice *choice, const skopa_catalog *catalog,
                         const char *pattern, skopa_error *error)
{
    struct suggestion list = {.typed = pattern};
    skopa_map listed = {0};
    bool is_found = false;
    bool is_elsewhere = false;
    for (uint32_t id = 1; !is_found && id <= skopa_map_count(&choice->visitors); id++) {
        const struct visitor *visitor = skopa_map_key(&choice->visitors, id);
        const char *name = catalog->string(catalog, visitor->name);
        bool is_new = false;
        if (!is_relevant(choice, catalog->track(catalog, visitor->track))) {
            is_elsewhere |= fits_name(pattern, name);
            continue;
        }
        is_found = fits_name(pattern, name);
        if (skopa_map_intern(&listed, &visitor->name, sizeof visitor->name, &is_new) && is_new)
            list_name(&list, NULL, name);
    }
    skopa_map_free(&listed);
    if (is_found)
        return true;
    if (is_elsewhere) {
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "no chosen thread entered the region '%s'",
                   pattern);
        return skopa_advise(error, "To see what they did while another thread was inside it: "
                                   "--region-scope run");
    }
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "no region has the name '%s'", pattern);
    return suggest_advise(&list, "regions", error);
}

static int compare_visits(const void *first, const void *second)
{
    uint64_t one = ((const struct visit *)first)->from;
    uint64_t other = ((const struct visit *)second)->from;
    return (one > other) - (one < other);
}

/* What lies before the history's last change must be on already. */
static bool extend(struct history *history, uint64_t from, uint64_t to)
{
    struct span *last =
        history->spans.count ? &history->spans.items[history->spans.count - 1] : NULL;
    if (to <= from || to <= history->changed_at)
        return true;
    if (!last || from > last->to)
        return history_set(history, from, true) && history_set(history, to, false);
    last->total += to - last->to;
    last->to = history->changed_at = to;
    return true;
}

/* Adds the parts of a visit that the run selected, starting with its interval `first`. */
static bool add_visit(struct choice *choice, const skopa_track *track, const struct visit *visit,
                      size_t first)
{
    uint64_t owner = owner_of(choice, (uint32_t)track->pid, (uint32_t)track->tid);
    struct history *history = skopa_map_put(&choice->owners, &owner, sizeof owner, NULL);
    uint64_t end = visit->to < choice->end ? visit->to : choice->end;
    bool good = history != NULL;
    for (size_t i = first; good && i < choice->recorded.count; i++) {
        const struct visit *recorded = &choice->recorded.items[i];
        uint64_t from = visit->from > recorded->from ? visit->from : recorded->from;
        uint64_t to = end < recorded->to ? end : recorded->to;
        if (recorded->from >= end)
            break;
        good = extend(history, from, to) && extend(&choice->selected, from, to);
    }
    return good;
}

/* A run with no selection selected everything. One that was cut short lacks its last interval. */
static bool complete_recorded(struct choice *choice, const skopa_catalog *catalog)
{
    const char *complete = catalog->find_fact(catalog, "complete");
    size_t count = choice->recorded.count;
    SKOPA_ARRAY_SORT(&choice->recorded, compare_visits);
    if (catalog->find_fact(catalog, "selection") && complete && strcmp(complete, "1") == 0)
        return true;
    struct visit rest = {count ? choice->recorded.items[count - 1].to : 0, UINT64_MAX, 0};
    struct visit *added = SKOPA_ARRAY_PUSH(&choice->recorded);
    if (added)
        *added = rest;
    return added != NULL;
}

static bool join_visits(struct choice *choice, const skopa_catalog *catalog)
{
    bool good = complete_recorded(choice, catalog);
    choice->owners.value_size = sizeof(struct history);
    SKOPA_ARRAY_SORT(&choice->visits, compare_visits);
    for (size_t i = 0, first = 0; good && i < choice->visits.count; i++) {
        const struct visit *visit = &choice->visits.items[i];
        const skopa_track *track = catalog->track(catalog, visit->track);
        while (first < choice->recorded.count && choice->recorded.items[first].to <= visit->from)
            first++;
        good = !is_relevant(choice, track) || add_visit(choice, track, visit, first);
    }
    SKOPA_ARRAY_FREE(&choice->visits);
    return good;
}

bool choice_settle(struct choice *choice, const skopa_catalog *catalog, skopa_error *error)
{
    const char *duration = catalog->find_fact(catalog, "duration_ns");
    choice->end = choice->start + (duration ? strtoull(duration, NULL, 10) : 0);
    return settle_tasks(choice, catalog, error) &&
           check_each(choice, catalog, &choice->filter.regions, check_region,
                      &choice->misfits.regions, error) &&
           ((list_left_out(choice, catalog) && join_visits(choice, catalog)) ||
            skopa_fail_memory(error));
}

void choice_free(struct choice *choice)
{
    for (uint32_t id = 1; id <= skopa_map_count(&choice->owners); id++)
        SKOPA_ARRAY_FREE(&((struct history *)skopa_map_value(&choice->owners, id))->spans);
    skopa_map_free(&choice->owners);
    skopa_map_free(&choice->tasks);
    skopa_map_free(&choice->left_out);
    skopa_map_free(&choice->names);
    skopa_map_free(&choice->visitors);
    SKOPA_ARRAY_FREE(&choice->selected.spans);
    SKOPA_ARRAY_FREE(&choice->visits);
    SKOPA_ARRAY_FREE(&choice->recorded);
}

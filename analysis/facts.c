/* The tables that come from the catalog alone: run, processes, threads and notices. */
#include "facts.h"

#include "ranks/jobs.h"
#include "table/number.h"

#include <skopa/plugin.h>

bool facts_number(const skopa_catalog *catalog, const char *key, uint64_t *value)
{
    return facts_parse_number(catalog->find_fact(catalog, key), value);
}

bool facts_parse_number(const char *text, uint64_t *value)
{
    if (!text || !*text || text[strspn(text, "0123456789")] != '\0')
        return false;
    errno = 0;
    uint64_t number = strtoull(text, NULL, 10);
    if (errno != 0)
        return false;
    *value = number;
    return true;
}

struct cell facts_number_cell(const char *text)
{
    uint64_t value;
    return facts_parse_number(text, &value) ? cell_unsigned(value) : cell_null();
}

struct window facts_window(const skopa_catalog *catalog)
{
    struct window window = {.to = UINT64_MAX};
    bool has_from = facts_number(catalog, "window_from_ns", &window.from);
    bool has_to = facts_number(catalog, "window_to_ns", &window.to);
    window.is_set = has_from || has_to;
    return window;
}

uint64_t window_part(const struct window *window, uint64_t time, uint64_t duration, uint64_t amount)
{
    if (!window->is_set || duration == 0)
        return amount;
    uint64_t end = number_sum(time, duration);
    uint64_t from = time > window->from ? time : window->from;
    uint64_t to = end < window->to ? end : window->to;
    return to > from ? number_scale(amount, to - from, duration) : 0;
}

const char *facts_selection(const skopa_catalog *catalog)
{
    return catalog->find_fact(catalog, "selection");
}

const char *facts_filter(const skopa_catalog *catalog)
{
    return catalog->find_fact(catalog, "filter");
}

bool facts_filter_has_tasks(const skopa_catalog *catalog)
{
    return catalog->find_fact(catalog, "filter_tasks") != NULL;
}

bool facts_tell_of_damage(const skopa_catalog *catalog)
{
    return catalog->find_fact(catalog, "lost_chunks") != NULL;
}

bool facts_tell_of_completion(const skopa_catalog *catalog)
{
    uint64_t complete;
    return facts_number(catalog, "complete", &complete) && complete;
}

const char *facts_widening(const skopa_catalog *catalog)
{
    if (facts_filter(catalog))
        return "Choose more with --process, --thread, --region, --from and --to, or leave them "
               "out.";
    return facts_window(catalog).is_set ? "Widen --from and --to, or leave them out." : NULL;
}

uint64_t selected_part(uint64_t duration, uint64_t unselected, uint64_t amount)
{
    if (unselected == 0)
        return amount;
    return unselected < duration ? number_scale(amount, duration - unselected, duration) : 0;
}

bool facts_write_run(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"key", CELL_TEXT, NULL}, {"value", CELL_TEXT, NULL}};
    static const struct table table = TABLE("run", columns);
    static const char *const promised[] = {"command", "exit_status", "complete", "host", "rank"};
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < SKOPA_COUNT_OF(promised); i++) {
        const char *value = catalog->find_fact(catalog, promised[i]);
        /* Only a capture that is still being followed lacks this. */
        if (!value && strcmp(promised[i], "complete") == 0)
            value = "0";
        good = sink->row(sink, (struct cell[]){cell_text(promised[i]), cell_text(value)}, error);
    }
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_FACTS); id++) {
        const skopa_fact *fact = catalog->fact(catalog, id);
        bool written = false;
        for (size_t i = 0; i < SKOPA_COUNT_OF(promised); i++)
            written |= strcmp(fact->key, promised[i]) == 0;
        const struct cell cells[] = {cell_text(fact->key), cell_text(fact->value)};
        good = written || sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool facts_write_processes(const skopa_catalog *catalog, struct table_sink *sink,
                           skopa_error *error)
{
    static const struct column columns[] = {{"pid", CELL_SIGNED, NULL},
                                            {"parent_pid", CELL_SIGNED, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            {"command", CELL_TEXT, NULL},
                                            JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(catalog, "processes", columns, 1);
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_TRACKS); id++) {
        const skopa_track *track = catalog->track(catalog, id);
        const struct cell cells[] = {cell_signed(track->pid),
                                     cell_if(track->parent_pid, cell_signed(track->parent_pid)),
                                     cell_text(catalog->string(catalog, track->name)),
                                     cell_text(catalog->string(catalog, track->command)),
                                     jobs_rank_cell(catalog, track->rank)};
        good = track->kind != SKOPA_TRACK_PROCESS || catalog->is_left_out(catalog, id) ||
               sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool facts_write_threads(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"pid", CELL_SIGNED, NULL},
                                            {"tid", CELL_SIGNED, NULL},
                                            {"name", CELL_TEXT, NULL},
                                            JOBS_RANK_COLUMN};
    const struct table table = JOBS_TABLE(catalog, "threads", columns, 1);
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_TRACKS); id++) {
        const skopa_track *track = catalog->track(catalog, id);
        const struct cell cells[] = {
            cell_if(track->pid, cell_signed(track->pid)), cell_signed(track->tid),
            cell_text(catalog->string(catalog, track->name)), jobs_rank_cell(catalog, track->rank)};
        good = track->kind != SKOPA_TRACK_THREAD || catalog->is_left_out(catalog, id) ||
               sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

bool facts_write_notices(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"source", CELL_TEXT, NULL},
                                            {"what", CELL_TEXT, NULL},
                                            {"remedy", CELL_TEXT, NULL},
                                            {"subject", CELL_TEXT, NULL}};
    static const struct table table = TABLE("notices", columns);
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++) {
        const skopa_notice *notice = catalog->notice(catalog, id);
        const struct cell cells[] = {cell_unless_empty(notice->source), cell_text(notice->what),
                                     cell_unless_empty(notice->remedy),
                                     cell_unless_empty(notice->subject)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

/* The threads' rows and their sums. */
#include "threads/thread_report.h"

#include "compare.h"
#include "ranks/jobs.h"
#include "table/number.h"

static int compare_threads(const void *first, const void *second)
{
    const struct thread_row *one = first;
    const struct thread_row *other = second;
    int order = compare_falling(one->time->spent[SPENT_RUNNING], other->time->spent[SPENT_RUNNING]);
    return order ? order : (one->time > other->time) - (one->time < other->time);
}

static bool add_thread(struct thread_report *report, skopa_track_id id)
{
    const skopa_catalog *catalog = report->profile->catalog;
    const struct thread_time *time = &report->profile->threads.threads.items[id];
    const skopa_track *track = catalog->track(catalog, id);
    if (!track || !time->has_states)
        return true;
    struct thread_row *row = SKOPA_ARRAY_PUSH(&report->threads);
    if (!row)
        return false;
    *row = (struct thread_row){.rank = track->rank,
                               .pid = track->pid,
                               .tid = track->tid,
                               .name = catalog->string(catalog, track->name),
                               .time = time,
                               .spinning = thread_time_spinning(time),
                               .process = track->parent};
    for (enum spent kind = 0; kind < SPENT_KINDS; kind++)
        report->spent[kind] = number_sum(
            report->spent[kind], kind == SPENT_SPINNING ? row->spinning : time->spent[kind]);
    report->migrations += time->migrations;
    if (report->threads.count == 1 || time->from < report->from)
        report->from = time->from;
    if (time->to > report->to)
        report->to = time->to;
    return true;
}

bool thread_report_build(struct thread_report *report, const struct profile *profile,
                         skopa_error *error)
{
    *report =
        (struct thread_report){.profile = profile,
                               .is_sampled = jobs_any(profile->catalog, "threads.method", "proc"),
                               .knows_spinning = profile->samples.count > 0};
    bool good = true;
    for (skopa_track_id id = 1; good && id < profile->threads.threads.count; id++)
        good = add_thread(report, id);
    good = good && teams_find(report) && waits_rank(report);
    SKOPA_ARRAY_SORT(&report->threads, compare_threads);
    return good || skopa_fail_memory(error);
}

void thread_report_free(struct thread_report *report)
{
    SKOPA_ARRAY_FREE(&report->threads);
    SKOPA_ARRAY_FREE(&report->teams);
    SKOPA_ARRAY_FREE(&report->waits);
}

uint64_t thread_report_observed(const struct thread_report *report)
{
    uint64_t span = report->to - report->from;
    uint64_t selected = report->profile->selected;
    return selected > 0 && selected < span ? selected : span;
}

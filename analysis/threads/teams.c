/* Finding the threads whose work may be compared.
 *
 * Work is CPU time, which other programs on the machine do not change. A thread that only helps or
 * only joins the others starts elsewhere, and so is in no team with them. */
#include "threads/thread_report.h"

#include "compare.h"
#include "table/number.h"

static void assign(const struct thread_report *report, struct thread_row *row)
{
    const struct thread_time *time = row->time;
    /* The serial part of an OpenMP program is no imbalance, and only samples tell it apart. */
    if (time->is_in_openmp && report->knows_spinning) {
        row->team = runtime_name(RUNTIME_OPENMP);
        row->work = time->parallel_work;
    } else if (row->tid != row->pid) {
        row->team = runtimes_function(&report->profile->threads.runtimes, time->start);
        row->work = time->spent[SPENT_RUNNING] - row->spinning;
    }
}

static int compare_teams(const struct thread_row *one, const struct thread_row *other)
{
    int order = compare_falling(other->process, one->process);
    return order ? order : compare_text(one->team, other->team);
}

static int compare_members(const void *first, const void *second)
{
    const struct thread_row *one = first;
    const struct thread_row *other = second;
    int order = compare_teams(one, other);
    return order ? order : (one->tid > other->tid) - (one->tid < other->tid);
}

static int compare_idle(const void *first, const void *second)
{
    const struct team *one = first;
    const struct team *other = second;
    int order = (team_idle(one) < team_idle(other)) - (team_idle(one) > team_idle(other));
    order = order ? order : compare_falling(other->rank, one->rank);
    return order
               ? order
               : (one->busiest_tid > other->busiest_tid) - (one->busiest_tid < other->busiest_tid);
}

/* Threads that come one after another share no load. The first may be done before the last is
 * started, so it is enough that all start early in the longest life. */
static bool start_together(const struct thread_row *members, size_t count)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    uint64_t longest = 0;
    for (const struct thread_row *member = members; member < members + count; member++) {
        const struct thread_time *time = member->time;
        first = time->from < first ? time->from : first;
        last = time->from > last ? time->from : last;
        longest = time->to - time->from > longest ? time->to - time->from : longest;
    }
    return last - first <= longest / 2;
}

static bool add_team(struct thread_report *report, const struct thread_row *members, size_t count)
{
    struct team team = {.name = members->team,
                        .is_openmp = members->time->is_in_openmp && report->knows_spinning,
                        .rank = members->rank,
                        .pid = members->pid,
                        .size = count,
                        .least = UINT64_MAX};
    for (const struct thread_row *member = members; member < members + count; member++) {
        team.work = number_sum(team.work, member->work);
        team.least = member->work < team.least ? member->work : team.least;
        if (member->work > team.most) {
            team.most = member->work;
            team.busiest_tid = member->tid;
        }
    }
    if (!team.name || count < 2 || team.most == 0 ||
        !(team.is_openmp || start_together(members, count)))
        return true;
    struct team *added = SKOPA_ARRAY_PUSH(&report->teams);
    if (added)
        *added = team;
    return added != NULL;
}

bool teams_find(struct thread_report *report)
{
    struct thread_row *rows = report->threads.items;
    size_t count = report->threads.count;
    for (size_t i = 0; i < count; i++)
        assign(report, &rows[i]);
    SKOPA_ARRAY_SORT(&report->threads, compare_members);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_teams(&rows[first], &rows[end]) == 0)
            end++;
        if (!add_team(report, &rows[first], end - first))
            return false;
    }
    SKOPA_ARRAY_SORT(&report->teams, compare_idle);
    return true;
}

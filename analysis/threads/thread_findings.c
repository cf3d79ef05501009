/* What is worth saying about the threads. Each check words its finding in `what`, and returns the
 * remedy, or NULL when it has nothing to say. */
#include "findings.h"

#include "ranks/jobs.h"
#include "table/number.h"

/* Less lost time than this is noise, or not worth anyone's while. */
#define NOTABLE_NS 40e6
#define NOTABLE_IMBALANCE 0.2
#define NOTABLE_TEAM_SHARE 0.1
#define NOTABLE_LOCK_SHARE 0.1
#define NOTABLE_RUNNABLE_SHARE 0.25

static const char *explain_no_states(const struct profile *profile, skopa_buffer *what)
{
    skopa_buffer_add_text(what, "no thread states: ");
    if (!profile->catalog->find_fact(profile->catalog, "threads.method")) {
        skopa_buffer_add_text(what, "the collector `threads` did not run");
        return "To record when threads run and where they wait: skopa run -c threading -- PROGRAM";
    }
    if (profile->widening) {
        skopa_buffer_add_text(what, "none falls in this part of the run");
        return profile->widening;
    }
    if (facts_selection(profile->catalog)) {
        skopa_buffer_add_text(what, "none falls in the selection");
        return "Select more of the run, or all of it.";
    }
    skopa_buffer_add_text(what, "the recording ended before the first was written");
    return "Let the program run for longer, and skopa finish.";
}

static const char *check_sampled(const struct thread_report *report, skopa_buffer *what)
{
    if (!report->is_sampled)
        return NULL;
    skopa_buffer_add_text(what, "the threads' times are sampled from /proc: when a state began is "
                                "approximate, short-lived threads are missed, and migrations are "
                                "not known");
    return "Exact times need perf events. To see whether this machine allows them: skopa doctor";
}

static bool is_unbalanced(const struct thread_report *report, const struct team *team)
{
    double work = (double)(report->spent[SPENT_RUNNING] - report->spent[SPENT_SPINNING]);
    return team_imbalance(team) >= NOTABLE_IMBALANCE &&
           team_idle(team) / (double)team->size >= NOTABLE_NS &&
           (double)team->work >= NOTABLE_TEAM_SHARE * work / (double)report->teams.count;
}

static const char *check_imbalance(const struct thread_report *report, skopa_buffer *what)
{
    const struct team *worst = NULL;
    size_t count = 0;
    for (size_t i = report->teams.count; i-- > 0;) {
        if (is_unbalanced(report, &report->teams.items[i])) {
            worst = &report->teams.items[i];
            count++;
        }
    }
    if (!worst)
        return NULL;
    skopa_buffer_add_text(what, "load imbalance of ");
    number_add_share(what, team_imbalance(worst));
    skopa_buffer_printf(what, " among %zu %s%s", worst->size,
                        worst->is_openmp ? "OpenMP threads" : "threads that start in ",
                        worst->is_openmp ? "" : worst->name);
    skopa_buffer_printf(what, ": thread %d", worst->busiest_tid);
    jobs_add_owner(what, report->profile->catalog, worst->rank);
    skopa_buffer_add_text(what, " worked ");
    number_add_duration(what, (double)worst->most);
    skopa_buffer_add_text(what, ", and the mean is ");
    number_add_duration(what, (double)worst->work / (double)worst->size);
    if (count > 1)
        skopa_buffer_printf(what, "; %zu teams are uneven in all", count);
    return worst->is_openmp
               ? "Share the iterations out more evenly, as with schedule(dynamic) or (guided)."
               : "If they share one job, hand it out in smaller pieces.";
}

static const char *check_locks(const struct thread_report *report, skopa_buffer *what)
{
    const struct wait_row *longest = NULL;
    double locked = 0;
    for (size_t i = report->waits.count; i-- > 0;) {
        if (report->waits.items[i].role.wants_lock) {
            longest = &report->waits.items[i];
            locked += (double)longest->ns;
        }
    }
    double work = (double)(report->spent[SPENT_RUNNING] - report->spent[SPENT_SPINNING]);
    if (!longest || locked < NOTABLE_NS || locked < NOTABLE_LOCK_SHARE * (work + locked))
        return NULL;
    const char *place = runtimes_function(&report->profile->threads.runtimes, longest->role.place);
    skopa_buffer_add_text(what, "threads waited ");
    number_add_duration(what, locked);
    skopa_buffer_add_text(what, " to take locks, and worked ");
    number_add_duration(what, work);
    if (place)
        skopa_buffer_printf(what, "; they waited longest in %s", place);
    return "Hold the lock for less time, or give each part of the data a lock of its own.";
}

static const char *check_cpus(const struct thread_report *report, skopa_buffer *what)
{
    double runnable = (double)report->spent[SPENT_RUNNABLE];
    double wanted = runnable + (double)report->spent[SPENT_RUNNING];
    double observed = (double)thread_report_observed(report);
    if (runnable < NOTABLE_NS || runnable < NOTABLE_RUNNABLE_SHARE * wanted)
        return NULL;
    skopa_buffer_printf(what, "too few CPUs: on average the threads wanted %.1f and got %.1f",
                        wanted / observed, (wanted - runnable) / observed);
    return "Run fewer threads, or look for other load, a narrow affinity mask or a cgroup's quota.";
}

bool findings_add_threads(struct findings *findings, const struct thread_report *report,
                          bool expects_states, skopa_error *error)
{
    static const struct {
        enum finding_kind kind;
        const char *(*check)(const struct thread_report *report, skopa_buffer *what);
    } checks[] = {{FINDING_SAMPLED_THREADS, check_sampled},
                  {FINDING_IMBALANCE, check_imbalance},
                  {FINDING_LOCK_WAITS, check_locks},
                  {FINDING_FEW_CPUS, check_cpus}};
    skopa_buffer what = {0};
    if (report->threads.count == 0 && expects_states) {
        const char *remedy = explain_no_states(report->profile, &what);
        findings_add(findings, FINDING_NO_THREADS, NULL, &what, remedy);
    }
    for (size_t i = 0; report->threads.count > 0 && i < SKOPA_COUNT_OF(checks); i++) {
        const char *remedy = checks[i].check(report, &what);
        if (remedy)
            findings_add(findings, checks[i].kind, NULL, &what, remedy);
    }
    return !findings->failed || skopa_fail_memory(error);
}

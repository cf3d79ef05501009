/* What is worth saying about the metrics: each core's bottleneck, and which values to doubt. */
#include "counters/topdown.h"
#include "findings.h"

#include <skopa/plugin.h>

#define MOST_NAMED 4

static void add_core(struct findings *findings, const struct metrics *metrics, const char *core)
{
    skopa_buffer what = {0};
    const char *remedy;
    double sum;
    (void)topdown_judge(metrics, core, &what, &remedy);
    if (what.size > 0 || what.failed)
        findings_add(findings, FINDING_BOTTLENECK, core, &what, remedy);
    if (!topdown_is_inconsistent(metrics, core, &sum))
        return;
    skopa_buffer_printf(&what, "top-down level 1 adds up to %.1f%%, and not to 100%%", sum);
    findings_add(findings, FINDING_INCONSISTENT_METRICS, core, &what,
                 "An event miscounts here, or the formulas do not suit this core. Trust the "
                 "order of the metrics at most.\nOn AMD, the sum needs smt_contention too.");
}

/* Appends "a, b, c, d and 3 more", and returns how many metrics have the flag. */
static size_t name_flagged(const struct metrics *metrics, unsigned flag, skopa_buffer *what)
{
    size_t count = 0;
    for (size_t i = 0; i < metrics->list.count; i++) {
        const struct metric *metric = &metrics->list.items[i];
        if (metric->estimate.flags & flag && count++ < MOST_NAMED)
            skopa_buffer_printf(what, "%s%s", count > 1 ? ", " : "", metric->definition->name);
    }
    if (count > MOST_NAMED)
        skopa_buffer_printf(what, " and %zu more", count - MOST_NAMED);
    return count;
}

bool findings_add_metrics(struct findings *findings, const struct metrics *metrics,
                          skopa_error *error)
{
    static const struct {
        unsigned flag;
        enum finding_kind kind;
        const char *what;
        const char *remedy;
    } doubts[] = {
        {ESTIMATE_OUT_OF_RANGE, FINDING_INCONSISTENT_METRICS, "outside the possible range",
         "Each is shown as it came. If its interval is outside too, an event miscounts, or the "
         "formula does not suit this program."},
        {ESTIMATE_BURSTY, FINDING_BURSTY_METRICS, "the events come in bursts",
         "Those intervals may be too narrow, and other events may have had bursts unseen.\n"
         "Run for longer, or ask for fewer metrics."},
        {ESTIMATE_FEW_SLICES, FINDING_FEW_SLICES, "counted too few times for an interval",
         "Those values may be far off. Run for longer, or ask for fewer metrics."}};
    for (size_t i = 0; i < metrics->list.count; i++) {
        if (metrics_begin_core(metrics, i))
            add_core(findings, metrics, metrics->list.items[i].definition->core);
    }
    for (size_t i = 0; i < SKOPA_COUNT_OF(doubts); i++) {
        skopa_buffer what = {0};
        if (name_flagged(metrics, doubts[i].flag, &what) == 0)
            continue;
        skopa_buffer_printf(&what, ": %s", doubts[i].what);
        findings_add(findings, doubts[i].kind, NULL, &what, doubts[i].remedy);
    }
    return !findings->failed || skopa_fail_memory(error);
}

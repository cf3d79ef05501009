/* The time under each stack, apart for each thread and for running and waiting. It takes batches as
 * they come, and is what flame graphs, pprof and folded stacks are made from.
 *
 * Over all threads, the CPU time is a profile's samples, and the waiting time its waits. The time
 * that no record holds is the profile's to tell: see profile_cpu_time. */
#ifndef ANALYSIS_STACK_TOTALS_H
#define ANALYSIS_STACK_TOTALS_H

#include "profile.h"

enum activity { ACTIVITY_CPU, ACTIVITY_WAITING, ACTIVITIES };

struct stack_total {
    skopa_track_id track;
    skopa_stack_id stack; /* or 0 */
    enum activity activity;
    skopa_string_id reason; /* of a wait, or 0 */
    struct tally tally;     /* nanoseconds, and samples or waits */
};

/* Others read the members; only the functions below change them, but for `joins_threads`. */
struct stack_totals {
    const skopa_catalog *catalog;
    struct window window;
    bool joins_threads; /* may be set before the first batch: every total is then of track 0 */
    struct tally sums[ACTIVITIES];
    skopa_map totals;
    published_kinds kinds;
};

/* The catalog must outlive it. */
struct stack_totals stack_totals_make(const skopa_catalog *catalog);
void stack_totals_free(struct stack_totals *totals);

bool stack_totals_consume(struct stack_totals *totals, const skopa_batch *batch,
                          skopa_error *error);

static inline size_t stack_totals_count(const struct stack_totals *totals)
{
    return skopa_map_count(&totals->totals);
}

/* They count from 0, in the order first seen, and never move. */
static inline const struct stack_total *stack_totals_get(const struct stack_totals *totals,
                                                         size_t index)
{
    return skopa_map_value(&totals->totals, (uint32_t)index + 1);
}

#endif

/* The multiplexer: counts more hardware events than the PMU has counters, over a program's threads
 * and children, and writes the records of <skopa/metrics.h>.
 *
 * It packs the events into groups that it has seen run, and has one group enabled at a time. The
 * kernel's own rotation is round-robin on the timer tick, and a program with phases of that length
 * fools it; this one is shuffled, with slices of random length. An event that cannot be counted is
 * declared with its reason, and fails nothing. */
#ifndef COUNTING_MULTIPLEXER_H
#define COUNTING_MULTIPLEXER_H

#include "common/counting/attribution.h"
#include "common/counting/order.h"

#include <skopa/collector.h>
#include <skopa/util/clock.h>

/* The rows of a collector's option table that the multiplexer reads. */
#define MULTIPLEXER_OPTIONS                                                                        \
    {"slice", SKOPA_OPTION_DURATION,                                                               \
     "1ms",   "The mean length of a group's turn; longer where turns cost over 2%",                \
     100000,  10 * SKOPA_SECOND,                                                                   \
     NULL},                                                                                        \
        {"interval",                                                                               \
         SKOPA_OPTION_DURATION,                                                                    \
         "100ms",                                                                                  \
         "The time between readings of what need not take turns",                                  \
         SKOPA_MILLISECOND,                                                                        \
         SKOPA_HOUR,                                                                               \
         NULL},                                                                                    \
        {"by_function",                                                                            \
         SKOPA_OPTION_BOOL,                                                                        \
         "false",                                                                                  \
         "Also sample the counters, for metrics by function",                                      \
         0,                                                                                        \
         0,                                                                                        \
         NULL},                                                                                    \
    {                                                                                              \
        "by_function_method", SKOPA_OPTION_CHOICE, "auto",                                         \
            "Sampled groups are inherited by all threads, or opened on busy ones", 0, 0,           \
            attribution_methods                                                                    \
    }

struct multiplexer;

/* Tries the events on this thread, which takes some milliseconds. */
struct multiplexer *multiplexer_create(const skopa_host *host, const struct order *orders,
                                       size_t order_count, skopa_error *error);
void multiplexer_destroy(struct multiplexer *multiplexer);

/* Each for the collector's callback of that name, and `cut` for skopa_edges. */
bool multiplexer_attach(struct multiplexer *multiplexer, const skopa_target *target,
                        skopa_error *error);
bool multiplexer_start(struct multiplexer *multiplexer, skopa_error *error);
bool multiplexer_poll(struct multiplexer *multiplexer, skopa_error *error);
bool multiplexer_cut(struct multiplexer *multiplexer, uint64_t time, skopa_error *error);
bool multiplexer_stop(struct multiplexer *multiplexer, skopa_error *error);

#endif

/* What the program's processes have used, without perf events: from /proc for those that live, and
 * from wait4 for those that have ended. */
#ifndef COMMON_USAGE_H
#define COMMON_USAGE_H

#include <stdbool.h>
#include <stdint.h>

enum usage_kind {
    USAGE_CPU_TIME, /* user and kernel, in nanoseconds */
    USAGE_FAULTS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_SWITCHES,
    USAGE_KINDS
};

struct usage {
    uint64_t totals[USAGE_KINDS]; /* they never go back */
    uint64_t before[USAGE_KINDS]; /* what skopa's own children had used at the start */
};

/* In the recorder, just before the program starts. */
void usage_start(struct usage *usage);

/* Brings the totals up to date. Switches take a read for every thread, and /proc keeps none of a
 * task that has ended: those arrive when skopa reaps the process or its ancestor. */
void usage_update(struct usage *usage, bool with_switches);

#endif

/* The CPU time that a sample stands for. Pure.
 *
 * On the CPU clock that is the period. A period of cycles takes a time that changes with the core's
 * speed. The gap between a thread's consecutive samples on a CPU is that time plus any spent in the
 * kernel or asleep, so a short recent gap gives it. A thread that enters the kernel all the time
 * has no short gaps; the calibrated ceiling keeps its weights down. */
#ifndef PCSAMPLE_WEIGHTS_H
#define PCSAMPLE_WEIGHTS_H

#include <stdbool.h>
#include <stdint.h>

#define WEIGHTS_WINDOW 8

struct weights {
    uint64_t ceiling; /* the time of a period at the calibrated speed */
    bool varies;      /* the period is in cycles */
    bool capped;      /* the gaps have asked for clearly more than the ceiling */
};

/* One CPU's recent samples. All zero at first. */
struct gaps {
    int32_t tid;
    uint64_t time;
    uint64_t count;
    uint64_t recent[WEIGHTS_WINDOW];
};

/* For a sample that comes after so many periods. */
uint64_t weights_weigh(struct weights *weights, struct gaps *gaps, int32_t tid, uint64_t time,
                       uint64_t periods);

#endif

/* Which threads have lanes of their own, where sampled groups cannot be inherited.
 *
 * A thread asks for a seat by being sampled without one, so its chance goes with the cycles that it
 * uses. When none is free it takes that of a thread that has gone idle, or has had it for long. */
#ifndef COUNTING_SEATS_H
#define COUNTING_SEATS_H

#include "common/counting/lanes.h"

/* Each seat takes a dozen system calls, and other collectors are waiting. */
#define SEATS_AT_ONCE 4

/* All zero is a start. */
struct seats {
    struct {
        int32_t pid, tid;
    } waiting[SEATS_AT_ONCE];
    size_t waiting_count;
    uint64_t samples;        /* of all threads */
    uint64_t seated_samples; /* those of threads that had a seat */
    int refusal;             /* the latest errno, other than for a thread that had ended */
};

/* These two may be called while the rings are being read.
 *
 * The first returns how many periods a sample of `lane` stands for. A thread with a seat is sampled
 * in both sorts of turn, and one without only in the CPUs', where it counts double. */
uint64_t seats_note_sample(struct seats *seats, struct lanes *lanes, const struct lane *lane,
                           const skopa_snapshot *snapshot);
void seats_note_end(struct lanes *lanes, int32_t tid);

/* Frees and gives seats. `host` is to watch the new rings. */
void seats_renew(struct seats *seats, struct lanes *lanes, uint64_t turn, const skopa_host *host);

#endif

/* Shedding load while the recorder cannot keep up.
 *
 * A new period reaches no task that has inherited an event, but enabling and disabling reach them
 * all. So an event for each lighter gear lies disabled beside each ring's own from the start. */
#ifndef PCSAMPLE_STANDBY_H
#define PCSAMPLE_STANDBY_H

#include "drain.h"
#include "pressure.h"

/* All zero is none, and may be passed to every function. */
struct standby {
    SKOPA_ARRAY(int) descriptors[GEAR_COUNT]; /* none for the full gear, which is the rings' */
    bool is_open;
    uint64_t frequency;
    struct pressure pressure;
    uint64_t judged_at;
    int waits;       /* a descriptor, or -1 */
    uint64_t waited; /* for a CPU, in all, as read at `waited_at` */
    uint64_t waited_at;
    uint64_t repeat_at;         /* or 0 */
    uint64_t times[GEAR_COUNT]; /* in each gear, until the latest change */
};

/* `attributes` are those of the drain's event. Where the kernel refuses, there is no standby. */
void standby_open(struct standby *standby, const struct drain *drain,
                  struct perf_event_attr attributes, int32_t pid, uint64_t frequency);

/* Before each round of the drain: changes gear if it is time to. */
void standby_review(struct standby *standby, struct drain *drain);

/* Disables its events, and sets the facts. */
void standby_stop(struct standby *standby, const struct drain *drain);

void standby_close(struct standby *standby);

#endif

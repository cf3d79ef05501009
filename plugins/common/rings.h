/* One event on every CPU that the program can use, each with its ring. The kernel maps an inherited
 * event only when it is bound to a CPU. */
#ifndef COMMON_RINGS_H
#define COMMON_RINGS_H

#include "common/cpus.h"
#include "common/ring.h"
#include "common/ring_plan.h"
#include "common/spread.h"

#include <sys/types.h>

/* All zero is a closed set. */
struct rings {
    struct ring *items;
    size_t count;
    struct ring_plan plan;
    bool refused;          /* the kernel gave less than the limits promise */
    struct spread feeders; /* on a running process: for each thread, an event for each ring */
};

/* The sizes that the limits promise for rings of `size` bytes. */
bool rings_foresee(uint64_t size, struct ring_plan *plan, skopa_error *error);

/* Opens the event with rings of `size` bytes, or smaller ones if the kernel refuses those. It sets
 * the clock and the watermark, and in a small ring copies less stack. A watermark that is given
 * stands for the headroom of ring_plan_watermark. */
bool rings_open(struct rings *rings, const struct perf_event_attr *attributes, pid_t pid,
                uint64_t size, skopa_error *error);

/* The same for the CPUs of a running process, on events of our own that never write. */
bool rings_open_idle(struct rings *rings, const struct perf_event_attr *attributes, pid_t running,
                     uint64_t size, skopa_error *error);

/* What any other event needs to write to these rings, and to own one of `size` bytes. */
void rings_set_layout(struct perf_event_attr *attributes);
void rings_set_watermark(struct perf_event_attr *attributes, uint64_t size);

/* Appends the ring of an event on one thread, so that it is merged with the rest. The descriptor
 * stays the caller's, who removes the ring before any call below. False with errno set. */
bool rings_add(struct rings *rings, int descriptor, uint64_t size);
/* The last ring takes its place. */
void rings_remove(struct rings *rings, size_t index);

/* Ends the event in every task that has it. */
void rings_disable(const struct rings *rings);

/* The kernel reports a loss only with the ring's next record. This causes one, a COMM of our own
 * process, in each ring that was ever full. Empty them first. False if one could not be reached. */
bool rings_settle_losses(const struct rings *rings);

void rings_close(struct rings *rings);

#endif

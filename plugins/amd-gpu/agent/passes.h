/* The packets that start and read one GPU's hardware counters, as AMD's aqlprofile builds them.
 *
 * A pass has one pair of buffers, and the same packets serve all its dispatches: each is read
 * before the next may start. The buffers last until the runtime shuts down and frees them. */
#ifndef AMD_GPU_PASSES_H
#define AMD_GPU_PASSES_H

#include "queues.h"

struct pass;

struct passes {
    struct pass *items;
    size_t count;
};

/* Slow, and for one thread at a time. Fills `status`, and leaves no pass unless that is READY. */
void passes_build(struct passes *passes, const struct agent *agent,
                  struct counting_message *status);
void passes_free(struct passes *passes);

/* The runtime is shutting down. */
void passes_close(void);

/* The pass for the dispatch of a kernel that has had `earlier` before it. */
struct pass *passes_pick(const struct passes *passes, uint32_t earlier);

/* Each puts its packets at `next`, and returns their end: one to start, and up to two to stop. The
 * last lowers `done`. */
union packet *pass_start(const struct pass *pass, union packet *next);
union packet *pass_stop(const struct pass *pass, hsa_signal_t done, union packet *next);

/* After `done` has fallen. False if aqlprofile does not give every counter. */
bool pass_read(struct pass *pass, struct reading *reading);

#endif

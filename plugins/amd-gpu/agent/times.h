/* Keeping the program's own timing right.
 *
 * The runtime reads the times of a kernel or a copy from its completion signal. Recorded work
 * completes a signal of the module's instead, so the program's holds no times, or a barrier's. The
 * module keeps the real ones, and answers when the program asks the runtime. */
#ifndef AMD_GPU_TIMES_H
#define AMD_GPU_TIMES_H

#include "runtime.h"

struct span {
    uint64_t start;
    uint64_t end;
};

/* The right to give a signal its times, until the program uses that signal again. */
struct claim {
    struct signal_times *times;
    uint64_t use;
};

void times_open(void);
void times_close(void);

/* The program gave `signal`, which may be 0, to work that is recorded. */
struct claim times_claim(hsa_signal_t signal);
void times_settle(struct claim claim, struct span span);

/* The program gave `signal`, which may be 0, to work that completes it directly. */
void times_release(hsa_signal_t signal);

/* The runtime extrapolates from the GPU's clock, and may err by microseconds. Moves `span` so that
 * it lies between the launch and now, keeping its length. All zero if it makes no sense. */
struct span times_fit(struct span span, uint64_t launch);

#endif

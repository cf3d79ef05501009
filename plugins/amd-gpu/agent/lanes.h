/* Letting one kernel at a time run on a GPU, whichever queue it is in.
 *
 * Before each kernel a queue says that it has come that far, and waits to be let through. So only a
 * kernel that has nothing else to wait for gets the GPU, and no barrier or signal of the program's
 * can make a deadlock. A kernel that spins until another has run still could: it is waited for only
 * so long, and whatever then runs side by side is marked.
 *
 * The caller's lock guards all of this. */
#ifndef AMD_GPU_LANES_H
#define AMD_GPU_LANES_H

#include "queues.h"

enum lane_state { LANE_AWAY, LANE_WAITING, LANE_RUNNING };

/* One queue. */
struct lane {
    struct lane *next;
    hsa_signal_t progress; /* the GPU lowers it before each kernel, and again after it */
    hsa_signal_t go;       /* 0 lets a kernel through, which lowers it further */
    hsa_signal_value_t seen;
    enum lane_state state;
    uint64_t since;
    uint64_t kernel;     /* the object of the oldest that has not finished; the caller sets it */
    bool is_overdue;     /* the running kernel is no longer waited for */
    bool has_overlapped; /* it has not had the GPU to itself */
};

enum { LANES_REMEMBERED = 16 };

/* One GPU's. */
struct lanes {
    struct lane *first;
    uint64_t overdue[LANES_REMEMBERED]; /* kernels that have been, and get less patience */
    size_t overdue_count;
};

bool lanes_add(struct lanes *lanes, struct lane *lane);
/* The lane's signals are left to the runtime if the GPU `may_use` them yet. */
void lanes_remove(struct lanes *lanes, struct lane *lane, bool may_use);

/* Puts the two packets that come before a kernel at `next`, and returns their end. Once `open` is 0
 * they hold up nothing. A packet behind the kernel must lower `progress`. */
union packet *lane_hold(const struct lane *lane, hsa_signal_t open, union packet *next);

/* True, once, when the running kernel has finished. */
bool lane_has_finished(struct lane *lane);

/* Lets the kernel through that has waited longest, if it is time. Returns whether it did. */
bool lanes_admit(struct lanes *lanes, uint64_t now, uint64_t patience);

#endif

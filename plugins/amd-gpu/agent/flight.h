/* Work in flight: kernels or copies that were launched and are not reported yet, each with a signal
 * of the module's. Finished ones are kept for reuse with their signals, so launching allocates only
 * while the number in flight reaches a new height. */
#ifndef AMD_GPU_FLIGHT_H
#define AMD_GPU_FLIGHT_H

#include "module.h"
#include "times.h"

struct work {
    struct work *next;
    hsa_signal_t signal; /* falls below 1 when it has finished, and raises no interrupt */
    struct claim claim;

    union {
        struct {
            struct dispatch_message dispatch;
            struct turn *turn; /* which reports it, if its counters are read */
            bool is_recorded;  /* or else followed only for the listener */
        };

        struct {
            struct copy_message copy;
            hsa_signal_t program_signal;
        };
    };
};

struct flight {
    pthread_mutex_t lock;
    /* [under the lock] Sends the promised message of a finished piece of work. */
    void (*report)(struct flight *flight, struct work *work);
    /* Work mostly finishes in order. A search gives up after so many unfinished ones. */
    size_t patience;

    struct work *oldest, *newest;
    struct work *spares;
};

/* Work with its signal at 1, to add or to give back. NULL when out of memory. */
struct work *flight_take(struct flight *flight);
void flight_give_back(struct flight *flight, struct work *work);

/* Promise its message first. */
void flight_add(struct flight *flight, struct work *work);

/* Reports what has finished. Returns whether any is left. */
bool flight_collect(struct flight *flight);

/* Gives up on what has not finished, which stays promised and so counts as lost. Its signals are
 * left to the runtime if a GPU `may_finish` it yet. */
void flight_clear(struct flight *flight, bool may_finish);

#endif

/* What the agent and skopa share to make the selection (<skopa/ext/selection.h>).
 *
 * The transitions in the selection's channel decide what is kept. The switchboard only tells
 * threads how things stand, and lets one have the counters read at an edge: it rings, and waits
 * until skopa has answered. */
#ifndef AGENT_SWITCHBOARD_H
#define AGENT_SWITCHBOARD_H

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SELECTION_CHANNEL "skopa.selection"
#define SELECTION_MAX_REGIONS 256

/* Whose records a thread selects by being inside a region. */
enum region_scope { SCOPE_THREAD, SCOPE_PROCESS, SCOPE_RUN };

struct selection_setup {
    uint32_t scope;
    uint32_t region_count;
    char names[]; /* each ends with a zero byte */
};

/* A thread reports only its outermost region. Only skopa opens and closes. */
enum transition {
    TRANSITION_ENTER,
    TRANSITION_LEAVE,
    TRANSITION_TURN,
    TRANSITION_OPEN,
    TRANSITION_CLOSE
};

/* A message's body is its time, and its tag the transition with these. */
#define TAG_TRANSITION_MASK 7U
#define TAG_AT_EDGE 8U    /* the time is an edge's, on skopa's clock and not on the channel's */
#define TAG_TURNS_SHIFT 4 /* for TRANSITION_TURN: `turns` after it */
#define TURNS_MASK 0x7ffffffU

static inline bool turns_follow(unsigned later, unsigned earlier)
{
    unsigned distance = (later - earlier) & TURNS_MASK;
    return distance > 0 && distance <= TURNS_MASK / 2;
}

/* Every access is sequentially consistent. */
struct switchboard {
    _Alignas(64) atomic_int inside; /* threads of the run */
    atomic_bool counting;           /* the edge of the latest first entry has been seen to */

    _Alignas(64) atomic_bool open; /* `delay` is over, and `duration` is not */
    atomic_uint turns;             /* pauses and resumptions so far: odd while paused */
    atomic_uchar entered[SELECTION_MAX_REGIONS];

    /* A thread takes a ticket from `rung` and waits until `answered` reaches it. Both are futexes.
     */
    atomic_uint rung;
    atomic_uint answered;
    atomic_uint abandoned; /* a ticket whose wait was in vain; nobody rings until it is answered */
    _Atomic uint64_t edge; /* the time of the latest answer */
    /* Nanoseconds that threads have waited, and may have waited by now. */
    _Atomic uint64_t waited;
    _Atomic uint64_t allowance;
    atomic_bool owes_edge; /* the selection turned on at an edge, and so turns off at one */
};

static inline void futex_wake_all(atomic_uint *word)
{
    (void)syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

/* `nanoseconds` is less than a second. */
static inline void futex_wait(atomic_uint *word, unsigned value, uint64_t nanoseconds)
{
    struct timespec patience = {.tv_nsec = (long)nanoseconds};
    (void)syscall(SYS_futex, word, FUTEX_WAIT, value, &patience, NULL, 0);
}

#endif

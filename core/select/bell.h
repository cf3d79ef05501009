/* Turns a futex, which the program can ring without a descriptor, into a wake-up of the collector
 * thread's epoll. All zero is one that is stopped. */
#ifndef SELECT_BELL_H
#define SELECT_BELL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct bell {
    atomic_uint *rung;
    int descriptor;
    pthread_t thread;
    atomic_bool listening;
};

/* Where it cannot start, a ring is heard at the next poll instead. */
void bell_start(struct bell *bell, atomic_uint *rung, int epoll);
void bell_stop(struct bell *bell);

#endif

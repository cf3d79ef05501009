/* Getting away from a disk that never answers. A thread that waits for one takes no signal but a
 * fatal one, so a guard thread watches the time, says what skopa waits for, and in the end has the
 * process exit. */
#ifndef BASE_STALL_H
#define BASE_STALL_H

#include <skopa/error.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

/* A guard speaks once nothing has moved for `patience`. It gives up at watch_long_timeout of that,
 * or at once if SIGINT or SIGTERM is pending or `is_urged` is set. */
struct stall_guard {
    const char *folder;
    uint64_t patience;
    const atomic_uint *pulse; /* changes as the work goes on; may be NULL */
    bool minds_caller;        /* the calling thread's use of the CPU shows that too */
    atomic_bool is_urged;
    int status;
    void (*tell)(const char *source, const skopa_error *message);
    void (*quit)(int status); /* does not return, and touches no file */

    bool is_running;
    clockid_t caller;
    pthread_t thread;
    sem_t dismissal;
    skopa_error message;
};

/* Where no thread can be had, nothing is guarded. */
void stall_guard_start(struct stall_guard *guard);

/* Does nothing to one that is not running. */
void stall_guard_stop(struct stall_guard *guard);

#endif

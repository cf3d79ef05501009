/* The system calls that a thread can wait in, and what it then waits for. Pure. */
#ifndef THREADS_CALLS_H
#define THREADS_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#define CALL_ARGUMENTS 6
#define CALL_NONE (-1)

/* What /proc/PID/task/TID/syscall says of a sleeping thread. */
struct call {
    int64_t number; /* CALL_NONE outside a system call, and then there are no arguments */
    uint64_t arguments[CALL_ARGUMENTS];
    uint64_t sp;
    uint64_t pc;
    bool is_join; /* for the reader to find out, from call_awaited_tid and call_awaits_state */
};

struct call_kind {
    const char *name;   /* NULL for a call that is not known to wait, or none */
    const char *reason; /* a SKOPA_WAIT_FOR_* */
};

/* False for a thread that does not sleep. */
bool call_parse(const char *text, struct call *call);

/* A 32-bit process numbers its calls in another way. */
bool call_is_32_bit(const struct call *call);

/* The thread whose end the call would wait for if it were a join, or 0. */
int32_t call_awaited_tid(const struct call *call);

/* Whether it may be a join that does not name the thread. */
bool call_awaits_state(const struct call *call);

struct call_kind call_classify(const struct call *call);

#endif

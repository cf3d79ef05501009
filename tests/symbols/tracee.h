/* Snapshots of a child of the test, taken with ptrace. */
#ifndef TRACEE_H
#define TRACEE_H

#include "bench.h"

#include <skopa/util/buffer.h>

struct tracee {
    pid_t pid;
    skopa_buffer maps; /* as last reported */
    uint64_t stack_pointer;
    skopa_snapshot snapshot;
    unsigned char stack[1 << 18];
};

/* Reports the process's mappings to the bench. False if they have not changed. */
bool tracee_report_mappings(struct tracee *tracee);

/* Fills the snapshot from a thread that is stopped. */
void tracee_take_snapshot(struct tracee *tracee, pid_t tid);

/* Where the function that has just been entered will return to. */
uint64_t tracee_return_address(const struct tracee *tracee);

/* Whether a site is at `pc`, or in the call before it. Modules are loaded at whole pages, so this
 * compares the place within the page. */
static inline bool site_is_at(const struct site *site, uint64_t pc)
{
    return (pc - site->address) % 4096 <= 1;
}

/* Lets the thread of the latest snapshot run one instruction, or take `signal`. */
void tracee_step(const struct tracee *tracee, int signal);

/* ptrace, for the requests that take a number. */
bool tracee_request(int request, pid_t tid, long number);

void tracee_free(struct tracee *tracee);

#endif

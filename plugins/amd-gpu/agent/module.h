/* What the parts of the amd-gpu module share. It runs inside the program, which the HSA runtime
 * makes load it. All here is valid from the runtime's first call of OnLoad, and keeps errno. */
#ifndef AMD_GPU_MODULE_H
#define AMD_GPU_MODULE_H

#include "../protocol.h"

#include <skopa/agent.h>

#include <pthread.h>

/* A signal handler may call exit while its thread holds a lock, and the program's exit handlers may
 * call the runtime. A lock of this kind then fails where another would hang. */
#define MODULE_LOCK PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP

struct module {
    const skopa_outlet *outlet;
    const struct setup *setup;
};

extern struct module module;

/* False when the program is not being profiled. It takes the loader's lock. */
bool module_connect(void);

/* False in a forked child, where the runtime's queues and threads do not exist, and once the module
 * has given up. */
bool module_is_owner(void);

/* For a MODULE_LOCK. False if this thread holds it already, in code that a signal interrupted. */
bool module_lock(pthread_mutex_t *lock);
void module_unlock(pthread_mutex_t *lock);

/* [exit] True if it was called over code that holds a lock, or is taking one. That code never goes
 * on, so the module then touches nothing more, and what is in flight counts as lost. */
bool module_give_up_if_interrupted(void);

uint64_t module_now(void);
int32_t module_thread_id(void);

/* Whether what the calling thread does now is selected. */
bool module_is_selected(void);

/* Never 0. */
uint64_t module_new_correlation(void);

/* The call into HIP that this thread is in. What the thread launches meanwhile gets its numbers. */
struct call_context {
    uint64_t correlation; /* 0 outside any */
    uint32_t stream;      /* as in struct origin */
};

struct call_context *module_call_context(void);

/* Of what the calling thread does now. It leaves `stack` 0. */
void module_take_origin(struct origin *origin);

/* For origin.stack. It is 0 unless launch stacks are wanted, since it is slow. */
uint32_t module_take_stack(void);

/* Gives work that no call into HIP launched a correlation id of its own. */
void module_correlate(struct origin *origin);

/* A message that finds no room is counted as lost. */
void module_send(enum tag tag, const void *body, size_t size);

/* Work was launched. It counts as lost unless module_send_promised follows. */
void module_promise(void);
void module_send_promised(enum tag tag, const void *body, size_t size);

uint32_t module_intern_text(const char *text);

#endif

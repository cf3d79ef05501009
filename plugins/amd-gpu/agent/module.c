/* The connection to skopa, and what is known of the calling thread. */
#include "module.h"

#include <skopa/ext/callers.h>
#include <skopa/ext/regions.h>
#include <skopa/ext/selection.h>

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

struct module module;

static const skopa_selection *selection;
static const skopa_regions *regions;
static const skopa_callers *callers;
static atomic_bool is_owner;

static _Thread_local int32_t thread_id;
static _Thread_local volatile sig_atomic_t lock_depth;
static _Thread_local struct call_context call_context;

static void disown(void)
{
    is_owner = false;
    thread_id = 0;
}

/* The runtime holds a lock of its own around OnLoad, so only one thread is here. */
bool module_connect(void)
{
    const skopa_agent *agent = module.outlet ? NULL : skopa_agent_connect();
    const skopa_outlet *outlet = agent ? agent->outlet(AMD_GPU_CHANNEL) : NULL;
    if (outlet && pthread_atfork(NULL, NULL, disown) == 0) {
        selection = agent->extension(SKOPA_EXT_SELECTION);
        regions = agent->extension(SKOPA_EXT_REGIONS);
        module = (struct module){outlet, outlet->setup};
        if (module.setup->flags & SETUP_LAUNCH_STACKS)
            callers = agent->extension(SKOPA_EXT_CALLERS);
    }
    is_owner = module.outlet != NULL;
    return is_owner;
}

bool module_is_owner(void)
{
    return is_owner;
}

bool module_lock(pthread_mutex_t *lock)
{
    lock_depth++;
    return pthread_mutex_lock(lock) == 0;
}

void module_unlock(pthread_mutex_t *lock)
{
    (void)pthread_mutex_unlock(lock);
    lock_depth--;
}

bool module_give_up_if_interrupted(void)
{
    if (lock_depth > 0)
        disown();
    return lock_depth > 0;
}

uint64_t module_now(void)
{
    return skopa_outlet_time(module.outlet);
}

int32_t module_thread_id(void)
{
    if (!thread_id)
        thread_id = gettid();
    return thread_id;
}

bool module_is_selected(void)
{
    return !selection || selection->is_selected();
}

uint64_t module_new_correlation(void)
{
    static _Atomic uint64_t last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}

struct call_context *module_call_context(void)
{
    return &call_context;
}

void module_take_origin(struct origin *origin)
{
    *origin = (struct origin){.time = module_now(),
                              .correlation = call_context.correlation,
                              .tid = module_thread_id(),
                              .stream = call_context.stream,
                              .region = regions ? regions->innermost() : 0};
}

uint32_t module_take_stack(void)
{
    return callers ? callers->take() : 0;
}

void module_correlate(struct origin *origin)
{
    if (!origin->correlation)
        origin->correlation = module_new_correlation();
}

void module_send(enum tag tag, const void *body, size_t size)
{
    skopa_outlet_send(module.outlet, tag, body, size);
}

void module_promise(void)
{
    module.outlet->promise(module.outlet, 1);
}

void module_send_promised(enum tag tag, const void *body, size_t size)
{
    module_send(tag, body, size);
    module.outlet->promise(module.outlet, -1);
}

uint32_t module_intern_text(const char *text)
{
    return skopa_outlet_text(module.outlet, text);
}

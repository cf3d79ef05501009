/* HIP has had two hooks, and calls either one after it has started, and before the call's work.
 *
 * - Up to 5.3.0, each call has two callbacks: one lends HIP the room for the arguments, and the
 *   other is shown them. While any is set, HIP also times each of its commands.
 * - Since then one callback serves for everything. It declines a call, or puts two functions after
 *   the arguments, at an offset that depends on the release. HIP times its commands only if that
 *   callback asks for it, and ours does not.
 *
 * A call that HIP makes inside another is declined, so a thread is in one call at most. HIP keeps
 * our callbacks for good, so neither it nor this module may be unloaded. */
#include "hip.h"

#include "harvest.h"
#include "hip_api.h"
#include "hip_callbacks.h"
#include "hip_streams.h"
#include "module.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { DOMAIN_HIP_API = 3, PHASE_ENTER = 0, ACCEPTED = 0, DECLINED = -1, COPY_LIMIT = 8 };

/* How hip_api_data_t begins. */
struct data_head {
    uint64_t correlation;
    uint32_t phase;
};

/* What follows it, with the newer hook. */
struct data_tail {
    uint64_t for_the_tracer[2];
    void (*enter)(uint32_t id, void *data);
    void (*leave)(uint32_t id, void *data);
};

typedef int tracer_function(uint32_t domain, uint32_t id, void *data);
typedef void *lend_function(uint32_t id, void *record, const void *data, void *argument);
typedef void show_function(uint32_t domain, uint32_t id, void *data, void *argument);

/* By HIP's number. An entry is written before the hook that leads to it is set. */
static struct {
    struct hip_call call;
    uint32_t name; /* interned */
} calls[HIP_CALL_LIMIT];

static _Thread_local struct {
    uint64_t start; /* 0 if the call is not to be sent */
    union {
        struct data_head head;
        unsigned char bytes[HIP_DATA_SIZE_5_3];
    } lent;
} current;

static uintptr_t stream_argument(const struct hip_call *call, const void *data)
{
    uintptr_t stream = 0;
    if (call->stream != HIP_STREAM_DEFAULT)
        memcpy(&stream, (const unsigned char *)data + call->stream, sizeof stream);
    return stream;
}

static bool is_wanted(uint32_t id)
{
    return id < HIP_CALL_LIMIT && calls[id].call.role != HIP_IGNORED && module_is_owner() &&
           module_call_context()->correlation == 0;
}

static void enter(uint32_t id, void *data)
{
    const struct hip_call *call = &calls[id].call;
    if (call->role == HIP_ENDS_STREAM) {
        hip_stream_forget(stream_argument(call, data));
        return;
    }
    struct call_context *context = module_call_context();
    context->correlation = module_new_correlation();
    context->stream =
        call->stream == HIP_STREAM_UNKNOWN ? 0 : hip_stream_number(stream_argument(call, data));
    current.start = module.setup->flags & SETUP_CALLS && module_is_selected() ? module_now() : 0;
}

static void leave(uint32_t id, void *data)
{
    (void)data;
    const struct hip_call *call = &calls[id].call;
    if (call->role == HIP_ENDS_STREAM)
        return;
    struct call_context *context = module_call_context();
    if (current.start != 0) {
        struct call_message message = {.start = current.start,
                                       .end = module_now(),
                                       .correlation = context->correlation,
                                       .tid = module_thread_id(),
                                       .name = calls[id].name,
                                       .kind = call->kind};
        module_send(TAG_CALL, &message, sizeof message);
    }
    *context = (struct call_context){0, 0};
    if (call->waits)
        harvest_now();
}

static int trace(uint32_t domain, uint32_t id, void *data, size_t data_size)
{
    if (domain != DOMAIN_HIP_API || !data || !is_wanted(id))
        return DECLINED;
    const struct data_tail tail = {.enter = enter, .leave = leave};
    memset(data, 0, sizeof(struct data_head));
    memcpy((unsigned char *)data + data_size, &tail, sizeof tail);
    return ACCEPTED;
}

static int trace_5_3(uint32_t domain, uint32_t id, void *data)
{
    return trace(domain, id, data, HIP_DATA_SIZE_5_3);
}

static int trace_6(uint32_t domain, uint32_t id, void *data)
{
    return trace(domain, id, data, HIP_DATA_SIZE_6);
}

/* HIP passes `argument` only as the call ends. */
static void *lend(uint32_t id, void *record, const void *data, void *argument)
{
    (void)record;
    (void)data;
    if (argument || !is_wanted(id))
        return NULL;
    current.lent.head = (struct data_head){.phase = PHASE_ENTER};
    return &current.lent;
}

static void show(uint32_t domain, uint32_t id, void *data, void *argument)
{
    (void)domain;
    (void)argument;
    if (((const struct data_head *)data)->phase == PHASE_ENTER)
        enter(id, data);
    else
        leave(id, data);
}

static void learn_calls(hip_name_function *name_of)
{
    for (uint32_t id = 1; id < HIP_CALL_LIMIT; id++) {
        const char *name = name_of(id);
        struct hip_call call = hip_call_named(name);
        if (call.role != HIP_IGNORED && calls[id].call.role == HIP_IGNORED) {
            calls[id].name = module_intern_text(name);
            calls[id].call = call;
        }
    }
    /* Release: HIP itself may publish the hook with a relaxed store. */
    atomic_thread_fence(memory_order_release);
}

/* `function` is the address of a pointer to a function. */
static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool set_newer_hook(void *library, const char *path, hip_name_function *name_of)
{
    void (*set_tracer)(tracer_function *);
    size_t size = hip_data_size(path, name_of);
    if (size == 0 || !find(library, "hipRegisterTracerCallback", &set_tracer))
        return false;
    learn_calls(name_of);
    set_tracer(size == HIP_DATA_SIZE_6 ? trace_6 : trace_5_3);
    return true;
}

static bool set_older_hook(void *library, hip_name_function *name_of)
{
    int (*set_show)(uint32_t, show_function *, void *);
    int (*set_lend)(uint32_t, lend_function *, void *);
    if (!find(library, "hipRegisterApiCallback", &set_show) ||
        !find(library, "hipRegisterActivityCallback", &set_lend))
        return false;
    /* This hook has a cost for each command, so it is set only for the calls themselves. */
    if (!(module.setup->flags & SETUP_CALLS))
        return true;
    learn_calls(name_of);
    hip_callbacks_protect();
    /* In this order, since HIP shows nothing until it has been lent the room. */
    for (uint32_t id = 1; id < HIP_CALL_LIMIT; id++)
        if (calls[id].call.role != HIP_IGNORED && set_show(id, show, NULL) == 0)
            (void)set_lend(id, lend, calls);
    return true;
}

static bool set_hook(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD); /* never closed */
    hip_name_function *name_of;
    bool hooked = library && find(library, "hipApiName", &name_of) &&
                  (set_newer_hook(library, path, name_of) || set_older_hook(library, name_of));
    (void)dlerror(); /* or the program would take a failure for its own */
    return hooked;
}

/* True once for each copy of HIP, which the address of its headers tells from others. */
static bool claim(const void *copy)
{
    static _Atomic(const void *) seen[COPY_LIMIT];
    for (size_t i = 0; i < COPY_LIMIT; i++) {
        const void *found = NULL;
        if (atomic_compare_exchange_strong(&seen[i], &found, copy))
            return true;
        if (found == copy)
            return false;
    }
    return false;
}

static int take_new_copy(struct dl_phdr_info *info, size_t size, void *path)
{
    (void)size;
    if (!hip_is_library(info->dlpi_name) || !claim(info->dlpi_phdr))
        return 0;
    (void)snprintf(path, PATH_MAX, "%s", info->dlpi_name);
    return 1;
}

static int take_tracer(struct dl_phdr_info *info, size_t size, void *path)
{
    (void)size;
    if (!hip_is_tracer(info->dlpi_name))
        return 0;
    (void)snprintf(path, PATH_MAX, "%s", info->dlpi_name);
    return 1;
}

static void send_failure(enum hook_outcome outcome, const char *path)
{
    struct status_message message = {.outcome = outcome, .path = module_intern_text(path)};
    if (module.setup->flags & SETUP_CALLS)
        module_send(TAG_STATUS, &message, sizeof message);
}

void hip_attach(void)
{
    int saved_errno = errno;
    char path[PATH_MAX];
    /* Neither hook says whether it is taken, so another tracer is known only by its name. */
    while (dl_iterate_phdr(take_new_copy, path)) {
        if (dl_iterate_phdr(take_tracer, path))
            send_failure(OUTCOME_HIP_HELD, path);
        else if (!set_hook(path))
            send_failure(OUTCOME_UNKNOWN_HIP, path);
    }
    errno = saved_errno;
}

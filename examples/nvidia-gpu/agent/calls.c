/* This is the hot path: it runs twice for each launch, and twice more for the driver's call that
 * the runtime makes of it. It takes no lock and makes no system call. */
#include "calls.h"

#include <ctype.h>
#include <stdatomic.h>
#include <unistd.h>

/* CUPTI numbers only the calls that were asked for. Work keeps its origin if it is reported within
 * so many of them, which is far more than a stream can queue. */
#define REMEMBERED_CALLS (1 << 18)
/* The CUPTI that is loaded may know more functions than its headers did. */
#define MOST_FUNCTIONS 2048

struct function {
    uint32_t name;
    uint32_t kind;
};

/* CUPTI's own hand-over of a record orders the launching thread's writes before the reads. */
struct memo {
    struct origin origin;
    uint32_t launch; /* its number among those that were promised; else 0 */
    bool is_selected;
};

static struct function functions[2][MOST_FUNCTIONS];
static struct memo memos[REMEMBERED_CALLS];
static _Atomic uint32_t launched, settled;

static _Thread_local int32_t thread_id;
static _Thread_local uint32_t current_correlation;

static struct function *find_function(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return &functions[domain == CUPTI_CB_DOMAIN_DRIVER_API][id % MOST_FUNCTIONS];
}

/* CALL_KINDS for a function that is not wanted. */
static enum call_kind classify(const char *name)
{
    static const struct {
        const char *start; /* after "cuda" or "cu" */
        enum call_kind kind;
    } rules[] = {{"LaunchHostFunc", CALL_KINDS},  {"Launch", CALL_LAUNCH},
                 {"Memset", CALL_LAUNCH},         {"GraphLaunch", CALL_GRAPH},
                 {"Memcpy", CALL_COPY},           {"Malloc", CALL_ALLOCATION},
                 {"Free", CALL_ALLOCATION},       {"HostAlloc", CALL_ALLOCATION},
                 {"MemAlloc", CALL_ALLOCATION},   {"MemHostAlloc", CALL_ALLOCATION},
                 {"MemFree", CALL_ALLOCATION},    {"MemCreate", CALL_ALLOCATION},
                 {"MemRelease", CALL_ALLOCATION}, {"DeviceSynchronize", CALL_WAIT},
                 {"CtxSynchronize", CALL_WAIT},   {"StreamSynchronize", CALL_WAIT},
                 {"EventSynchronize", CALL_WAIT}};
    while (islower((unsigned char)*name))
        name++;
    for (size_t i = 0; i < SKOPA_COUNT_OF(rules); i++) {
        if (strncmp(name, rules[i].start, strlen(rules[i].start)) == 0)
            return rules[i].kind;
    }
    return CALL_KINDS;
}

static bool subscribe_to_domain(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain)
{
    const char *name;
    for (CUpti_CallbackId id = 1; id < MOST_FUNCTIONS; id++) {
        if (nvidia.cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || !name)
            continue;
        /* As people write it: __cudaLaunchKernel_ptsz_v13000 is cudaLaunchKernel. */
        name += strspn(name, "_");
        enum call_kind kind = classify(name);
        if (kind == CALL_KINDS)
            continue;
        *find_function(domain, id) =
            (struct function){module.work->intern(module.work, name, strcspn(name, "_")), kind};
        if (!module_check(nvidia.cuptiEnableCallback(1, subscriber, domain, id),
                          TROUBLE_NO_TRACING))
            return false;
    }
    return true;
}

bool calls_subscribe(CUpti_SubscriberHandle subscriber)
{
    return subscribe_to_domain(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) &&
           subscribe_to_domain(subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
}

static struct memo *find_memo(uint32_t correlation)
{
    return &memos[correlation % REMEMBERED_CALLS];
}

static void enter(const struct function *function, const CUpti_CallbackData *call)
{
    /* The driver's call within the runtime's has the same number. */
    *call->correlationData = 0;
    if (call->correlationId == current_correlation)
        return;
    current_correlation = call->correlationId;
    if (!thread_id)
        thread_id = gettid();
    struct memo memo = {.origin = {.correlation = call->correlationId, .tid = thread_id},
                        .is_selected = !module.selection || module.selection->is_selected()};
    if (function->kind <= CALL_COPY && memo.is_selected) {
        memo.origin.region = module.regions ? module.regions->innermost() : 0;
        memo.origin.callers = module.callers ? module.callers->take() : 0;
        memo.launch = atomic_fetch_add_explicit(&launched, 1, memory_order_relaxed) + 1;
        module.work->promise(module.work, 1);
    } else if (function->kind <= CALL_GRAPH && module.samples) {
        module_report(TROUBLE_SAMPLES_UNSELECTED, NULL);
    }
    memo.origin.time = module_now();
    *find_memo(call->correlationId) = memo;
    __builtin_prefetch(find_memo(call->correlationId + 2), 1);
    if (memo.is_selected && module.setup->flags & SETUP_CALLS)
        *call->correlationData = memo.origin.time;
}

static void leave(const struct function *function, const CUpti_CallbackData *call)
{
    const struct call_message message = {.origin = {.time = *call->correlationData,
                                                    .correlation = call->correlationId,
                                                    .tid = thread_id},
                                         .end = module_now(),
                                         .name = function->name,
                                         .kind = function->kind};
    skopa_outlet_send(module.work, TAG_CALL, &message, sizeof message);
}

void calls_take(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_ENTER)
        enter(find_function(domain, id), call);
    else if (*call->correlationData)
        leave(find_function(domain, id), call);
}

bool calls_find(uint32_t correlation, uint64_t time, struct origin *origin)
{
    struct memo memo = *find_memo(correlation);
    if (correlation == 0 || memo.origin.correlation != correlation) {
        *origin = (struct origin){.time = time, .correlation = correlation};
        return true;
    }
    *origin = memo.origin;
    /* CUPTI's map of the GPU's clock can put work before its launch, and no arrow points back. */
    if (origin->time > time)
        origin->time = time;
    return memo.is_selected;
}

void calls_settle_through(uint32_t launch)
{
    uint32_t before = settled;
    while ((int32_t)(launch - before) > 0) {
        if (atomic_compare_exchange_weak(&settled, &before, launch)) {
            module.work->promise(module.work, -(int32_t)(launch - before));
            return;
        }
    }
}

/* A promise cannot be kept one for one: a graph's launch gives many kernels, and a launch that
 * fails or is captured into a graph gives none. */
void calls_settle(uint32_t correlation)
{
    struct memo memo = *find_memo(correlation);
    if (memo.origin.correlation == correlation && memo.launch)
        calls_settle_through(memo.launch);
}

uint32_t calls_last_launch(void)
{
    return launched;
}

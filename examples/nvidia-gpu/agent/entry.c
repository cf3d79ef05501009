/* Where the driver and CUPTI enter the module, and the thread that empties CUPTI's buffers so that
 * a kill loses little. */
#include "activity.h"
#include "calls.h"
#include "sampling.h"
#include "sites.h"

#include <semaphore.h>

#define FLUSH_PERIOD_NS 100000000
#define EXIT_WAIT_SECONDS 10

SKOPA_EXPORT int InitializeInjection(void);

static bool is_tracing;
static pthread_t flusher;
static bool has_flusher;
static sem_t flusher_must_end;

static void *flush_often(void *unused)
{
    (void)pthread_setname_np(pthread_self(), "skopa-nvidia");
    for (bool is_last = false; !is_last;) {
        struct timespec next = {0, 0};
        (void)clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_nsec += FLUSH_PERIOD_NS;
        next.tv_sec += next.tv_nsec / 1000000000;
        next.tv_nsec %= 1000000000;
        is_last = sem_clockwait(&flusher_must_end, CLOCK_MONOTONIC, &next) == 0;
        activity_flush();
        if (module.samples)
            sampling_flush();
    }
    return unused;
}

/* A signal handler's `exit` may have interrupted a call that holds CUPTI's locks. The flusher's
 * last round tries them for this thread, and then never ends. What CUPTI holds counts as lost. */
static bool end_flusher(void)
{
    struct timespec deadline = {0, 0};
    (void)clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_WAIT_SECONDS;
    return sem_post(&flusher_must_end) == 0 && pthread_timedjoin_np(flusher, NULL, &deadline) == 0;
}

/* The runtime has registered its own handler before it starts the driver, so this runs first, while
 * the contexts still exist. */
static void finish(void)
{
    int saved_errno = errno;
    if (module_is_owner() && (!has_flusher || end_flusher())) {
        if (module.samples)
            sampling_end(NULL);
        activity_finish();
    } else if (module_is_owner() && module.samples) {
        module_report(TROUBLE_NO_SAMPLING, "CUPTI was busy when the program exited");
    }
    errno = saved_errno;
}

static void take_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        module_describe_gpus();
    if (!module.samples || !is_tracing) /* then nothing would read the samples */
        return;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        sampling_begin(resource->context);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        sampling_end(resource->context);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        sites_add_code(resource->resourceDescriptor);
    else /* before an unload, since other code may come to have the same addresses */
        sampling_flush();
}

static void CUPTIAPI take_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                   const void *data)
{
    (void)unused;
    if (!module_is_owner())
        return;
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        calls_take(domain, id, data);
        return;
    }
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        take_resource(id, data);
    else
        module_note_stop(((const CUpti_StateData *)data)->notification.message);
    errno = saved_errno;
}

static bool subscribe(void)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING};
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = nvidia.cuptiSubscribe(&subscriber, take_callback, NULL);
    if (result == CUPTI_SUCCESS)
        result = nvidia.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE,
                                            CUPTI_CBID_STATE_FATAL_ERROR);
    size_t wanted = module.samples ? SKOPA_COUNT_OF(resources) : 1;
    for (size_t i = 0; result == CUPTI_SUCCESS && i < wanted; i++)
        result = nvidia.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    return module_check(result, TROUBLE_NO_TRACING) && activity_start() &&
           calls_subscribe(subscriber);
}

/* The driver calls it once, from cuInit. It always succeeds: the program must run either way. */
int InitializeInjection(void)
{
    int saved_errno = errno;
    if (module_connect() && libraries_load() && subscribe()) {
        is_tracing = true;
        has_flusher = sem_init(&flusher_must_end, 0, 0) == 0 &&
                      skopa_agent_start_thread(&flusher, flush_often, NULL);
        (void)atexit(finish);
    }
    errno = saved_errno;
    return 1;
}

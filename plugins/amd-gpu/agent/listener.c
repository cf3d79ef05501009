/* The runtime may keep a marker aside while its queue is full, even past its own shutdown. So a
 * marker holds copies, and points to nothing. */
#include "listener.h"

#include "harvest.h"
#include "kernels.h"

#include <skopa/ext/dispatches.h>

/* From ROCm 6.2. The attribute is the doorbell's address, and a wave knows these bits of it. */
typedef hsa_status_t queue_get_info_call(hsa_queue_t *queue, uint32_t attribute, void *value);
#define QUEUE_INFO_DOORBELL 1
#define DOORBELL_NUMBER(address) ((uint32_t)((address) >> 3) & 1023)

#define MARKER_FORMAT 0xfe

/* The runtime's amd_aql_intercept_marker_t. */
struct marker {
    uint16_t header;
    uint8_t format;
    uint8_t reserved[5];
    void (*callback)(const struct marker *marker, hsa_queue_t *ring, uint64_t packet);
    skopa_gpu_dispatch dispatch;
};

_Static_assert(sizeof(struct marker) <= sizeof(union packet), "a marker is one packet");

static pthread_mutex_t lock = MODULE_LOCK; /* for the calls that come one at a time */
static pthread_mutex_t placing = MODULE_LOCK;
static const skopa_dispatch_listener *listener;
static atomic_bool is_listening;
static queue_get_info_call *queue_get_info;

static any_call *find_function(const char *name)
{
    /* The listener's memory is not the program's, so it gets past the hooks. */
    if (strcmp(name, "hsa_memory_allocate") == 0)
        return (any_call *)runtime.memory_allocate;
    if (strcmp(name, "hsa_memory_free") == 0)
        return (any_call *)runtime.memory_free;
    void *library = dlopen(runtime.path, RTLD_LAZY | RTLD_NOLOAD);
    void *address = library ? dlsym(library, name) : NULL;
    if (library)
        (void)dlclose(library);
    (void)dlerror(); /* or the program would take a failure for its own */
    any_call *function;
    memcpy(&function, &address, sizeof function);
    return function;
}

void listener_open(const struct root_table *root)
{
    static skopa_gpu_runtime offered = {
        .size = sizeof offered, .function = find_function, .collect = harvest_now};
    const skopa_agent *agent = skopa_agent_connect();
    listener = agent ? agent->extension(SKOPA_EXT_DISPATCHES("hsa")) : NULL;
    if (!listener)
        return;
    offered.path = runtime.path;
    offered.table = root->core;
    queue_get_info = (queue_get_info_call *)find_function("hsa_amd_queue_get_info");
    is_listening = listener->started(&offered);
}

/* If true, the caller unlocks. */
static bool enter(void)
{
    if (!is_listening || !module_is_owner())
        return false;
    (void)module_lock(&lock);
    if (is_listening)
        return true;
    module_unlock(&lock);
    return false;
}

void listener_close(void)
{
    if (!enter())
        return;
    listener->ending();
    is_listening = false;
    module_unlock(&lock);
}

void listener_add_queue(struct queue *queue, hsa_queue_t *handle)
{
    queue->is_heard = false;
    if (!enter())
        return;
    uint64_t doorbell = 0;
    bool has_doorbell = queue_get_info && queue_get_info(handle, QUEUE_INFO_DOORBELL, &doorbell) ==
                                              HSA_STATUS_SUCCESS;
    const struct agent_description *gpu = &queue->agent->description;
    bool is_wanted = listener->queue_opened(&(skopa_gpu_queue){
        .size = sizeof(skopa_gpu_queue),
        .id = queue->id,
        .device = queue->agent->handle.handle,
        .domain = gpu->domain,
        .location = gpu->location,
        .architecture = gpu->architecture,
        .slot_count = handle->size,
        .doorbell = has_doorbell ? DOORBELL_NUMBER(doorbell) : SKOPA_NO_DOORBELL});
    queue->is_heard = has_doorbell && is_wanted;
    module_unlock(&lock);
}

void listener_remove_queue(const struct queue *queue)
{
    if (!queue->is_heard || !enter())
        return;
    listener->queue_closing(queue->id);
    module_unlock(&lock);
}

static void place(const struct marker *marker, hsa_queue_t *ring, uint64_t packet)
{
    (void)ring;
    if (!module_is_owner())
        return;
    int saved_errno = errno;
    skopa_gpu_dispatch dispatch;
    memcpy(&dispatch, &marker->dispatch, sizeof dispatch);
    dispatch.packet = packet - 1;
    /* So that an exit from a signal handler knows that the listener was interrupted. */
    (void)module_lock(&placing);
    listener->placed(&dispatch);
    module_unlock(&placing);
    errno = saved_errno;
}

union packet listener_mark(const struct queue *queue, const struct work *work, uint64_t object)
{
    const struct dispatch_message *message = &work->dispatch;
    const struct marker marker = {
        .header = HSA_PACKET_TYPE_VENDOR_SPECIFIC,
        .format = MARKER_FORMAT,
        .callback = place,
        .dispatch = {.size = sizeof marker.dispatch,
                     .queue = message->queue_id,
                     .id = message->dispatch_id,
                     .correlation = work->is_recorded ? message->origin.correlation : 0,
                     .symbol = kernels_symbol(queue->agent, object),
                     .is_recorded = work->is_recorded}};
    union packet packet = {0};
    memcpy(&packet, &marker, sizeof marker);
    return packet;
}

void listener_finish(const struct dispatch_message *dispatch)
{
    listener->finished(dispatch->queue_id, dispatch->dispatch_id, dispatch->start, dispatch->end);
}

/* The launching thread fills a buffer, and CUPTI's worker or the module's own thread empties it.
 * Buffers are cleared there and used again, so that a launch meets no page fault. */
#include "activity.h"

#include "calls.h"

#include <stdatomic.h>

/* About 1,200 kernels. A buffer is handed over only once all its work has ended, so a program that
 * never pauses loses up to one if it is killed. */
#define BUFFER_SIZE (256 << 10)
#define SPARE_BUFFERS 16

static uint8_t *_Atomic spares[SPARE_BUFFERS];

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = NULL;
    for (size_t i = 0; !*buffer && i < SPARE_BUFFERS; i++)
        *buffer = atomic_exchange(&spares[i], NULL);
    if (!*buffer)
        *buffer = calloc(1, BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static void keep_buffer(uint8_t *buffer)
{
    memset(buffer, 0, BUFFER_SIZE);
    for (size_t i = 0; buffer && i < SPARE_BUFFERS; i++)
        buffer = atomic_exchange(&spares[i], buffer);
    free(buffer);
}

/* The members that CUPTI's records of work have in common, each at its own offset. */
#define WORK_OF(record)                                                                            \
    {                                                                                              \
        .origin.correlation = (record)->correlationId, .start = (record)->start,                   \
        .end = (record)->end, .gpu = module_gpu((record)->deviceId), .stream = (record)->streamId  \
    }

/* `work` is the first member of a message. Returns its correlation id. */
static uint32_t send_work(enum tag tag, struct work *work, size_t size)
{
    uint32_t correlation = work->origin.correlation;
    if (!calls_find(correlation, work->start, &work->origin))
        return 0;
    if (work->start == 0 || work->end < work->start)
        module_lose(module.work, LOSS_UNTIMED, 1);
    else
        skopa_outlet_send(module.work, tag, work, size);
    return correlation;
}

static uint32_t send_kernel(const CUpti_ActivityKernel10 *kernel)
{
    struct kernel_message message = {
        .work = WORK_OF(kernel),
        .symbol = skopa_outlet_text(module.work, kernel->name),
        .registers = kernel->registersPerThread,
        .blocks = {(uint32_t)kernel->gridX, (uint32_t)kernel->gridY, (uint32_t)kernel->gridZ},
        .threads = {(uint32_t)kernel->blockX, (uint32_t)kernel->blockY, (uint32_t)kernel->blockZ},
        .shared_memory = (uint32_t)(kernel->staticSharedMemory + kernel->dynamicSharedMemory),
        .local_memory = kernel->localMemoryPerThread};
    return send_work(TAG_KERNEL, &message.work, sizeof message);
}

static uint32_t send_memset(const CUpti_ActivityMemset4 *fill)
{
    struct kernel_message message = {.work = WORK_OF(fill)};
    return send_work(TAG_KERNEL, &message.work, sizeof message);
}

static uint32_t send_copy(const CUpti_ActivityMemcpy6 *copy)
{
    CUpti_ActivityMemcpyKind kind = copy->copyKind;
    struct copy_message message = {.work = WORK_OF(copy), .size = copy->bytes};
    if (kind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOH && kind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOD &&
        kind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)
        message.source = message.work.gpu;
    if (kind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOH && kind != CUPTI_ACTIVITY_MEMCPY_KIND_DTOH &&
        kind != CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)
        message.target = message.work.gpu;
    return send_work(TAG_COPY, &message.work, sizeof message);
}

static uint32_t send_peer_copy(const CUpti_ActivityMemcpyPtoP4 *copy)
{
    struct copy_message message = {WORK_OF(copy), copy->bytes, module_gpu(copy->srcDeviceId),
                                   module_gpu(copy->dstDeviceId)};
    return send_work(TAG_COPY, &message.work, sizeof message);
}

static void send_memory(const CUpti_ActivityMemory4 *memory)
{
    bool is_on_host = memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                      memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    struct memory_message message = {.address = memory->address,
                                     .size = memory->bytes,
                                     .gpu = is_on_host ? 0 : module_gpu(memory->deviceId)};
    if (calls_find(memory->correlationId, memory->timestamp, &message.origin))
        message.flags |= MEMORY_SELECTED;
    if (memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE)
        message.flags |= MEMORY_FREED;
    message.origin.time = memory->timestamp;
    skopa_outlet_send(module.work, TAG_MEMORY, &message, sizeof message);
}

/* Returns the correlation id of work that was selected; else 0. */
static uint32_t send_record(const CUpti_Activity *activity)
{
    const void *record = activity;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return send_kernel(record);
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return send_memset(record);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return send_copy(record);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return send_peer_copy(record);
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        send_memory(record);
        return 0;
    default:
        return 0;
    }
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)size;
    if (!buffer || !module_is_owner())
        return;
    uint32_t last = 0;
    CUpti_Activity *activity = NULL;
    while (used > 0 &&
           nvidia.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) {
        uint32_t correlation = send_record(activity);
        last = correlation ? correlation : last;
    }
    /* Once for a buffer, since the launching thread writes to the same counter. */
    calls_settle(last);
    keep_buffer(buffer);
    size_t dropped = 0;
    if (nvidia.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS)
        module_lose(module.work, LOSS_NO_BUFFER, dropped);
}

static bool check(CUptiResult result)
{
    return module_check(result, TROUBLE_NO_TRACING);
}

bool activity_start(void)
{
    uint8_t is_cleared = 1;
    size_t size = sizeof is_cleared;
    return check(nvidia.cuptiActivityRegisterTimestampCallback(module_now)) &&
           check(nvidia.cuptiActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER,
                                                  &size, &is_cleared)) &&
           check(nvidia.cuptiActivityRegisterCallbacks(give_buffer, take_buffer)) &&
           check(nvidia.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) &&
           check(nvidia.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET)) &&
           check(nvidia.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY)) &&
           check(nvidia.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2)) &&
           (!(module.setup->flags & SETUP_ALLOCATIONS) ||
            check(nvidia.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2)));
}

void activity_flush(void)
{
    (void)nvidia.cuptiActivityFlushAll(0);
}

void activity_finish(void)
{
    /* Other threads may go on launching, and this flush does not answer for those. */
    uint32_t last = calls_last_launch();
    if (nvidia.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) == CUPTI_SUCCESS &&
        !module_has_stopped())
        calls_settle_through(last);
}

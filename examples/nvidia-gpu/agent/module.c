/* The connection to skopa, and the GPUs as the collector knows them. */
#include "module.h"

#include <skopa/util/clock.h>

#include <ctype.h>
#include <stdatomic.h>

#define MOST_GPUS 256

struct module module;

static atomic_bool is_owner;
static atomic_bool has_stopped;
static _Atomic uint32_t gpus[MOST_GPUS];

static void disown(void)
{
    is_owner = false;
}

bool module_connect(void)
{
    const skopa_agent *agent = module.work ? NULL : skopa_agent_connect();
    const skopa_outlet *work = agent ? agent->outlet(WORK_CHANNEL) : NULL;
    if (!work || work->setup_size < sizeof(struct setup) || pthread_atfork(NULL, NULL, disown) != 0)
        return false;
    module = (struct module){.setup = work->setup,
                             .work = work,
                             .samples = agent->outlet(SAMPLE_CHANNEL),
                             .selection = agent->extension(SKOPA_EXT_SELECTION),
                             .regions = agent->extension(SKOPA_EXT_REGIONS)};
    if (module.setup->flags & SETUP_LAUNCH_STACKS)
        module.callers = agent->extension(SKOPA_EXT_CALLERS);
    is_owner = true;
    return true;
}

bool module_is_owner(void)
{
    return atomic_load_explicit(&is_owner, memory_order_relaxed);
}

void module_note_stop(const char *cause)
{
    has_stopped = true;
    module_report(TROUBLE_CUPTI_STOPPED, cause);
}

bool module_has_stopped(void)
{
    return has_stopped;
}

uint64_t module_now(void)
{
    return skopa_clock_read(SKOPA_CLOCK_ID);
}

void module_report(enum trouble trouble, const char *detail)
{
    static atomic_bool reported[TROUBLE_COUNT];
    if (reported[trouble] || atomic_exchange(&reported[trouble], true))
        return;
    const struct trouble_message message = {trouble, skopa_outlet_text(module.work, detail)};
    skopa_outlet_send(module.work, TAG_TROUBLE, &message, sizeof message);
}

bool module_check(CUptiResult result, enum trouble trouble)
{
    const char *name = NULL;
    if (result == CUPTI_SUCCESS)
        return true;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        trouble = TROUBLE_OTHER_TOOL;
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES && trouble == TROUBLE_NO_SAMPLING)
        trouble = TROUBLE_SAMPLING_DENIED;
    (void)nvidia.cuptiGetResultString(result, &name);
    module_report(trouble, name);
    if (result == CUPTI_ERROR_UNKNOWN)
        module_note_stop(NULL);
    return false;
}

void module_lose(const skopa_outlet *outlet, enum loss loss, uint64_t count)
{
    const struct loss_message message = {count, loss};
    if (count > 0)
        skopa_outlet_send(outlet, TAG_LOSS, &message, sizeof message);
}

static int read_attribute(CUdevice device, CUdevice_attribute attribute)
{
    int value = 0;
    (void)nvidia.cuDeviceGetAttribute(&value, attribute, device);
    return value;
}

void module_gpu_address(uint32_t ordinal, char *address, int size)
{
    CUdevice device;
    if (nvidia.cuDeviceGet(&device, (int)ordinal) != CUDA_SUCCESS ||
        nvidia.cuDeviceGetPCIBusId(address, size, device) != CUDA_SUCCESS)
        *address = '\0';
    for (; *address; address++)
        *address = (char)tolower((unsigned char)*address);
}

static uint32_t describe(uint32_t ordinal, CUdevice device)
{
    size_t memory = 0;
    (void)nvidia.cuDeviceTotalMem_v2(&memory, device);
    struct gpu_description gpu = {
        .memory = memory,
        .multiprocessors =
            (uint32_t)read_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .major = (uint16_t)read_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        .minor = (uint16_t)read_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)};
    module_gpu_address(ordinal, gpu.address, sizeof gpu.address);
    (void)nvidia.cuDeviceGetName(gpu.name, sizeof gpu.name, device);
    return module.work->intern(module.work, &gpu, sizeof gpu);
}

void module_describe_gpus(void)
{
    CUdevice device;
    for (int ordinal = 0; ordinal < MOST_GPUS; ordinal++) {
        if (gpus[ordinal])
            continue;
        if (nvidia.cuDeviceGet(&device, ordinal) != CUDA_SUCCESS)
            return;
        gpus[ordinal] = describe((uint32_t)ordinal, device);
    }
}

uint32_t module_gpu(uint32_t ordinal)
{
    return ordinal < MOST_GPUS ? gpus[ordinal] : 0;
}

/* The ioctls of /dev/kfd that ROCr 5.2 to 6.4 need. Any other fails, as on an older driver. */
#include "driver.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The first version with PC sampling. */
enum { VERSION_MAJOR = 1, VERSION_MINOR = 16 };

/* Newer than Debian 12's header. */
enum { NUMBER_RUNTIME_ENABLE = 0x25, NUMBER_PC_SAMPLE = 0x85 };

#define NUMBER(name) _IOC_NR(AMDKFD_IOC_##name)

static int get_version(struct kfd_ioctl_get_version_args *request)
{
    request->major_version = VERSION_MAJOR;
    request->minor_version = VERSION_MINOR;
    return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *request)
{
    const uint64_t lds = UINT64_C(1) << 48;
    const uint64_t scratch = UINT64_C(2) << 48;
    struct kfd_process_device_apertures *apertures =
        pointer(request->kfd_process_device_apertures_ptr);
    for (uint32_t i = 0; i < request->num_of_nodes && i < GPU_COUNT; i++)
        apertures[i] = (struct kfd_process_device_apertures){.lds_base = lds,
                                                             .lds_limit = lds + UINT32_MAX,
                                                             .scratch_base = scratch,
                                                             .scratch_limit = scratch + UINT32_MAX,
                                                             .gpuvm_base = 0x10000,
                                                             .gpuvm_limit = (UINT64_C(1) << 47) - 1,
                                                             .gpu_id = gpus[i].id};
    if (request->num_of_nodes == 0 || request->num_of_nodes > GPU_COUNT)
        request->num_of_nodes = GPU_COUNT;
    return 0;
}

/* The reading is that of a tick's first moment, so that the runtime's conversions are exact. */
static int get_clocks(struct kfd_ioctl_get_clock_counters_args *request)
{
    const struct gpu *gpu = gpu_find(request->gpu_id);
    uint64_t now = clock_now() / TICK_NANOSECONDS * TICK_NANOSECONDS;
    request->gpu_clock_counter = gpu ? gpu_ticks(gpu, now) : 0;
    request->cpu_clock_counter = clock_read(CLOCK_MONOTONIC_RAW);
    request->system_clock_counter = now;
    request->system_clock_freq = SECOND;
    return 0;
}

static int get_available_memory(struct kfd_ioctl_get_available_memory_args *request)
{
    request->available = GPU_MEMORY_BYTES;
    return 0;
}

/* Every GPU sees all memory. The request to unmap has the same form. */
static int map_memory(struct kfd_ioctl_map_memory_to_gpu_args *request)
{
    request->n_success = request->n_devices;
    return 0;
}

static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *request)
{
    if (request->xnack_enabled > 0)
        return EPERM;
    request->xnack_enabled = 0;
    return 0;
}

static int serve(unsigned number, void *request)
{
    switch (number) {
    case NUMBER(GET_VERSION):
        return get_version(request);
    case NUMBER(GET_PROCESS_APERTURES_NEW):
        return get_apertures(request);
    case NUMBER(GET_CLOCK_COUNTERS):
        return get_clocks(request);
    case NUMBER(SET_XNACK_MODE):
        return set_xnack_mode(request);
    case NUMBER(AVAILABLE_MEMORY):
        return get_available_memory(request);
    case NUMBER(ALLOC_MEMORY_OF_GPU):
        return memory_allocate(request);
    case NUMBER(FREE_MEMORY_OF_GPU):
        return memory_free(((struct kfd_ioctl_free_memory_of_gpu_args *)request)->handle);
    case NUMBER(MAP_MEMORY_TO_GPU):
    case NUMBER(UNMAP_MEMORY_FROM_GPU):
        return map_memory(request);
    case NUMBER(CREATE_EVENT):
        return event_create(request);
    case NUMBER(DESTROY_EVENT):
        return event_destroy(((struct kfd_ioctl_destroy_event_args *)request)->event_id);
    case NUMBER(SET_EVENT):
        return event_set(((struct kfd_ioctl_set_event_args *)request)->event_id);
    case NUMBER(RESET_EVENT):
        return event_reset(((struct kfd_ioctl_reset_event_args *)request)->event_id);
    case NUMBER(WAIT_EVENTS):
        return event_wait(request);
    case NUMBER(CREATE_QUEUE):
        return queue_create(request);
    case NUMBER(DESTROY_QUEUE):
        return queue_destroy(((struct kfd_ioctl_destroy_queue_args *)request)->queue_id);
    case NUMBER(SET_TRAP_HANDLER):
        return sampling_set_trap_handler(request);
    case NUMBER_PC_SAMPLE:
        return sampling_control(request);
    case NUMBER_RUNTIME_ENABLE:
    case NUMBER(ACQUIRE_VM):
    case NUMBER(ALLOC_QUEUE_GWS):
    case NUMBER(GET_TILE_CONFIG):
    case NUMBER(SET_CU_MASK):
    case NUMBER(SET_MEMORY_POLICY):
    case NUMBER(SET_SCRATCH_BACKING_VA):
    case NUMBER(UPDATE_QUEUE):
        return 0;
    default:
        return EINVAL;
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those are reserved */
EXPORT int ioctl(int descriptor, unsigned long command, ...)
{
    va_list rest;
    va_start(rest, command);
    void *request = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(command) != AMDKFD_IOCTL_BASE || !memory_is_behind(descriptor))
        return (int)syscall(SYS_ioctl, descriptor, command, request);
    int error = serve(_IOC_NR(command), request);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

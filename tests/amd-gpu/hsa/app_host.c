/* Starting the HSA runtime, loading kernels, and writing packets. */
#include "app_host.h"

#include <skopa/mark.h>

#include <hsa/amd_hsa_queue.h>

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SYSTEM_FENCES                                                                              \
    (HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |                           \
     HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)
#define BARRIER_BIT (1 << HSA_PACKET_HEADER_BARRIER)

struct device *host_gpus[2];
struct device host_cpu;

static struct device gpus[2];
static int gpu_count;
static void **kernel_arguments;
static FILE *ledger;

/* A scene may have stopped the parent. */
static void give_up(void)
{
    kill(getppid(), SIGCONT);
    _exit(1);
}

static void time_out(int signal)
{
    static const char message[] = "hsa_app: out of time\n";
    (void)signal;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    give_up();
}

void host_limit_time(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = time_out}, NULL);
    alarm(60);
}

void host_expect(bool holds, const char *source, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, source);
    give_up();
}

uint64_t host_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static hsa_status_t consider_pool(hsa_amd_memory_pool_t pool, void *context)
{
    struct device *device = context;
    hsa_amd_segment_t segment;
    uint32_t flags = 0;
    CALL(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment));
    if (segment == HSA_AMD_SEGMENT_GLOBAL)
        CALL(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    uint32_t wanted = device == &host_cpu ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT
                                          : HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    if ((flags & wanted) && !device->pool.handle)
        device->pool = pool;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t consider_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type;
    CALL(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    struct device *device;
    if (type == HSA_DEVICE_TYPE_CPU && !host_cpu.agent.handle) {
        device = &host_cpu;
        *device = (struct device){.number = -1, .agent = agent};
    } else if (type == HSA_DEVICE_TYPE_GPU && gpu_count < 2) {
        device = &gpus[gpu_count];
        *device = (struct device){.number = gpu_count++, .agent = agent};
    } else {
        return HSA_STATUS_SUCCESS;
    }
    return hsa_amd_agent_iterate_memory_pools(agent, consider_pool, device);
}

/* The code objects lie beside the program. */
static int open_code_object(const struct device *gpu, const char *name)
{
    char architecture[64];
    char program[PATH_MAX] = "";
    char path[PATH_MAX + 128];
    CALL(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_NAME, architecture));
    EXPECT(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    snprintf(path, sizeof path, "%s-%s-%s.hsaco", program, name, architecture);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    EXPECT(file >= 0);
    return file;
}

static struct kernel find_kernel(const struct device *gpu, const char *name)
{
    char descriptor[128];
    snprintf(descriptor, sizeof descriptor, "%s.kd", name);
    hsa_executable_symbol_t symbol;
    struct kernel kernel = {.symbol = name};
    CALL(hsa_executable_get_symbol_by_name(gpu->executable, descriptor, &gpu->agent, &symbol));
    CALL(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                        &kernel.object));
    CALL(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel.lds_size));
    CALL(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &kernel.scratch_size));
    return kernel;
}

static void load(struct device *gpu, bool is_other)
{
    int file = open_code_object(gpu, is_other ? "other" : "first");
    hsa_code_object_reader_t reader;
    CALL(hsa_code_object_reader_create_from_file(file, &reader));
    CALL(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                   &gpu->executable));
    CALL(hsa_executable_load_agent_code_object(gpu->executable, gpu->agent, reader, NULL, NULL));
    CALL(hsa_executable_freeze(gpu->executable, NULL));
    CALL(hsa_code_object_reader_destroy(reader));
    close(file);
    gpu->kernels[SCALE] = find_kernel(gpu, is_other ? "_Z5shiftPf" : "_Z5scalePf");
    gpu->kernels[REVERSE] = find_kernel(gpu, "_ZN4blas7reverseIfLi256EEEvPT_");
    gpu->kernels[SPILL] = find_kernel(gpu, "_Z5spillPf");
    gpu->kernels[CROWDED] = find_kernel(gpu, "crowded");
}

void host_reload(struct device *gpu, bool is_other)
{
    CALL(hsa_executable_destroy(gpu->executable));
    load(gpu, is_other);
}

void host_start(void)
{
    if (!ledger)
        ledger = fopen("launched.csv", "ae");
    EXPECT(ledger);
    /* Tables count from the start of the run. These tell where that lies on the machine's clock. */
    for (int i = 0; i < 20; i++)
        SKOPA_COUNTER("boot time", host_now());

    CALL(hsa_init());
    gpu_count = 0;
    host_cpu = (struct device){0};
    CALL(hsa_iterate_agents(consider_agent, NULL));
    EXPECT(gpu_count > 0);
    host_gpus[0] = &gpus[0];
    host_gpus[1] = &gpus[gpu_count - 1];
    for (int i = 0; i < gpu_count; i++)
        load(&gpus[i], false);
    kernel_arguments = host_allocate(&host_cpu, 4096);
    *kernel_arguments = host_allocate(&host_cpu, 4096);
}

void host_stop(void)
{
    CALL(hsa_amd_memory_pool_free(*kernel_arguments));
    CALL(hsa_amd_memory_pool_free(kernel_arguments));
    for (int i = 0; i < gpu_count; i++)
        CALL(hsa_executable_destroy(gpus[i].executable));
    CALL(hsa_shut_down());
}

void *host_allocate(const struct device *device, size_t size)
{
    void *memory;
    hsa_agent_t agents[] = {gpus[0].agent, gpus[1].agent};
    CALL(hsa_amd_memory_pool_allocate(device->pool, size, 0, &memory));
    CALL(hsa_amd_agents_allow_access((uint32_t)gpu_count, agents, NULL, memory));
    return memory;
}

hsa_signal_t host_signal(hsa_signal_value_t value)
{
    hsa_signal_t signal;
    CALL(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

void host_wait(hsa_signal_t signal)
{
    while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                     HSA_WAIT_STATE_BLOCKED) > 0)
        continue;
    EXPECT(hsa_signal_load_scacquire(signal) == 0);
}

struct queue queue_create(const struct device *gpu)
{
    static unsigned created;
    struct queue queue = {.gpu = gpu, .number = ++created};
    CALL(hsa_queue_create(gpu->agent, QUEUE_SLOTS, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
                          UINT32_MAX, &queue.handle));
    EXPECT(queue.handle->size == QUEUE_SLOTS);
    return queue;
}

/* The header, in the packet's first word, goes last. */
static void submit(const struct queue *queue, const void *packet, struct launch manner)
{
    hsa_queue_t *handle = queue->handle;
    uint64_t index =
        manner.is_direct
            ? __atomic_fetch_add(&((amd_queue_t *)handle)->write_dispatch_id, 1, __ATOMIC_SEQ_CST)
            : hsa_queue_add_write_index_relaxed(handle, 1);
    while (index - hsa_queue_load_read_index_scacquire(handle) >= handle->size)
        usleep(200);
    size_t size = sizeof(hsa_kernel_dispatch_packet_t);
    uint32_t *slot = (void *)((char *)handle->base_address + index % handle->size * size);
    uint32_t first;
    memcpy(&first, packet, sizeof first);
    memcpy(slot + 1, (const char *)packet + sizeof first, size - sizeof first);
    __atomic_store_n(slot, first, __ATOMIC_RELEASE);
    if (!manner.defers_bell)
        hsa_signal_store_screlease(handle->doorbell_signal, (hsa_signal_value_t)index);
}

void queue_launch(const struct queue *queue, struct launch launch)
{
    static atomic_uint launches;
    unsigned serial = launches++;
    const struct kernel *kernel = &queue->gpu->kernels[launch.kernel];
    hsa_kernel_dispatch_packet_t packet = {
        .header = HSA_PACKET_TYPE_KERNEL_DISPATCH | SYSTEM_FENCES |
                  (launch.may_overlap ? 0 : BARRIER_BIT),
        .setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
        .grid_size_x = launch.items ? launch.items : 16 + serial % 100,
        .grid_size_y = launch.items ? 1 : 2 + serial / 100 % 20,
        .grid_size_z = launch.items ? 1 : 1 + serial / 2000,
        .workgroup_size_x = launch.items ? 256 : (uint16_t)(8 + serial % 2 * 8),
        .workgroup_size_y = launch.items ? 1 : 2,
        .workgroup_size_z = 1,
        .private_segment_size = kernel->scratch_size,
        .group_segment_size = kernel->lds_size + launch.more_lds,
        .kernel_object = kernel->object,
        .kernarg_address = kernel_arguments,
        .completion_signal = launch.signal};
    uint64_t before = host_now();
    submit(queue, &packet, launch);
    if (launch.is_unlisted)
        return;
    fprintf(ledger, "%d,%d,%d,%u,%s,%u,%u,%u,%u,%u,%u,%u,%u,%" PRIu64 ",%" PRIu64 "\n", getpid(),
            gettid(), queue->gpu->number, queue->number, kernel->symbol, packet.grid_size_x,
            packet.grid_size_y, packet.grid_size_z, packet.workgroup_size_x,
            packet.workgroup_size_y, packet.workgroup_size_z, packet.group_segment_size,
            packet.private_segment_size, before, host_now());
}

void queue_barrier(const struct queue *queue, hsa_packet_type_t type, hsa_signal_t first,
                   hsa_signal_t second, hsa_signal_t completion)
{
    hsa_barrier_and_packet_t packet = {.header = (uint16_t)(type | SYSTEM_FENCES | BARRIER_BIT),
                                       .dep_signal = {first, second},
                                       .completion_signal = completion};
    submit(queue, &packet, (struct launch){0});
}

void queue_finish(const struct queue *queue)
{
    hsa_signal_t done = host_signal(1);
    queue_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, NO_SIGNAL, NO_SIGNAL, done);
    host_wait(done);
    CALL(hsa_signal_destroy(done));
}

void queue_destroy(const struct queue *queue)
{
    CALL(hsa_queue_destroy(queue->handle));
}

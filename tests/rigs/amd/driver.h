/* A stand-in for the amdkfd driver, preloaded under the real ROCr. docs/architecture/testing.md
 * says what it shows. This header is what its parts ask of each other.
 *
 * A function that serves an ioctl returns 0 or an errno. */
#ifndef AMD_RIG_DRIVER_H
#define AMD_RIG_DRIVER_H

#include "../files.h"

#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <linux/kfd_ioctl.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* For memory that is shared with the runtime, whose types are not atomic. */
#define LOAD(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define STORE(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)

static inline void *pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): a driver's job */
}

/* A 64-bit number in a packet, which is aligned to 32 bits only. */
struct wide {
    uint32_t low, high;
};

static inline uint64_t wide_value(struct wide wide)
{
    return (uint64_t)wide.high << 32 | wide.low;
}

/* gpus.c: the GPUs and their clocks. Times are CLOCK_BOOTTIME nanoseconds. */

enum { GPU_COUNT = 2, TICK_NANOSECONDS = 40 };

#define SECOND UINT64_C(1000000000)
#define GPU_MEMORY_BYTES (UINT64_C(8) << 30)

struct gpu {
    unsigned number;
    uint32_t id;
    uint64_t epoch; /* in ticks */
};

extern const struct gpu gpus[GPU_COUNT];

const struct gpu *gpu_find(uint32_t id); /* NULL if there is none */
uint64_t gpu_ticks(const struct gpu *gpu, uint64_t time);
uint64_t clock_read(clockid_t clock);
uint64_t clock_now(void);
void clock_wait_until(uint64_t time);

/* memory.c: one sparse file lies behind every device, so that mmap needs no hook. */

/* libhsakmt 5.2 goes wrong unless the low 32 bits of the first doorbell's offset are clear. */
#define DOORBELL_OFFSET(gpu) ((UINT64_C(1) << 45) + ((uint64_t)(gpu)->number << 32))
#define EVENT_PAGE_OFFSET 4096

int memory_open(bool close_on_exec);
bool memory_is_behind(int descriptor);
/* The page of the file that holds `offset`, from there on. NULL if that fails. */
void *memory_map(uint64_t offset);
void memory_unmap(void *within);
int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *request);
int memory_free(uint64_t handle);
/* Where the CPU finds what a GPU has at `address`. They differ for memory that was pinned. */
void *memory_at(uint64_t address);

/* events.c */

int event_create(struct kfd_ioctl_create_event_args *request);
int event_destroy(uint32_t id);
int event_set(uint32_t id);
int event_reset(uint32_t id);
int event_wait(struct kfd_ioctl_wait_events_args *request);

/* queues.c: each queue has a thread, which runs one of the two processors. */

#define DOORBELL_SILENT UINT64_MAX

struct queue {
    const struct gpu *gpu;
    uint32_t id;
    uint32_t ring_size; /* in bytes */
    char *ring;
    uint64_t *read_index;
    uint64_t *write_index;
    uint64_t *doorbell;
    pthread_t thread;
    bool is_used;
    bool is_stopping;
};

int queue_create(struct kfd_ioctl_create_queue_args *request);
int queue_destroy(uint32_t id);
/* When to look again at what has not changed since `since`. A doorbell is a plain store, so the
 * processors must poll; the longer they have waited, the less often. */
uint64_t queue_next_look(uint64_t since);
/* Waits for that moment. False if the queue is being destroyed. */
bool queue_pause(const struct queue *queue, uint64_t since);

void aql_process(struct queue *queue);
void sdma_process(struct queue *queue);
void pm4_run(const struct queue *queue, const uint32_t *words, uint32_t count);

/* blit.c: does the work of the packet's kernel if it is one of ROCr's own. False if it is not. */
bool blit_run(const struct queue *queue, const hsa_kernel_dispatch_packet_t *packet);

/* sampling.c: host-trap PC sampling. */

int sampling_control(void *arguments);
int sampling_set_trap_handler(const struct kfd_ioctl_set_trap_handler_args *request);
bool sampling_is_on(const struct gpu *gpu);

struct sampled_kernel {
    uint64_t entry;
    uint64_t slot; /* where its packet was */
    uint32_t grid; /* its width */
    uint64_t start;
    uint64_t end;
};

/* Stays with a kernel while it runs, and samples it. */
void sampling_run(const struct queue *queue, const struct sampled_kernel *kernel);

/* counters.c: hardware counters, under the commands of the stand-in for aqlprofile. */

struct counter_command;
void counters_run(const struct gpu *gpu, const struct counter_command *command);
/* The kernel has ended. */
void counters_add_kernel(const struct gpu *gpu, const hsa_kernel_dispatch_packet_t *packet);

/* log.c: what really ran, in the file that AMD_RIG_LOG names. */

void log_kernel(const struct queue *queue, const hsa_kernel_dispatch_packet_t *packet,
                uint64_t start, uint64_t end);
void log_copy(const struct queue *queue, uint64_t bytes, uint64_t start, uint64_t end);
/* Aborts: a packet that is passed over would show as a hang or a wrong result somewhere else. */
_Noreturn void log_unknown(const char *what, unsigned code);

#endif

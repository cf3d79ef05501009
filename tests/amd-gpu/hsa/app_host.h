/* What the scenes of hsa_app share: the runtime, and a ledger of each dispatch that they make.
 * Whatever goes wrong ends the program with a message and the status 1. */
#ifndef APP_HOST_H
#define APP_HOST_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <stdbool.h>

#define EXPECT(condition) host_expect(condition, #condition, __FILE__, __LINE__)
#define CALL(call) host_expect((call) == HSA_STATUS_SUCCESS, #call, __FILE__, __LINE__)
#define NO_SIGNAL ((hsa_signal_t){0})

enum { QUEUE_SLOTS = 64 };

enum kernel_number { SCALE, REVERSE, SPILL, CROWDED, KERNEL_COUNT };

struct kernel {
    const char *symbol;
    uint64_t object;
    uint32_t lds_size;
    uint32_t scratch_size;
};

struct device {
    int number; /* -1 for the CPU */
    hsa_agent_t agent;
    hsa_amd_memory_pool_t pool;
    hsa_executable_t executable;
    struct kernel kernels[KERNEL_COUNT];
};

struct queue {
    hsa_queue_t *handle;
    const struct device *gpu;
    unsigned number;
};

struct launch {
    enum kernel_number kernel;
    hsa_signal_t signal;
    uint32_t items;    /* the grid; 0 for a small one that no other dispatch of the process has */
    bool may_overlap;  /* leaves out the barrier bit */
    bool defers_bell;  /* leaves the doorbell to a later packet */
    bool is_direct;    /* moves the write index with no call, as a kernel that enqueues does */
    bool is_unlisted;  /* stays out of the ledger */
    uint32_t more_lds; /* beyond what the kernel declares */
};

/* On a machine with one GPU, both are that one. */
extern struct device *host_gpus[2];
extern struct device host_cpu;

void host_expect(bool holds, const char *source, const char *file, int line);
/* Makes a hang fail. */
void host_limit_time(void);
uint64_t host_now(void);

/* Starts the runtime, and loads the kernels on each GPU. */
void host_start(void);
void host_stop(void);
/* Unloads the GPU's kernels, and loads those in which scale is called shift, or the first again. */
void host_reload(struct device *gpu, bool is_other);

/* Memory that every device may use. */
void *host_allocate(const struct device *device, size_t size);
hsa_signal_t host_signal(hsa_signal_value_t value);
/* Waits until the signal is below 1, and expects it to be exactly 0. */
void host_wait(hsa_signal_t signal);

struct queue queue_create(const struct device *gpu);
/* Also adds a line to launched.csv, whose columns recording.c names. */
void queue_launch(const struct queue *queue, struct launch launch);
/* `type` is that of an AND or an OR barrier. */
void queue_barrier(const struct queue *queue, hsa_packet_type_t type, hsa_signal_t first,
                   hsa_signal_t second, hsa_signal_t completion);
/* Waits for all that the queue holds. */
void queue_finish(const struct queue *queue);
void queue_destroy(const struct queue *queue);

/* The scenes of app_memory.c. */
void scene_copies(void);
void scene_backlog(void);
void scene_allocations(void);

/* That of app_script.c. */
void scene_script(void);

#endif

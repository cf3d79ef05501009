/* What the collector and its agent module tell each other.
 *
 * Times are nanoseconds on skopa's clock. Names, files and GPUs travel as interned ids, so each
 * message stands alone, and one that is dropped spoils no other. */
#ifndef NVIDIA_GPU_PROTOCOL_H
#define NVIDIA_GPU_PROTOCOL_H

#include <limits.h>
#include <stdint.h>

#define PLUGIN_NAME "nvidia-gpu"
#define WORK_CHANNEL PLUGIN_NAME
#define SAMPLE_CHANNEL PLUGIN_NAME ".samples"
#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define DRIVER_FOLDER "/proc/driver/nvidia"
#define CUPTI_LIBRARY "libcupti.so." CUPTI_MAJOR_VERSION

enum setup_flags {
    SETUP_CALLS = 1,
    SETUP_ALLOCATIONS = 2,
    SETUP_LAUNCH_STACKS = 4,
    SETUP_ONLY_THIS_CUPTI = 8
};

struct setup {
    uint32_t flags;
    uint32_t sampling_period; /* log2 of the cycles between samples */
    char cupti[PATH_MAX];     /* or "" */
};

/* Interned whole. */
struct gpu_description {
    uint64_t memory;
    uint32_t multiprocessors;
    uint16_t major, minor;
    char address[16]; /* on the PCI bus, in lower case */
    char name[96];
};

enum tag {
    TAG_TROUBLE = 1,
    TAG_CALL,
    TAG_KERNEL,
    TAG_COPY,
    TAG_MEMORY,
    TAG_LOSS,
    TAG_SAMPLING,
    TAG_SAMPLE
};

enum trouble {
    TROUBLE_NO_CUPTI,
    TROUBLE_OTHER_TOOL,
    TROUBLE_NO_TRACING,
    TROUBLE_CUPTI_STOPPED,
    TROUBLE_SAMPLING_DENIED,
    TROUBLE_SAMPLER_TAKEN,
    TROUBLE_NO_SAMPLING,
    TROUBLE_SAMPLES_UNSELECTED,
    TROUBLE_COUNT
};

struct trouble_message {
    uint32_t trouble;
    uint32_t detail; /* in the loader's or CUPTI's words */
};

/* The call that something came of. `tid` is 0 if that is not known. */
struct origin {
    uint64_t time;
    uint32_t correlation;
    int32_t tid;
    uint32_t region;
    uint32_t callers;
};

enum call_kind { CALL_LAUNCH, CALL_GRAPH, CALL_COPY, CALL_ALLOCATION, CALL_WAIT, CALL_KINDS };

struct call_message {
    struct origin origin;
    uint64_t end;
    uint32_t name;
    uint32_t kind;
};

struct work {
    struct origin origin;
    uint64_t start;
    uint64_t end;
    uint32_t gpu;
    uint32_t stream;
};

struct kernel_message {
    struct work work;
    uint32_t symbol; /* or 0, if it is not known */
    uint32_t registers;
    uint32_t blocks[3];
    uint32_t threads[3]; /* 0 for a memset, which has only `work` */
    uint32_t shared_memory;
    uint32_t local_memory;
};

struct copy_message {
    struct work work;
    uint64_t size;
    uint32_t source; /* a GPU, or 0 for the host */
    uint32_t target;
};

enum memory_flags { MEMORY_FREED = 1, MEMORY_SELECTED = 2 };

struct memory_message {
    struct origin origin;
    uint64_t address;
    uint64_t size;
    uint32_t gpu; /* or 0 for the host */
    uint32_t flags;
};

enum loss { LOSS_NO_BUFFER, LOSS_UNTIMED, LOSS_SAMPLES_DROPPED, LOSS_SAMPLES_UNREAD, LOSS_COUNT };

struct loss_message {
    uint64_t count;
    uint32_t loss;
};

struct sampling_message {
    uint32_t gpu;
};

/* Of a function's code. All zero is code that CUPTI does not name, such as the driver's own. */
struct site {
    uint64_t offset;
    uint32_t symbol;
    uint32_t file;
    uint32_t line;
    uint32_t unused;
};

struct sample_message {
    struct site site;
    uint64_t time; /* when it was read from the GPU */
    uint64_t count;
    uint32_t gpu;
    uint32_t stall_reason; /* 0 for warps that issued the instruction */
};

#endif

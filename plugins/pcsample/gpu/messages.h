/* What pcsample's GPU module tells its collector, and the settings that it gets. Each message
 * stands alone, and holds one sample at most, so that what a full buffer drops is counted in
 * samples. */
#ifndef PCSAMPLE_GPU_MESSAGES_H
#define PCSAMPLE_GPU_MESSAGES_H

#include "methods.h"
#include "position.h"
#include "wave.h"

#define GPU_CHANNEL "pcsample-gpu"
#define NO_BLOCKS_VARIABLE "HSA_DISABLE_FRAGMENT_ALLOCATOR"

enum gpu_tag { GPU_TAG_STATUS, GPU_TAG_SAMPLE, GPU_TAG_UNUSED };

struct gpu_setup {
    uint64_t interval; /* 0 for the method's default */
    uint32_t method;   /* a gpu_method */
};

struct pci_address {
    uint32_t domain;
    uint32_t location;
};

enum gpu_outcome {
    GPU_SAMPLING,
    GPU_OLD_RUNTIME,    /* for the method */
    GPU_NOT_OFFERED,    /* by the driver, for this GPU */
    GPU_BAD_INTERVAL,   /* it is not in `range` */
    GPU_BUSY,           /* it is being sampled in another way */
    GPU_RUNTIME_FAILED, /* with `failure` */
    GPU_NO_BLOCKS,      /* NO_BLOCKS_VARIABLE is set, on ROCm 6 */
    GPU_NO_RESOURCES,
    GPU_NO_DOORBELL, /* for one queue */
    GPU_STUCK,       /* a flush did not return; for all of the process's GPUs */
    GPU_OUTCOME_COUNT
};

/* How it went, each time that a process begins to use a GPU. */
struct gpu_status {
    struct pci_address gpu;
    uint32_t outcome;
    uint32_t method; /* GPU_AUTO if none was chosen */
    uint64_t interval;
    struct interval_range range;
    uint32_t failure; /* an hsa_status_t */
    uint32_t runtime; /* interned: the path of its library */
    char architecture[16];
};

struct gpu_sample {
    struct pci_address gpu;
    uint64_t dispatch_id;
    uint64_t correlation;
    struct wave wave;
    struct position position;
    uint32_t symbol; /* of the kernel; interned */
};

enum unused_cause {
    UNUSED_LEFT_OUT, /* on purpose, with its dispatch */
    UNUSED_INVALID,
    UNUSED_OVERFLOW,
    UNUSED_OTHER_QUEUE,
    UNUSED_NO_DISPATCH,
    UNUSED_CAUSE_COUNT
};

/* The samples between two times that the collector does not get. */
struct gpu_unused {
    uint64_t from;
    uint64_t to;
    uint64_t counts[UNUSED_CAUSE_COUNT];
};

#endif

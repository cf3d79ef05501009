/* The machine's AMD GPUs, as the kernel's driver lists them in sysfs, whether or not this process
 * may open them. */
#ifndef AMD_GPU_TOPOLOGY_H
#define AMD_GPU_TOPOLOGY_H

#include <skopa/stream.h>

#define TOPOLOGY_FOLDER "/sys/devices/virtual/kfd/kfd/topology"

struct gpu {
    uint32_t number; /* from 0, in the driver's order; no *_VISIBLE_DEVICES changes it */
    uint32_t node;   /* the driver's number, which counts CPUs too */
    uint32_t domain;
    uint32_t location; /* bus << 8 | device << 3 | function */
    uint32_t render_minor;
    uint32_t compute_units;
    uint64_t memory_bytes;
    uint64_t unique_id;    /* 0 if it has none */
    char architecture[16]; /* "gfx90a" */
    /* False if the driver keeps its properties from this process, as it does for a GPU that is not
     * the container's. Then only the first two members hold. */
    bool is_described;
};

struct topology {
    struct gpu *gpus;
    size_t count;
};

/* Returns 0, or the errno of the failure. */
int topology_read(struct topology *topology);
void topology_free(struct topology *topology);

/* NULL if there is none at that address. */
const struct gpu *topology_find(const struct topology *topology, uint32_t domain,
                                uint32_t location);

#endif

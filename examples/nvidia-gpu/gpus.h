/* The GPUs that modules have described. CUDA numbers them anew in each process, so here they are
 * known by their PCI address, and numbered as nvidia-smi does. */
#ifndef NVIDIA_GPU_GPUS_H
#define NVIDIA_GPU_GPUS_H

#include <skopa/util/gpu_writer.h>
#include <skopa/util/map.h>

struct gpus {
    const skopa_host *host;
    skopa_channel *channel; /* whose stream gets their records */
    skopa_schema_id schema;
    skopa_map by_id;      /* a skopa_gpu_place */
    skopa_map by_address; /* a number */
    uint32_t unlisted;
};

bool gpus_open(struct gpus *gpus, const skopa_host *host, skopa_channel *channel,
               skopa_error *error);
void gpus_free(struct gpus *gpus);

/* False if `id` is of no struct gpu_description. 0 is the host. */
bool gpus_find(struct gpus *gpus, uint32_t id, skopa_gpu_place *place);

#endif

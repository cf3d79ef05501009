/* Looks at what the runtime would need, without loading it. */
#include "diagnosis.h"

#include "topology.h"

uint32_t diagnosis_probe(const skopa_host *host, skopa_error *why)
{
    (void)host;
    struct topology topology;
    bool has_gpu = topology_read(&topology) == 0 && topology.count > 0;
    topology_free(&topology);
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "this machine has no AMD GPU");
    return has_gpu ? SKOPA_AVAILABLE : SKOPA_UNAVAILABLE;
}

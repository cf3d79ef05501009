/* ROCr's interface for PC sampling, from ROCm 6.2. Older headers lack it, so it is declared here,
 * and a test holds it against hsa_ven_amd_pc_sampling.h. A handle is a struct of one uint64_t
 * there, which is passed just as one is. */
#ifndef PCSAMPLE_GPU_PCS_H
#define PCSAMPLE_GPU_PCS_H

#include <stddef.h>
#include <stdint.h>

enum { PCS_SUCCESS = 0, PCS_BUSY = 46 };

enum { PCS_HOST_TRAP, PCS_STOCHASTIC };

enum { PCS_MICROSECONDS, PCS_CYCLES };

enum { PCS_POWER_OF_TWO = 1 };

struct pcs_configuration {
    uint32_t method;
    uint32_t unit;
    size_t least_interval;
    size_t most_interval;
    uint64_t flags;
};

typedef uint32_t pcs_visitor(const struct pcs_configuration *configuration, void *context);

/* `size` must be all that is ready. */
typedef uint32_t pcs_copy(void *ready, size_t size, void *target);
typedef void pcs_receiver(void *context, size_t size, size_t lost, pcs_copy *copy, void *ready);

typedef uint32_t pcs_iterate_configuration(uint64_t agent, pcs_visitor *visit, void *context);
typedef uint32_t pcs_create(uint64_t agent, uint32_t method, uint32_t unit, size_t interval,
                            size_t latency, size_t buffer_size, pcs_receiver *receive,
                            void *context, uint64_t *session);
typedef uint32_t pcs_control(uint64_t session); /* start, stop, flush and destroy */

#endif

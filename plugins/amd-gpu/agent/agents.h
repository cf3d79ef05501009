/* The runtime's CPUs and GPUs, which HSA calls agents. The list does not change while it is open.
 */
#ifndef AMD_GPU_AGENTS_H
#define AMD_GPU_AGENTS_H

#include "runtime.h"

struct agent {
    hsa_agent_t handle;
    uint32_t id; /* `description`, interned */
    struct agent_description description;
    uint64_t memory_in_use; /* memory.c's, under its lock */
};

bool agents_open(void);
void agents_close(void);
bool agents_have_gpu(void);

/* NULL if there is none. */
struct agent *agents_find(hsa_agent_t handle);

/* Whose memory it is. What the runtime does not know belongs to the first CPU. */
struct agent *agents_find_pool(uint64_t pool);
struct agent *agents_find_address(const void *address);

/* The first CPU's first pool that has `flag`, one of HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_*. */
bool agents_find_host_pool(uint32_t flag, hsa_amd_memory_pool_t *pool);

#endif

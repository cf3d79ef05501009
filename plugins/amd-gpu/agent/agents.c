/* Listing the agents and their memory pools. */
#include "agents.h"

#include "module.h"

#include <skopa/util/array.h>

struct pool {
    uint64_t handle;
    size_t agent;
};

static SKOPA_ARRAY(struct agent) agents;
static SKOPA_ARRAY(struct pool) pools;

static void ask(hsa_agent_t handle, int attribute, void *value)
{
    (void)runtime.agent_get_info(handle, (hsa_agent_info_t)attribute, value);
}

static hsa_status_t add_pool(hsa_amd_memory_pool_t handle, void *unused)
{
    (void)unused;
    struct pool *pool = SKOPA_ARRAY_PUSH(&pools);
    if (!pool)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *pool = (struct pool){handle.handle, agents.count - 1};
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_agent(hsa_agent_t handle, void *unused)
{
    (void)unused;
    struct agent *agent = SKOPA_ARRAY_PUSH(&agents);
    if (!agent)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *agent = (struct agent){.handle = handle};
    struct agent_description *description = &agent->description;
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    ask(handle, HSA_AGENT_INFO_DEVICE, &type);
    ask(handle, HSA_AGENT_INFO_NODE, &description->node);
    description->is_gpu = type == HSA_DEVICE_TYPE_GPU;
    if (description->is_gpu) {
        ask(handle, HSA_AMD_AGENT_INFO_DOMAIN, &description->domain);
        ask(handle, HSA_AMD_AGENT_INFO_BDFID, &description->location);
        ask(handle, HSA_AGENT_INFO_NAME, description->architecture);
    }
    agent->id = module.outlet->intern(module.outlet, description, sizeof *description);
    return runtime.amd_agent_iterate_memory_pools(handle, add_pool, NULL);
}

bool agents_open(void)
{
    return runtime.iterate_agents(add_agent, NULL) == HSA_STATUS_SUCCESS && agents.count > 0;
}

void agents_close(void)
{
    SKOPA_ARRAY_FREE(&agents);
    SKOPA_ARRAY_FREE(&pools);
}

bool agents_have_gpu(void)
{
    bool found = false;
    for (size_t i = 0; i < agents.count; i++)
        found |= agents.items[i].description.is_gpu;
    return found;
}

struct agent *agents_find(hsa_agent_t handle)
{
    for (size_t i = 0; i < agents.count; i++) {
        if (agents.items[i].handle.handle == handle.handle)
            return &agents.items[i];
    }
    return NULL;
}

/* The runtime lists its CPUs first. */
static struct agent *host(void)
{
    return &agents.items[0];
}

struct agent *agents_find_pool(uint64_t pool)
{
    for (size_t i = 0; i < pools.count; i++) {
        if (pools.items[i].handle == pool)
            return &agents.items[pools.items[i].agent];
    }
    return host();
}

struct agent *agents_find_address(const void *address)
{
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    bool is_owned =
        runtime.amd_pointer_info(address, &info, NULL, NULL, NULL) == HSA_STATUS_SUCCESS &&
        info.type != HSA_EXT_POINTER_TYPE_UNKNOWN && info.type != HSA_EXT_POINTER_TYPE_LOCKED;
    struct agent *owner = is_owned ? agents_find(info.agentOwner) : NULL;
    return owner ? owner : host();
}

bool agents_find_host_pool(uint32_t flag, hsa_amd_memory_pool_t *pool)
{
    for (size_t i = 0; i < pools.count && pools.items[i].agent == 0; i++) {
        uint32_t flags = 0;
        pool->handle = pools.items[i].handle;
        (void)runtime.amd_memory_pool_get_info(*pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,
                                               &flags);
        if (flags & flag)
            return true;
    }
    return false;
}

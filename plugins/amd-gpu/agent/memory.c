/* The sizes of live allocations are kept here, and each message has the agent's total, so that the
 * level is right again after a lost one. */
#include "memory.h"

#include "agents.h"
#include "module.h"

#include <search.h>

struct allocation {
    uint64_t address; /* or the handle of memory that has no address yet */
    uint64_t size;
    struct agent *agent;
};

/* Also keeps the messages in the order of their totals. */
static pthread_mutex_t lock = MODULE_LOCK;
static void *allocations;

static int compare(const void *one, const void *other)
{
    uint64_t left = ((const struct allocation *)one)->address;
    uint64_t right = ((const struct allocation *)other)->address;
    return (left > right) - (left < right);
}

static void report(const struct allocation *allocation, uint32_t flags)
{
    struct agent *agent = allocation->agent;
    agent->memory_in_use += flags & MEMORY_FREED ? -allocation->size : allocation->size;
    struct memory_message message = {.address = allocation->address,
                                     .size = allocation->size,
                                     .in_use = agent->memory_in_use,
                                     .agent = agent->id,
                                     .flags = flags};
    module_take_origin(&message.origin);
    module_send(TAG_MEMORY, &message, sizeof message);
}

static uint32_t selection_flag(void)
{
    return module_is_selected() ? MEMORY_SELECTED : 0;
}

/* Takes it out of the tree. NULL if it is not there. */
static struct allocation *remove_at(uint64_t address)
{
    struct allocation key = {.address = address};
    struct allocation **node = tfind(&key, &allocations, compare);
    struct allocation *allocation = node ? *node : NULL;
    if (allocation)
        (void)tdelete(&key, &allocations, compare);
    return allocation;
}

static void note_allocated(uint64_t pool, uint64_t address, size_t size)
{
    struct allocation *allocation = module_is_owner() ? malloc(sizeof *allocation) : NULL;
    if (!allocation)
        return;
    *allocation = (struct allocation){address, size, agents_find_pool(pool)};
    (void)module_lock(&lock);
    if (tsearch(allocation, &allocations, compare))
        report(allocation, selection_flag());
    else
        free(allocation);
    module_unlock(&lock);
}

/* Before the runtime frees it: after that another thread may be given the address. */
static void note_freed(uint64_t address)
{
    if (!module_is_owner())
        return;
    (void)module_lock(&lock);
    struct allocation *allocation = remove_at(address);
    if (allocation)
        report(allocation, MEMORY_FREED | selection_flag());
    module_unlock(&lock);
    free(allocation);
}

static hsa_status_t allocate_from_pool(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                       void **address)
{
    hsa_status_t status = runtime.amd_memory_pool_allocate(pool, size, flags, address);
    if (status == HSA_STATUS_SUCCESS)
        note_allocated(pool.handle, (uintptr_t)*address, size);
    return status;
}

/* A region is a pool by its older name, with the same handle. */
static hsa_status_t allocate_from_region(hsa_region_t region, size_t size, void **address)
{
    hsa_status_t status = runtime.memory_allocate(region, size, address);
    if (status == HSA_STATUS_SUCCESS)
        note_allocated(region.handle, (uintptr_t)*address, size);
    return status;
}

static hsa_status_t allocate_unmapped(hsa_amd_memory_pool_t pool, size_t size, uint32_t type,
                                      uint64_t flags, uint64_t *handle)
{
    hsa_status_t status = runtime.amd_vmem_handle_create(pool, size, type, flags, handle);
    if (status == HSA_STATUS_SUCCESS)
        note_allocated(pool.handle, *handle, size);
    return status;
}

static hsa_status_t free_to_pool(void *address)
{
    note_freed((uintptr_t)address);
    return runtime.amd_memory_pool_free(address);
}

static hsa_status_t free_to_region(void *address)
{
    note_freed((uintptr_t)address);
    return runtime.memory_free(address);
}

static hsa_status_t free_unmapped(uint64_t handle)
{
    note_freed(handle);
    return runtime.amd_vmem_handle_release(handle);
}

void memory_open(void)
{
    RUNTIME_HOOK(amd_memory_pool_allocate, allocate_from_pool);
    RUNTIME_HOOK(amd_memory_pool_free, free_to_pool);
    RUNTIME_HOOK(memory_allocate, allocate_from_region);
    RUNTIME_HOOK(memory_free, free_to_region);
    RUNTIME_HOOK(amd_vmem_handle_create, allocate_unmapped);
    RUNTIME_HOOK(amd_vmem_handle_release, free_unmapped);
}

/* The program did not free it, so only the level changes. */
static void drop(void *allocation)
{
    report(allocation, MEMORY_FREED);
    free(allocation);
}

void memory_close(void)
{
    (void)module_lock(&lock);
    tdestroy(allocations, drop);
    allocations = NULL;
    module_unlock(&lock);
}

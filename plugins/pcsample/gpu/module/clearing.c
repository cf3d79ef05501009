/* The runtime cuts small allocations from blocks, each from the smallest gap that it fits. So we
 * take pieces of the buffer's size until four lie in a row, and give back the first. */
#include "clearing.h"

#include "module.h"

#include <hsa/hsa_ext_amd.h>

#define PIECES_CLEARED 4
#define HEADER_PAGE 4096 /* what the runtime adds to a buffer */

static struct {
    __typeof__(hsa_amd_agent_iterate_memory_pools) *amd_agent_iterate_memory_pools;
    __typeof__(hsa_amd_memory_pool_get_info) *amd_memory_pool_get_info;
    __typeof__(hsa_memory_allocate) *memory_allocate;
    __typeof__(hsa_memory_free) *memory_free;
} hsa;

#define FIND(name) (hsa.name = (__typeof__(hsa.name))gpu_module.runtime->function("hsa_" #name))

bool clearing_connect(void)
{
    return FIND(amd_agent_iterate_memory_pools) && FIND(amd_memory_pool_get_info) &&
           FIND(memory_allocate) && FIND(memory_free);
}

/* The runtime takes the last. A region is a pool by its older name, with the same handle. */
static hsa_status_t keep_fine_grained(hsa_amd_memory_pool_t pool, void *region)
{
    uint32_t flags = 0;
    (void)hsa.amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
        *(hsa_region_t *)region = (hsa_region_t){pool.handle};
    return HSA_STATUS_SUCCESS;
}

static char *take_piece(struct clearing *clearing, hsa_region_t region, size_t size)
{
    void *piece = NULL;
    if (clearing->count == CLEARING_MOST_PIECES ||
        hsa.memory_allocate(region, size, &piece) != HSA_STATUS_SUCCESS)
        return NULL;
    clearing->pieces[clearing->count++] = piece;
    return piece;
}

static void give_back(struct clearing *clearing, size_t index)
{
    (void)hsa.memory_free(clearing->pieces[index]);
    clearing->pieces[index] = clearing->pieces[--clearing->count];
}

bool clearing_make(struct clearing *clearing, uint64_t device, size_t buffer_size)
{
    hsa_region_t region = {0};
    (void)hsa.amd_agent_iterate_memory_pools((hsa_agent_t){device}, keep_fine_grained, &region);
    /* Where the runtime hides that memory, the program has none of it. */
    if (!region.handle)
        return true;
    size_t size = buffer_size + HEADER_PAGE;
    char *first = NULL;
    for (size_t in_row = 0; in_row < PIECES_CLEARED; in_row++) {
        char *piece = take_piece(clearing, region, size);
        if (!piece)
            return false;
        if ((uintptr_t)piece != (uintptr_t)first + in_row * size) {
            first = piece;
            in_row = 0;
        }
    }
    give_back(clearing, clearing->count - PIECES_CLEARED);
    /* Another gap of just that size would be chosen before ours. */
    for (char *piece; (piece = take_piece(clearing, region, size));) {
        if (piece == first) {
            give_back(clearing, clearing->count - 1);
            return true;
        }
    }
    return false;
}

void clearing_release(struct clearing *clearing)
{
    while (clearing->count > 0)
        give_back(clearing, clearing->count - 1);
}

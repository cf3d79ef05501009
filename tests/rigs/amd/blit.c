/* ROCr's own three kernels, with which it copies and fills where it does not use SDMA. Loading a
 * code object depends on them. Each works in phases; only the first's start and the last's end
 * matter here. */
#include "driver.h"

#include <hsa/amd_hsa_kernel_code.h>

#include <string.h>

/* They have no names, and are told apart by their blocks of registers. */
enum { ALIGNED_COPY_SGPR_BLOCKS = 3, MISALIGNED_COPY_VGPR_BLOCKS = 2 };

enum { ALIGNED_COPY_PHASES = 4, MISALIGNED_COPY_PHASES = 2, PAGE_BYTES = 4096 };

/* A copy's arguments are one of these for the start of each phase, and one for the end. */
struct copy_position {
    uint64_t source;
    uint64_t target;
};

struct fill_arguments {
    uint64_t start;
    uint64_t second_phase;
    uint64_t end;
    uint32_t value;
};

static void copy(const struct queue *queue, const struct copy_position *positions, size_t phases)
{
    uint64_t start = clock_now();
    uint64_t bytes = positions[phases].source - positions->source;
    memmove(memory_at(positions->target), memory_at(positions->source), bytes);
    log_copy(queue, bytes, start, clock_now());
}

static void fill(const struct fill_arguments *arguments)
{
    uint32_t *words = memory_at(arguments->start);
    for (size_t i = 0; i < (arguments->end - arguments->start) / sizeof *words; i++)
        words[i] = arguments->value;
}

bool blit_run(const struct queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
    /* Only these begin a page with the old, long descriptor, and have their code right after. */
    const amd_kernel_code_t *code = pointer(packet->kernel_object);
    if (packet->kernel_object % PAGE_BYTES || code->kernel_code_entry_byte_offset != sizeof *code)
        return false;
    int resources = (int)code->compute_pgm_rsrc1;
    if (AMD_HSA_BITS_GET(resources, AMD_COMPUTE_PGM_RSRC_ONE_GRANULATED_WAVEFRONT_SGPR_COUNT) ==
        ALIGNED_COPY_SGPR_BLOCKS)
        copy(queue, packet->kernarg_address, ALIGNED_COPY_PHASES);
    else if (AMD_HSA_BITS_GET(resources, AMD_COMPUTE_PGM_RSRC_ONE_GRANULATED_WORKITEM_VGPR_COUNT) ==
             MISALIGNED_COPY_VGPR_BLOCKS)
        copy(queue, packet->kernarg_address, MISALIGNED_COPY_PHASES);
    else
        fill(packet->kernarg_address);
    return true;
}

/* The user registers in a perf sample, and their DWARF numbers. REGISTERS_PLACE_MASK asks for two
 * alone, which come as the stack pointer and then the pc. */
#ifndef COMMON_REGISTERS_H
#define COMMON_REGISTERS_H

#include <skopa/ext/stacks.h>

#include <asm/perf_regs.h>

#define REGISTERS_BIT(number) (UINT64_C(1) << (number))

#if defined(__x86_64__)

/* The kernel writes them in its own order: ax bx cx dx si di bp sp ip r8-r15. */
#define REGISTERS_COUNT 17
#define REGISTERS_MASK                                                                             \
    ((REGISTERS_BIT(PERF_REG_X86_IP + 1) - 1) | (UINT64_C(0xff) << PERF_REG_X86_R8))
#define REGISTERS_PLACE_MASK (REGISTERS_BIT(PERF_REG_X86_SP) | REGISTERS_BIT(PERF_REG_X86_IP))
#define REGISTERS_DWARF_SP 7
/* An NMI that finds the task in the kernel gives -1 for rbx and r12-r15. */
#define REGISTERS_DWARF_LOST_IN_KERNEL (REGISTERS_BIT(3) | UINT64_C(0xf) << 12)

static inline void registers_unpack(const uint64_t *sampled, skopa_snapshot *snapshot)
{
    static const uint8_t place_of[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16};
    for (size_t i = 0; i < sizeof place_of; i++)
        snapshot->registers[i] = sampled[place_of[i]];
    snapshot->known_registers = REGISTERS_BIT(sizeof place_of) - 1;
    snapshot->pc = sampled[PERF_REG_X86_IP];
}

#elif defined(__aarch64__)

/* x0-x30 and sp, as DWARF has them, and then pc. */
#define REGISTERS_COUNT (PERF_REG_ARM64_PC + 1)
#define REGISTERS_MASK (REGISTERS_BIT(REGISTERS_COUNT) - 1)
#define REGISTERS_PLACE_MASK (REGISTERS_BIT(PERF_REG_ARM64_SP) | REGISTERS_BIT(PERF_REG_ARM64_PC))
#define REGISTERS_DWARF_SP 31
#define REGISTERS_DWARF_LOST_IN_KERNEL UINT64_C(0)

static inline void registers_unpack(const uint64_t *sampled, skopa_snapshot *snapshot)
{
    memcpy(snapshot->registers, sampled, PERF_REG_ARM64_PC * sizeof *sampled);
    snapshot->known_registers = REGISTERS_BIT(PERF_REG_ARM64_PC) - 1;
    snapshot->pc = sampled[PERF_REG_ARM64_PC];
}

#else
#error "skopa knows the registers of x86-64 and AArch64 only"
#endif

#endif

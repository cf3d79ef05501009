/* One sample: the interrupted registers, and the stack from there to its top. */
#include "module.h"

#include <sys/syscall.h>
#include <unistd.h>

/* For a stack whose top is not known, such as a coroutine's, or is out of reach. */
#define BLIND_COPY_SIZE ((size_t)64 << 10)

#if defined(__x86_64__)

#define STACK_POINTER(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RSP])

static void copy_registers(struct sample_message *sample, const mcontext_t *context)
{
    static const uint8_t place_of[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                       REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                       REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < sizeof place_of; i++)
        sample->registers[i] = (uint64_t)context->gregs[place_of[i]];
    sample->known_registers = (UINT64_C(1) << sizeof place_of) - 1;
    sample->pc = (uint64_t)context->gregs[REG_RIP];
}

#elif defined(__aarch64__)

#define STACK_POINTER(context) ((uintptr_t)(context)->uc_mcontext.sp)

static void copy_registers(struct sample_message *sample, const mcontext_t *context)
{
    for (size_t i = 0; i < SKOPA_COUNT_OF(context->regs); i++)
        sample->registers[i] = context->regs[i];
    sample->registers[SKOPA_COUNT_OF(context->regs)] = context->sp;
    sample->known_registers = UINT32_MAX;
    sample->pc = context->pc;
}

#else
#error "pcsample knows the registers of x86-64 and AArch64 only"
#endif

void sample_take(const ucontext_t *context)
{
    uint64_t weight = thread_advance();
    self.covered += weight;
    if (weight == 0 || !mappings_send())
        return;
    uintptr_t bottom = STACK_POINTER(context);
    size_t limit = module.setup.stack_size;
    size_t size = self.stack_top - bottom;
    size_t stable = size;
    if (size > self.stack_size || size > limit) {
        size = limit < BLIND_COPY_SIZE ? limit : BLIND_COPY_SIZE;
        stable = SMALLEST_PAGE - bottom % SMALLEST_PAGE;
    }
    struct sample_message *sample =
        skopa_ring_begin(module.outlet, &self.ring, sizeof *sample + size);
    if (!sample)
        return;
    unsigned cpu;
    sample->time = skopa_outlet_time(module.outlet);
    sample->weight = weight;
    sample->covered = self.covered;
    sample->cpu = syscall(SYS_getcpu, &cpu, NULL, NULL) == 0 ? cpu : SKOPA_MISSING_UNSIGNED;
    copy_registers(sample, &context->uc_mcontext);
    size = memory_read(sample->stack, bottom, size, stable);
    sample->stack_size = size;
    skopa_ring_commit(&self.ring, TIMER_SAMPLE, sizeof *sample + size);
}

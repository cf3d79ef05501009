#include "tracee.h"

#include "base/clock.h"

#include <skopa/util/file.h>

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

/* A line is: start-end permissions offset device inode path */
static void report_line(pid_t pid, char *line)
{
    skopa_mapping mapping = {.size = sizeof mapping, .pid = pid, .time = clock_now()};
    mapping.start = strtoull(line, &line, 16);
    mapping.length = strtoull(line + 1, &line, 16) - mapping.start;
    if (line[3] != 'x')
        return;
    mapping.file_offset = strtoull(line + 5, &line, 16);
    mapping.inode = strtoull(line + 1 + strcspn(line + 1, " "), &line, 10);
    mapping.path = line + strspn(line, " ");
    STACKS->map(NULL, &mapping);
}

bool tracee_report_mappings(struct tracee *tracee)
{
    char path[64];
    skopa_buffer maps = {0};
    skopa_error error;
    (void)snprintf(path, sizeof path, "/proc/%d/maps", tracee->pid);
    REQUIRE_OK(skopa_file_read(path, SIZE_MAX, &maps, &error), &error);
    bool changed = strcmp(skopa_buffer_text(&maps), skopa_buffer_text(&tracee->maps)) != 0;
    if (changed) {
        tracee->maps.size = 0;
        skopa_buffer_append(&tracee->maps, maps.data, maps.size);
        char *rest;
        for (char *line = strtok_r(maps.data, "\n", &rest); line;
             line = strtok_r(NULL, "\n", &rest))
            report_line(tracee->pid, line);
    }
    skopa_buffer_free(&maps);
    return changed;
}

static void read_registers(struct tracee *tracee, pid_t tid)
{
    skopa_snapshot *snapshot = &tracee->snapshot;
    struct user_regs_struct set;
    REQUIRE(ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &(struct iovec){&set, sizeof set}) == 0);
#if defined(__x86_64__)
    const uint64_t numbered[] = {set.rax, set.rdx, set.rcx, set.rbx, set.rsi, set.rdi,
                                 set.rbp, set.rsp, set.r8,  set.r9,  set.r10, set.r11,
                                 set.r12, set.r13, set.r14, set.r15};
    memcpy(snapshot->registers, numbered, sizeof numbered);
    snapshot->known_registers = 0xffff;
    snapshot->pc = set.rip;
    tracee->stack_pointer = set.rsp;
#else
    memcpy(snapshot->registers, set.regs, sizeof set.regs);
    snapshot->registers[31] = tracee->stack_pointer = set.sp;
    snapshot->known_registers = 0xffffffff;
    snapshot->pc = set.pc;
#endif
}

void tracee_take_snapshot(struct tracee *tracee, pid_t tid)
{
    skopa_snapshot *snapshot = &tracee->snapshot;
    *snapshot = (skopa_snapshot){.size = sizeof *snapshot, .pid = tracee->pid, .tid = tid};
    snapshot->time = clock_now();
    read_registers(tracee, tid);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
    struct iovec remote = {(void *)tracee->stack_pointer, sizeof tracee->stack};
    ssize_t size = process_vm_readv(tid, &(struct iovec){tracee->stack, sizeof tracee->stack}, 1,
                                    &remote, 1, 0);
    /* In two pieces, as from a ring that wraps, and split inside a word. */
    size_t whole = size > 0 ? (size_t)size : 0;
    size_t first = whole < 21 ? whole : 21;
    snapshot->stack[0] = tracee->stack;
    snapshot->stack[1] = tracee->stack + first;
    snapshot->stack_size[0] = first;
    snapshot->stack_size[1] = whole - first;
}

uint64_t tracee_return_address(const struct tracee *tracee)
{
#if defined(__x86_64__)
    uint64_t address;
    memcpy(&address, tracee->stack, sizeof address);
    return address;
#else
    return tracee->snapshot.registers[30];
#endif
}

#if defined(__aarch64__)
/* A store-exclusive always fails under single-stepping, and would be retried for ever. No other
 * thread is running, so it is done here and skipped. */
static void skip_exclusive_store(pid_t tid)
{
    struct user_regs_struct set;
    struct iovec registers = {&set, sizeof set};
    REQUIRE(ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &registers) == 0);
    uint32_t word = (uint32_t)ptrace(PTRACE_PEEKTEXT, tid, set.pc, NULL);
    if ((word & 0x3fe00000) != 0x08000000) /* stxr or stlxr */
        return;
    uint64_t value = (word & 31) == 31 ? 0 : set.regs[word & 31];
    size_t size = (size_t)1 << (word >> 30);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
    struct iovec remote = {(void *)set.regs[word >> 5 & 31], size};
    REQUIRE(process_vm_writev(tid, &(struct iovec){&value, size}, 1, &remote, 1, 0) > 0);
    set.regs[word >> 16 & 31] = 0;
    set.pc += sizeof word;
    REQUIRE(ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &registers) == 0);
}
#endif

void tracee_step(const struct tracee *tracee, int signal)
{
#if defined(__aarch64__)
    skip_exclusive_store(tracee->snapshot.tid);
#endif
    REQUIRE(tracee_request(PTRACE_SINGLESTEP, tracee->snapshot.tid, signal));
}

bool tracee_request(int request, pid_t tid, long number)
{
    return ptrace((enum __ptrace_request)request, tid, NULL, number) == 0;
}

void tracee_free(struct tracee *tracee)
{
    skopa_buffer_free(&tracee->maps);
}

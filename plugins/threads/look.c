/* A look at a sleeping thread from outside. */
#include "look.h"

#include "common/procfs.h"
#include "common/registers.h"
#include "common/robust_list.h"
#include "common/seccomp.h"
#include "common/system.h"

#include <skopa/util/proc.h>

#include <linux/capability.h>
#include <sys/uio.h>

#define NO_WAITS "where and why threads wait is not recorded"
#define TID_WORD_REACH 64
#define STATE_WORD_REACH 1024

/* By DWARF number. */
#if defined(__x86_64__)
static const uint8_t argument_registers[CALL_ARGUMENTS] = {5, 4, 1, 10, 8, 9};
#else
static const uint8_t argument_registers[CALL_ARGUMENTS] = {0, 1, 2, 3, 4, 5};
#endif

bool looker_init(struct looker *looker, size_t stack_size)
{
    if (seccomp_blocks_memory_reads())
        return true;
    *looker = (struct looker){malloc(stack_size), stack_size};
    return looker->room != NULL;
}

void looker_free(struct looker *looker)
{
    free(looker->room);
}

/* A copy ends where memory does, but a thread's stack may lie right under other memory. */
static size_t stack_extent(int32_t tid, uint64_t sp, size_t most)
{
    uint64_t list = robust_list_find(tid);
    return list > sp && list - sp < most ? list - sp : most;
}

static bool is_in_a_descriptor(int32_t pid, uint64_t word)
{
    skopa_proc_ids threads = {0};
    skopa_proc_list_threads(pid, &threads);
    bool found = false;
    for (size_t i = 0; !found && i < threads.count; i++) {
        uint64_t list = robust_list_find(threads.items[i]);
        found = list == 0 || (word > list && word - list <= STATE_WORD_REACH);
    }
    SKOPA_ARRAY_FREE(&threads);
    return found;
}

/* Any shared lock may hold such a value. But a join's word is in the other thread's descriptor: the
 * tid just before the list, and the state some way after it. A thread that has not yet run has no
 * list, and may be the one. */
static bool is_join(int32_t pid, const struct call *call)
{
    uint64_t word = call->arguments[0];
    if (call_awaits_state(call) && is_in_a_descriptor(pid, word))
        return true;
    char name[TASK_NAME_SIZE];
    int32_t tid = call_awaited_tid(call);
    if (!tid || !procfs_read_name(pid, tid, name))
        return false;
    uint64_t list = robust_list_find(tid);
    return list == 0 || (list > word && list - word <= TID_WORD_REACH);
}

static size_t copy_stack(const struct looker *looker, int32_t tid, uint64_t sp)
{
    if (!looker->room)
        return 0;
    size_t size = stack_extent(tid, sp, looker->room_size);
    struct iovec ours = {looker->room, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
    struct iovec theirs = {(void *)(uintptr_t)sp, size};
    ssize_t copied = process_vm_readv(tid, &ours, 1, &theirs, 1, 0);
    return copied > 0 ? (size_t)copied : 0;
}

enum look_outcome look_take(const struct looker *looker, int32_t pid, int32_t tid,
                            struct look **look)
{
    char text[256];
    struct call call = {0};
    int denial = procfs_read_start(pid, tid, "syscall", text, sizeof text);
    if (denial == ESRCH || (denial == ENOENT && procfs_read_start(pid, tid, "comm", text, 2) != 0))
        return LOOK_GONE;
    if (denial == 0 && !call_parse(text, &call))
        return LOOK_AWAKE;
    if (denial == 0 && call.sp == 0)
        return LOOK_GONE;
    call.is_join = is_join(pid, &call);
    size_t size = denial == 0 ? copy_stack(looker, tid, call.sp) : 0;
    *look = malloc(sizeof **look + size);
    if (*look) {
        **look = (struct look){.call = call, .denial = denial, .stack_size = size};
        if (size > 0)
            memcpy((*look)->stack, looker->room, size);
    }
    return LOOK_TAKEN;
}

void look_fill(const struct look *look, skopa_snapshot *snapshot)
{
    snapshot->flags = call_is_32_bit(&look->call) ? SKOPA_SNAPSHOT_32_BIT : 0;
    snapshot->pc = look->call.pc;
    snapshot->registers[REGISTERS_DWARF_SP] = look->call.sp;
    snapshot->known_registers = REGISTERS_BIT(REGISTERS_DWARF_SP);
    for (size_t i = 0; look->call.number != CALL_NONE && i < CALL_ARGUMENTS; i++) {
        snapshot->registers[argument_registers[i]] = look->call.arguments[i];
        snapshot->known_registers |= REGISTERS_BIT(argument_registers[i]);
    }
    snapshot->stack[0] = look->stack;
    snapshot->stack_size[0] = look->stack_size;
}

static void blame_yama(int64_t scope, int allowed, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_DENIED, NO_WAITS ": kernel.yama.ptrace_scope is %d", (int)scope);
    if (scope == 1)
        skopa_advise(why, "That shows them to a process's ancestors only: let skopa start it.");
    skopa_advise(why, "An administrator can allow it with: sysctl kernel.yama.ptrace_scope=%d%s",
                 allowed, scope > 2 ? ", from the next boot on" : "");
}

bool look_foresee(skopa_error *why)
{
    int64_t scope = system_number(LOOK_YAMA_SCOPE, 0);
    if (scope > 2 || (scope == 2 && !system_has_capability(CAP_SYS_PTRACE))) {
        blame_yama(scope, 1, why);
        return false;
    }
    if (!seccomp_blocks_memory_reads())
        return true;
    skopa_fail(why, SKOPA_ERROR_DENIED,
               "the stacks of waits have their innermost frame alone: a seccomp filter blocks "
               "process_vm_readv");
    return skopa_advise(why, "In Docker add: --cap-add SYS_PTRACE. Under systemd allow that call "
                             "in SystemCallFilter.");
}

/* The file's mode refuses an open with EACCES, and the check for ptrace a read with EPERM. */
void look_explain(int32_t pid, int denial, skopa_error *why)
{
    int64_t scope = system_number(LOOK_YAMA_SCOPE, 0);
    if (denial == EPERM && scope > 0) {
        blame_yama(scope, scope > 1, why);
        return;
    }
    skopa_fail_errno(why, denial, NO_WAITS " for process %d: cannot read /proc/%d/syscall", pid,
                     pid);
    if (denial == EACCES || denial == EPERM)
        skopa_advise(why, "A process is closed to its own user if it is set-user-ID, has file "
                          "capabilities, or has turned PR_SET_DUMPABLE off.");
}

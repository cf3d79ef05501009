/* The kernel checks these calls' flags before any permission, so a call with unknown flags
 * gives EINVAL unless a filter answered in its place. A child makes the call, since some filters
 * (systemd's, by default) kill the caller. */
#include "common/seccomp.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_blocked(long call)
{
    if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER)
        return false;
    /* With no exit signal the child is invisible to SIGCHLD and to others' calls of wait. */
    pid_t child = (pid_t)syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0) {
        (void)prctl(PR_SET_DUMPABLE, 0L);
        (void)syscall(call, NULL, 0L, -1L, -1L, ~0UL, ~0UL);
        (void)syscall(SYS_exit_group, errno == EINVAL ? 0L : 1L);
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, __WALL) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? WTERMSIG(status) == SIGSYS : WEXITSTATUS(status) != 0;
}

bool seccomp_blocks_perf(void)
{
    static _Atomic enum { UNKNOWN, OPEN, BLOCKED } state;
    if (state == UNKNOWN)
        state = is_blocked(SYS_perf_event_open) ? BLOCKED : OPEN;
    return state == BLOCKED;
}

bool seccomp_blocks_memory_reads(void)
{
    return is_blocked(SYS_process_vm_readv);
}

/* The system calls that a thread can wait in. The format is that of proc_pid_syscall(5). */
#include "calls.h"

#include <skopa/plugin.h>
#include <skopa/threads.h>

#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define LEAST_ADDRESS 65536
/* Of a thread in glibc. */
#define STATE_EXITING 1
#define STATE_JOINABLE 2
#define CALL(name, reason) [SYS_##name] = {#name, SKOPA_WAIT_FOR_##reason}

static const struct call_kind kinds[] = {
    CALL(futex, LOCK),
    CALL(flock, LOCK),
    CALL(semop, LOCK),
    CALL(semtimedop, LOCK),
    CALL(read, IO),
    CALL(readv, IO),
    CALL(pread64, IO),
    CALL(preadv, IO),
    CALL(preadv2, IO),
    CALL(write, IO),
    CALL(writev, IO),
    CALL(pwrite64, IO),
    CALL(pwritev, IO),
    CALL(pwritev2, IO),
    CALL(openat, IO),
    CALL(close, IO),
    CALL(fsync, IO),
    CALL(fdatasync, IO),
    CALL(sync, IO),
    CALL(syncfs, IO),
    CALL(sync_file_range, IO),
    CALL(msync, IO),
    CALL(fallocate, IO),
    CALL(ftruncate, IO),
    CALL(truncate, IO),
    CALL(readahead, IO),
    CALL(sendfile, IO),
    CALL(splice, IO),
    CALL(tee, IO),
    CALL(vmsplice, IO),
    CALL(copy_file_range, IO),
    CALL(fstat, IO),
    CALL(newfstatat, IO),
    CALL(statx, IO),
    CALL(statfs, IO),
    CALL(faccessat, IO),
    CALL(getdents64, IO),
    CALL(readlinkat, IO),
    CALL(mkdirat, IO),
    CALL(unlinkat, IO),
    CALL(renameat, IO),
    CALL(renameat2, IO),
    CALL(linkat, IO),
    CALL(symlinkat, IO),
    CALL(accept, IO),
    CALL(accept4, IO),
    CALL(connect, IO),
    CALL(recvfrom, IO),
    CALL(recvmsg, IO),
    CALL(recvmmsg, IO),
    CALL(sendto, IO),
    CALL(sendmsg, IO),
    CALL(sendmmsg, IO),
    CALL(msgrcv, IO),
    CALL(msgsnd, IO),
    CALL(mq_timedreceive, IO),
    CALL(mq_timedsend, IO),
    CALL(io_getevents, IO),
    CALL(io_pgetevents, IO),
    CALL(io_submit, IO),
    CALL(nanosleep, SLEEP),
    CALL(clock_nanosleep, SLEEP),
    CALL(rt_sigsuspend, SLEEP),
    CALL(rt_sigtimedwait, SLEEP),
    CALL(ppoll, POLL),
    CALL(pselect6, POLL),
    CALL(epoll_pwait, POLL),
    CALL(wait4, CHILD),
    CALL(waitid, CHILD),
    CALL(clone, CHILD),
    CALL(fcntl, OTHER),
    CALL(ioctl, OTHER),
    CALL(restart_syscall, OTHER),
    CALL(execve, OTHER),
    CALL(execveat, OTHER),
    CALL(exit, OTHER),
    CALL(exit_group, OTHER),
    CALL(mmap, OTHER),
    CALL(munmap, OTHER),
    CALL(mremap, OTHER),
    CALL(mprotect, OTHER),
    CALL(madvise, OTHER),
    CALL(brk, OTHER),
    CALL(mlock, OTHER),
    CALL(mlockall, OTHER),
    CALL(membarrier, OTHER),
    CALL(sched_setaffinity, OTHER),
    CALL(getrandom, OTHER),
    /* Old headers lack these, whose numbers are the same on every architecture. */
    [449] = {"futex_waitv", SKOPA_WAIT_FOR_LOCK},
    [455] = {"futex_wait", SKOPA_WAIT_FOR_LOCK},
    [437] = {"openat2", SKOPA_WAIT_FOR_IO},
    [426] = {"io_uring_enter", SKOPA_WAIT_FOR_IO},
    [441] = {"epoll_pwait2", SKOPA_WAIT_FOR_POLL},
    [435] = {"clone3", SKOPA_WAIT_FOR_CHILD},
#if defined(__x86_64__)
    CALL(open, IO),
    CALL(creat, IO),
    CALL(stat, IO),
    CALL(lstat, IO),
    CALL(access, IO),
    CALL(readlink, IO),
    CALL(mkdir, IO),
    CALL(rmdir, IO),
    CALL(unlink, IO),
    CALL(rename, IO),
    CALL(pause, SLEEP),
    CALL(poll, POLL),
    CALL(select, POLL),
    CALL(epoll_wait, POLL),
    CALL(vfork, CHILD),
    CALL(fork, CHILD),
#endif
};

static bool parse_word(const char **text, uint64_t *word)
{
    char *end;
    *word = strtoull(*text, &end, 16);
    bool good = end != *text;
    *text = end;
    return good;
}

bool call_parse(const char *text, struct call *call)
{
    char *end;
    *call = (struct call){.number = strtoll(text, &end, 10)};
    if (end == text)
        return false;
    text = end;
    if (call->number < 0)
        call->number = CALL_NONE;
    for (size_t i = 0; call->number != CALL_NONE && i < CALL_ARGUMENTS; i++) {
        if (!parse_word(&text, &call->arguments[i]))
            return false;
    }
    return parse_word(&text, &call->sp) && parse_word(&text, &call->pc);
}

/* Whether a call of the poll family watches no descriptor, which is an old way to sleep. */
static bool watches_nothing(const struct call *call)
{
#if defined(__x86_64__)
    if (call->number == SYS_poll || call->number == SYS_select)
        return (uint32_t)call->arguments[call->number == SYS_poll] == 0;
#endif
    return (call->number == SYS_ppoll || call->number == SYS_pselect6) &&
           (uint32_t)call->arguments[call->number == SYS_ppoll] == 0;
}

/* After a stop, a timed futex, nanosleep, clock_nanosleep or poll goes on as restart_syscall. Its
 * number is gone, but its arguments are still in their registers, and differ in kind. */
static const char *restarted_reason(const struct call *call)
{
    bool first_is_address = call->arguments[0] >= LEAST_ADDRESS;
    uint64_t second = call->arguments[1];
    if (!first_is_address || second >= LEAST_ADDRESS)
        return SKOPA_WAIT_FOR_SLEEP;
    /* A count of descriptors may look like an operation, but hardly like a private one. */
    uint64_t operation = second & ~(uint64_t)FUTEX_CLOCK_REALTIME;
    if (operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE ||
        (operation == FUTEX_WAIT_BITSET && (uint32_t)call->arguments[5] == FUTEX_BITSET_MATCH_ANY))
        return SKOPA_WAIT_FOR_LOCK;
    return second > 0 ? SKOPA_WAIT_FOR_POLL : SKOPA_WAIT_FOR_OTHER;
}

bool call_is_32_bit(const struct call *call)
{
    return call->sp != 0 && (call->sp | call->pc) <= UINT32_MAX;
}

/* A join waits for the kernel to clear a word that holds the tid, and that wake is not private. */
int32_t call_awaited_tid(const struct call *call)
{
    uint32_t operation = (uint32_t)call->arguments[1] & ~(uint32_t)FUTEX_CLOCK_REALTIME;
    int32_t value = (int32_t)call->arguments[2];
    bool is_shared_wait = (call->number == SYS_futex || call->number == SYS_restart_syscall) &&
                          (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
    return is_shared_wait && value > 0 ? value : 0;
}

/* From glibc 2.43 on the word holds a state instead. A contended mutex holds the same, but waits
 * with FUTEX_WAIT unless it has a deadline. */
bool call_awaits_state(const struct call *call)
{
    int32_t value = call_awaited_tid(call);
    return (value == STATE_EXITING || value == STATE_JOINABLE) &&
           ((uint32_t)call->arguments[1] & (uint32_t)FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
}

struct call_kind call_classify(const struct call *call)
{
    if ((uint64_t)call->number >= SKOPA_COUNT_OF(kinds) || !kinds[call->number].name ||
        call_is_32_bit(call))
        return (struct call_kind){NULL, SKOPA_WAIT_FOR_OTHER};
    struct call_kind kind = kinds[call->number];
    uint32_t command = (uint32_t)call->arguments[1];
    if (call->is_join)
        kind.reason = SKOPA_WAIT_FOR_CHILD;
    else if (call->number == SYS_fcntl && (command == F_SETLKW || command == F_OFD_SETLKW))
        kind.reason = SKOPA_WAIT_FOR_LOCK;
    else if (call->number == SYS_restart_syscall)
        kind.reason = restarted_reason(call);
    else if (watches_nothing(call))
        kind.reason = SKOPA_WAIT_FOR_SLEEP;
    return kind;
}

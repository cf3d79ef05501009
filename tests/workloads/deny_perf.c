/* deny_perf errno|kill|allow|strict PROGRAM [ARG...]: runs it under a seccomp filter that answers
 * perf_event_open as Docker's does, as systemd's does, or not at all. `strict` is `kill`, for
 * process_vm_readv too. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count < 3)
        return 2;
    int is_strict = strcmp(arguments[1], "strict") == 0;
    unsigned action = is_strict || strcmp(arguments[1], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS
                      : strcmp(arguments[1], "allow") == 0           ? SECCOMP_RET_ALLOW
                                                                     : SECCOMP_RET_ERRNO | EPERM;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, is_strict ? 1 : 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
        prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program) == 0)
        execvp(arguments[2], arguments + 2);
    perror("deny_perf");
    return 1;
}

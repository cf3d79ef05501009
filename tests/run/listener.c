/* A workload that notes each signal that it gets, a line each in the file "heard", until the file
 * "go" exists. With an argument it first moves to a process group of its own. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    (void)arguments;
    if (count > 1 && setpgid(0, 0) != 0)
        return 1;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    FILE *heard = fopen("heard", "we");
    FILE *pid = fopen("pid", "we");
    if (!heard || !pid || fprintf(pid, "%d\n", getpid()) < 0 || fclose(pid) != 0)
        return 1;
    for (int waits = 0; waits < 6000 && access("go", F_OK) != 0; waits++) {
        siginfo_t signal;
        if (sigtimedwait(&all, &signal, &(struct timespec){.tv_nsec = 10000000}) < 0)
            continue;
        fprintf(heard, "%d", signal.si_signo);
        if (signal.si_code == SI_QUEUE)
            fprintf(heard, "=%d", signal.si_value.sival_int);
        fputc('\n', heard);
        fflush(heard);
    }
    return 7;
}

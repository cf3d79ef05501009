/* timed PROGRAM [ARG...]: runs it, and prints the nanoseconds of CPU time that both have used. */
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long long used(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL;
}

int main(int count, char **arguments)
{
    pid_t child;
    int status;
    if (count < 2 || posix_spawnp(&child, arguments[1], NULL, NULL, arguments + 1, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
        return 1;
    printf("%lld\n", used(RUSAGE_SELF) + used(RUSAGE_CHILDREN));
    return 0;
}

/* hog NAME MIB [COMMAND...]: holds that much memory, burns 80 ms, and runs the command, as a
 * profiler would. Then it prints to stderr "NAME-own NANOSECONDS" of its CPU time, and the same as
 * "NAME-below" of what it ran. */
#include "../workloads/burn.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count < 3 || mmap(NULL, strtoul(arguments[2], NULL, 10) << 20, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        return 2;
    BURN(0.08);
    pid_t child;
    int status = 0;
    if (count > 3 && (posix_spawnp(&child, arguments[3], NULL, NULL, arguments + 3, environ) != 0 ||
                      waitpid(child, &status, 0) != child))
        return 2;
    struct rusage below;
    if (getrusage(RUSAGE_CHILDREN, &below) != 0)
        return 2;
    long long microseconds = (below.ru_utime.tv_sec + below.ru_stime.tv_sec) * 1000000LL +
                             below.ru_utime.tv_usec + below.ru_stime.tv_usec;
    fprintf(stderr, "%s-own %.0f\n%s-below %lld000\n", arguments[1], thread_seconds() * 1e9,
            arguments[1], microseconds);
    return status != 0;
}

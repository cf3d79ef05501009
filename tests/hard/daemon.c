/* Daemonises and returns 7. The daemon writes the file "pid", spends 0.3 s of CPU time in `serve`,
 * writes "served", waits for the file "go", and writes "done". */
#include "../workloads/burn.h"

#include <stdio.h>
#include <unistd.h>

DISTINCT static void serve(void)
{
    BURN(0.3);
}

static int write_pid(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return 1;
    int failed = fprintf(file, "%d\n", getpid()) < 0;
    return fclose(file) != 0 || failed;
}

int main(void)
{
    if (fork() != 0)
        return 7;
    if (daemon(1, 0) != 0 || write_pid("pid"))
        return 1;
    serve();
    if (write_pid("served"))
        return 1;
    for (int waits = 0; waits < 6000 && access("go", F_OK) != 0; waits++)
        usleep(10000);
    return write_pid("done");
}

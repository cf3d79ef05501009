/* imbalance SLOW_RANK STEPS MILLISECONDS [kill|crash|wait]
 *
 * In each step every rank spends so much CPU time in relax(), the slow rank three times as much
 * more in refine_mesh(), and all meet in MPI_Allreduce. After the last step the slow rank may die
 * of SIGKILL or SIGSEGV; or all say that they wait, and then what signals they get. */
#include "../workloads/burn.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

DISTINCT static void relax(double seconds)
{
    BURN(seconds);
}

DISTINCT static void refine_mesh(double seconds)
{
    BURN(seconds);
}

DISTINCT static int exchange(int value)
{
    int sum = 0;
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void tell_signal(int number)
{
    static const char line[] = "got SIGUSR1\n";
    (void)number;
    (void)!write(STDOUT_FILENO, line, sizeof line - 1);
}

static _Noreturn void await_signals(int rank)
{
    (void)signal(SIGUSR1, tell_signal);
    (void)exchange(0);
    if (rank == 0)
        (void)puts("waiting");
    (void)fflush(stdout);
    for (;;)
        (void)pause();
}

/* With no core and no handler of MPI's. The others sleep until the launcher ends them. */
static _Noreturn void lose_rank(int is_this_one, int number)
{
    if (is_this_one) {
        (void)prctl(PR_SET_DUMPABLE, 0);
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
    for (;;)
        (void)pause();
}

int main(int count, char **arguments)
{
    if (count < 4)
        return 2;
    long slow_rank = strtol(arguments[1], NULL, 10);
    long steps = strtol(arguments[2], NULL, 10);
    double seconds = strtod(arguments[3], NULL) / 1000;
    const char *end = count > 4 ? arguments[4] : "";
    int rank, sum = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long step = 0; step < steps; step++) {
        relax(seconds);
        if (rank == slow_rank)
            refine_mesh(3 * seconds);
        sum = exchange(rank + 1);
    }
    if (strcmp(end, "kill") == 0 || strcmp(end, "crash") == 0)
        lose_rank(rank == slow_rank, *end == 'k' ? SIGKILL : SIGSEGV);
    if (strcmp(end, "wait") == 0)
        await_signals(rank);
    (void)exchange(0);
    if (rank == 0)
        printf("sum %d\n", sum);
    MPI_Finalize();
    return 0;
}

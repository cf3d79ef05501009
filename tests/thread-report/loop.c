/* loop FIRST SECOND: after some serial work, an OpenMP loop in which two threads work for so many
 * milliseconds of CPU time. Prints the seconds that the second worked, and that it used in all. */
#include "../workloads/burn.h"

#include <stdio.h>
#include <stdlib.h>

#define SERIAL_SECONDS 0.1

DISTINCT static double work(double seconds)
{
    double start = thread_seconds();
    BURN(seconds);
    return thread_seconds() - start;
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    double worked[2];
    double used[2];
    work(SERIAL_SECONDS);
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++)
            worked[i] = work(strtod(arguments[1 + i], NULL) / 1000);
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++)
            used[i] = thread_seconds();
    }
    printf("%f %f\n", worked[1], used[1]);
    return 0;
}

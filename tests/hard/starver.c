/* starver THREADS BUSY ALONE: keeps that many threads in `crowded` for BUSY seconds by the wall
 * clock, and then spends ALONE seconds of CPU time in `alone`, with pauses. It keeps to two CPUs,
 * and puts its parent's threads there too. Prints the CPU time of each part in nanoseconds. */
#include "../workloads/burn.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_THREADS 1000

static pthread_barrier_t barrier;
static double deadline;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Each watches the clock itself: a thread that told them to stop would be starved too. */
DISTINCT static void *crowded(void *unused)
{
    pthread_barrier_wait(&barrier);
    while (seconds_on(CLOCK_MONOTONIC) < deadline) {
        for (unsigned step = 0; step < 100000; step++)
            __asm__ volatile("" : "+r"(step));
    }
    return unused;
}

DISTINCT static void alone(double seconds)
{
    /* Deeper than a shallow sample reaches. */
    volatile char frame[4096];
    frame[0] = 0;
    BURN(seconds);
    (void)frame[0];
}

/* So that a large machine is as crowded as a small one. */
static void share_two_cpus_with_parent(void)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (size_t cpu = 0; CPU_COUNT(&cpus) > 2; cpu++)
        CPU_CLR(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", getppid());
    DIR *tasks = opendir(path);
    for (struct dirent *task; tasks && (task = readdir(tasks));)
        sched_setaffinity((pid_t)strtol(task->d_name, NULL, 10), sizeof cpus, &cpus);
    if (tasks)
        closedir(tasks);
}

int main(int count, char **arguments)
{
    static pthread_t threads[MOST_THREADS];
    long size = count == 4 ? strtol(arguments[1], NULL, 10) : 0;
    if (size < 1 || size > MOST_THREADS)
        return 2;
    share_two_cpus_with_parent();
    pthread_barrier_init(&barrier, NULL, (unsigned)size + 1);
    for (long i = 0; i < size; i++) {
        if (pthread_create(&threads[i], NULL, crowded, NULL) != 0)
            return 1;
    }
    deadline = seconds_on(CLOCK_MONOTONIC) + strtod(arguments[2], NULL);
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < size; i++)
        pthread_join(threads[i], NULL);
    double together = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    double rest = strtod(arguments[3], NULL);
    for (int part = 0; part < 20 && rest > 0; part++) {
        alone(rest / 20);
        usleep(70000);
    }
    printf("%.0f %.0f\n", together * 1e9, (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - together) * 1e9);
    return 0;
}

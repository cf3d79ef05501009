/* crowd threads|processes|stacks COUNT: a program that has so many of those.
 *
 * Threads and processes start one after another, work for a few samples, and all stay to the end.
 * For stacks it takes so many random paths through its functions, each for about 50 us. */
#include "burn.h"

#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TASK_SECONDS 0.002
#define PATH_SECONDS 50e-6
#define PATH_LENGTH 20

static sem_t has_worked;

static void *work_as_thread(void *unused)
{
    BURN(TASK_SECONDS);
    (void)sem_post(&has_worked);
    (void)pause();
    return unused;
}

static int start_threads(long count)
{
    if (sem_init(&has_worked, 0, 0) != 0)
        return 1;
    for (pthread_t thread; count > 0; count--) {
        if (pthread_create(&thread, NULL, work_as_thread, NULL) != 0 || sem_wait(&has_worked) != 0)
            return 1;
    }
    return 0;
}

/* It tells on its output that it has worked, and stays until its input ends. */
static int work_as_process(void)
{
    char byte = 0;
    BURN(TASK_SECONDS);
    return write(STDOUT_FILENO, &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) != 0;
}

static int start_processes(char *program, long count)
{
    int input[2];
    int output[2];
    posix_spawn_file_actions_t actions;
    if (pipe(input) != 0 || pipe(output) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_addclose(&actions, input[1]) != 0)
        return 1;
    for (char byte; count > 0; count--) {
        pid_t child;
        if (posix_spawn(&child, program, &actions, NULL, (char *[]){program, NULL}, environ) != 0 ||
            read(output[0], &byte, 1) != 1)
            return 1;
    }
    (void)close(input[1]);
    while (wait(NULL) > 0)
        ;
    return 0;
}

static double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void go_on(uint64_t path, int depth);

/* The empty statement keeps the call from being a jump. */
#define WAY(name)                                                                                  \
    DISTINCT static void name(uint64_t path, int depth)                                            \
    {                                                                                              \
        go_on(path, depth);                                                                        \
        __asm__ volatile("");                                                                      \
    }

WAY(north)
WAY(east)
WAY(south)
WAY(west)

static void go_on(uint64_t path, int depth)
{
    static void (*const ways[])(uint64_t, int) = {north, east, south, west};
    if (depth < PATH_LENGTH)
        ways[path >> 62](path << 2, depth + 1);
    else
        for (double end = wall_seconds() + PATH_SECONDS; wall_seconds() < end;)
            ;
}

int main(int count, char **arguments)
{
    if (count == 1)
        return work_as_process();
    long size = count == 3 ? strtol(arguments[2], NULL, 10) : 0;
    if (strcmp(arguments[1], "threads") == 0)
        return start_threads(size);
    if (strcmp(arguments[1], "processes") == 0)
        return start_processes(arguments[0], size);
    for (uint64_t i = 0; i < (uint64_t)size; i++)
        go_on(i * UINT64_C(0x9e3779b97f4a7c15), 0);
    return strcmp(arguments[1], "stacks") == 0 ? 0 : 2;
}

/* waiter NAME: waits 1 s on a mutex in one function, and then 0.5 s in read in another. It prints,
 * as rows for the table `truth`, how long each took by its own clock, less the time in which it was
 * runnable. */
#include "delay.h"

#include <alloca.h>
#include <pthread.h>
#include <skopa/util/clock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noinline))

#ifdef WITH_ALLOCA
static volatile size_t scratch_size = 200;
#define SCRATCH()                                                                                  \
    char *volatile scratch = alloca(scratch_size);                                                 \
    scratch[0] = 1
#else
#define SCRATCH() (void)0
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t is_held;
static int ends[2];
static volatile long result;
static long holder_tid;
static uint64_t holder_life;

static uint64_t now(void)
{
    return skopa_clock_read(CLOCK_MONOTONIC);
}

static void *hold(void *unused)
{
    holder_tid = syscall(SYS_gettid);
    uint64_t began = now() - delay();
    pthread_mutex_lock(&mutex);
    pthread_barrier_wait(&is_held);
    usleep(1000000);
    pthread_mutex_unlock(&mutex);
    usleep(500000);
    result = write(ends[1], "x", 1);
    holder_life = now() - began;
    return unused;
}

static APART void take_mutex(void)
{
    SCRATCH();
    result = pthread_mutex_lock(&mutex);
}

static APART void read_pipe(void)
{
    SCRATCH();
    char byte;
    result = read(ends[0], &byte, 1);
}

int main(int count, char **arguments)
{
    pthread_t holder;
    if (count != 2 || pipe(ends) != 0 || pthread_barrier_init(&is_held, NULL, 2) != 0 ||
        pthread_create(&holder, NULL, hold, NULL) != 0)
        return 1;
    pthread_barrier_wait(&is_held);
    uint64_t began = now() - delay();
    take_mutex();
    uint64_t locked = now() - delay();
    read_pipe();
    uint64_t ended = now() - delay();
    pthread_join(holder, NULL);
    printf("INSERT INTO truth VALUES ('%s', %d, 'take_mutex', %llu), ('%s', %d, 'read_pipe', %llu),"
           " ('%s', %ld, 'life', %llu);\n",
           arguments[1], getpid(), (unsigned long long)(locked - began), arguments[1], getpid(),
           (unsigned long long)(ended - locked), arguments[1], holder_tid,
           (unsigned long long)holder_life);
    return 0;
}

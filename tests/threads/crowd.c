/* Threads in numbers, and waits that are short.
 *
 *   crowd idle THREADS MS      that many threads sleep for that long
 *   crowd storm ROUNDS [PID]   two threads pass a byte to and fro, while that process is stopped;
 *                              prints the context switches
 *   crowd closed               sleeps with PR_SET_DUMPABLE off
 *   crowd uneven ROUNDS        naps of 0.4 ms in one function, and a tenth as many of 4 ms in
 *                              another; prints the share of the first in the time asleep
 *   crowd queue                sleeps and spins beside spinners on one CPU; prints its tid and the
 *                              scheduler's delay
 *   crowd heir                 spins, and joins a thread that naps and then execs `crowd spin`
 *   crowd orphan               the same, but the first thread ends instead of joining
 *   crowd spin                 uses 0.2 s of CPU time, and naps
 *   crowd decoy                joins a thread that seems not to have run yet, and that sleeps on
 *                              a shared futex which holds the number of a thread
 *   crowd heavy                holds 64 MiB, and has a child write 32 MiB */
#include "delay.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <skopa/util/clock.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define MIB ((size_t)1 << 20)

static int there[2];
static int back[2];

static void start(void *(*work)(void *), long count)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, MIB / 4);
    for (pthread_t thread; count > 0; count--) {
        if (pthread_create(&thread, &small, work, NULL) != 0)
            _exit(1);
    }
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *echo(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
        continue;
    return unused;
}

static int storm(long rounds, pid_t stopped)
{
    if (pipe(there) != 0 || pipe(back) != 0)
        return 1;
    start(idle, 1);
    start(echo, 1);
    if (stopped > 0 && kill(stopped, SIGSTOP) != 0)
        return 1;
    for (char byte = 0; rounds > 0; rounds--) {
        if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
            return 1;
    }
    if (stopped > 0)
        kill(stopped, SIGCONT);
    usleep(500000);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
    return 0;
}

static double not_runnable(void)
{
    return (double)skopa_clock_read(CLOCK_MONOTONIC) - (double)delay() -
           (double)skopa_clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static APART double nap_briefly(void)
{
    double began = not_runnable();
    for (int i = 0; i < 10; i++)
        usleep(400);
    return not_runnable() - began;
}

static APART double nap_longer(void)
{
    double began = not_runnable();
    usleep(4000);
    return not_runnable() - began;
}

static int uneven(long rounds)
{
    double brief = 0;
    double longer = 0;
    for (; rounds > 0; rounds--) {
        brief += nap_briefly();
        longer += nap_longer();
    }
    printf("%f\n", brief / (brief + longer));
    return 0;
}

static void *spin(void *unused)
{
    for (volatile int forever = 1; forever;)
        continue;
    return unused;
}

/* A batch thread does not preempt when it wakes, so nearly all of its delay follows wake-ups. */
static int queue(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0 ||
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}) != 0)
        return 1;
    double before = (double)delay();
    start(spin, 2);
    for (uint64_t end = skopa_clock_read(CLOCK_MONOTONIC) + SKOPA_SECOND / 2;
         skopa_clock_read(CLOCK_MONOTONIC) < end;)
        usleep(1000);
    usleep(100000);
    printf("%d %f\n", getpid(), (double)delay() - before);
    return 0;
}

static int heavy(void)
{
    static const char block[4096];
    if (fork() == 0) {
        int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
        for (size_t done = 0; done < 32 * MIB; done += sizeof block) {
            if (write(sink, block, sizeof block) < 0)
                _exit(1);
        }
        usleep(400000);
        _exit(0);
    }
    if (mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
             0) == MAP_FAILED)
        return 1;
    wait(NULL);
    return usleep(300000);
}

static int spin_briefly(void)
{
    uint64_t end = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) + SKOPA_SECOND / 5;
    while (skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) < end)
        continue;
    return usleep(100000);
}

static void *take_over(void *program)
{
    usleep(300000);
    execl(program, program, "spin", (char *)NULL);
    _exit(1);
}

static int heir(char *program)
{
    pthread_t thread;
    return spin_briefly() || pthread_create(&thread, NULL, take_over, program) ||
           pthread_join(thread, NULL);
}

static int orphan(char *program)
{
    pthread_t thread;
    if (spin_briefly() || pthread_create(&thread, NULL, take_over, program))
        return 1;
    pthread_exit(NULL);
}

static void *feign_a_join(void *unused)
{
    pid_t word = getpid();
    syscall(SYS_set_robust_list, NULL, sizeof(struct robust_list_head));
    syscall(SYS_futex, &word, FUTEX_WAIT, word, &(struct timespec){0, 300000000});
    return unused;
}

static int decoy(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, feign_a_join, NULL) || pthread_join(thread, NULL);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "";
    long number = count > 2 ? strtol(arguments[2], NULL, 10) : 0;
    if (strcmp(mode, "idle") == 0 && count > 3) {
        start(idle, number);
        printf("ready\n");
        (void)fflush(stdout);
        return usleep((useconds_t)strtol(arguments[3], NULL, 10) * 1000);
    }
    if (strcmp(mode, "storm") == 0)
        return storm(number, count > 3 ? (pid_t)strtol(arguments[3], NULL, 10) : 0);
    if (strcmp(mode, "closed") == 0)
        return prctl(PR_SET_DUMPABLE, 0L) || usleep(300000);
    if (strcmp(mode, "uneven") == 0)
        return uneven(number);
    if (strcmp(mode, "heir") == 0)
        return heir(arguments[0]);
    if (strcmp(mode, "orphan") == 0)
        return orphan(arguments[0]);
    if (strcmp(mode, "spin") == 0)
        return spin_briefly();
    if (strcmp(mode, "decoy") == 0)
        return decoy();
    if (strcmp(mode, "queue") == 0)
        return queue();
    return strcmp(mode, "heavy") == 0 ? heavy() : 2;
}

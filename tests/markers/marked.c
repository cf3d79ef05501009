/* A program that marks regions in the way that its argument names. */
#include "marked.h"

#include <skopa/mark.h>

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define THREADS 4

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void run_threads(void *(*work)(void *), void *argument, int count)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, work, argument) == 0);
    for (int i = 0; i < count; i++)
        require(pthread_join(threads[i], NULL) == 0);
}

static int leave_early(int step)
{
    char name[24];
    snprintf(name, sizeof name, "step %d", step);
    SKOPA_SCOPE_NAMED(name);
    snprintf(name, sizeof name, "overwritten");
    if (step > 0)
        return step;
    SKOPA_SCOPE("first");
    return 0;
}

static void nest(void)
{
    errno = EDOM;
    SKOPA_BEGIN("outer");
    for (int step = 0; step < 2; step++)
        SKOPA_COUNTER("steps", leave_early(step));
    marked_begin_elsewhere();
    SKOPA_INSTANT("here");
    skopa_instant("there");
    skopa_counter("level", -2.5);
    SKOPA_END();
    skopa_begin(NULL);
    skopa_end();
    SKOPA_END();
    puts(errno == EDOM ? "errno kept" : "errno changed");
}

static void *flood_and_wait(void *barrier)
{
    for (int i = 0; i < 100000; i++) {
        SKOPA_BEGIN("tight");
        SKOPA_END();
    }
    pthread_barrier_wait(barrier);
    kill(getpid(), SIGKILL);
    return NULL;
}

static void flood_and_die(void)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    run_threads(flood_and_wait, &barrier, THREADS);
}

static void *leave_open(void *unused)
{
    SKOPA_BEGIN("thread");
    return unused;
}

static void crash(void)
{
    run_threads(leave_open, NULL, 1);
    (void)skopa_range_start("range");
    SKOPA_BEGIN("outer");
    SKOPA_BEGIN("ended");
    SKOPA_END();
    SKOPA_BEGIN("inner");
    kill(getpid(), SIGKILL);
}

static void replace(void)
{
    SKOPA_BEGIN("before exec");
    execl("/proc/self/exe", "marked", "stray", NULL);
}

static void stray(void)
{
    SKOPA_END();
    SKOPA_SCOPE("after");
}

static void split(void)
{
    SKOPA_BEGIN("parent");
    pid_t child = fork();
    SKOPA_BEGIN("both");
    SKOPA_END();
    SKOPA_END();
    require(child == 0 || waitpid(child, NULL, 0) == child);
}

static void *stop_range(void *range)
{
    skopa_range_stop(*(uint64_t *)range);
    return NULL;
}

static void *start_range(void *range)
{
    *(uint64_t *)range = skopa_range_start("from a thread");
    return NULL;
}

static void overlap(void)
{
    uint64_t first = skopa_range_start("first");
    uint64_t second = skopa_range_start("second");
    skopa_range_stop(first);
    run_threads(stop_range, &second, 1);
    SKOPA_INSTANT("stopped");
    run_threads(start_range, &first, 1);
    skopa_range_stop(first);
}

static uint64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Each region has its own name, which begins with its parent's, and holds a mark of that name. So a
 * begin that was paired with another's end would hold a mark that is not of its family. */
static void branch(char *name, size_t length, int levels)
{
    for (int digit = 0; digit < 4; digit++) {
        name[length] = (char)('0' + digit);
        name[length + 1] = '\0';
        SKOPA_SCOPE_NAMED(name);
        skopa_instant(name);
        if (levels > 1)
            branch(name, length + 1, levels - 1);
        /* So that skopa makes room in the middle of the tree too. */
        if (levels == 3 && digit == 2)
            usleep(1000);
    }
}

static void overflow(void)
{
    for (int round = 0; round < 100; round++) {
        char name[24];
        snprintf(name, sizeof name, "%02d.", round);
        branch(name, strlen(name), 4);
    }
}

/* With skopa stopped, the ring stays full to the end. */
static void overflow_at_end(void)
{
    SKOPA_BEGIN("whole");
    SKOPA_END();
    SKOPA_BEGIN("ended");
    uint64_t range = skopa_range_start("stopped");
    kill(getppid(), SIGSTOP);
    usleep(100000);
    for (int i = 0; i < 10000; i++)
        SKOPA_INSTANT("filler");
    skopa_range_stop(range);
    SKOPA_END();
    kill(getppid(), SIGCONT);
}

static void never_end(void)
{
    for (int i = 0; i < 5000; i++)
        SKOPA_BEGIN("deep");
    for (int i = 0; i < 4999; i++)
        SKOPA_END();
    for (int i = 0; i < 100010; i++)
        (void)skopa_range_start("endless");
}

static void exhaust_names(void)
{
    static char name[60000];
    memset(name, 'x', sizeof name - 1);
    for (int i = 0; i < 600; i++) {
        name[0] = (char)('A' + i / 26);
        name[1] = (char)('A' + i % 26);
        SKOPA_SCOPE_NAMED(name);
    }
}

static void mark_once(void)
{
    SKOPA_SCOPE("brief");
}

static void mark_late(void *unused)
{
    (void)unused;
    SKOPA_SCOPE("destructor");
}

static void *mark_at_exit(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    mark_once();
    return NULL;
}

static void come_and_go(void)
{
    pthread_key_t keys[2];
    /* One destructor runs before skopa's, and one after. */
    require(pthread_key_create(&keys[0], mark_late) == 0);
    mark_once();
    require(pthread_key_create(&keys[1], mark_late) == 0);
    for (int i = 0; i < 50; i++)
        run_threads(mark_at_exit, &keys[i % 2], THREADS);
}

static volatile sig_atomic_t signals;

static void mark_signal(int number)
{
    (void)number;
    SKOPA_SCOPE("handler");
    signals++;
}

/* Prints how many regions it marked. */
static void interrupt(void)
{
    mark_once();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = mark_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int i = 0; i < 100000; i++) {
        SKOPA_SCOPE("outer");
        SKOPA_SCOPE("inner");
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%d\n", 1 + 200000 + signals);
}

/* Prints the nanoseconds that the region took, measured from inside and from outside. */
static void sleep_in_region(void)
{
    mark_once();
    uint64_t before = now(CLOCK_BOOTTIME);
    SKOPA_BEGIN("sleep");
    uint64_t start = now(CLOCK_BOOTTIME);
    usleep(100000);
    uint64_t end = now(CLOCK_BOOTTIME);
    SKOPA_END();
    printf("%llu %llu\n", (unsigned long long)(end - start),
           (unsigned long long)(now(CLOCK_BOOTTIME) - before));
}

#define SPIN(milliseconds)                                                                         \
    for (uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + UINT64_C(1000000) * (milliseconds);         \
         now(CLOCK_THREAD_CPUTIME_ID) < end;)                                                      \
        for (unsigned i = 0; i < 200000; i++)                                                      \
    __asm__ volatile("")

static void *work_outside(void *unused)
{
    SPIN(50);
    return unused;
}

static void fail_inside(void)
{
    SKOPA_BEGIN("solve");
    SPIN(100);
    exit(43);
}

static void work(void)
{
    SKOPA_SCOPE("all");
    SKOPA_BEGIN("idle");
    run_threads(work_outside, NULL, 1);
    SKOPA_END();
    SKOPA_SCOPE("busy");
    SPIN(100);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"nest", nest},
                {"flood-and-die", flood_and_die},
                {"crash", crash},
                {"fail-inside", fail_inside},
                {"exec", replace},
                {"stray", stray},
                {"fork", split},
                {"overlap", overlap},
                {"overflow", overflow},
                {"overflow-at-end", overflow_at_end},
                {"never-end", never_end},
                {"exhaust-names", exhaust_names},
                {"come-and-go", come_and_go},
                {"interrupt", interrupt},
                {"sleep", sleep_in_region},
                {"work", work}};
    for (size_t i = 0; count == 2 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(arguments[1], ways[i].name) == 0) {
            ways[i].run();
            return 0;
        }
    }
    return 2;
}

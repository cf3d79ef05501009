/* Launches empty kernels in rounds, and prints the CPU time for each, in ns: of the launching
 * thread, of the process's other threads, and of its parent, which under skopa is the recorder.
 *
 * The threads that stand in for the GPU are left out, and so is the sleep in which it awaits them.
 */
#include "app_host.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ROUND = 50, WARMING_ROUNDS = 100, NAP_US = 100, SETTLING_US = 100000 };

static double read_clock(clockid_t clock)
{
    struct timespec time;
    EXPECT(clock_gettime(clock, &time) == 0);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void read_line(const char *folder, const char *name, char line[static 128])
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    EXPECT(file && fgets(line, 128, file));
    fclose(file);
}

static double time_of_other_threads(void)
{
    glob_t tasks;
    double sum = 0;
    EXPECT(glob("/proc/self/task/*", 0, NULL, &tasks) == 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        const char *task = tasks.gl_pathv[i];
        char line[128];
        read_line(task, "comm", line);
        if (strstr(line, "stand-in") || strtol(strrchr(task, '/') + 1, NULL, 10) == gettid())
            continue;
        read_line(task, "schedstat", line);
        sum += strtod(line, NULL);
    }
    globfree(&tasks);
    return sum;
}

/* Returns this thread's time, once the parent has had a while to catch up. */
static double launch_rounds(const struct queue *queue, long rounds)
{
    hsa_signal_t done = host_signal(0);
    double sum = 0;
    for (long round = 0; round < rounds; round++) {
        hsa_signal_store_relaxed(done, 1);
        sum -= read_clock(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 1; i <= ROUND; i++)
            queue_launch(queue, (struct launch){.signal = i < ROUND ? NO_SIGNAL : done,
                                                .items = 1,
                                                .is_unlisted = true});
        sum += read_clock(CLOCK_THREAD_CPUTIME_ID);
        while (hsa_signal_load_scacquire(done) > 0)
            usleep(NAP_US);
        sum -= read_clock(CLOCK_THREAD_CPUTIME_ID);
        host_wait(done);
        sum += read_clock(CLOCK_THREAD_CPUTIME_ID);
    }
    CALL(hsa_signal_destroy(done));
    usleep(SETTLING_US);
    return sum;
}

int main(int count, char **arguments)
{
    long dispatches = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
    if (dispatches <= 0 || dispatches % ROUND != 0) {
        fprintf(stderr, "usage: launch DISPATCHES, a multiple of %d\n", ROUND);
        return 2;
    }
    clockid_t parent_clock;
    EXPECT(clock_getcpuclockid(getppid(), &parent_clock) == 0);
    host_limit_time();
    host_start();
    struct queue queue = queue_create(host_gpus[0]);
    (void)launch_rounds(&queue, WARMING_ROUNDS);

    double others = -time_of_other_threads();
    double parent = -read_clock(parent_clock);
    double own = launch_rounds(&queue, dispatches / ROUND);
    others += time_of_other_threads();
    parent += read_clock(parent_clock);
    printf("%.0f %.0f %.0f\n", own / (double)dispatches, others / (double)dispatches,
           parent / (double)dispatches);
    queue_destroy(&queue);
    host_stop();
    return 0;
}

/* resident [headless|private|IDLE_THREADS]: a server to attach to. On `go` it works in threads and
 * children, old and new, and says what CPU time that took. On `quit` it says how many signals it
 * got. A headless one has ended its first thread, and a private one is not dumpable. */
#include "../workloads/burn.h"
#include "cues.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define WORK 0.1

static volatile sig_atomic_t signal_count;

static void count_signal(int number)
{
    (void)number;
    signal_count++;
}

#define WORKER(name)                                                                               \
    static DISTINCT void *name(void *unused)                                                       \
    {                                                                                              \
        await_cue("go");                                                                           \
        BURN(WORK);                                                                                \
        return unused;                                                                             \
    }
WORKER(in_old_thread)
WORKER(in_new_thread)
WORKER(in_old_child)
WORKER(in_new_child)

static DISTINCT void before_attach(void)
{
    BURN(WORK);
}

static void in_kernel(void)
{
    static char bytes[1 << 20];
    int source = open("/dev/urandom", O_RDONLY);
    for (double end = thread_seconds() + 2 * WORK; thread_seconds() < end;) {
        if (read(source, bytes, sizeof bytes) < 0)
            exit(1);
    }
    close(source);
}

static void *idle(void *unused)
{
    while (pause())
        ;
    return unused;
}

static pthread_t start_thread(void *(*work)(void *), const char *name)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0)
        exit(1);
    pthread_setname_np(thread, name);
    return thread;
}

static pid_t start_child(void *(*work)(void *))
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        work(NULL);
        _exit(0);
    }
    return child;
}

static double used_seconds(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void *serve(void *unused)
{
    (void)unused;
    pid_t old_child = start_child(in_old_child);
    pthread_t old_thread = start_thread(in_old_thread, "old");
    before_attach();
    say("ready", 0);
    await_cue("go");
    double before = used_seconds(RUSAGE_SELF);
    pthread_join(old_thread, NULL);
    waitpid(old_child, NULL, 0);
    pthread_join(start_thread(in_new_thread, "new"), NULL);
    waitpid(start_child(in_new_child), NULL, 0);
    in_kernel();
    say("used", used_seconds(RUSAGE_SELF) - before + used_seconds(RUSAGE_CHILDREN));
    await_cue("quit");
    say("signals", signal_count);
    exit(7);
}

int main(int count, char **arguments)
{
    const char *mode = count > 1 ? arguments[1] : "1";
    for (int number = 1; number < SIGRTMIN; number++) {
        if (number != SIGCHLD && number != SIGALRM && number != SIGSEGV)
            signal(number, count_signal);
    }
    alarm(LIFE_SECONDS);
    if (strcmp(mode, "private") == 0)
        prctl(PR_SET_DUMPABLE, 0);
    for (long i = strtol(mode, NULL, 10); i > 0; i--)
        start_thread(idle, "idle");
    if (strcmp(mode, "headless") != 0)
        serve(NULL);
    start_thread(serve, "server");
    pthread_exit(NULL);
}

/* task_user SCENARIO: starts tasks in every way, and spends known times in known functions. */
#include "expect.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

static volatile sig_atomic_t received;

DISTINCT static int in_c11_thread(void *unused)
{
    SPEND(0.2);
    return unused ? 0 : 42;
}

DISTINCT static void in_fork(void)
{
    SPEND(0.2);
}

DISTINCT static void in_exec(void)
{
    SPEND(0.1);
}

static void await(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void *fork_from_thread(void *unused)
{
    pid_t child = fork();
    if (child == 0) {
        in_fork();
        _exit(0);
    }
    await(child);
    return unused;
}

static void count(int number)
{
    received += number == SIGURG;
}

/* As Python's subprocess does, the child resets the handlers in the parent's memory. */
static void start_with_vfork(void)
{
    (void)signal(SIGURG, count);
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the subject */
    if (child == 0) {
        (void)signal(SIGURG, SIG_DFL); /* NOLINT(clang-analyzer-unix.Vfork): the subject */
        execl(SELF, SELF, "child", NULL);
        _exit(1);
    }
    await(child);
    EXPECT(raise(SIGURG) == 0 && received == 1);
}

static void start_all_kinds(void)
{
    thrd_t c11_thread;
    int result;
    EXPECT(thrd_create(&c11_thread, in_c11_thread, NULL) == thrd_success);
    EXPECT(thrd_join(c11_thread, &result) == thrd_success && result == 42);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, fork_from_thread, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
    start_with_vfork();
    pid_t child;
    char self[] = SELF;
    char scenario[] = "child";
    EXPECT(posix_spawn(&child, SELF, NULL, NULL, (char *[]){self, scenario, NULL}, environ) == 0);
    await(child);
}

/* Each image leaves a timer's signal pending for the next, which lets it in unhandled. */
static void exec_with_pending_signal(void)
{
    const unsigned long all = ~0UL;
    const unsigned long none = 0;
    EXPECT(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none) == 0);
    if (!getenv("LD_PRELOAD"))
        return;
    EXPECT(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all) == 0);
    sigset_t pending;
    do {
        SPEND(0.01);
    } while (sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    EXPECT(unsetenv("LD_PRELOAD") == 0);
    execl(SELF, SELF, "pending", NULL);
    exit(1);
}

/* libc starts this thread without the pthread_create that programs call. */
static void notified(union sigval unused)
{
    (void)unused;
    (void)pthread_setname_np(pthread_self(), "notified");
    SPEND(0.6);
    received = 1;
}

static void start_hidden_thread(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notified};
    EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    EXPECT(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    while (!received)
        usleep(10000);
}

DISTINCT static void seventy(void)
{
    SPEND(0.35);
}

DISTINCT static void thirty(void)
{
    SPEND(0.15);
}

static void share_time(void)
{
    for (int i = 0; i < 4; i++) {
        seventy();
        thirty();
    }
}

static void switch_often(void)
{
    for (int i = 0; i < 500; i++)
        usleep(1);
}

int main(int argument_count, char **arguments)
{
    (void)argument_count;
    static const struct scenario scenarios[] = {{"all", start_all_kinds},
                                                {"child", in_exec},
                                                {"pending", exec_with_pending_signal},
                                                {"hidden", start_hidden_thread},
                                                {"switch", switch_often},
                                                {"shares", share_time},
                                                {NULL, NULL}};
    return run_scenario(scenarios, arguments[1]);
}

/* signal_user SCENARIO: uses signals in ways that upset samplers, and spends 0.3 s in `work`. */
#include "expect.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t received[NSIG];
static volatile pid_t receiver;

DISTINCT static void work(double seconds)
{
    SPEND(seconds);
}

static void count(int number)
{
    received[number]++;
    receiver = (pid_t)syscall(SYS_gettid); /* NOLINT(bugprone-signal-handler,cert-sig30-c): safe */
}

static void handle(int number, void (*handler)(int))
{
    (void)sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

static sigset_t block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    EXPECT(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    return all;
}

static int is_blocked(int number)
{
    sigset_t mask;
    EXPECT(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, number);
}

static void use_own_profiler(void)
{
    handle(SIGPROF, count);
    handle(SIGVTALRM, count);
    const struct itimerval often = {{0, 20000}, {0, 20000}};
    EXPECT(setitimer(ITIMER_PROF, &often, NULL) == 0);
    EXPECT(setitimer(ITIMER_VIRTUAL, &often, NULL) == 0);
    work(0.3);
    EXPECT(received[SIGPROF] >= 5 && received[SIGPROF] <= 40);
    EXPECT(received[SIGVTALRM] >= 5 && received[SIGVTALRM] <= 40);
}

static void reset_all(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old = {.sa_handler = SIG_DFL};
        (void)sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &old);
        EXPECT(old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
    }
    work(0.15);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_IGN);
    work(0.15);
}

static void reset_all_raw(void)
{
    const unsigned long nothing[4] = {0};
    for (long number = 1; number < NSIG; number++)
        (void)syscall(SYS_rt_sigaction, number, nothing, NULL, 8L);
    work(0.6);
}

static void take_over_all(void)
{
    for (int number = 1; number < NSIG; number++)
        handle(number, count);
    work(0.3);
    for (int number = 1; number < NSIG; number++) {
        EXPECT(received[number] == 0);
        struct sigaction action;
        if (number == SIGKILL || number == SIGSTOP || sigaction(number, NULL, &action) != 0)
            continue;
        EXPECT(action.sa_handler == count && raise(number) == 0 && received[number] == 1);
    }
}

static void *work_blocked(void *unused)
{
    EXPECT(is_blocked(SIGURG));
    work(0.3);
    return unused;
}

static void block_in_workers(void)
{
    sigset_t all = block_all();
    pthread_t worker;
    EXPECT(pthread_create(&worker, NULL, work_blocked, NULL) == 0);
    EXPECT(pthread_sigmask(SIG_UNBLOCK, &all, NULL) == 0 && !is_blocked(SIGURG));
    EXPECT(pthread_join(worker, NULL) == 0);
}

static void wait_for_all(void)
{
    sigset_t all = block_all();
    work(0.3);
    EXPECT(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    handle(SIGURG, count);
    int number = 0;
    EXPECT(kill(getpid(), SIGURG) == 0 && received[SIGURG] == 0);
    EXPECT(sigwait(&all, &number) == 0 && number == SIGURG);
    EXPECT(raise(SIGURG) == 0 && received[SIGURG] == 0);
    EXPECT(pthread_sigmask(SIG_UNBLOCK, &all, NULL) == 0 && received[SIGURG] == 1);
}

static void *receive(void *all)
{
    EXPECT(pthread_sigmask(SIG_UNBLOCK, all, NULL) == 0);
    while (received[SIGURG] == 0)
        usleep(1000);
    EXPECT(receiver == gettid());
    return NULL;
}

static void leave_to_another_thread(void)
{
    handle(SIGURG, count);
    sigset_t all = block_all();
    work(0.3);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, receive, &all) == 0);
    EXPECT(kill(getpid(), SIGURG) == 0 && pthread_join(thread, NULL) == 0);
}

static void block_by_name(void)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGURG);
    EXPECT(sigprocmask(SIG_BLOCK, &one, NULL) == 0);
    work(0.6);
    EXPECT(sigtimedwait(&one, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
}

static void sleep_and_work(void)
{
    for (int i = 0; i < 300; i++) {
        errno = EDOM;
        BURN(0.001);
        EXPECT(errno == EDOM);
        EXPECT(poll(NULL, 0, 0) == 0 && nanosleep(&(struct timespec){.tv_nsec = 1}, NULL) == 0);
    }
}

/* Its handler needs more than this alternate stack has, but is never to run. */
static void set_tiny_signal_stack(void)
{
    static char memory[8192];
    stack_t stack;
    EXPECT(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    stack_t tiny = {.ss_sp = memory, .ss_size = 2048};
    while (sigaltstack(&tiny, NULL) != 0)
        EXPECT((tiny.ss_size += 1024) <= sizeof memory);
    work(0.15);
    EXPECT(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &stack) == 0);
    EXPECT(stack.ss_sp == memory && stack.ss_size == tiny.ss_size && stack.ss_flags == 0);
    work(0.15);
    EXPECT(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
}

int main(int argument_count, char **arguments)
{
    (void)argument_count;
    static const struct scenario scenarios[] = {{"profiler", use_own_profiler},
                                                {"reset", reset_all},
                                                {"reset-raw", reset_all_raw},
                                                {"take-over", take_over_all},
                                                {"workers", block_in_workers},
                                                {"sigwait", wait_for_all},
                                                {"another-thread", leave_to_another_thread},
                                                {"by-name", block_by_name},
                                                {"sleep", sleep_and_work},
                                                {"tiny-stack", set_tiny_signal_stack},
                                                {NULL, NULL}};
    return run_scenario(scenarios, arguments[1]);
}

/* The watchdog tells hangs, stops and crashes apart. */
#include "harness.h"

#include "base/watch.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t start_idler(void)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            (void)pause();
    }
    return child;
}

TEST(a_child_that_idles_between_calls_waits_for_the_disk)
{
    pid_t child = start_idler();
    struct watch watch = {0};
    struct watchdog watchdog = {.idle_limit = 1};
    while (!watchdog.fired)
        watchdog_check(&watchdog, &watch, child, UINT64_MAX);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    skopa_error error;
    CHECK(watch_explain(&watch, &watchdog, status, &error) == NULL);
    CHECK_CONTAINS(error.what, "waited for the disk");
}

/* As when a collector asks for the claims of its rivals. */
TEST(calls_within_a_call_end_with_it)
{
    struct watch watch = {0};
    skopa_error error;
    for (int depth = 1; depth <= 3; depth++) {
        for (int i = 0; i < depth; i++)
            watch_enter(&watch, "plugin", "probe");
        CHECK(watch_explain(&watch, &(struct watchdog){0}, SIGSEGV, &error) != NULL);
        watch_leave(&watch);
        CHECK(watch_explain(&watch, &(struct watchdog){0}, SIGSEGV, &error) == NULL);
    }
}

/* As libdw does. */
TEST(an_exit_after_a_failed_allocation_is_put_down_to_memory)
{
    skopa_error error;
    struct watch *watch = shared_create(sizeof *watch, &error);
    REQUIRE_OK(watch, &error);
    pid_t child = watch_fork(&error);
    if (child == 0) {
        watch_crashes(watch);
        watch_enter(watch, "plugin", "poll");
        errno = ENOMEM;
        exit(EXIT_FAILURE);
    }
    int status = 0;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    (void)watch_explain(watch, &(struct watchdog){0}, status, &error);
    CHECK_EQUAL(error.code, SKOPA_ERROR_LIMIT);
    CHECK_CONTAINS(error.what, " for want of memory");
    shared_destroy(watch, sizeof *watch);
}

TEST(a_child_that_is_stopped_in_a_call_has_not_hung)
{
    pid_t child = start_idler();
    siginfo_t stop;
    REQUIRE(kill(child, SIGSTOP) == 0 &&
            waitid(P_PID, (id_t)child, &stop, WSTOPPED | WNOWAIT) == 0);
    struct watch watch = {0};
    struct watchdog watchdog = {0};
    watch_enter(&watch, "plugin", "poll");
    for (int i = 0; i < 10; i++) {
        watchdog_check(&watchdog, &watch, child, 1);
        (void)usleep(100);
    }
    CHECK(!watchdog.fired);

    REQUIRE(kill(child, SIGCONT) == 0);
    while (!watchdog.fired)
        watchdog_check(&watchdog, &watch, child, 1);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* The watchdog tells a hang from a process that someone has stopped. */
#include "harness.h"

#include "base/watch.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(a_child_that_is_stopped_in_a_call_has_not_hung)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            (void)pause();
    }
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

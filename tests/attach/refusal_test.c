/* What --pid refuses, and what doctor says of its limits. */
#include "subject.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUN_ON(pid) test_stage("bin/skopa"), "run", "-o", "out", "--duration", "50ms", "--pid", pid

static void check_refusal(struct outcome outcome, const char *cause, const char *remedy)
{
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, cause);
    CHECK_CONTAINS(outcome.err, remedy);
    CHECK(!test_exists("out"));
}

static void *attach_to_own_thread(void *unused)
{
    check_refusal(RUN(RUN_ON(test_format("%ld", syscall(SYS_gettid)))), "is a thread of process",
                  test_format("--pid %d", getpid()));
    return unused;
}

TEST(what_is_no_running_process_is_refused_with_the_cause)
{
    check_refusal(RUN(RUN_ON("2147483647")), "there is no process 2147483647", "pgrep");
    check_refusal(RUN(RUN_ON("")), "needs the number of a process", "pgrep");
    check_refusal(RUN(RUN_ON("-1")), "not '-1'", "pgrep");
    check_refusal(RUN(RUN_ON("solver")), "not 'solver'", "pgrep");
    check_refusal(RUN(RUN_ON("2147483646\n2147483647")), "got several", "their parent");
    check_refusal(RUN(RUN_ON("2147483647"), "--", "true"), "leave out either it or 'true'", "help");
    check_refusal(RUN("sh", "-c", "exec \"$0\" run --pid $$", test_stage("bin/skopa")),
                  "is skopa itself", "$$");

    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, attach_to_own_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);

    struct process zombie = process_start(ARGUMENTS("true"));
    siginfo_t end;
    REQUIRE(waitid(P_PID, (id_t)zombie.pid, &end, WEXITED | WNOWAIT) == 0);
    check_refusal(RUN(RUN_ON(PID_OF(zombie))), "is a zombie", "skopa run -- PROGRAM");
    (void)process_wait(zombie);
}

TEST(a_process_that_is_not_dumpable_is_refused)
{
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("resident"), "private"));
    check_refusal(RUN(RUN_ON(PID_OF(subject))), "is not dumpable", "PR_SET_DUMPABLE, 1");
    subject_kill(subject);
}

TEST(what_cannot_attach_is_refused_if_the_user_named_it)
{
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("resident")));
    const char *pid = PID_OF(subject);
    test_write_file("marked.yaml", "collectors: {pcsample: {}, markers: {}}\n");
    check_refusal(RUN(RUN_ON(pid), "-c", "marked.yaml"), "markers: it cannot attach",
                  "collectors.markers=off");
    test_write_file("timed.yaml", "collectors: {pcsample: {method: timer}}\n");
    check_refusal(RUN(RUN_ON(pid), "-c", "timed.yaml"), "method: timer needs code inside",
                  "method=perf");
    check_refusal(RUN(RUN_ON(pid), "--set", "regions=solve"), "`regions` works only", "--delay");
    check_refusal(RUN(WORKLOAD("deny_perf"), "errno", RUN_ON(pid)), "a seccomp filter denies",
                  "PERFMON");
    subject_kill(subject);
}

TEST(doctor_tells_how_many_threads_the_descriptors_allow)
{
    const char *limit = test_format("%ld", 64 + 41 * (sysconf(_SC_NPROCESSORS_ONLN) + 3));
    const char *script = "ulimit -Sn 32 && ulimit -Hn $0 && exec \"$@\"";
    const char *said =
        RUN("sh", "-c", script, limit, test_stage("bin/skopa"), "doctor", "-c", "hotspots").out;
    CHECK_CONTAINS(said, "Yama");
    CHECK_CONTAINS(said, test_format("ulimit -Hn %s allows about 40 threads", limit));

    struct process many = subject_start(ARGUMENTS(WORKLOAD("resident"), "200"));
    check_refusal(RUN("sh", "-c", script, limit, RUN_ON(PID_OF(many)), "-c", "hotspots"),
                  "for each of 203 threads", "--ulimit nofile=");
    subject_kill(many);

    struct process few = subject_start(ARGUMENTS(WORKLOAD("resident"), "37"));
    CHECK_LACKS(SUCCEED(RUN("sh", "-c", script, limit, RUN_ON(PID_OF(few)))).err, "descriptors");
    subject_kill(few);
}

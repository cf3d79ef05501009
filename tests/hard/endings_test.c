/* Programs that end badly, or do not quite end. */
#include "profile.h"

#include <signal.h>
#include <stdlib.h>

#define ROOMY "pcsample: {stack_size: 2KiB}"
#define RUN_WAITING                                                                                \
    test_stage("bin/skopa"), "run", "-c", "profile.yaml", "-o", "out", "--wait-for-children"

static const char *fact(const char *key)
{
    return QUERY("SELECT value FROM run WHERE key = '%s'", key);
}

static pid_t await_pid(const char *path)
{
    return (pid_t)strtol(process_await_text(path, "\n"), NULL, 10);
}

static void check_daemon_goes_on(void)
{
    CHECK(!test_exists("done"));
    test_write_file("go", "");
    CHECK_EQUAL(await_pid("done"), await_pid("pid"));
}

TEST(a_program_that_returns_43_inside_a_region_keeps_its_status_and_its_region)
{
    struct outcome outcome = PROFILE(ROOMY ", markers: {}", WORKLOAD("marked"), "fail-inside");
    CHECK_EQUAL(outcome.status, 43);
    CHECK_CONTAINS(outcome.err, "exit status 43");
    CHECK_TEXT(fact("complete"), "1");
    CHECK_TEXT(QUERY("SELECT name, open FROM regions"), "solve|1");
    CHECK(NUMBER("SELECT count(*) FROM samples WHERE time_ns > (SELECT start FROM regions)") > 10);
    CHECK_CONTAINS(SUCCEED(SKOPA("report", "out", "--view", "regions")).out, "solve");
}

/* An alarm is how timeout learns that the time is up, so the test need not guess how long to give.
 */
static struct outcome time_out(struct process timeout)
{
    REQUIRE(kill(timeout.pid, SIGALRM) == 0);
    return process_wait(timeout);
}

TEST(timeouts_sigterm_reaches_the_program_once_and_the_outputs_are_written)
{
    profile_configure(ROOMY);
    const char *script = "trap 'echo TERM >> heard' TERM; \"$0\" 0.1; echo $$ > pid;"
                         "while [ ! -e heard ]; do sleep 0.02; done; sleep 0.2; exit 9";
    struct process timeout =
        process_start(ARGUMENTS("timeout", "--foreground", "--preserve-status", "100", SKOPA_RUN,
                                "sh", "-c", script, WORKLOAD("seventy_thirty")));
    pid_t program = await_pid("pid");
    CHECK_EQUAL(time_out(timeout).status, 9);
    CHECK_TEXT(test_read_file("heard", NULL), "TERM\n");
    CHECK(!test_exists(test_format("/proc/%d", program)));
    CHECK_TEXT(fact("complete"), "1");
    CHECK(profile_seconds_in("seventy") > 0.03);
}

TEST(a_daemon_is_neither_awaited_nor_harmed_and_the_summary_says_how_to_record_it)
{
    struct outcome outcome = PROFILE(ROOMY, WORKLOAD("daemon"));
    CHECK_EQUAL(outcome.status, 7);
    CHECK_CONTAINS(outcome.err, "left processes running");
    CHECK_CONTAINS(outcome.err, "--wait-for-children");
    CHECK_TEXT(fact("complete"), "1");
    check_daemon_goes_on();
}

TEST(waiting_for_children_records_a_daemon_to_its_end)
{
    profile_configure(ROOMY);
    test_write_file("go", "");
    struct outcome outcome = RUN(RUN_WAITING, WORKLOAD("daemon"));
    CHECK_EQUAL(outcome.status, 7);
    CHECK(test_exists("done"));
    CHECK_LACKS(outcome.err, "left processes running");
    CHECK_BETWEEN(profile_seconds_in("serve"), 0.25, 0.36);
    CHECK(strtod(fact("duration_ns"), NULL) > 0.3e9);
    CHECK(strtod(fact("user_ns"), NULL) > 0.2e9);
    CHECK_CONTAINS(test_read_file("out/config.yaml", NULL), "\nwait_for_children: true\n");
}

TEST(sigterm_ends_the_wait_for_a_daemon_and_not_the_daemon)
{
    profile_configure(ROOMY);
    struct process timeout = process_start(ARGUMENTS("timeout", "--foreground", "--preserve-status",
                                                     "100", RUN_WAITING, WORKLOAD("daemon")));
    (void)await_pid("served");
    struct outcome outcome = time_out(timeout);
    CHECK_EQUAL(outcome.status, 7);
    CHECK_CONTAINS(outcome.err, "the recording ended before them");
    CHECK_BETWEEN(profile_seconds_in("serve"), 0.25, 0.36);
    check_daemon_goes_on();
}

TEST(a_duration_ends_the_wait_for_a_daemon)
{
    profile_configure(ROOMY);
    CHECK_EQUAL(RUN(RUN_WAITING, "--duration", "200ms", WORKLOAD("daemon")).status, 7);
    CHECK_TEXT(fact("complete"), "1");
    check_daemon_goes_on();
}

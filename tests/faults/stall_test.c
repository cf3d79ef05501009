/* A disk that never answers. */
#include "sweep.h"

#include "../run/ticker_run.h"

#include <signal.h>
#include <unistd.h>

#define STALLED(part, when)                                                                        \
    FAILING_CALLS, part, when, "stall", test_stage("bin/skopa"), "run", "-o", FOLDER, "-c",        \
        ticker_config(), "--set", "plugin_timeout=2s"

#define GAVE_UP "skopa: gave up on the disk of " FOLDER ", which has not answered for "

/* The first is the program's. */
TEST(a_second_sigterm_ends_the_wait_for_the_capture_which_is_finished_when_the_disk_is_back)
{
    sweep_needs(BAD_BLOCK);
    const char *script = test_format(
        "trap 'exit 43' TERM; %s; echo ready; while :; do sleep 0.05; done", FAIL_FROM_NOW);
    struct process disk =
        process_start(ARGUMENTS(STALLED(FOLDER, WHEN_THE_PROGRAM_SAYS), "sh", "-c", script));
    process_await_text(disk.out_path, "ready");
    REQUIRE(kill(first_child(disk.pid), SIGTERM) == 0);
    process_await_text(disk.err_path, "skopa: waiting for the disk of " FOLDER);
    REQUIRE(kill(first_child(disk.pid), SIGTERM) == 0);
    struct outcome run = process_wait(disk);
    CHECK_EQUAL(run.status, 43);
    CHECK_CONTAINS(run.err, GAVE_UP);
    SUCCEED(SKOPA("export", FOLDER, "-c", ticker_config()));
    CHECK_CONTAINS(test_read_file(FOLDER "/tally.txt", NULL), "exit_status=43\ncomplete=1\n");
}

TEST(sigint_ends_the_wait_for_an_output_with_the_programs_status)
{
    sweep_needs(BAD_BLOCK);
    struct process disk = process_start(ARGUMENTS(STALLED(".unfinished", "1"), PROGRAM));
    process_await_text("failed", "mkdir");
    pid_t skopa = first_child(disk.pid);
    /* One that comes during the summary is taken as meant for the program. */
    while (!strstr(test_read_file(disk.err_path, NULL), GAVE_UP) && kill(skopa, SIGINT) == 0)
        (void)usleep(100000);
    struct outcome run = process_wait(disk);
    CHECK_EQUAL(run.status, 43);
    CHECK_CONTAINS(run.err, GAVE_UP);
}

TEST(a_program_that_skopa_gave_up_starting_does_not_start_when_the_disk_is_back)
{
    sweep_needs(BAD_BLOCK);
    struct process disk = process_start(ARGUMENTS(STALLED(FOLDER, "1"), PROGRAM));
    process_await_text("failed", "mkdir");
    REQUIRE(kill(first_child(disk.pid), SIGTERM) == 0);
    struct outcome run = process_wait(disk);
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, GAVE_UP);
    CHECK_TEXT(run.out, "");
    CHECK(!test_exists(FOLDER));
}

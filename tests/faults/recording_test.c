/* A recording on a disk that fails, and with too little memory. */
#include "sweep.h"

#include "../collectors/profile.h"
#include "../mpi/rank_run.h"

#include <linux/perf_event.h>
#include <signal.h>
#include <sys/wait.h>

#define RECORD test_stage("bin/skopa"), "run", "-o", FOLDER
#define RECORD_TICKS RECORD, "-c", ticker_config()
#define LIVE(exporter) "-e", exporter, "--set", test_format("exporters.%s.live=true", exporter)

static void sweep_disk(unsigned points, const char *const *command,
                       void (*judge)(const struct trial *trial))
{
    sweep(BAD_BLOCK, points, command, judge);
    if (sweep_is_wide())
        sweep(FULL_DISK, points, command, judge);
}

TEST(a_disk_that_fills_at_any_point_leaves_the_program_its_result)
{
    sweep(FULL_DISK, 20, ARGUMENTS(RECORD_TICKS, PROGRAM), judge_recording);
}

TEST(no_failed_write_close_or_rename_of_a_recording_goes_unnoticed)
{
    sweep(BAD_BLOCK, 20, ARGUMENTS(RECORD_TICKS, "-q", PROGRAM), judge_recording);
}

TEST(a_live_output_that_cannot_be_written_costs_nothing_else)
{
    for (const char *const *exporter = ARGUMENTS("sqlite", "csv", "perfetto"); *exporter;
         exporter++)
        sweep_disk(3, ARGUMENTS(RECORD_TICKS, LIVE(*exporter), PROGRAM), judge_recording);
}

TEST(a_rank_whose_disk_fails_keeps_its_result)
{
    sweep_disk(4, ARGUMENTS(AS_RANK("job", 0, 1), RECORD_TICKS, "-e", "dataset", PROGRAM),
               judge_recording);
}

TEST(a_recording_that_runs_out_of_memory_leaves_the_program_its_result)
{
    sweep(NO_MEMORY, 15, ARGUMENTS(RECORD_TICKS, PROGRAM), judge_recording);
    sweep(ONE_ALLOCATION, 15, ARGUMENTS(RECORD_TICKS, PROGRAM), judge_recording);
}

TEST(a_recording_that_gets_no_process_or_thread_names_the_limit)
{
    sweep(NO_TASKS, 20, ARGUMENTS(RECORD_TICKS, PROGRAM), judge_recording);
    sweep(ONE_TASK, 20, ARGUMENTS(RECORD_TICKS, LIVE("csv"), PROGRAM), judge_recording);
}

TEST(a_recording_under_a_low_limit_names_it)
{
    sweep_limit(DESCRIPTORS(12, 1), ARGUMENTS(RECORD_TICKS, PROGRAM), judge_recording);
    sweep_limit(ADDRESS_SPACE(20, 2), ARGUMENTS(RECORD_TICKS, PROGRAM), judge_recording);
}

TEST(too_small_a_stack_is_refused_and_no_plugin_is_blamed)
{
    struct outcome run = RUN("prlimit", "--stack=131072", RECORD_TICKS, PROGRAM);
    CHECK_EQUAL(run.status, 125);
    CHECK_TEXT(run.out, "");
    CHECK_CONTAINS(run.err, "skopa: ulimit -s is 128, and skopa needs 256\n");
}

TEST(a_recording_that_stops_says_so_once_with_the_remedy)
{
    sweep_needs(FULL_DISK);
    struct outcome run =
        RUN(FAILING_CALLS, FOLDER, WHEN_THE_PROGRAM_SAYS, test_format("%d", ENOSPC), RECORD_TICKS,
            "-e", "", "sh", "-c", FAIL_FROM_NOW);
    CHECK_EQUAL(count_of(run.err, "the recording stopped"), 1);
    CHECK_CONTAINS(run.err, "no space left on device\n  Free some space");
}

static void judge_attachment(const struct trial *trial)
{
    judge_outputs(trial, trial->run.status == 0);
}

TEST(a_process_that_skopa_attached_to_outlives_any_fault)
{
    sweep_needs(BAD_BLOCK);
    if (!profile_can_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false))
        test_skip("this machine denies perf events");
    struct process target = process_start(ARGUMENTS("sleep", "3600"));
    const char *const *attach = ARGUMENTS(RECORD, "-c", "hotspots", "-e", "folded", "--duration",
                                          "10ms", "--pid", test_format("%d", target.pid));
    sweep_disk(3, attach, judge_attachment);
    if (sweep_is_wide())
        sweep(ONE_ALLOCATION, 1, attach, judge_attachment);
    CHECK(kill(target.pid, SIGTERM) == 0);
    CHECK_EQUAL(process_wait(target).status, 128 + SIGTERM);
}

TEST(being_stopped_and_continued_at_any_point_costs_nothing)
{
    /* The search for leaks stops its process too. */
    REQUIRE(setenv("LSAN_OPTIONS", "detect_leaks=0", 1) == 0);
    struct process skopa =
        process_start(ARGUMENTS(RECORD_TICKS, "--strict", "-e", "sqlite,csv", "--set",
                                "exporters.csv.live=true", "sleep", "0.1"));
    for (siginfo_t end = {0}; !end.si_pid;) {
        (void)kill(-skopa.pid, SIGSTOP);
        (void)usleep(200);
        (void)kill(-skopa.pid, SIGCONT);
        (void)usleep(2000);
        REQUIRE(waitid(P_PID, (id_t)skopa.pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0);
    }
    SUCCEED(process_wait(skopa));
    CHECK_TEXT(
        process_query(FOLDER "/profile.sqlite", "select value from run where key = 'complete'"),
        "1");
    CHECK_CONTAINS(test_read_file(FOLDER "/csv/run.csv", NULL), "\ncomplete,1");
}

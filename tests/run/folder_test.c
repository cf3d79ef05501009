/* The output folder, and making outputs again from a capture. */
#include "ticker_run.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT(...) SKOPA("export", "-c", ticker_config(), __VA_ARGS__)

TEST(an_earlier_run_is_replaced_only_with_force_and_then_wholly)
{
    SUCCEED(RUN(TICKER_RUN, "-e", "tally,other-tally", "echo", "first"));
    test_write_file("out/notes.txt", "mine");
    struct outcome refused = RUN(TICKER_RUN, "echo", "second");
    CHECK_EQUAL(refused.status, 125);
    CHECK_TEXT(refused.out, "");
    CHECK_CONTAINS(refused.err, "out holds an earlier run\n  Replace it with --force");
    CHECK_EQUAL(RUN(TICKER_RUN, "--force", "ehco", "typo").status, 127);
    CHECK_CONTAINS(tally(), "command=echo first");
    SUCCEED(RUN(TICKER_RUN, "--force", "echo", "third"));
    CHECK_CONTAINS(tally(), "command=echo third");
    CHECK_TEXT(RUN("ls", "out").out, "capture.skopa\nconfig.yaml\nnotes.txt\ntally.txt\n");
}

TEST(a_users_own_files_are_never_replaced_by_a_run)
{
    REQUIRE(mkdir("out", 0700) == 0);
    test_write_file("out/config.yaml", "mine");
    struct outcome run = RUN(TICKER_RUN, "--force", "true");
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, "out already has a config.yaml that skopa did not write");
    CHECK_TEXT(test_read_file("out/config.yaml", NULL), "mine");
    CHECK_TEXT(RUN("ls", "-A", "out").out, "config.yaml\n");
}

TEST(force_replaces_a_stray_file_with_an_outputs_name_but_no_folder)
{
    SUCCEED(RUN(TICKER_RUN, "echo", "first"));
    REQUIRE(mkdir("out/other-tally.txt", 0700) == 0);
    CHECK_EQUAL(RUN(TICKER_RUN, "--force", "-e", "other-tally", "true").status, 125);
    CHECK_CONTAINS(tally(), "command=echo first");
    REQUIRE(rmdir("out/other-tally.txt") == 0);
    test_write_file("out/other-tally.txt", "");
    SUCCEED(RUN(TICKER_RUN, "--force", "-e", "other-tally", "true"));
    CHECK_CONTAINS(test_read_file("out/other-tally.txt", NULL), "command=true");
}

TEST(a_folder_that_cannot_be_written_stops_the_run_with_a_remedy)
{
    REQUIRE(mkdir("out", 0500) == 0);
    test_write_file("file", "");
    const char *folders[] = {"out", "out/below", "file", "file/below"};
    for (size_t i = 0; i < sizeof folders / sizeof folders[0]; i++) {
        struct outcome run = RUN(TICKER_RUN, "-o", folders[i], "touch", "ran");
        CHECK_EQUAL(run.status, 125);
        CHECK_CONTAINS(run.err, "with -o.");
    }
    CHECK(!test_exists("ran"));
}

TEST(a_program_that_removes_the_folder_does_not_cost_the_recording)
{
    struct outcome run = SUCCEED(RUN(TICKER_RUN, "--strict", "sh", "-c", "sleep 0.7; rm -r out"));
    CHECK_CONTAINS(run.err, "the capture was removed during the run, and is put back");
    CHECK_CONTAINS(tally(), "complete=1");
    CHECK_CONTAINS(tally(),
                   test_format("ticker.count=%zu\n", count_of(tally(), "ticker_ticks at")));
}

TEST(a_program_that_removes_the_working_folder_does_not_cost_the_recording)
{
    for (const char *const *then = ARGUMENTS("true", "mkdir \"$PWD\""); *then; then++) {
        SUCCEED(RUN("sh", "-c", "rm -rf build && mkdir build && cd build && exec \"$@\"", "sh",
                    TICKER_RUN, "--strict", "sh", "-c",
                    test_format("rm -r \"$PWD\" && %s", *then)));
        CHECK_CONTAINS(test_read_file("build/out/tally.txt", NULL), "exit_status=0\ncomplete=1\n");
    }
}

TEST(a_run_whose_folder_another_takes_keeps_its_own_capture_and_leaves_the_other)
{
    struct process first =
        process_start(ARGUMENTS(TICKER_RUN, "sh", "-c", test_format("%s; exit 43", UNTIL_GO)));
    await_pid();
    CHECK_EQUAL(RUN(TICKER_RUN, "--force", "sh", "-c", "exit 44").status, 44);
    test_write_file("go", "");
    struct outcome outcome = process_wait(first);
    const char *refuge = test_format("out/displaced-%d", first.pid);
    CHECK_EQUAL(outcome.status, 43);
    CHECK_CONTAINS(outcome.err, test_format("this run is in %s\n", refuge));
    CHECK_CONTAINS(test_read_file(test_format("%s/tally.txt", refuge), NULL),
                   "exit_status=43\ncomplete=1\n");
    SUCCEED(SKOPA("export", "out", "-c", ticker_config()));
    CHECK_CONTAINS(tally(), "exit_status=44\ncomplete=1\n");
}

TEST(runs_in_the_same_second_get_default_folders_of_their_own)
{
    SUCCEED(RUN("sh", "-c", "for n in 1 2 3 4; do \"$@\" & done; wait", "sh",
                test_stage("bin/skopa"), "run", "-c", ticker_config(), "true"));
    CHECK_TEXT(RUN("sh", "-c", "ls skopa-true-*/tally.txt | wc -l").out, "4\n");
}

TEST(the_effective_config_runs_again)
{
    SUCCEED(RUN(TICKER_RUN, "--set", "env.WORD=yes", "sh", "-c", "echo $WORD 007"));
    CHECK_TEXT(SUCCEED(SKOPA("run", "-c", "out/config.yaml", "-o", "again/deep")).out, "yes 007\n");
    CHECK(test_exists("again/deep/tally.txt"));
}

TEST(export_makes_the_same_output_from_the_capture_alone)
{
    SUCCEED(RUN(TICKER_RUN, "sleep", "0.2"));
    const char *original = tally();
    REQUIRE(rename("out/capture.skopa", "moved") == 0);
    SUCCEED(RUN("rm", "-r", "out"));
    CHECK_CONTAINS(SUCCEED(EXPORT("moved", "-o", "out")).out, "out/tally.txt");
    CHECK_TEXT(tally(), original);
    SUCCEED(EXPORT("moved"));
    CHECK_TEXT(test_read_file("tally.txt", NULL), original);
}

TEST(export_crops_to_a_window)
{
    SUCCEED(RUN(TICKER_RUN, "--set", "collectors.ticker.log=log", "sh", "-c",
                "until [ $(grep -c poll log) -ge 5 ]; do sleep 0.02; done"));
    unsigned long long times[4];
    const char *at = tally();
    for (size_t i = 0; i < 4; i++)
        times[i] = strtoull(at = strstr(at, " at ") + 4, NULL, 10);
    SUCCEED(EXPORT("out", "--from", test_format("%lluns", times[1]), "--to",
                   test_format("%lluns", times[3])));
    CHECK_EQUAL(count_of(tally(), "ticker_ticks at"), 2);
    CHECK_CONTAINS(tally(), test_format("at %llu\n", times[1]));
}

TEST(a_window_past_the_end_is_refused_and_keeps_the_earlier_output)
{
    SUCCEED(RUN(TICKER_RUN, "true"));
    const char *original = tally();
    struct outcome refused = EXPORT("out", "--from", "1h");
    CHECK_EQUAL(refused.status, 1);
    CHECK_CONTAINS(refused.err, "--from is past the end of the run, which took");
    CHECK_TEXT(tally(), original);
}

TEST(a_failed_export_keeps_the_earlier_output)
{
    SUCCEED(RUN(TICKER_RUN, "true"));
    const char *original = tally();
    struct outcome failed = EXPORT("out", "--set", "exporters.tally.in=finish");
    CHECK_EQUAL(failed.status, 1);
    CHECK_TEXT(failed.err, "skopa: tally: the clockwork is jammed\n  Oil it.\n");
    CHECK_TEXT(tally(), original);
}

TEST(export_does_not_write_through_a_planted_link)
{
    SUCCEED(RUN(TICKER_RUN, "-e", "", "true"));
    test_write_file("precious", "mine");
    REQUIRE(symlink("../precious", "out/tally.txt") == 0);
    SUCCEED(EXPORT("out"));
    CHECK_TEXT(test_read_file("precious", NULL), "mine");
    CHECK_CONTAINS(tally(), "complete=1");
}

TEST(export_tells_wrong_usage_from_failure)
{
    CHECK_EQUAL(SKOPA("export").status, 2);
    CHECK_EQUAL(SKOPA("export", "one", "two").status, 2);
    CHECK_EQUAL(SKOPA("export", "out", "--from", "2s", "--to", "1s").status, 2);
    CHECK_EQUAL(SKOPA("export", "out", "--from", "soon").status, 2);
    struct outcome absent = EXPORT("absent");
    CHECK_EQUAL(absent.status, 1);
    CHECK_CONTAINS(absent.err, "cannot open absent: no such file or directory");
    struct outcome foreign = EXPORT("/bin/sh", "-o", "out");
    CHECK_EQUAL(foreign.status, 1);
    CHECK_EQUAL(count_of(foreign.err, "is not a skopa capture"), 1);
    CHECK(!test_exists("out"));
}

TEST(a_live_exporter_follows_the_capture_while_the_program_runs)
{
    struct process skopa = process_start(
        ARGUMENTS(TICKER_RUN, "--set", "exporters.tally.live=true", "sh", "-c", UNTIL_GO));
    CHECK_LACKS(process_await_text("out/tally.txt", "ticker_ticks at"), "exit_status");
    test_write_file("go", "");
    SUCCEED(process_wait(skopa));
    const char *live = tally();
    SUCCEED(EXPORT("out"));
    CHECK_TEXT(live, tally());
}

/* Leaves a database with its log beside it. The recorder goes on, and finishes the capture. */
static void kill_a_live_database(void)
{
    if (!test_exists(test_stage("lib/skopa/sqlite.so")))
        test_needs("libsqlite3-dev");
    struct process skopa = process_start(ARGUMENTS(
        TICKER_RUN, "-e", "sqlite", "--set", "exporters.sqlite.live=true", "sh", "-c", UNTIL_GO));
    SUCCEED(RUN("timeout", "60", "sh", "-c",
                "until grep -qs tock out/profile.sqlite-wal; do sleep 0.02; done"));
    REQUIRE(kill(skopa.pid, SIGKILL) == 0);
    (void)process_wait(skopa);
    test_write_file("go", "");
    SUCCEED(RUN("timeout", "60", "sh", "-c",
                "until zstd -dc out/capture.skopa | grep -q exit_status; do sleep 0.02; done"));
    REQUIRE(test_exists("out/profile.sqlite-wal"));
}

TEST(the_log_of_a_killed_live_database_does_not_spoil_the_next_export)
{
    kill_a_live_database();
    SUCCEED(SKOPA("export", "out", "-e", "sqlite"));
    CHECK_TEXT(process_query("out/profile.sqlite", "select value from run where key = 'complete'"),
               "1");
}

TEST(force_removes_what_a_killed_export_left)
{
    kill_a_live_database();
    REQUIRE(mkdir("out/.unfinished-abcdef", 0700) == 0);
    test_write_file("out/.unfinished-abcdef/half", "");
    SUCCEED(RUN(TICKER_RUN, "--force", "true"));
    CHECK_TEXT(RUN("ls", "-A", "out").out,
               ".skopa-outputs\ncapture.skopa\nconfig.yaml\ntally.txt\n");
}

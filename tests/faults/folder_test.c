/* An output folder that changes under a run, or has links in the outputs' places. */
#include "sweep.h"

#include "../run/ticker_run.h"
#include "export/folder.h"

#include <sys/stat.h>
#include <unistd.h>

#define ALL "perfetto,html,csv,sqlite,dataset,pprof,folded,callgraph"

TEST(a_folder_that_turns_read_only_keeps_a_whole_capture)
{
    struct outcome run = RUN(TICKER_RUN, "sh", "-c", "chmod a-w out; exit 43");
    REQUIRE(chmod("out", 0700) == 0);
    CHECK_EQUAL(run.status, 43);
    CHECK_CONTAINS(run.err, "skopa: tally: cannot write in out: permission denied");
    SUCCEED(SKOPA("export", "out", "-c", ticker_config()));
    CHECK_CONTAINS(tally(), "exit_status=43\ncomplete=1\n");
}

TEST(a_live_output_that_is_removed_is_not_said_to_be_written)
{
    struct outcome run = RUN(TICKER_RUN, "--strict", "--set", "exporters.tally.live=true", "sh",
                             "-c", "until rm out/tally.txt 2>/dev/null; do sleep 0.02; done");
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, "skopa: tally: out/tally.txt was removed during the run");
}

TEST(a_capture_that_is_cut_during_a_quiet_run_is_spoken_of)
{
    struct outcome run = RUN(TICKER_RUN, "-q", "--strict", "sh", "-c", ": > out/capture.skopa");
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, "skopa: something cut the capture short during the run");
}

static void plant_links(const char *target)
{
    for (const char *const *name =
             ARGUMENTS("report.html", "trace.pftrace", "csv", "dataset", "stacks.folded",
                       "callgraph.dot", "profile.pb.gz", "profile.sqlite", "profile.sqlite-journal",
                       "profile.sqlite-wal", "profile.sqlite-shm");
         *name; name++) {
        const char *path = test_format("out/%s", *name);
        skopa_error error;
        REQUIRE_OK(folder_remove_tree(path, &error), &error);
        REQUIRE(symlink(target, path) == 0);
    }
}

/* An earlier run makes some of the names skopa's to replace. */
TEST(no_output_is_written_through_a_link)
{
    REQUIRE(mkdir("mine", 0700) == 0);
    test_write_file("mine/thesis", "mine");
    for (const char *const *target = ARGUMENTS("../mine/thesis", "../mine/new", "../mine"); *target;
         target++) {
        SUCCEED(RUN("rm", "-rf", "out"));
        SUCCEED(RUN(TICKER_RUN, "-q", "-e", "csv,sqlite,dataset", "true"));
        plant_links(*target);
        CHECK_CONTAINS(SKOPA("export", "out", "-e", ALL).out, "out/csv/");
        plant_links(*target);
        (void)RUN(TICKER_RUN, "-q", "--force", "-e", ALL, "--set", "exporters.csv.live=true",
                  "--set", "exporters.sqlite.live=true", "--set", "exporters.perfetto.live=true",
                  "true");
        CHECK_TEXT(RUN("sh", "-c", "ls -A mine; cat mine/thesis").out, "thesis\nmine");
    }
}

/* SQLite would take whatever another user had put under that name. */
TEST(a_live_database_never_has_a_rollback_journal)
{
    sweep_needs(BAD_BLOCK);
    SUCCEED(RUN(FAILING_CALLS, "profile.sqlite-journal", "0", "1", TICKER_RUN, "--strict", "-e",
                "sqlite", "--set", "exporters.sqlite.live=true", "true"));
    CHECK_EQUAL(sweep_count_calls(), 0);
    CHECK_TEXT(process_query("out/profile.sqlite", "pragma journal_mode"), "delete");
}

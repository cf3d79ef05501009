/* Which ranks record, which of them prints, and what each may take of the host. */
#include "rank_run.h"

#include "common/ring_plan.h"

#include <skopa/plugin.h>

#include <sys/timex.h>
#include <unistd.h>

#define KIB UINT64_C(1024)

TEST(a_rank_that_is_not_chosen_becomes_the_program)
{
    struct process rank =
        process_start(ARGUMENTS(AS_RANK("a", 2, 16), TICKER_RUN, "--ranks", "1,8-15", "--set",
                                "env.WORD=kept", "sh", "-c", "echo $$ $WORD; exit 3"));
    struct outcome outcome = process_wait(rank);
    CHECK_TEXT(outcome.out, test_format("%d kept\n", rank.pid));
    CHECK_TEXT(outcome.err, "");
    CHECK_EQUAL(outcome.status, 3);
    CHECK(!test_exists("out"));
}

TEST(only_the_lowest_rank_that_records_prints)
{
    CHECK_TEXT(SUCCEED(RUN(AS_RANK("a", 9, 16), TICKER_RUN, "--ranks=8-15,1", "true")).err, "");
    const char *said = SUCCEED(RUN(AS_RANK("a", 1, 16), TICKER_RUN, "--ranks=8-15,1", "true")).err;
    CHECK_CONTAINS(said, "This is rank 1 alone");
    CHECK_CONTAINS(said, "  skopa report out\n");
}

TEST(ranks_are_read_in_every_form_that_yaml_has)
{
    static const char *const forms[] = {"0,8-15", "[0, 8-15]", "'0, 8-15'", "\n  - 0\n  - 8-15"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(forms); i++) {
        test_write_file("job.yaml",
                        test_format("preset: %s\nranks: %s\n", ticker_config(), forms[i]));
        SUCCEED(RUN(AS_RANK("a", 8, 16), test_stage("bin/skopa"), "run", "-c", "job.yaml", "-o",
                    "out", "--force", "true"));
        CHECK_CONTAINS(test_read_file("out/rank-8/config.yaml", NULL), "\nranks: '0,8-15'\n");
    }
    CHECK_CONTAINS(RUN(TICKER_RUN, "--ranks", "0,9-3", "true").err, "--ranks: '9-3' is not a rank");
    CHECK_CONTAINS(RUN(TICKER_RUN, "--ranks=1", "--ranks=2", "true").err,
                   "--ranks: it may be given once");
    CHECK_CONTAINS(RUN(TICKER_RUN, "--set", "ranks=[]", "true").err, "ranks is empty");
    CHECK_CONTAINS(RUN(AS_RANK("a", 0, 1), TICKER_RUN, "--set", "ranks=1", "true").err,
                   "no rank would record");
}

/* As `srun -n 4 --mpi=pmix --pty` starts its first task. */
#define IN_TERMINAL(script)                                                                        \
    "env", "SLURM_PTY_PORT=1", "SLURM_PROCID=0", "PMIX_RANK=0", "SLURM_STEP_NUM_TASKS=4",          \
        "setsid", "-w", "sh", "-c", test_format("export SLURM_TASK_PID=$$; %s", script), "sh"

TEST(what_is_typed_into_a_shell_from_srun_is_no_rank)
{
    SUCCEED(RUN(IN_TERMINAL("\"$@\"; exit $?"), TICKER_RUN, "true"));
    CHECK_TEXT(list_folder("out"), "capture.skopa\nconfig.yaml\ntally.txt\n");
    SUCCEED(RUN(IN_TERMINAL("exec \"$@\""), TICKER_RUN, "--force", "true"));
    CHECK_TEXT(list_folder("out"), "rank-0\n");
}

TEST(a_capture_says_where_in_the_job_it_lies)
{
    SUCCEED(RUN(AS_RANK("a", 9, 16), TICKER_RUN, "--ranks=0,8-15", "true"));
    const char *facts = test_read_file("out/rank-9/tally.txt", NULL);
    CHECK_CONTAINS(facts, "rank=9\n");
    CHECK_CONTAINS(facts, "rank_count=16\n");
    CHECK_CONTAINS(facts, "recorded_ranks=0,8-15\n");
    CHECK_CONTAINS(facts, "job=a-");
    struct timex clock = {0};
    int state = adjtimex(&clock);
    if (state >= 0)
        CHECK_CONTAINS(facts, test_format("clock_synchronised=%d\n", state != TIME_ERROR));
    CHECK_EQUAL(count_of(facts, "clock_error_ns="), state >= 0 && state != TIME_ERROR);
}

TEST(a_failure_that_is_one_ranks_own_is_told_with_its_rank)
{
    struct outcome failed =
        RUN(AS_RANK("a", 2, 4), TICKER_RUN, "--set", "collectors.ticker.in=stop", "true");
    CHECK_CONTAINS(failed.err, "skopa: rank 2: ticker: ");
    struct outcome refused = RUN(AS_RANK("a", 3, 4), TICKER_RUN, "./absent");
    CHECK_EQUAL(refused.status, 127);
    CHECK_CONTAINS(refused.err, "skopa: rank 3 on ");
    CHECK_CONTAINS(refused.err, "cannot run ./absent");
}

TEST(recording_the_launcher_itself_gets_a_hint)
{
    REQUIRE(symlink("/bin/true", "mpirun.mpich") == 0 && symlink("/bin/true", "sruns") == 0);
    CHECK_CONTAINS(SUCCEED(RUN(TICKER_RUN, "./mpirun.mpich")).err, "put skopa after it");
    CHECK_LACKS(SUCCEED(RUN(TICKER_RUN, "--force", "./sruns")).err, "put skopa after it");
}

/* The ranks map in turn, and are charged as perf_mmap charges. */
TEST(the_last_rank_of_a_host_can_still_map_its_share)
{
    static const uint64_t limits[] = {0, 64 * KIB, 8192 * KIB};
    for (size_t i = 0; i < SKOPA_COUNT_OF(limits); i++) {
        for (uint64_t count = 1; count <= 128; count++) {
            uint64_t pool = 516 * KIB * 128;
            uint64_t share = ring_plan_share(limits[i], pool, count);
            CHECK(share >= limits[i] && share >= pool / count);
            for (uint64_t rank = 0; rank < count; rank++) {
                CHECK(share <= pool + limits[i]);
                pool -= share < pool ? share : pool;
            }
        }
    }
}

TEST(the_collectors_of_one_of_many_ranks_keep_within_its_own_limit)
{
    if (sysconf(_SC_NPROCESSORS_ONLN) > 8)
        test_skip("with so many CPUs even the smallest rings pass the limit");
    const char *maps =
        SUCCEED(RUN(AS_RANK("a", 1, 64), "prlimit", "--memlock=1048576", test_stage("bin/skopa"),
                    "run", "-c", "threading", "--", "sh", "-c",
                    "env | grep SKOPA_LOCAL; grep -F '[perf_event]' /proc/$PPID/maps"))
            .out;
    CHECK_LACKS(maps, "SKOPA_LOCAL");
    uint64_t total = 0;
    for (const char *line = maps; *line; line = strchr(line, '\n') + 1) {
        char *dash;
        uint64_t start = strtoull(line, &dash, 16);
        total += strtoull(dash + 1, NULL, 16) - start;
    }
    CHECK_BETWEEN(total, 256 * KIB, 1024 * KIB);
}

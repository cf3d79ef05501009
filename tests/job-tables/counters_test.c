/* A job's counters and metrics, whose ranks have groups and rates of their own. */
#include "job.h"
#include "slice_fixture.h"

#include <skopa/util/random.h>

#define COUNTERS(sql) VIEW_QUERY(sql, "--view", "counters")
#define METRICS(sql) VIEW_QUERY(sql, "--view", "metrics")

static const struct fixture_metric ipc = {.name = "ipc", .formula = "instructions / cycles"};

/* 100 slices of 1,000 cycles, in which the groups take turns. Each has one more member, which
 * counts at its own rate. */
static void add_turns(struct fixture *fixture, size_t groups, const uint64_t *rates)
{
    for (uint64_t turn = 0; turn < 100; turn++)
        fixture_slice(fixture, (struct fixture_slice){turn, turn % groups, turn / groups,
                                                      .counts = {1000, rates[turn % groups]}});
}

static struct fixture *begin_counting(uint32_t rank, uint32_t count, const char *core,
                                      uint64_t rate)
{
    struct fixture *fixture = job_begin_rank(rank, count, "node", 0);
    fixture_group(fixture, core, 0, "cycles instructions");
    fixture_metric(fixture, core, ipc);
    add_turns(fixture, 1, &rate);
    return fixture;
}

/* Its group 0 is not the others' group 0, and it counts instructions for half of the time. */
static void write_multiplexed(uint32_t rank, uint32_t count)
{
    struct fixture *fixture = job_begin_rank(rank, count, "node", 0);
    fixture_group(fixture, "N1", 0, "cycles misses");
    fixture_group(fixture, "N1", 1, "cycles instructions");
    fixture_metric(fixture, "N1", ipc);
    add_turns(fixture, 2, (const uint64_t[]){7, 3000});
    fixture_finish(fixture);
}

TEST(exact_counts_of_ranks_add_up_to_an_exact_one)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = begin_counting(rank, 3, "N1", 1000 * (uint64_t)(rank + 1));
        fixture_reading(fixture, "faults", 0, MS(10), 5 + rank, MS(10), MS(10));
        fixture_finish(fixture);
    }
    CHECK_TEXT(COUNTERS("select name, value, low, high, status from t"),
               "cycles|300000|300000|300000|exact\n"
               "instructions|600000|600000|600000|exact\n"
               "faults|18|18|18|exact");
    CHECK_TEXT(METRICS("select value + 0.0, status from t"), "2.0|exact");
}

TEST(each_rank_is_scaled_up_by_its_own_groups_and_coverage)
{
    fixture_finish(begin_counting(0, 2, "N1", 1000));
    write_multiplexed(1, 2);
    CHECK_TEXT(COUNTERS("select value, coverage, status, low + 0 < 400000 and high + 0 > 400000 "
                        "from t where name = 'instructions'"),
               "400000|0.5|estimated|1");
    CHECK_TEXT(METRICS("select value + 0.0, status from t"), "2.0|estimated");
    job_export();
    CHECK_TEXT(QUERY("select rank, sum(count) from counter_counts where name = 'instructions' "
                     "group by rank"),
               "0|100000\n1|150000");
}

TEST(a_count_that_some_ranks_lack_says_so_and_has_no_interval)
{
    fixture_finish(begin_counting(0, 4, "N1", 1000));
    struct fixture *fixture = job_begin_rank(1, 4, "guest", 0);
    fixture_refusal(fixture, "N1", "cycles", "there is no PMU");
    fixture_refusal(fixture, "N1", "instructions", "there is no PMU");
    fixture_metric(fixture, "N1", (struct fixture_metric){"ipc", .reason = "there is no PMU"});
    fixture_finish(fixture);
    fixture_finish(begin_counting(2, 4, "N1", 2000));
    fixture_finish(job_begin_rank(3, 4, "other", 0));
    CHECK_TEXT(COUNTERS("select value, low, high, coverage, status, flags, reason from t "
                        "where name = 'instructions'"),
               "300000|||0.5|estimated|partial|"
               "only 2 of 4 ranks counted it; on rank 1: there is no PMU");
    CHECK_TEXT(METRICS("select value, low, flags from t"), "1.5||partial");
    CHECK_CONTAINS(REPORT("--view", "counters").out, "~300,000  only 2 of 4 ranks counted it");
    CHECK_CONTAINS(REPORT("--view", "metrics").out, "only 2 of 4 ranks counted it");
    CHECK_TEXT(VIEW_QUERY("select value, status from t", "--view", "metrics", "--ranks", "0,2"),
               "1.5|exact");
}

TEST(a_count_that_no_rank_has_is_missing_with_their_reason)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = job_begin_rank(rank, 2, "guest", 0);
        fixture_refusal(fixture, "N1", "cycles", "there is no PMU");
        fixture_refusal(fixture, "N1", "instructions", "there is no PMU");
        fixture_metric(fixture, "N1", ipc);
        fixture_finish(fixture);
    }
    CHECK_TEXT(COUNTERS("select distinct value, status, reason from t"),
               "|missing|there is no PMU");
    CHECK_TEXT(METRICS("select status, reason from t"), "missing|instructions: there is no PMU");
}

TEST(hosts_with_different_cores_each_have_whole_totals)
{
    fixture_finish(begin_counting(0, 3, "N1", 1000));
    fixture_finish(begin_counting(1, 3, "Zen 4", 3000));
    fixture_finish(begin_counting(2, 3, "N1", 2000));
    CHECK_TEXT(METRICS("select core, value + 0.0, status from t"), "N1|1.5|exact\nZen 4|3.0|exact");
}

TEST(functions_get_no_counts_from_ranks_whose_groups_differ)
{
    struct fixture *fixture = begin_counting(0, 2, "N1", 1000);
    skopa_value values[SKOPA_COUNTED_COUNTS + SKOPA_MAX_GROUP] = {
        {fixture_stack(fixture, "main", SKOPA_STACK_COMPLETE)},
        {1000},
        {0},
        {0},
        {1},
        {1000},
        {1000}};
    for (size_t i = SKOPA_COUNTED_COUNTS + 2; i < sizeof values / sizeof *values; i++)
        values[i].u = SKOPA_MISSING_UNSIGNED;
    for (uint64_t turn = 0; turn < 100; turn++) {
        values[SKOPA_COUNTED_TURN].u = turn;
        fixture_record(fixture, skopa_schema_counter_samples(), fixture_thread(fixture, 7, 7, NULL),
                       turn, values);
    }
    fixture_finish(fixture);
    write_multiplexed(1, 2);
    job_export();
    CHECK_TEXT(QUERY("select distinct status, reason like '%--ranks' from function_metrics"),
               "missing|1");
    SUCCEED(SKOPA("export", "run", "-e", "sqlite", "--ranks", "0", "-o", "one"));
    CHECK_TEXT(process_query("one/profile.sqlite",
                             "select value from function_metrics where name = 'instructions'"),
               "100000.0");
}

/* Returns the instructions of all its slices, though only every other one counts them. */
static uint64_t write_noisy(uint32_t rank, uint32_t count, uint64_t seed)
{
    struct fixture *fixture = job_begin_rank(rank, count, "node", 0);
    uint64_t truth = 0;
    fixture_group(fixture, "N1", 0, "cycles instructions");
    fixture_group(fixture, "N1", 1, "cycles misses");
    for (uint64_t turn = 0; turn < 100; turn++) {
        uint64_t instructions = (rank + 1) * (1000 + skopa_random_at(seed, turn) % 1000);
        truth += instructions;
        fixture_slice(fixture,
                      (struct fixture_slice){turn, turn % 2, turn / 2,
                                             .counts = {1000, turn % 2 ? 5 : instructions}});
    }
    fixture_finish(fixture);
    return truth;
}

/* Ranks in step err together, so their errors do not average out. */
TEST(intervals_hold_the_truth_whether_ranks_err_apart_or_together)
{
    enum { JOBS = 20, RANKS = 8 };
    for (int together = 0; together < 2; together++) {
        int held = 0;
        for (uint64_t job = 0; job < JOBS; job++) {
            uint64_t truth = 0;
            SUCCEED(RUN("rm", "-rf", "run"));
            for (uint32_t rank = 0; rank < RANKS; rank++)
                truth += write_noisy(rank, RANKS, job * RANKS + (together ? 0 : rank));
            held += *COUNTERS(test_format("select %llu between low + 0 and high + 0 and high - low "
                                          "< value / 8 from t where name = 'instructions'",
                                          (unsigned long long)truth)) == '1';
        }
        CHECK_BETWEEN(held, 17, JOBS);
    }
}

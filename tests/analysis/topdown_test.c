/* The top-down tree, and when it names a bottleneck. */
#include "reports.h"
#include "slice_fixture.h"

#define VIEW() REPORT("--view", "metrics").out

struct shares {
    uint64_t frontend, backend, speculation, retiring; /* in percent */
    uint64_t waver;                                    /* by which rounds differ, either way */
    uint64_t turns;
};

/* `asked` has a bit for each of the four metrics. */
static struct fixture *begin_part(struct shares shares, unsigned asked)
{
    static const char *const names[] = {"frontend_bound", "backend_bound", "bad_speculation",
                                        "retiring"};
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles e0 e1");
    fixture_group(fixture, "v1", 1, "cycles e2 e3");
    for (unsigned i = 0; i < 4; i++) {
        if (asked >> i & 1)
            fixture_metric(fixture, "v1",
                           (struct fixture_metric){names[i], test_format("100 * e%u / cycles", i),
                                                   "%", SKOPA_SECTION_TOPDOWN,
                                                   .description = test_format("Words on e%u.", i)});
    }
    for (uint64_t turn = 0; turn < shares.turns; turn++) {
        uint64_t shift = turn / 2 % 2 * 2 * shares.waver;
        uint64_t first = turn % 2 ? shares.speculation : shares.frontend + shift - shares.waver;
        uint64_t second = turn % 2 ? shares.retiring : shares.backend + shares.waver - shift;
        fixture_slice(fixture, (struct fixture_slice){
                                   turn, turn % 2, turn / 2,
                                   .counts = {100000000, first * 1000000, second * 1000000}});
    }
    return fixture;
}

static struct fixture *begin_topdown(struct shares shares)
{
    return begin_part(shares, 0xf);
}

TEST(the_largest_stall_is_the_bottleneck_even_beside_more_retiring)
{
    struct fixture *fixture = begin_topdown((struct shares){10, 30, 5, 55, 0, 40});
    fixture_metric(fixture, "v1",
                   (struct fixture_metric){"memory", "50 * e1 / cycles", "%", "caches",
                                           .parent = "backend_bound"});
    fixture_metric(fixture, "v1", (struct fixture_metric){"ratio", "e0 / e1", .section = "caches"});
    fixture_finish(fixture);
    CHECK_TEXT(VIEW(), "Top-down on v1\n"
                       "  frontend_bound   ~10.0%  9.9 to 10.1, from 50.0% of the time\n"
                       "  backend_bound    ~30.0%  29.9 to 30.1, from 50.0% of the time\n"
                       "    memory         ~15.0%  14.9 to 15.1, from 50.0% of the time\n"
                       "  bad_speculation   ~5.0%  4.9 to 5.1, from 50.0% of the time\n"
                       "  retiring         ~55.0%  54.9 to 55.1, from 50.0% of the time\n"
                       "  => the bottleneck is backend_bound, at 30.0%\n"
                       "    Words on e1.\n"
                       "\nCaches on v1\n"
                       "  ratio  ~0.333  0.333 to 0.334, from 50.0% of the time\n");
    CHECK_CONTAINS(REPORT("--format", "json").out, "\"kind\": \"bottleneck\"");
}

TEST(overlapping_intervals_name_no_bottleneck_until_the_run_is_long_enough)
{
    fixture_finish(begin_topdown((struct shares){30, 35, 5, 30, 10, 40}));
    const char *text = VIEW();
    CHECK_LACKS(text, "the bottleneck is");
    const char *advice = strstr(text, "backend_bound and frontend_bound overlap; a run about ");
    REQUIRE(advice != NULL);
    uint64_t times = strtoull(strpbrk(advice, "0123456789"), NULL, 10);
    SUCCEED(RUN("rm", "-r", "run"));
    fixture_finish(begin_topdown((struct shares){30, 35, 5, 30, 10, 40 * times}));
    CHECK_CONTAINS(VIEW(), "the bottleneck is backend_bound");
}

TEST(equal_stalls_are_called_equal)
{
    fixture_finish(begin_topdown((struct shares){30, 30, 5, 35, 10, 40}));
    CHECK_CONTAINS(VIEW(), "the two are about equal");
}

TEST(small_stalls_are_no_bottleneck)
{
    fixture_finish(begin_topdown((struct shares){2, 6, 1, 91, 0, 40}));
    CHECK_CONTAINS(VIEW(), "the core has no bottleneck");
}

TEST(a_missing_stall_leaves_the_bottleneck_open)
{
    fixture_finish(begin_topdown((struct shares){10, 30, 5, 55, 0, 1}));
    CHECK_CONTAINS(SUMMARY(), "no bottleneck can be named: bad_speculation is missing: its group");
}

TEST(a_stall_that_was_not_asked_for_may_be_the_bottleneck_if_there_is_room_for_it)
{
    fixture_finish(begin_part((struct shares){15, 50, 10, 25, 0, 40}, 0x5));
    CHECK_CONTAINS(VIEW(), "no bottleneck can be named: backend_bound was not measured");
    SUCCEED(RUN("rm", "-r", "run"));
    fixture_finish(begin_part((struct shares){15, 50, 10, 25, 0, 40}, 0x3));
    CHECK_CONTAINS(VIEW(), "the bottleneck is backend_bound");
}

TEST(a_stall_that_was_never_seen_has_the_digits_of_the_others)
{
    fixture_finish(begin_topdown((struct shares){10, 30, 0, 60, 0, 40}));
    CHECK_CONTAINS(VIEW(), " ~0.0%  0.0 to 0.1, ");
}

TEST(without_level_1_the_summary_has_no_empty_tree_and_says_why_briefly)
{
    struct fixture *fixture = begin_part((struct shares){10, 30, 5, 55, 0, 40}, 0);
    fixture_refusal(fixture, "v1", "e0", "no slots");
    fixture_metric(fixture, "v1", (struct fixture_metric){"ratio", .formula = "e2 / e3"});
    for (unsigned i = 0; i < 20; i++)
        fixture_metric(
            fixture, "v1",
            (struct fixture_metric){test_format("m%u", i), "e0", .section = SKOPA_SECTION_TOPDOWN});
    fixture_finish(fixture);
    const char *text = SUMMARY();
    CHECK_LACKS(text, "Top-down");
    CHECK_CONTAINS(text, "m3 (needs e0) and 16 more: no slots\n");
    CHECK_CONTAINS(VIEW(), "m4 (needs e0), m5 (needs e0),\n    m6 (needs e0),");
}

TEST(a_level_1_that_misses_its_sum_is_a_finding)
{
    fixture_finish(begin_topdown((struct shares){10, 60, 5, 55, 0, 40}));
    CHECK_CONTAINS(VIEW(), "note: v1: top-down level 1 adds up to 130.0%");
}

TEST(the_summary_keeps_to_a_few_of_many_counters_and_metrics)
{
    struct fixture *fixture = begin_topdown((struct shares){10, 30, 5, 55, 0, 40});
    for (unsigned i = 0; i < 20; i++) {
        fixture_group(fixture, "v1", i + 2, test_format("cycles more%u", i));
        fixture_metric(fixture, "v1",
                       (struct fixture_metric){test_format("m%u", i), .formula = "e0 / e1"});
    }
    fixture_finish(fixture);
    const char *text = SUMMARY();
    CHECK_CONTAINS(text, "=> the bottleneck is backend_bound");
    CHECK_CONTAINS(text, "and 14 more; --view metrics shows all\n");
    CHECK_CONTAINS(text, "and 23 more; --view counters shows all\n");
}

/* Mapping a device's clock to skopa's. */
#include "harness.h"
#include "pipeline/timeline.h"

TEST(one_pair_uses_the_nominal_rate_and_two_the_real_one)
{
    struct timeline timeline = {.ticks_per_second = 100000000};
    REQUIRE(timeline_add(&timeline, (struct clock_pair){500, 1000000}));
    CHECK_EQUAL(timeline_convert(&timeline, 600), 1001000);
    CHECK_EQUAL(timeline_convert(&timeline, 400), 999000);
    REQUIRE(timeline_add(&timeline, (struct clock_pair){1500, 1020000}));
    CHECK_EQUAL(timeline_convert(&timeline, 600), 1002000);
    CHECK_EQUAL(timeline_convert(&timeline, 2500), 1040000);
    REQUIRE(timeline_add(&timeline, (struct clock_pair){1400, 1030000}));
    CHECK_EQUAL(timeline_convert(&timeline, 2500), 1040000);
    CHECK(timeline_convert(&timeline, UINT64_MAX) >= 1040000);
    SKOPA_ARRAY_FREE(&timeline.pairs);
}

TEST(a_jittery_clock_never_runs_backwards_and_its_history_stays_bounded)
{
    struct timeline timeline = {.ticks_per_second = 1000000000};
    uint64_t seed = 1;
    for (uint64_t i = 1; i <= 10000; i++) {
        struct clock_pair pair = {3000 * i, 1000000 + 1000 * i + test_random(&seed) % 200};
        REQUIRE(timeline_add(&timeline, pair));
    }
    CHECK(timeline.pairs.count <= 1024);
    uint64_t previous = 0;
    uint64_t faults = 0;
    for (uint64_t ticks = 0; ticks < 31000000; ticks += 37) {
        uint64_t time = timeline_convert(&timeline, ticks);
        uint64_t truth = 1000100 + ticks / 3;
        faults += time < previous || time + 120 < truth || time > truth + 120;
        previous = time;
    }
    CHECK_EQUAL(faults, 0);
    SKOPA_ARRAY_FREE(&timeline.pairs);
}

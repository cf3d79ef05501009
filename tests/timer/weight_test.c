/* The CPU time that a timer's sample stands for. */
#include "harness.h"

#include "pcsample/timer/module/weight.h"

static uint64_t weigh(uint64_t user_ticks, uint64_t all_ticks, uint64_t exact)
{
    const struct cpu_clocks before = {100, 500, 900};
    const struct cpu_clocks now = {100 + user_ticks, 500 + all_ticks, 900 + exact};
    return weight_between(&before, &now, 16);
}

TEST(a_weight_is_the_exact_time_and_not_the_ticks)
{
    CHECK_EQUAL(weigh(4, 4, 7), 7);
    CHECK_EQUAL(weigh(8, 8, 5), 5);
    CHECK_EQUAL(weigh(8, 4, 5), 5);
}

TEST(a_weight_leaves_out_the_kernels_share)
{
    CHECK_EQUAL(weigh(4, 16, 20), 5);
    CHECK_EQUAL(weigh(0, 16, 20), 0);
}

TEST(a_sample_that_was_held_back_does_not_stand_for_all_that_time)
{
    CHECK_EQUAL(weigh(1024, 1024, 1024), 16);
}

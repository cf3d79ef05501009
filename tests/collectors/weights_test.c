/* The weights of samples on cycles, for simulated cores. Times are in microseconds. */
#include "harness.h"

#include "pcsample/weights.h"

struct core {
    struct weights weights;
    struct gaps gaps;
    uint64_t time;
};

/* Calibrated at 1000 for a period. */
static struct core make_core(void)
{
    return (struct core){.weights = {.ceiling = 1000, .varies = true}};
}

static uint64_t sample_after(struct core *core, uint64_t gap, int32_t tid)
{
    return weights_weigh(&core->weights, &core->gaps, tid, core->time += gap, 1);
}

TEST(weights_follow_a_core_that_speeds_up_and_slows_down)
{
    struct core core = make_core();
    uint64_t sum = 0;
    for (int i = 0; i < 3000; i++)
        sum += sample_after(&core, i / 1000 == 1 ? 400 : 900, 1);
    CHECK_BETWEEN(sum, 0.99 * (double)core.time, 1.01 * (double)core.time);
}

TEST(sleeps_and_traded_periods_do_not_change_the_weights)
{
    struct core core = make_core();
    static const uint64_t gaps[] = {800, 800, 50000, 800, 3000, 100, 800, 9000};
    for (size_t i = 0; i < 80; i++) {
        uint64_t weight = sample_after(&core, gaps[i % 8], 1);
        if (i >= 8)
            CHECK_EQUAL(weight, 800);
    }
}

TEST(time_in_the_kernel_is_not_taken_for_user_time)
{
    struct core core = make_core();
    for (int i = 0; i < 50; i++)
        CHECK_EQUAL(sample_after(&core, 4000, 1), 1000);
    CHECK(core.weights.capped);
}

TEST(gaps_between_different_threads_say_nothing)
{
    struct core core = make_core();
    for (int32_t i = 0; i < 50; i++)
        CHECK_EQUAL(sample_after(&core, 10, 1 + i % 2), 1000);
}

TEST(on_the_clock_the_weight_is_the_period)
{
    struct core core = {.weights = {.ceiling = 1000}};
    for (int i = 0; i < 20; i++)
        CHECK_EQUAL(sample_after(&core, 700, 1), 1000);
}

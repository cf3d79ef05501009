/* When load is shed, and what a sample weighs across a change. */
#include "harness.h"

#include "pcsample/pressure.h"

#include <skopa/util/clock.h>

#define MS SKOPA_MILLISECOND

static const struct round calm = {.length = 100 * MS};
static const struct round crowded = {.length = 100 * MS, .queue = 1000 * MS};
static const struct round losing = {.length = 100 * MS, .waited = 100 * MS, .lost = true};

static int rounds_until(struct pressure *pressure, struct round round, enum gear gear)
{
    for (int count = 1; count <= 1000; count++) {
        if (pressure_judge(pressure, round) == gear)
            return count;
    }
    return -1;
}

TEST(a_recorder_that_was_stopped_once_or_loses_now_and_then_sheds_nothing)
{
    struct pressure pressure = {.ring_time = 64 * MS};
    CHECK_EQUAL(pressure_judge(&pressure, (struct round){.length = 5000 * MS, .lost = true}),
                GEAR_FULL);
    for (int i = 0; i < 100; i++)
        CHECK_EQUAL(pressure_judge(&pressure, i % 5 == 4 ? losing : calm), GEAR_FULL);
}

TEST(stacks_give_way_first_and_the_rate_if_the_loss_or_the_crowd_stays)
{
    struct pressure pressure = {.ring_time = 64 * MS};
    CHECK_EQUAL(rounds_until(&pressure, losing, GEAR_SHALLOW), 3);
    CHECK_EQUAL(rounds_until(&pressure, losing, GEAR_SLOW), 3);
    pressure = (struct pressure){.ring_time = 64 * MS};
    CHECK_EQUAL(rounds_until(&pressure, crowded, GEAR_SHALLOW), 1);
    CHECK_EQUAL(rounds_until(&pressure, crowded, GEAR_SLOW), 100);
    CHECK_EQUAL(rounds_until(&pressure, crowded, GEAR_FULL), -1);
}

TEST(each_way_back_takes_twice_the_calm)
{
    struct pressure pressure = {.ring_time = 64 * MS};
    for (int trial = 0; trial < 9; trial++) {
        CHECK_EQUAL(pressure_judge(&pressure, crowded), GEAR_SHALLOW);
        CHECK_EQUAL(rounds_until(&pressure, calm, GEAR_FULL), 10 << (trial < 6 ? trial : 6));
    }
}

TEST(while_two_events_run_each_moment_counts_once)
{
    const struct pace paces[] = {{GEAR_SLOW, GEAR_SHALLOW, 320}, {GEAR_FULL, GEAR_SLOW, 320}};
    for (size_t i = 0; i < 2; i++) {
        uint64_t periods = 0;
        for (uint64_t time = 0; time < 960; time++) {
            for (enum gear gear = GEAR_FULL; gear < GEAR_COUNT; gear++)
                periods += time % gear_periods(gear) ? 0 : pace_of_sample(&paces[i], gear, time);
        }
        CHECK_EQUAL(periods, 960);
    }
    CHECK_BETWEEN((320 + 20) * pace_of_loss(&paces[0], 0, 960), 959.9, 960.1);
    CHECK_BETWEEN((10 + 640) * pace_of_loss(&paces[1], 0, 960), 959.9, 960.1);
    CHECK_BETWEEN(pace_of_loss(&paces[0], 400, 400), 32, 32);
}

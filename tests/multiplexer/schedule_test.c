/* The order and the lengths of turns. */
#include "common/counting/schedule.h"
#include "harness.h"

enum { TURNS = 5, ROUNDS = 20000, LENGTH = 1000000 };

TEST(every_round_has_each_turn_once_and_any_turn_is_as_likely_in_any_place)
{
    struct schedule schedule;
    REQUIRE(schedule_open(&schedule, TURNS, TURNS, LENGTH, 1));
    unsigned places[TURNS][TURNS] = {{0}};
    for (uint64_t round = 0; round < ROUNDS; round++) {
        unsigned seen = 0;
        for (size_t place = 0; place < TURNS; place++) {
            size_t turn = schedule_next(&schedule);
            seen |= 1U << turn;
            places[turn][place]++;
        }
        REQUIRE(seen == (1U << TURNS) - 1 && schedule.round == round);
    }
    /* Five standard deviations. */
    for (size_t turn = 0; turn < TURNS; turn++) {
        for (size_t place = 0; place < TURNS; place++)
            CHECK_BETWEEN(places[turn][place], 4000 - 283, 4000 + 283);
    }
    schedule_close(&schedule);
}

TEST(the_first_turn_is_any_of_those_allowed)
{
    unsigned seen = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct schedule schedule;
        REQUIRE(schedule_open(&schedule, TURNS, 3, LENGTH, seed));
        seen |= 1U << schedule_next(&schedule);
        schedule_close(&schedule);
    }
    CHECK_EQUAL(seen, 7);
}

static double mean_draw(struct schedule *schedule, uint64_t least, double expected)
{
    uint64_t sum = 0, shortest = UINT64_MAX, longest = 0;
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t length = schedule_draw(schedule, least);
        sum += length;
        shortest = length < shortest ? length : shortest;
        longest = length > longest ? length : longest;
    }
    CHECK_BETWEEN(shortest, 0.499 * expected, 0.51 * expected);
    CHECK_BETWEEN(longest, 1.49 * expected, 1.501 * expected);
    return (double)sum / ROUNDS;
}

TEST(lengths_spread_evenly_around_the_mean)
{
    struct schedule schedule;
    REQUIRE(schedule_open(&schedule, TURNS, TURNS, LENGTH, 2));
    CHECK_BETWEEN(mean_draw(&schedule, 0, LENGTH), 0.99 * LENGTH, 1.01 * LENGTH);
    CHECK_BETWEEN(mean_draw(&schedule, 4000000, 4e6), 3.96e6, 4.04e6);
    schedule_close(&schedule);
}

TEST(turns_lengthen_while_changing_them_is_dear_and_shorten_again)
{
    struct schedule schedule;
    REQUIRE(schedule_open(&schedule, TURNS, TURNS, LENGTH, 3));
    static const uint64_t costs[] = {5000, 1000000, 5000};
    for (size_t phase = 0; phase < 3; phase++) {
        double time = 0;
        for (int i = 0; i < 500; i++) {
            schedule_charge(&schedule, costs[phase]);
            time += (double)schedule_draw(&schedule, 0);
        }
        CHECK(500 * (double)costs[phase] / time < SCHEDULE_BUDGET);
        CHECK(costs[phase] > 5000 || schedule_mean(&schedule) == LENGTH);
    }
    schedule_close(&schedule);
}

TEST(turns_lengthen_at_once_when_changes_stay_dear_but_not_for_a_single_one)
{
    struct schedule schedule;
    REQUIRE(schedule_open(&schedule, TURNS, TURNS, LENGTH, 4));
    for (int i = 0; i < 100; i++)
        schedule_charge(&schedule, 5000);
    const double affordable = 1000000 / SCHEDULE_BUDGET;
    schedule_charge(&schedule, 1000000);
    CHECK((double)schedule_mean(&schedule) < affordable / 10);
    schedule_charge(&schedule, 1000000);
    CHECK((double)schedule_mean(&schedule) > affordable);
    schedule_close(&schedule);
}

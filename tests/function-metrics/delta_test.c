/* Which pairs of samples give a delta. */
#include "harness.h"

#include "common/counting/delta.h"

#include <skopa/plugin.h>

#define SLACK 50

static const struct delta_end first = {7, 2, 30, 1000, {900, 400, {5000, 70}}};
static const struct delta_end second = {7, 2, 30, 9000, {1100, 600, {5600, 73}}};

static bool pairs(struct delta_end before, struct delta_end after)
{
    uint64_t values[SKOPA_MAX_GROUP];
    return delta_between(&before, &after, SLACK, values);
}

TEST(a_thread_that_was_only_switched_out_keeps_its_delta)
{
    uint64_t values[SKOPA_MAX_GROUP];
    REQUIRE(delta_between(&first, &second, SLACK, values));
    CHECK_EQUAL(values[0], 600);
    CHECK_EQUAL(values[1], 3);
}

TEST(no_delta_spans_threads_groups_turns_or_a_loss)
{
    struct delta_end other[] = {first, first, first, {0}};
    other[0].tid++;
    other[1].group++;
    other[2].turn--;
    for (size_t i = 0; i < SKOPA_COUNT_OF(other); i++)
        CHECK(!pairs(other[i], second));
}

TEST(no_delta_spans_time_on_another_cpu_or_off_the_pmu)
{
    struct delta_end later = second;
    later.totals.enabled += SLACK;
    CHECK(pairs(first, later));
    later.totals.enabled++;
    CHECK(!pairs(first, later));
}

TEST(a_total_that_went_back_gives_no_delta)
{
    struct delta_end later = second;
    later.totals.values[1] = 69;
    CHECK(!pairs(first, later));
}

/* A recorder that the program leaves too little CPU time. */
#include "profile.h"

#include <stdlib.h>

#define BUSY_SECONDS 1.5

struct spent {
    double used;
    double others_share; /* of the two CPUs, while the threads were busy */
    const char *summary;
};

static struct spent run_starver(const char *options, int threads, const char *alone)
{
    profile_configure(test_format("pcsample: {event: cpu-clock, %s}", options));
    struct outcome outcome = SUCCEED(RUN("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh",
                                         SKOPA_RUN, WORKLOAD("starver"), test_format("%d", threads),
                                         test_format("%g", BUSY_SECONDS), alone));
    char *rest;
    double crowded = strtod(outcome.out, &rest);
    double share = 1 - crowded / (2 * BUSY_SECONDS * 1e9);
    return (struct spent){crowded + strtod(rest, NULL), share > 0 ? share : 0, outcome.err};
}

static double fact(const char *key)
{
    return NUMBER("SELECT total(value) FROM run WHERE key = '%s'", key);
}

/* Threads hand a begun period on to each other, but keep it when a stranger takes the CPU, and in
 * the end it is neither recorded nor lost. `periods` is the time of one for each thread and CPU. */
static void check_time_is_accounted_for(struct spent spent, double least_share, double periods)
{
    double recorded = NUMBER("SELECT total(weight_ns) FROM samples");
    CHECK_BETWEEN(recorded + fact("pcsample.lost_ns"),
                  least_share * spent.used - spent.others_share * periods, 1.1 * spent.used);
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) FROM functions"), 0.9 * spent.used,
                  1.1 * spent.used);
}

TEST(five_hundred_busy_threads_cost_stack_depth_and_no_time)
{
    struct spent spent = run_starver("frequency: 999", 500, "0.1");
    CHECK_CONTAINS(spent.summary, "lowered its stack size");
    check_time_is_accounted_for(spent, 0.9, 2 * 500 * 1e6);
    CHECK_EQUAL(NUMBER("SELECT count(*) - count(DISTINCT tid) FROM threads"), 0);
    CHECK(fact("pcsample.shallow_ns") > 0);
    /* Where strangers crowd the CPUs too, the load has not passed. */
    if (spent.others_share < 0.1)
        CHECK(NUMBER("SELECT avg(stack_status = 'complete') FROM (SELECT * FROM samples "
                     "ORDER BY time_ns DESC LIMIT 10)") > 0.5);
}

/* Rings that hold under 1 ms, and 25 ms of shallow stacks. */
TEST(under_lasting_loss_the_rate_is_lowered_and_the_weights_match)
{
    struct spent spent = run_starver("frequency: 8000, ring_size: 256KiB", 140, "0");
    CHECK_CONTAINS(spent.summary, "lowered its rate to 250 samples a second");
    CHECK_TEXT(QUERY("SELECT DISTINCT weight_ns FROM samples ORDER BY 1"), "125000\n4000000");
    CHECK(fact("pcsample.lost_ns") > 0 && fact("pcsample.slow_ns") > 0);
    /* Half a slow period for each thread is a tenth of this short run. */
    check_time_is_accounted_for(spent, 0.8, 2 * 140 * 4e6);
}

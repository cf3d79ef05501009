/* A recorder that the program leaves too little CPU time. */
#include "profile.h"

#include <stdlib.h>

struct spent {
    double crowded;
    double alone;
    const char *summary;
};

static struct spent run_crowd(const char *options, const char *threads, const char *busy,
                              const char *alone)
{
    profile_configure(test_format("pcsample: {event: cpu-clock, %s}", options));
    struct outcome outcome = SUCCEED(RUN("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh",
                                         SKOPA_RUN, WORKLOAD("starver"), threads, busy, alone));
    char *rest;
    double crowded = strtod(outcome.out, &rest);
    return (struct spent){crowded, strtod(rest, NULL), outcome.err};
}

static double fact(const char *key)
{
    return NUMBER("SELECT total(value) FROM run WHERE key = '%s'", key);
}

static void check_time_is_accounted_for(struct spent spent)
{
    double used = spent.crowded + spent.alone;
    double recorded = NUMBER("SELECT total(weight_ns) FROM samples");
    CHECK_BETWEEN(recorded + fact("pcsample.lost_ns") + fact("kernel_ns"), 0.9 * used, 1.1 * used);
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) FROM functions"), 0.9 * used, 1.1 * used);
}

TEST(five_hundred_busy_threads_cost_stack_depth_and_no_time)
{
    struct spent spent = run_crowd("", "500", "2", "0");
    CHECK_CONTAINS(spent.summary, "lowered its stack size");
    CHECK(fact("pcsample.shallow_ns") > 0);
    check_time_is_accounted_for(spent);
    CHECK_EQUAL(NUMBER("SELECT count(*) - count(DISTINCT tid) FROM threads"), 0);
}

/* Rings that hold 3 ms, and 50 ms of shallow stacks. */
TEST(under_lasting_loss_the_rate_is_lowered_and_the_weights_match)
{
    struct spent spent = run_crowd("frequency: 4000, ring_size: 256KiB", "60", "2", "0.4");
    CHECK_CONTAINS(spent.summary, "lowered its rate to 125 samples a second");
    CHECK_TEXT(QUERY("SELECT DISTINCT weight_ns FROM samples ORDER BY 1"), "250000\n8000000");
    CHECK(fact("pcsample.lost_ns") > 0);
    check_time_is_accounted_for(spent);
    CHECK_TEXT(QUERY("SELECT weight_ns FROM samples ORDER BY time_ns DESC LIMIT 1"), "250000");
}

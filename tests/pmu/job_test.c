/* A job on the simulated PMU, against its ranks' own outputs. */
#include "answers.h"

#include <stdlib.h>

/* `sql` may read the job's tables, and those of `a` and `b`. */
static double ask(const char *sql)
{
    return process_query_number("job/profile.sqlite",
                                test_format("ATTACH 'job/rank-0/profile.sqlite' AS a; "
                                            "ATTACH 'job/rank-1/profile.sqlite' AS b; %s",
                                            sql));
}

TEST(a_jobs_counts_are_the_sums_of_its_ranks_own)
{
    profile_configure("arm-pmu: {metrics: [ipc, l1d_cache_miss_ratio], by_function: true}");
    REQUIRE(setenv("PMI_SIZE", "2", 1) == 0);
    for (int rank = 0; rank < 2; rank++) {
        /* One rank has room for all the events, and on the other they take turns. */
        PMU_RIG_USE("neoverse-v1", rank ? "counters=2" : "counters=6", "steady");
        REQUIRE(setenv("PMI_RANK", rank ? "1" : "0", 1) == 0);
        SUCCEED(SKOPA("run", "-c", "profile.yaml", "-o", "job", "-e", "sqlite", "--", CREW, "1",
                      rank ? "0.3" : "0.1"));
    }
    SUCCEED(SKOPA("export", "job", "-e", "sqlite", "-o", "job"));
    CHECK(ask("SELECT count(*) FROM counters j JOIN a.counters x USING (name) "
              "JOIN b.counters y USING (name) WHERE j.value = x.value + y.value") == 4);
    CHECK_BETWEEN(ask("SELECT j.value / x.value FROM metrics j JOIN a.metrics x USING (name) "
                      "WHERE name = 'ipc'"),
                  0.999, 1.001);
}

/* How often a capture is appended to. */
#include "../run/ticker_run.h"
#include "pipeline/cadence.h"

#include <linux/magic.h>

#define HOUR (3600 * SKOPA_SECOND)

static unsigned count_appends(uint32_t file_system, uint64_t duration)
{
    struct cadence cadence = cadence_for_file_system(file_system);
    unsigned count = 0;
    for (uint64_t elapsed = 0; elapsed < duration; count++) {
        uint64_t interval = cadence_interval(cadence, elapsed);
        CHECK(interval < SKOPA_SECOND || interval <= elapsed / 10);
        CHECK(interval <= 30 * SKOPA_SECOND);
        elapsed += interval;
    }
    return count;
}

TEST(a_shared_file_system_gets_few_appends_and_a_kill_costs_a_tenth_at_most)
{
    CHECK_EQUAL(count_appends(EXT4_SUPER_MAGIC, HOUR), 7200);
    CHECK_BETWEEN(count_appends(NFS_SUPER_MAGIC, HOUR), 120, 170);
}

/* Each chunk is a skippable frame and a data frame, which zstd counts. The last append has two. */
static long count_chunks(const char *interval)
{
    SUCCEED(RUN(TICKER_RUN, "--force", "--set", test_format("flush_interval=%s", interval), "sleep",
                "1.2"));
    const char *listing = SUCCEED(RUN("zstd", "-lv", "out/capture.skopa")).out;
    const char *count = strstr(listing, "# Zstandard Frames: ");
    REQUIRE(count);
    return strtol(strchr(count, ':') + 1, NULL, 10);
}

TEST(a_long_flush_interval_leaves_only_the_appends_of_the_start_and_the_end)
{
    process_needs("zstd");
    CHECK_BETWEEN(count_chunks("1h"), 3, 5);
    CHECK_CONTAINS(RUN(TICKER_RUN, "--set", "flush_interval=1ms", "true").err, "100ms to 1h");
}

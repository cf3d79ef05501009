/* <skopa/ext/regions.h>. The witness asks for it before the program's first marker. */
#include "recording.h"

#define REGION "coalesce(region, 'none')"
#define TALLY_SQL "select count(*), sum(name = " REGION ") from notes"

TEST(the_innermost_region_is_the_threads_latest_of_any_category_also_after_a_fork)
{
    SUCCEED(RUN(WITNESS_RUN("markers: {roctx: on}"), WORKLOAD("nester")));
    CHECK_TEXT(query(TALLY_SQL), "12|12");
}

TEST(past_the_limit_of_depth_there_is_no_region_until_the_thread_is_back)
{
    SUCCEED(RUN(WITNESS_RUN("markers: {roctx: off}"), WORKLOAD("nester"), "descend"));
    CHECK_TEXT(query(TALLY_SQL), "32774|32774");
}

TEST(dropped_markers_and_a_handlers_leave_the_innermost_region_right)
{
    SUCCEED(RUN(WITNESS_RUN("markers: {buffer_size: 4KiB}"), WORKLOAD("nester"), "churn"));
    CHECK_TEXT(query("select sum(count) > 0 from losses where source = 'markers'"), "1");
    CHECK_TEXT(query(TALLY_SQL), "40000|40000");
}

TEST(a_run_without_markers_has_no_regions)
{
    SUCCEED(RUN(WITNESS_RUN(""), WORKLOAD("nester")));
    CHECK_TEXT(query("select count(*), count(region) from notes"), "12|0");
}

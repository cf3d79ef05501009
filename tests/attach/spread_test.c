/* Events on a process that starts threads all the while. Page faults are counted exactly, so a
 * single thread that lacks an event, or has it twice, shows. */
#include "breeder.h"
#include "subject.h"

#include "common/spread.h"

TEST(threads_born_while_attaching_get_each_event_once)
{
    struct spread_event faults = {
        .attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), .cpu = -1};
    const struct spread_event events[] = {faults, faults};
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("breeder")));
    struct spread spread;
    skopa_error error;
    REQUIRE_OK(spread_open(&spread, events, 2, subject.pid, &error), &error);
    test_write_file("stop", "");
    double expected = 2 * PAGES * subject_hear(subject, "threads");
    struct event_count before;
    struct event_count after;
    REQUIRE_OK(spread_read(&spread, &before, &error), &error);
    test_write_file("go", "");
    (void)subject_hear(subject, "touched");
    REQUIRE_OK(spread_read(&spread, &after, &error), &error);
    /* A starved machine may use up its patience, and then it must say so. */
    CHECK_BETWEEN(after.value - before.value, spread.is_doubtful ? expected / 8 : expected,
                  expected + PAGES - 1);
    spread_close(&spread);
    subject_kill(subject);
}

/* The drain, on a ring that the test fills as the kernel would: for what only an administrator
 * could make a real kernel do. Times are in microseconds, and a sample is due every 100. */
#include "harness.h"

#include "pcsample/drain.h"

static struct perf_event_mmap_page control;
static uint64_t words[512];
static uint64_t lost;

static void add_record(uint32_t type, uint64_t time)
{
    /* The time, the id and the stream id; then the trailer. */
    uint64_t record[6] = {0, time, 1, 1, 0, time};
    struct perf_event_header header = {.type = type, .size = sizeof record};
    memcpy(record, &header, sizeof header);
    memcpy((char *)words + control.data_head, record, sizeof record);
    control.data_head += sizeof record;
}

static void count_loss(skopa_stream *stream, uint64_t count, uint64_t from, uint64_t to,
                       const char *reason)
{
    (void)stream;
    CHECK(from < to);
    CHECK_CONTAINS(reason, "perf_event_max_sample_rate");
    lost += count;
}

static uint64_t the_end(const skopa_host *host)
{
    (void)host;
    return 1000000;
}

static uint64_t drain_all(void)
{
    skopa_host host = {.now = the_end};
    skopa_stream stream = {.lose = count_loss};
    struct ring ring = {.control = &control, .data = (const char *)words, .size = sizeof words};
    struct lane lane = {0};
    struct drain drain = {.host = &host,
                          .stream = &stream,
                          .rings = {.items = &ring, .count = 1},
                          .lanes = &lane,
                          .weights.ceiling = 100,
                          .tick = 4000};
    skopa_error error;
    REQUIRE_OK(drain_finish(&drain, &error), &error);
    CHECK_EQUAL(control.data_tail, control.data_head);
    return lost;
}

TEST(throttled_time_is_counted_as_the_samples_that_it_would_have_had)
{
    for (uint64_t tick = 1; tick <= 10; tick++) {
        add_record(PERF_RECORD_THROTTLE, tick * 4000 - 250);
        add_record(PERF_RECORD_UNTHROTTLE, tick * 4000);
    }
    CHECK_EQUAL(drain_all(), 25);
}

TEST(a_task_that_sleeps_or_ends_while_throttled_loses_a_tick_at_most)
{
    add_record(PERF_RECORD_THROTTLE, 1000);
    add_record(PERF_RECORD_UNTHROTTLE, 500000);
    add_record(PERF_RECORD_THROTTLE, 600000);
    CHECK_EQUAL(drain_all(), 80);
}

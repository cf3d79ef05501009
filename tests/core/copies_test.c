/* A lost chunk costs its own records, and nothing that the other chunks need of it. */
#include "fixture.h"
#include "process.h"

#define CAPTURE "run/capture.skopa"
#define PER_CHUNK 500
#define BLOCK 4096

/* All that the samples need is defined in the first chunk. Their times make each take 1 to 2 KB. */
static struct fixture *record(size_t chunks, size_t *ends)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "command", "./solver");
    encoder_notice(fixture->encoder, "", &(skopa_error){.what = "an early word"});
    fixture_event(fixture, "cycles", NULL, "there is no PMU", NULL);
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "worker");
    uint64_t seed = 1;
    uint64_t time = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        for (size_t i = 0; i < PER_CHUNK; i++)
            fixture_sample(fixture, thread, time += test_random(&seed) % MILLISECOND, "main;solve",
                           1);
        fixture_flush(fixture);
        (void)test_read_file(CAPTURE, &ends[chunk]);
    }
    return fixture;
}

static void zero(size_t from, size_t to)
{
    size_t size;
    const char *original = test_read_file(CAPTURE, &size);
    char *bytes = memcpy(test_keep(malloc(size)), original, size);
    memset(bytes + from, 0, to - from);
    test_write_bytes(CAPTURE, bytes, size);
}

static const char *query(const char *sql)
{
    if (!test_exists("run/profile.sqlite"))
        SUCCEED(SKOPA("export", "run", "-e", "sqlite"));
    return process_query("run/profile.sqlite", sql);
}

#define SAMPLES                                                                                    \
    "select pid, tid, stack_status, function, count(*) from samples join stack_frames "            \
    "using (stack_id) where depth = 1 group by 1, 2, 3, 4"

static void check_all_but(size_t lost, size_t chunks)
{
    CHECK_TEXT(query(SAMPLES), test_format("7|8|complete|main|%zu", (chunks - lost) * PER_CHUNK));
    CHECK_TEXT(query("select value from run where key = 'command'"), "./solver");
    CHECK_TEXT(query("select name, reason from counters"), "cycles|there is no PMU");
    CHECK_TEXT(query("select count(*) from notices where what = 'an early word'"), "1");
    CHECK_TEXT(query("select value from run where key = 'lost_chunks'"), test_format("%zu", lost));
    CHECK_LACKS(query("select remedy from notices"), "[lost]");
}

TEST(a_short_run_survives_the_loss_of_two_chunks_apart)
{
    size_t ends[4];
    fixture_finish(record(4, ends));
    zero(0, 1);
    zero(ends[1], ends[1] + 1);
    check_all_but(2, 4);
}

TEST(a_run_that_was_killed_survives_the_loss_of_its_first_block)
{
    size_t ends[80];
    fixture_abandon(record(80, ends));
    zero(0, BLOCK);
    size_t lost = 1;
    while (ends[lost - 1] < BLOCK)
        lost++;
    check_all_but(lost, 80);
}

TEST(what_has_no_copy_reads_as_lost_and_says_so)
{
    size_t ends[3];
    fixture_abandon(record(3, ends));
    zero(0, 1);
    CHECK_TEXT(query("select function, self_ns from functions where self_ns > 0"), "[lost]|1000");
    CHECK_CONTAINS(query("select remedy from notices"), "names that they held read [lost]");
    CHECK_CONTAINS(SKOPA("report", "run", "--thread", "worker").err, "may have lost it");
}

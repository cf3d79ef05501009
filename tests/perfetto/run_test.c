/* What the trace says of the run as a whole, and of itself. */
#include "perfetto.h"
#include "spans.h"

#include <signal.h>
#include <sys/resource.h>

#define TITLE "select name from track where name glob 'Run*'"
#define ROWS                                                                                       \
    "select t.name, s.name, ts, dur from slice s join track t on t.id = track_id order by 1, 3, 2"
#define ARGUMENTS_IN(row)                                                                          \
    "select key, display_value from slice s join track t on t.id = track_id"                       \
    " join args on args.arg_set_id = s.arg_set_id where t.name = '" row "' order by ts, key"

TEST(a_capture_with_no_records_shows_its_facts_and_an_end_marker)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "command", "./app caf\xe9");
    encoder_fact(fixture->encoder, "pcsample.method", "perf");
    encoder_number_fact(fixture->encoder, "duration_ns", 900);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {TITLE, "Run"},
                   {ROWS, "facts|./app caf\\xe9|0|900\nfacts|end of trace|900|0"},
                   {ARGUMENTS_IN("facts"), "debug.command|./app caf\\xe9\n"
                                           "debug.complete|1\n"
                                           "debug.duration_ns|900\n"
                                           "debug.pcsample_method|perf"},
                   {"select count(*) from process where pid > 0", "0"});
}

TEST(notices_losses_and_metadata_have_rows_of_their_own)
{
    static const skopa_field fields[] = {{"units", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0}};
    static const skopa_schema devices = SKOPA_SCHEMA("acme", SKOPA_SHAPE_METADATA, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_error notice;
    skopa_fail(&notice, SKOPA_ERROR_DENIED, "cannot open /dev/kfd");
    skopa_advise(&notice, "Add the device.");
    encoder_notice(fixture->encoder, "amd-gpu", &notice);
    fixture_loss(fixture, 300, "pcsample", 12, "ring full", "samples");
    fixture_event(fixture, "cycles", NULL, "no hardware counters", NULL);
    fixture_record(fixture, &devices, fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0"), 7,
                   FIXTURE_VALUES({304}));
    encoder_number_fact(fixture->encoder, "duration_ns", 900);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {TITLE, "Run (records lost)"},
                   {ROWS, "acme|acme|7|0\n"
                          "counter_events|cycles|0|0\n"
                          "facts|run|0|900\n"
                          "facts|end of trace|900|0\n"
                          "losses|12 lost|300|0\n"
                          "notices|amd-gpu: cannot open /dev/kfd|0|900"},
                   {ARGUMENTS_IN("acme"), "debug.Track|GPU 0\ndebug.units|304"},
                   {ARGUMENTS_IN("counter_events"), "debug.reason|no hardware counters"},
                   {ARGUMENTS_IN("losses"), "debug.count|12\ndebug.duration_ns|0\n"
                                            "debug.reason|ring full\ndebug.source|pcsample\n"
                                            "debug.subject|samples"},
                   {ARGUMENTS_IN("notices"), "debug.remedy|Add the device."});
}

TEST(an_incomplete_capture_says_so_in_the_title)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_sample(fixture, fixture_thread(fixture, 7, 7, "app"), 2000 * MILLISECOND, "main", 1);
    fixture_abandon(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {TITLE, "Run (INCOMPLETE)"},
                   {"select dur from slice where name glob '*incomplete*'", "2000000000"},
                   {"select count(*) from perf_sample", "1"});
}

TEST(a_thread_whose_chunk_is_damaged_keeps_its_other_samples)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "lost");
    fixture_flush(fixture);
    size_t first_chunk;
    test_read_file("run/capture.skopa", &first_chunk);
    fixture_sample(fixture, thread, 10, "main", 1);
    fixture_flush(fixture);
    fixture_sample(fixture, fixture_thread(fixture, 7, 8, "renamed"), 20, "main", 1);
    add_span(fixture, thread, "work", 30, 5);
    fixture_finish(fixture);
    size_t size;
    const char *capture = test_read_file("run/capture.skopa", &size);
    test_write_bytes("run/capture.skopa", capture + first_chunk, size - first_chunk);
    PERFETTO_CHECK(perfetto_export("run"), {TITLE, "Run (INCOMPLETE)"},
                   {"select ts from perf_sample order by ts", "10\n20"},
                   {"select ts, dur from slice where name = 'work'", "30|5"});
}

TEST(a_window_bounds_the_time_line)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_event(fixture, "cycles", NULL, NULL, NULL);
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    for (uint64_t i = 0; i < 10; i++)
        fixture_sample(fixture, thread, i * MILLISECOND, "main", 1);
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "run", "-e", "perfetto", "--from", "3ms", "--to", "6ms"));
    PERFETTO_CHECK("run/trace.pftrace",
                   {"select start_ts, end_ts from trace_bounds", "3000000|6000000"},
                   {"select name from track where name like 'Run%'", "Run (a part)"},
                   {"select ts from perf_sample order by ts", "3000000\n4000000\n5000000"},
                   {"select ts from slice where name = 'cycles'", "3000000"});
}

/* Each record makes fifty events. */
static void write_wide_counters(const char *folder, uint64_t count)
{
    skopa_field fields[50];
    skopa_value values[50] = {{0}};
    for (int i = 0; i < 50; i++)
        fields[i] =
            (skopa_field){test_format("v%d", i), NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, 0};
    const skopa_schema schema = SKOPA_SCHEMA("acme", SKOPA_SHAPE_COUNTER, fields);
    struct fixture *fixture = fixture_begin(folder);
    for (uint64_t time = 0; time < count; time++)
        fixture_record(fixture, &schema, 0, time, values);
    fixture_finish(fixture);
}

TEST(only_a_trace_past_five_million_events_gets_a_warning)
{
    write_wide_counters("small", 1000);
    CHECK_LACKS(SUCCEED(SKOPA("export", "small", "-e", "perfetto")).err, "million");
    write_wide_counters("large", 102000);
    const char *messages = SUCCEED(SKOPA("export", "large", "-e", "perfetto")).err;
    CHECK_CONTAINS(messages, "5.1 million events");
    /* With the run's own, four million events end just before 80 us. */
    CHECK_CONTAINS(messages,
                   ": skopa export large/capture.skopa -e perfetto --from 0s --to 79us -o part\n");
    CHECK(test_exists("large/trace.pftrace"));
}

TEST(a_failed_write_is_reported_and_leaves_no_trace)
{
    write_wide_counters("run", 2000);
    signal(SIGXFSZ, SIG_IGN);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, 20000}) == 0);
    struct outcome outcome = SKOPA("export", "run", "-e", "perfetto");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "file too large");
    CHECK(!test_exists("run/trace.pftrace"));
}

/* Counter tracks. */
#include "fixture.h"
#include "perfetto.h"

#include <math.h>

#define VALUES                                                                                     \
    "select name, unit, ts, value from counter join counter_track t on t.id = track_id"            \
    " order by name, ts"

TEST(each_value_field_is_a_graph_without_its_missing_values)
{
    static const skopa_field fields[] = {
        {"power", "W", SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE, 0},
        {"memory", "bytes", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, SKOPA_FIELD_OPTIONAL},
        {"drift", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_VALUE, SKOPA_FIELD_OPTIONAL},
        {"never", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE, 0},
        {"sensor", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    };
    static const skopa_schema schema = SKOPA_SCHEMA("acme", SKOPA_SHAPE_COUNTER, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id gpu = fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0");
    fixture_record(fixture, &schema, gpu, 200,
                   FIXTURE_VALUES({.real = NAN}, {UINT64_C(1) << 63}, {.i = SKOPA_MISSING_SIGNED},
                                  {.real = NAN}, {1}));
    fixture_record(
        fixture, &schema, gpu, 100,
        FIXTURE_VALUES({.real = 99.5}, {SKOPA_MISSING_UNSIGNED}, {.i = -4}, {.real = NAN}, {1}));
    encoder_number_fact(fixture->encoder, "duration_ns", 9000);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {VALUES, "GPU 0 acme.drift||100|-4\n"
                            "GPU 0 acme.memory|bytes|200|9223372036854776000\n"
                            "GPU 0 acme.power (W)||100|99.5"},
                   {"select p.name, count(*) from counter_track t"
                    " join track p on p.id = t.parent_id group by 1",
                    "GPU 0|3"});
}

TEST(graphs_are_apart_by_name_unit_and_track)
{
    static const skopa_field fields[] = {
        {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
        {"unit", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_UNIT, 0},
        {"value", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE, 0},
    };
    static const skopa_schema schema = SKOPA_SCHEMA("acme", SKOPA_SHAPE_COUNTER, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id process = fixture_process(fixture, 7, 0, "app", NULL);
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "worker");
    const struct {
        skopa_track_id track;
        const char *name, *unit;
    } records[] = {{0, "busy", "ns"},      {0, "busy", "%"},         {0, "caf\xe9", NULL},
                   {process, "rss", NULL}, {thread, "rss", "count"}, {0, "busy", "ns"}};
    for (uint64_t i = 0; i < sizeof records / sizeof records[0]; i++)
        fixture_record(fixture, &schema, records[i].track, i,
                       FIXTURE_VALUES(fixture_text(fixture, records[i].name),
                                      fixture_text(fixture, records[i].unit), {10 * i}));
    fixture_finish(fixture);
    PERFETTO_CHECK(
        perfetto_export("run"),
        {VALUES, "busy|ns|0|0\nbusy|ns|5|50\nbusy (%)||1|10\ncaf\\xe9||2|20\nrss||3|30\n"
                 "rss|count|4|40"},
        {"select count(*) from counter_track", "5"},
        {"select pid, t.name from process_counter_track t join process using (upid)", "7|rss"},
        {"select tid, t.name from thread_counter_track t join thread using (utid)", "8|rss"});
}

TEST(amounts_are_raw_and_drop_to_zero_only_before_a_long_gap)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_reading(fixture, "steady", 700, 100, 11, 100, 50);
    fixture_reading(fixture, "steady", 801, 100, SKOPA_MISSING_UNSIGNED, 100, 0);
    fixture_reading(fixture, "steady", 901, 9, 12, 9, 9);
    fixture_reading(fixture, "paused", 0, 100, 21, 100, 100);
    fixture_reading(fixture, "paused", 500, 100, 22, 100, 100);
    fixture_reading(fixture, "unread", 0, 100, 31, 100, 100);
    fixture_reading(fixture, "unread", 100, 100, SKOPA_MISSING_UNSIGNED, 100, 0);
    encoder_number_fact(fixture->encoder, "duration_ns", 1000);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {VALUES, "paused||0|21\npaused||100|0\npaused||500|22\npaused||600|0\n"
                            "steady||700|11\nsteady||901|12\n"
                            "unread||0|31\nunread||200|0"},
                   {"select start_ts, end_ts from trace_bounds", "0|1000"});
}

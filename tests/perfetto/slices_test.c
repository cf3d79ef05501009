/* Slices and instants, with their arguments and arrows. */
#include "perfetto.h"
#include "spans.h"

#include <math.h>

#define SPANS "from slice where category = 'spans'"

TEST(nested_abutting_and_empty_slices_keep_their_times)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    /* In no useful order: a collector writes a slice when it ends, or later. */
    add_span(fixture, thread, "after", 500, 100);
    add_span(fixture, thread, "second", 300, 200);
    add_span(fixture, thread, "empty at the end", 500, 0);
    add_span(fixture, thread, "empty within", 200, 0);
    add_span(fixture, thread, "first", 100, 200);
    add_span(fixture, thread, "twin", 100, 200);
    add_span(fixture, thread, "outer", 100, 400);
    add_span(fixture, thread, "empty alone", 700, 0);
    add_span(fixture, thread, "at zero", 0, 100);
    add_span(fixture, thread, "open", 800, NEVER_ENDED);
    add_span(fixture, thread, NULL, 810, 10);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select name, ts, dur, depth " SPANS " order by ts, depth",
                    "at zero|0|100|0\n"
                    "outer|100|400|0\n"
                    "first|100|200|1\n"
                    "twin|100|200|2\n"
                    "empty within|200|0|3\n"
                    "second|300|200|1\n"
                    "after|500|100|0\n"
                    "empty at the end|500|0|1\n"
                    "empty alone|700|0|0\n"
                    "open|800|-1|0\n"
                    "spans|810|10|1"},
                   {"select distinct tid from slice join thread_track t on t.id = track_id"
                    " join thread using (utid)",
                    "7"},
                   {"select count(distinct track_id) " SPANS, "1"});
}

TEST(overlapping_slices_go_in_lanes_of_one_row)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id gpu = fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0");
    skopa_track_id tracks[] = {fixture_track(fixture, SKOPA_TRACK_QUEUE, gpu, 1, NULL),
                               fixture_thread(fixture, 7, 8, "worker"), 0};
    for (uint64_t i = 0; i < 3; i++) {
        add_span(fixture, tracks[i], "a", 1000 * i + 100, 200);
        add_span(fixture, tracks[i], "b", 1000 * i + 200, 200);
        add_span(fixture, tracks[i], "in b", 1000 * i + 320, 30);
        add_span(fixture, tracks[i], "c", 1000 * i + 400, 100);
    }
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select s.name, ts, dur, depth, t.name, coalesce(p.name, tid)"
                    " from slice s join track t on t.id = track_id"
                    " left join track p on p.id = t.parent_id"
                    " left join thread_track tt on tt.id = t.id left join thread using (utid)"
                    " where category = 'spans' order by ts",
                    "a|100|200|0|queue 1|GPU 0\n"
                    "b|200|200|0|queue 1|GPU 0\n"
                    "in b|320|30|1|queue 1|GPU 0\n"
                    "c|400|100|0|queue 1|GPU 0\n"
                    "a|1100|200|0||8\n"
                    "b|1200|200|0|worker 8 (overlap)|8\n"
                    "in b|1320|30|1|worker 8 (overlap)|8\n"
                    "c|1400|100|0||8\n"
                    "a|2100|200|0|spans|Run\n"
                    "b|2200|200|0|spans|Run\n"
                    "in b|2320|30|1|spans|Run\n"
                    "c|2400|100|0|spans|Run"},
                   {"select count(distinct track_id) " SPANS, "6"});
}

#define MISTIMED "select count(*), sum(name != ts || '+' || dur) " SPANS

static void add_self_describing_span(struct fixture *fixture, skopa_track_id track, unsigned time,
                                     unsigned duration)
{
    add_span(fixture, track, test_format("%u+%u", time, duration), time, duration);
}

TEST(random_slices_with_many_ties_keep_their_times)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id tracks[] = {fixture_track(fixture, SKOPA_TRACK_QUEUE, 0, 1, NULL),
                               fixture_thread(fixture, 7, 7, "app")};
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        unsigned time = (unsigned)(test_random(&seed) % 3000);
        unsigned duration = (unsigned)(test_random(&seed) % (i % 10 ? 5 : 900));
        add_self_describing_span(fixture, tracks[test_random(&seed) % 2], time, duration);
    }
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {MISTIMED, "20000|0"});
}

TEST(lanes_are_used_again_when_hundreds_of_slices_overlap)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id queue = fixture_track(fixture, SKOPA_TRACK_QUEUE, 0, 1, NULL);
    for (unsigned i = 0; i < 10000; i++)
        add_self_describing_span(fixture, queue, i, 300);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {MISTIMED, "10000|0"},
                   {"select count(distinct track_id) between 300 and 330 " SPANS, "1"});
}

TEST(slices_nested_deeper_than_perfetto_allows_are_all_there)
{
    static const skopa_schema marks = {sizeof marks,       SKOPA_SHAPE_INSTANT, "marks", NULL, 0,
                                       sizeof(skopa_field)};
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    for (unsigned i = 0; i < 600; i++)
        add_self_describing_span(fixture, thread, i, 2000 - 2 * i);
    fixture_record(fixture, &marks, thread, 1000, NULL);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {MISTIMED, "600|0"},
                   {"select name, ts, dur from slice where category = 'marks'", "marks|1000|0"});
}

#define ARGUMENTS_OF(name)                                                                         \
    "select key, coalesce(int_value, real_value, string_value) from slice join args"               \
    " using (arg_set_id) where name = '" name "' order by key"

TEST(fields_become_arguments_unless_missing)
{
    static const skopa_field fields[] = {
        {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
        {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, 0},
        {"bytes", "bytes", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, SKOPA_FIELD_OPTIONAL},
        {"offset", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_NONE, SKOPA_FIELD_OPTIONAL},
        {"ratio", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_NONE, 0},
        {"text", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE, 0},
        {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
    };
    static const skopa_schema slices = SKOPA_SCHEMA("acme_calls", SKOPA_SHAPE_SLICE, fields);
    static const skopa_schema instants = SKOPA_SCHEMA("acme_marks", SKOPA_SHAPE_INSTANT, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    fixture_record(fixture, &slices, thread, 10,
                   FIXTURE_VALUES(fixture_text(fixture, "full"), {5}, {UINT64_C(1) << 40},
                                  {.i = -3}, {.real = 0.25}, fixture_text(fixture, "a \"b\" \xff"),
                                  {fixture_stack(fixture, "main;solve", SKOPA_STACK_CUT)}));
    skopa_stack_id deep = 0;
    for (int i = 0; i < 100; i++) {
        skopa_frame_info frame = {.size = sizeof frame, .function = "f"};
        deep = encoder_stack(fixture->encoder, deep, encoder_frame(fixture->encoder, &frame),
                             SKOPA_STACK_COMPLETE);
    }
    fixture_record(fixture, &slices, thread, 15,
                   FIXTURE_VALUES(fixture_text(fixture, "deep"), {5}, {0}, {0}, {0}, {0}, {deep}));
    fixture_record(fixture, &instants, thread, 20,
                   FIXTURE_VALUES(fixture_text(fixture, "bare"), {9}, {SKOPA_MISSING_UNSIGNED},
                                  {.i = SKOPA_MISSING_SIGNED}, {.real = NAN}, {0}, {0}));
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select category, name, ts, dur from slice where category glob 'acme*'",
                    "acme_calls|full|10|5\nacme_calls|deep|15|5\nacme_marks|bare|20|0"},
                   {ARGUMENTS_OF("full"), "debug.bytes|1099511627776\n"
                                          "debug.offset|-3\n"
                                          "debug.ratio|0.25\n"
                                          "debug.stack|solve <- main <- [cut]\n"
                                          "debug.text|a \"b\" \\xff"},
                   {ARGUMENTS_OF("bare"), "debug.duration_ns|9"},
                   {"select substr(extract_arg(arg_set_id, 'debug.stack'), 63 * 5 + 1)"
                    " from slice where name = 'deep'",
                    "f <- [36 more]"});
}

TEST(each_flow_is_one_arrow_even_when_its_end_comes_first)
{
    static const skopa_field fields[] = {
        {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
        {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, 0},
        {"cause", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_FLOW_IN, 0},
        {"effect", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_FLOW_OUT, 0},
    };
    static const skopa_schema slices = SKOPA_SCHEMA("acme_work", SKOPA_SHAPE_SLICE, fields);
    static const skopa_schema instants = SKOPA_SCHEMA("acme_marks", SKOPA_SHAPE_INSTANT, fields);
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    skopa_track_id queue = fixture_track(fixture, SKOPA_TRACK_QUEUE, 0, 1, NULL);
    const struct {
        const skopa_schema *schema;
        const char *name;
        skopa_track_id track;
        uint64_t time, cause, effect;
    } records[] = {
        {&slices, "launch", thread, 100, 0, 1},
        {&slices, "kernel", queue, 200, 1, UINT64_C(1) << 63},
        {&instants, "done", thread, 300, UINT64_C(1) << 63, 0},
        {&slices, "skewed kernel", queue, 400, 3, 0},
        {&slices, "late launch", thread, 401, 0, 3},
        {&slices, "launch of a lost kernel", thread, 500, 0, 4},
        {&slices, "kernel of a lost launch", queue, 600, 5, 0},
    };
    for (size_t i = 0; i < sizeof records / sizeof records[0]; i++)
        fixture_record(fixture, records[i].schema, records[i].track, records[i].time,
                       FIXTURE_VALUES(fixture_text(fixture, records[i].name), {10},
                                      {records[i].cause}, {records[i].effect}));
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select o.name, i.name from flow join slice o on o.id = slice_out"
                    " join slice i on i.id = slice_in order by o.ts",
                    "launch|kernel\nkernel|done\nskewed kernel|late launch"});
}

TEST(the_longest_names_and_the_latest_times_load)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    char *name = test_keep(calloc(1, SKOPA_MAX_STRING + 1));
    memset(name, 0xfe, SKOPA_MAX_STRING);
    add_span(fixture, thread, name, 1, 1);
    add_span(fixture, thread, "endless", 5, UINT64_MAX - 1);
    add_span(fixture, thread, "far off", UINT64_MAX - 1, 5);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select substr(name, 1, 8), length(name), ts, dur " SPANS " order by ts",
                    "\\xfe\\xfe|262140|1|1\nendless|7|5|-1\nfar off|7|9223372036854775807|-1"});
}

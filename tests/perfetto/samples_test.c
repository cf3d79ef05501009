/* Samples and their stacks. */
#include "fixture.h"
#include "perfetto.h"

#define SAMPLES                                                                                    \
    PERFETTO_WITH_STACKS "select ts, p.name, t.name, text from perf_sample"                        \
                         " join stack_text using (callsite_id) join thread t using (utid)"         \
                         " join process p using (upid) order by ts"
#define NOTICES                                                                                    \
    "select s.name from slice s join track t on t.id = track_id where t.name = 'notices'"

static void add_sample(struct fixture *fixture, skopa_track_id thread, uint64_t time,
                       skopa_stack_id stack)
{
    fixture_record(fixture, skopa_schema_samples(), thread, time,
                   FIXTURE_VALUES({stack}, {1000}, {5000}));
}

TEST(samples_keep_their_threads_and_stacks)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_process(fixture, 7, 0, "app", NULL);
    skopa_track_id first = fixture_thread(fixture, 7, 7, "app");
    skopa_track_id worker = fixture_thread(fixture, 7, 8, "worker");
    fixture_sample(fixture, worker, 20, "main;f<A, B>(char const*);dot~", 1001);
    fixture_sample(fixture, first, 0, "main;/usr/lib/libm.so.6!exp", 999);
    fixture_sample(fixture, first, 30, "main;[vdso]!caf\xe9", 1000);
    add_sample(fixture, first, 40, fixture_stack(fixture, "main;deep", SKOPA_STACK_CUT));
    add_sample(fixture, first, 50, fixture_stack(fixture, "main;deep", SKOPA_STACK_JOINED));
    add_sample(fixture, first, 60, 0);
    skopa_frame_info frame = {.size = sizeof frame,
                              .function = "built",
                              .module = "/opt/built.so",
                              .build_id = "00ff10abcdef0123456789abcdef0123456789ab",
                              .address = 4096};
    add_sample(fixture, worker, 70,
               encoder_stack(fixture->encoder, 0, encoder_frame(fixture->encoder, &frame),
                             SKOPA_STACK_COMPLETE));
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {SAMPLES, "0|app|app|main;exp\n"
                             "20|app|worker|main;f<A, B>(char const*);dot\n"
                             "30|app|app|main;caf\\xe9\n"
                             "40|app|app|[cut];main;deep\n"
                             "50|app|app|main;deep\n"
                             "60|app|app|[unknown]\n"
                             "70|app|worker|built"},
                   {"select f.name, rel_pc, m.name, build_id from stack_profile_frame f"
                    " join stack_profile_mapping m on m.id = mapping"
                    " where m.name not in ('/opt/app', '') order by 1",
                    "built|4096|/opt/built.so|00ff10abcdef0123456789abcdef0123456789ab\n"
                    "caf\\xe9|64|/[vdso]|\n"
                    "exp|48|/usr/lib/libm.so.6|"},
                   {NOTICES, ""});
}

TEST(other_samples_stay_out_of_the_cpu_flame_graph)
{
    static const skopa_field fields[] = {{"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0}};
    static const skopa_schema schema = SKOPA_SCHEMA("acme", SKOPA_SHAPE_SAMPLE, fields);
    struct fixture *fixture = fixture_begin("run");
    fixture_process(fixture, 7, 0, "app", NULL);
    skopa_track_id worker = fixture_thread(fixture, 7, 8, "worker");
    skopa_track_id gpu = fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0");
    skopa_track_id queue = fixture_track(fixture, SKOPA_TRACK_QUEUE, gpu, 1, NULL);
    skopa_stack_id stack = fixture_stack(fixture, "gemm;line", SKOPA_STACK_COMPLETE);
    add_sample(fixture, worker, 1, stack);
    fixture_record(fixture, &schema, worker, 2, FIXTURE_VALUES({stack}));
    fixture_record(fixture, &schema, queue, 3, FIXTURE_VALUES({stack}));
    fixture_record(fixture, &schema, gpu, 4, FIXTURE_VALUES({stack}));
    fixture_record(fixture, &schema, 0, 5, FIXTURE_VALUES({stack}));
    add_sample(fixture, gpu, 6, stack);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {SAMPLES, "1|app|worker|gemm;line\n"
                             "2|acme: app 7|acme: worker 8|[acme];gemm;line\n"
                             "3|acme: GPU 0|acme: queue 1|[acme];gemm;line\n"
                             "4|acme: GPU 0|acme: GPU 0|[acme];gemm;line\n"
                             "5|acme: run|acme: run|[acme];gemm;line\n"
                             "6|samples: GPU 0|samples: GPU 0|gemm;line"},
                   {"select count(*) from process where pid > 4194304", "4"});
}

TEST(unequal_weights_get_a_notice_in_the_trace)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    /* As when the rate is halved for the second half of a run. */
    for (uint64_t i = 0; i < 30; i++)
        fixture_sample(fixture, thread, i, "main", i < 20 ? 1000 : 2000);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {"select count(*) from perf_sample", "30"},
                   {NOTICES, "perfetto: the flame graph counts all samples alike, but their "
                             "weight_ns runs from 1000 to 2000"},
                   {"select name from track where name glob 'Run*'", "Run (see notices)"});
}

TEST(many_stacks_and_the_deepest_span_compressed_packets)
{
    struct fixture *fixture = fixture_begin("run");
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    for (unsigned i = 0; i < 40000; i++)
        fixture_sample(fixture, thread, i, test_format("main;f%u", i % 15000), 1000);
    skopa_frame_info frame = {.size = sizeof frame, .function = "recurse"};
    skopa_stack_id deep = 0;
    for (int i = 0; i < SKOPA_MAX_STACK_DEPTH; i++)
        deep = encoder_stack(fixture->encoder, deep, encoder_frame(fixture->encoder, &frame),
                             SKOPA_STACK_COMPLETE);
    add_sample(fixture, thread, 40000, deep);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select depth, count(*), sum(name = 'f' || (ts % 15000)) from perf_sample"
                    " join stack_profile_callsite c on c.id = callsite_id"
                    " join stack_profile_frame f on f.id = frame_id group by 1 order by 1",
                    "1|40000|40000\n65534|1|0"});
}

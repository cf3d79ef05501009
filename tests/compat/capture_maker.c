/* Each part is a chunk of its own. */
#include "capture_maker.h"

#include "gpu_counter_fixture.h"
#include "pc_fixture.h"
#include "slice_fixture.h"

#include <skopa/plugin.h>
#include <skopa/threads.h>

#include <math.h>

#define MS MILLISECOND
#define NONE SKOPA_MISSING_UNSIGNED
#define TEXT(text) fixture_text(fixture, text)
#define THREAD(tid) fixture_thread(fixture, 7, tid, NULL)
#define PROCESS fixture_process(fixture, 7, 0, NULL, NULL)
#define STACK(frames)                                                                              \
    {                                                                                              \
        fixture_stack(fixture, frames, SKOPA_STACK_COMPLETE)                                       \
    }
#define ADD(schema, track, time, ...)                                                              \
    fixture_record(fixture, schema, track, time, FIXTURE_VALUES(__VA_ARGS__))

static void add_start(struct fixture *fixture)
{
    encoder_fact(fixture->encoder, "command", "./solver --size 4");
    encoder_fact(fixture->encoder, "pid", "7");
    encoder_fact(fixture->encoder, "skopa_version", "1.0.0");
    encoder_fact(fixture->encoder, "cpu_count", "4");
    encoder_fact(fixture->encoder, "collectors", "pcsample,threads,markers,cpu-perf,amd-gpu,acme");
    encoder_fact(fixture->encoder, "program_start_ns", "0");
    encoder_fact(fixture->encoder, "acme.mode", "replaced later");
    encoder_notice_about(fixture->encoder, "acme", "sensors",
                         &(skopa_error){.what = "one fan is mute", .remedy = "Ask it kindly."});
    fixture_process(fixture, 7, 1, "solver", "./solver --size 4");
    fixture_process(fixture, 9, 7, "helper", "helper");
    fixture_thread(fixture, 7, 7, "solver");
    fixture_thread(fixture, 7, 8, "renamed later");
}

static void add_samples(struct fixture *fixture)
{
    const skopa_frame_info frame = {.size = sizeof frame,
                                    .function = "grid::sweep(int)",
                                    .symbol = "_ZN4grid5sweepEi",
                                    .module = "/opt/lib/libgrid.so",
                                    .build_id = "0123abcd",
                                    .file = "grid.cpp",
                                    .address = 0x1234,
                                    .line = 56};
    const skopa_stack_id sweep =
        encoder_stack(fixture->encoder, fixture_stack(fixture, "main;solve", SKOPA_STACK_COMPLETE),
                      encoder_frame(fixture->encoder, &frame), 0);
    const skopa_stack_id step = fixture_stack(fixture, "start;work;step~", SKOPA_STACK_JOINED);
    const skopa_stack_id copy = fixture_stack(fixture, "libc.so.6!memcpy", SKOPA_STACK_CUT);
    for (uint64_t i = 0; i < 60; i++)
        ADD(skopa_schema_samples(), THREAD(7), i * 10 * MS, {sweep}, {10 * MS}, {2});
    for (uint64_t i = 0; i < 30; i++)
        ADD(skopa_schema_samples(), THREAD(8), i * 10 * MS, {i < 20 ? step : copy}, {10 * MS},
            {NONE});
    fixture_cpu_time(fixture, 0, 1000 * MS, 1000 * MS);
    fixture_loss(fixture, 700 * MS, "pcsample", 3, "the ring was full", "samples");
}

/* In each turn the first thread is sampled 10 times in `solve`, at the whole program's rates. */
static void add_turn(struct fixture *fixture, uint64_t turn)
{
    const uint64_t count = turn % 2 ? 600 : 2000;
    fixture_slice(fixture, (struct fixture_slice){.turn = turn,
                                                  .group = turn % 2,
                                                  .round = turn / 2,
                                                  .counts = {10000, 10 * count, NONE}});
    for (uint64_t i = 0; turn < 20 && i < 10; i++) {
        skopa_value values[SKOPA_MAX_FIELDS] = {
            STACK("main;solve"), {1000}, {turn % 2}, {turn}, {i ? MS : NONE}};
        for (size_t j = 0; j < SKOPA_MAX_GROUP; j++)
            values[SKOPA_COUNTED_COUNTS + j].u = i == 0 || j > 1 ? NONE : j ? count : 1000;
        fixture_record(fixture, skopa_schema_counter_samples(), THREAD(7),
                       turn * FIXTURE_SLICE + i * MS, values);
    }
}

static void add_counters(struct fixture *fixture)
{
    static const struct fixture_metric metrics[] = {
        {"ipc", "instructions / cycles", .description = "instructions in a cycle"},
        {"backend_bound", "100 * stalls / cycles", "%", .section = SKOPA_SECTION_TOPDOWN},
        {"retiring", "100 - 100 * stalls / cycles", "%", .section = SKOPA_SECTION_TOPDOWN},
        {"memory_bound", .parent = "backend_bound", .reason = "this core lacks its events"}};
    fixture_event(fixture, "page-faults", NULL, NULL, "user mode only");
    fixture_refusal(fixture, "core", "branches", "this core lacks it");
    fixture_refusal(fixture, "core", "cycles", NULL);
    fixture_refusal(fixture, "core", "instructions", NULL);
    fixture_refusal(fixture, "core", "stalls", NULL);
    fixture_group(fixture, "core", 0, "cycles instructions");
    fixture_group(fixture, "core", 1, "cycles stalls");
    for (size_t i = 0; i < SKOPA_COUNT_OF(metrics); i++)
        fixture_metric(fixture, "core", metrics[i]);
    for (uint64_t half = 0; half < 2; half++)
        fixture_reading(fixture, "page-faults", half * 500 * MS, 500 * MS, 100, MS, MS);
    for (uint64_t turn = 0; turn < 100; turn++)
        add_turn(fixture, turn);
}

static void add_threads(struct fixture *fixture)
{
    const skopa_schema *states = skopa_schema_thread_states();
    ADD(states, THREAD(7), 0, TEXT(SKOPA_STATE_RUNNING), {700 * MS}, {2}, {0});
    ADD(states, THREAD(7), 700 * MS, TEXT(SKOPA_STATE_WAITING), {300 * MS}, {NONE}, {0});
    ADD(states, THREAD(8), 0, TEXT(SKOPA_STATE_RUNNING), {300 * MS}, {3}, {0});
    ADD(states, THREAD(8), 300 * MS, TEXT(SKOPA_STATE_RUNNABLE), {100 * MS}, {NONE}, {0});
    ADD(states, THREAD(8), 400 * MS, TEXT(SKOPA_STATE_UNKNOWN), {600 * MS}, {NONE}, {0});
    ADD(skopa_schema_waits(), THREAD(7), 700 * MS, TEXT(SKOPA_WAIT_FOR_LOCK), {300 * MS},
        TEXT("futex"), STACK("main;gather"), {300 * MS}, {0});
    ADD(skopa_schema_process_memory(), PROCESS, 500 * MS, {1 << 20});
    ADD(skopa_schema_process_io(), PROCESS, 0, {1000 * MS}, {11}, {12}, {13}, {14}, {0});
    fixture_thread(fixture, 7, 8, "worker");
}

static void add_markers(struct fixture *fixture)
{
    const skopa_schema *regions = skopa_schema_regions();
    ADD(regions, THREAD(7), 100 * MS, TEXT("inner"), {100 * MS}, TEXT("skopa"), {1}, {0});
    ADD(regions, THREAD(7), 0, TEXT("outer"), {500 * MS}, TEXT("skopa"), {0}, {0});
    ADD(regions, THREAD(8), 900 * MS, TEXT("unended"), {NONE}, TEXT("nvtx"), {NONE}, {1});
    ADD(skopa_schema_marks(), THREAD(7), 250 * MS, TEXT("caf\xc3\xa9 \xff"), TEXT("roctx"));
    ADD(skopa_schema_mark_counters(), PROCESS, 260 * MS, TEXT("residual"), {.real = 0.125});
}

static void add_gpu_work(struct fixture *fixture)
{
    const skopa_track_id gpu = fixture_gpu(fixture, 0);
    fixture_gpu_event(fixture, 0, "HIT", NULL, NULL, NULL);
    fixture_gpu_event(fixture, 0, "MISS", NULL, NULL, NULL);
    fixture_gpu_event(fixture, 0, "hit_rate", "%", "100 * HIT / (HIT + MISS)", NULL);
    for (uint64_t call = 1; call <= 3; call++) {
        const struct fixture_work work = {
            call < 3 ? "gemm" : "relu", call * 100 * MS, 40 * MS, .queue = 1, .call = call,
            .region = "outer"};
        fixture_call(fixture, "hipLaunchKernel", SKOPA_CALL_KIND_LAUNCH, work.start - MS, MS, call);
        fixture_launch(fixture, work.name, work.start - MS, call);
        fixture_kernel(fixture, work);
        fixture_gpu_reading(fixture, work, "HIT", 30);
        fixture_gpu_reading(fixture, work, "MISS", 10);
    }
    FIXTURE_COPY(fixture, .start = 50 * MS, .duration = 10 * MS, .device = FIXTURE_HOST,
                 .bytes = 4096, .call = 4);
    ADD(skopa_schema_gpu_allocations(), THREAD(8), 40 * MS, TEXT("allocate"), {0}, {0x7000}, {4096},
        {NONE});
    ADD(skopa_schema_gpu_memory(), gpu, 40 * MS, TEXT("solver"), {4096}, {7}, {0});
    ADD(skopa_schema_gpu_telemetry(), gpu, 45 * MS, TEXT("power"), {.real = 87.5}, TEXT("W"), {0});
    fixture_omission(fixture, "GPU work", "kernels were filtered");
    fixture_sampling(fixture, "stochastic", 1048576, "cycles");
    FIXTURE_WAVE(fixture, "relu", 0x100, "v_max", 30, 6, .issued_type = "VALU", .time = 310 * MS);
    FIXTURE_WAVE(fixture, "relu", 0x108, "s_waitcnt", 31, 2, "waitcnt", .time = 320 * MS);
}

static const skopa_field job_fields[] = {
    SKOPA_FIELD("name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME),
    SKOPA_FIELD("took", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION),
    SKOPA_FIELD("arrival", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_FLOW_IN),
    SKOPA_FIELD("unselected", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_UNSELECTED)};
static const skopa_field order_fields[] = {
    SKOPA_FIELD("departure", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_FLOW_OUT),
    SKOPA_FIELD("origin", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_NONE)};
static const skopa_field level_fields[] = {
    SKOPA_FIELD("most", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_VALUE),
    {"drift", NULL, SKOPA_TYPE_SIGNED, SKOPA_ROLE_VALUE, SKOPA_FIELD_OPTIONAL},
    SKOPA_FIELD("heat", NULL, SKOPA_TYPE_REAL, SKOPA_ROLE_VALUE),
    SKOPA_FIELD("unit", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_UNIT)};
static const skopa_field sample_fields[] = {
    SKOPA_FIELD("stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK),
    SKOPA_FIELD("size", "bytes", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_WEIGHT)};
static const skopa_field setting_fields[] = {
    SKOPA_FIELD("text", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NONE)};

static const skopa_schema jobs = SKOPA_SCHEMA("acme_jobs", SKOPA_SHAPE_SLICE, job_fields);
static const skopa_schema orders = SKOPA_SCHEMA("acme_orders", SKOPA_SHAPE_INSTANT, order_fields);
static const skopa_schema levels = SKOPA_SCHEMA("acme_levels", SKOPA_SHAPE_COUNTER, level_fields);
static const skopa_schema heap = SKOPA_SCHEMA("acme_heap", SKOPA_SHAPE_SAMPLE, sample_fields);
static const skopa_schema settings =
    SKOPA_SCHEMA("acme_settings", SKOPA_SHAPE_METADATA, setting_fields);

static void add_vendors(struct fixture *fixture)
{
    const uint64_t arrow = skopa_flow_base("acme") + 1;
    const skopa_track_id row = fixture_track(fixture, SKOPA_TRACK_GROUP, 0, 1, "Acme");
    ADD(&orders, THREAD(7), 400 * MS, {arrow}, STACK("main;submit"));
    ADD(&jobs, row, 410 * MS, TEXT("grind"), {20 * MS}, {arrow}, {0});
    ADD(&levels, row, 420 * MS, {UINT64_MAX}, {.i = -5}, {.real = -2.5}, TEXT("K"));
    ADD(&levels, row, 415 * MS, {0}, {.i = SKOPA_MISSING_SIGNED}, {.real = NAN}, TEXT(NULL));
    ADD(&heap, THREAD(7), 430 * MS, STACK("main;grow"), {64});
    encoder_fact(fixture->encoder, "acme.mode", "fast");
}

/* It packs so well that its chunk needs padding. */
static void add_long_text(struct fixture *fixture)
{
    ADD(&settings, 0, 0, TEXT(test_format("%060000d", 1)));
}

static void add_parts(struct fixture *fixture)
{
    void (*const parts[])(struct fixture *) = {add_start,   add_samples,  add_counters,
                                               add_threads, add_markers,  add_gpu_work,
                                               add_vendors, add_long_text};
    for (size_t i = 0; i < SKOPA_COUNT_OF(parts); i++) {
        parts[i](fixture);
        fixture_flush(fixture);
    }
}

static void finish(struct fixture *fixture)
{
    encoder_fact(fixture->encoder, "exit_status", "0");
    encoder_number_fact(fixture->encoder, "duration_ns", 1000 * MS);
    encoder_number_fact(fixture->encoder, "user_ns", 950 * MS);
    encoder_number_fact(fixture->encoder, "kernel_ns", 50 * MS);
    encoder_number_fact(fixture->encoder, "max_rss_bytes", 1 << 20);
    fixture_finish(fixture);
}

void make_run(const char *folder)
{
    struct fixture *fixture = fixture_begin(folder);
    encoder_fact(fixture->encoder, "host", "node");
    encoder_number_fact(fixture->encoder, "start_unix_ns", FIXTURE_EPOCH);
    encoder_fact(fixture->encoder, "selection", "the first second");
    add_parts(fixture);
    ADD(skopa_schema_selection(), 0, 0, {1000 * MS});
    finish(fixture);
}

void make_job(const char *folder)
{
    for (uint32_t rank = 0; rank < 3; rank++) {
        struct fixture *fixture = fixture_begin_rank(folder, rank, 3, 100 * MS * rank);
        encoder_fact(fixture->encoder, "host", rank ? "node-b" : "node-a");
        encoder_fact(fixture->encoder, "job", "42");
        encoder_number_fact(fixture->encoder, "clock_error_ns", MS);
        add_parts(fixture);
        (rank < 2 ? finish : fixture_abandon)(fixture);
    }
}

/* Writes a made-up capture through the real encoder: make-capture FILE KIND EVENTS
 *
 * Eight threads take turns to deliver a burst of records, as their rings do, so the capture is not
 * in the order of time. All lengths vary, or the outputs would compress too well. It prints how
 * many records it wrote, which is EVENTS or a burst more. */
#include "capture/writer.h"

#include <skopa/gpu.h>
#include <skopa/plugin.h>
#include <skopa/schemas.h>
#include <skopa/threads.h>
#include <skopa/util/clock.h>

#include <inttypes.h>
#include <math.h>

#define THREADS 8
#define BURST 64
#define NAMES 200
#define FUNCTIONS 2000
#define INSTRUCTIONS 16
#define PID 4242

enum { REGIONS = 1, SAMPLES, CALLS, LAUNCHES, KERNELS, COUNTERS, STATES };

struct thread {
    skopa_track_id track;
    skopa_track_id queue;
    uint32_t number;
    uint64_t now;
    uint64_t queue_busy_until;
};

struct maker {
    struct encoder *encoder;
    uint64_t random;
    uint64_t records;
    uint64_t dispatches;
    skopa_track_id process;
    struct thread threads[THREADS];
    skopa_stack_id calls[FUNCTIONS]; /* the stack that ends in that function's call */
};

typedef void step(struct maker *maker, struct thread *thread);

static uint32_t draw(struct maker *maker, uint32_t limit)
{
    maker->random = maker->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((maker->random >> 32) * limit >> 32);
}

/* Gives N with odds of about 1/N. */
static uint32_t draw_skewed(struct maker *maker, uint32_t limit)
{
    return (uint32_t)pow(limit, ldexp(draw(maker, 1 << 30), -30));
}

static skopa_string_id numbered(struct maker *maker, const char *head, uint64_t number,
                                const char *tail)
{
    char text[200];
    (void)snprintf(text, sizeof text, "%s%" PRIu64 "%s", head, number, tail);
    return encoder_string(maker->encoder, text);
}

static void add(struct maker *maker, const skopa_schema *schema, skopa_schema_id id,
                skopa_track_id track, uint64_t time, const uint64_t *values)
{
    struct {
        skopa_record header;
        uint64_t values[SKOPA_MAX_FIELDS];
    } record = {.header = {(uint16_t)skopa_record_size(schema->field_count), id, track, time}};
    memcpy(record.values, values, schema->field_count * sizeof *values);
    encoder_record(maker->encoder, schema, &record.header);
    maker->records++;
}

static skopa_stack_id call(struct maker *maker, skopa_stack_id caller, uint32_t function,
                           uint32_t instruction)
{
    char name[32];
    (void)snprintf(name, sizeof name, "solver::step_%u", function);
    const skopa_frame_info frame = {.size = sizeof frame,
                                    .function = name,
                                    .module = "/opt/solver",
                                    .file = "src/solver.cpp",
                                    .address = function * 1024 + instruction * 4,
                                    .line = function * 20 + instruction};
    return encoder_stack(maker->encoder, caller, encoder_frame(maker->encoder, &frame),
                         SKOPA_STACK_COMPLETE);
}

/* The functions form a tree, 18 deep. */
static skopa_stack_id stack_at(struct maker *maker, uint32_t function, uint32_t instruction)
{
    skopa_stack_id *caller = &maker->calls[function * 2 / 3];
    if (function > 0 && !*caller)
        *caller = stack_at(maker, function * 2 / 3, INSTRUCTIONS);
    return call(maker, function > 0 ? *caller : 0, function, instruction);
}

static skopa_stack_id draw_stack(struct maker *maker)
{
    uint32_t function = draw_skewed(maker, FUNCTIONS);
    return stack_at(maker, function, draw(maker, INSTRUCTIONS));
}

static void add_sample_of(struct maker *maker, struct thread *thread, skopa_stack_id stack)
{
    thread->now += SKOPA_MILLISECOND + draw(maker, 5000);
    add(maker, skopa_schema_samples(), SAMPLES, thread->track, thread->now,
        (const uint64_t[]){stack, SKOPA_MILLISECOND, thread->number});
}

static void add_sample(struct maker *maker, struct thread *thread)
{
    add_sample_of(maker, thread, draw_stack(maker));
}

/* No two of these have one stack, even by their functions' names. */
static void add_lone_sample(struct maker *maker, struct thread *thread)
{
    uint32_t parent = (uint32_t)(maker->records % FUNCTIONS);
    uint32_t leaf = (uint32_t)(maker->records / FUNCTIONS);
    add_sample_of(maker, thread, call(maker, stack_at(maker, parent, INSTRUCTIONS), leaf, 0));
}

static void add_region(struct maker *maker, struct thread *thread, uint64_t start, uint64_t name,
                       uint32_t depth)
{
    thread->now += 100 + draw_skewed(maker, 100000);
    add(maker, skopa_schema_regions(), REGIONS, thread->track, start,
        (const uint64_t[]){numbered(maker, "assemble block ", name, ""), thread->now - start,
                           encoder_string(maker->encoder, "skopa"), depth, 0});
}

/* A region is written at its end, after those inside it. */
static void add_nest(struct maker *maker, struct thread *thread, uint32_t depth, bool is_lone)
{
    uint64_t start = thread->now += 50 + draw(maker, 200);
    for (uint32_t inner = depth < 2 ? draw(maker, 4) : 0; inner > 0; inner--)
        add_nest(maker, thread, depth + 1, is_lone);
    add_region(maker, thread, start, is_lone ? maker->records : draw_skewed(maker, NAMES), depth);
}

static void add_regions(struct maker *maker, struct thread *thread)
{
    add_nest(maker, thread, 0, false);
}

static void add_lone_regions(struct maker *maker, struct thread *thread)
{
    add_nest(maker, thread, 0, true);
}

/* Three records: the runtime's call, the launch with its stack, and the kernel. */
static void add_dispatch(struct maker *maker, struct thread *thread)
{
    struct encoder *encoder = maker->encoder;
    uint64_t id = ++maker->dispatches;
    uint64_t flow = skopa_flow_base("amd-gpu") + id;
    uint32_t kernel = draw_skewed(maker, NAMES);
    skopa_string_id name = numbered(maker, "void solver::stencil<", kernel,
                                    ", float>(float const*, float*, solver::Grid const&, int)");
    uint64_t called = thread->now += 1000 + draw(maker, 20000);
    thread->now += 3000 + draw(maker, 3000);
    add(maker, skopa_schema_gpu_calls(), CALLS, thread->track, called,
        (const uint64_t[]){encoder_string(encoder, "hipLaunchKernel"), thread->now - called,
                           encoder_string(encoder, "hip"),
                           encoder_string(encoder, SKOPA_CALL_KIND_LAUNCH), id});
    add(maker, skopa_schema_gpu_launches(), LAUNCHES, thread->track,
        called + 1000 + draw(maker, 1000),
        (const uint64_t[]){name, flow, id, id, stack_at(maker, kernel, 0)});
    uint64_t start =
        thread->now > thread->queue_busy_until ? thread->now : thread->queue_busy_until;
    start += 1000 + draw(maker, 1000);
    thread->queue_busy_until = start + 2000 + draw_skewed(maker, 50000);
    uint64_t values[SKOPA_MAX_FIELDS] = {
        [SKOPA_KERNEL_NAME] = name,
        [SKOPA_KERNEL_DURATION] = thread->queue_busy_until - start,
        [SKOPA_KERNEL_FLOW] = flow,
        [SKOPA_KERNEL_SYMBOL] =
            numbered(maker, "_ZN6solver7stencilILi", kernel, "EfEEvPKT0_PS1_RKNS_4GridEi.kd"),
        [SKOPA_KERNEL_PID] = PID,
        [SKOPA_KERNEL_TID] = PID + thread->number,
        [SKOPA_KERNEL_QUEUE] = thread->number,
        [SKOPA_KERNEL_STREAM] = thread->number,
        [SKOPA_KERNEL_DISPATCH] = id,
        [SKOPA_KERNEL_CORRELATION] = id,
        [SKOPA_KERNEL_ID] = kernel,
        [SKOPA_KERNEL_GRID] = UINT64_C(4096) * kernel,
        [SKOPA_KERNEL_GRID + 1] = 1,
        [SKOPA_KERNEL_GRID + 2] = 1,
        [SKOPA_KERNEL_WORKGROUP] = 256,
        [SKOPA_KERNEL_WORKGROUP + 1] = 1,
        [SKOPA_KERNEL_WORKGROUP + 2] = 1,
        [SKOPA_KERNEL_LDS] = kernel % 4 * UINT64_C(4096),
        [SKOPA_KERNEL_VGPRS] = 32 + kernel % 8 * 8,
        [SKOPA_KERNEL_SGPRS] = 16 + kernel % 5 * 16};
    add(maker, skopa_schema_kernels(), KERNELS, thread->queue, start, values);
}

/* Every other counter counts things, and the rest are reals with all their digits. */
static void add_counter(struct maker *maker, struct thread *thread)
{
    uint32_t counter = thread->number * 2 + draw(maker, 2);
    double level = draw(maker, 100000);
    skopa_value value = {.real = counter % 2 ? sqrt(level) : level};
    thread->now += 1000 + draw(maker, 20000);
    add(maker, skopa_schema_mark_counters(), COUNTERS, maker->process, thread->now,
        (const uint64_t[]){numbered(maker, "level ", counter, ""), value.u});
}

static void add_states(struct maker *maker, struct thread *thread)
{
    static const char *const states[] = {SKOPA_STATE_RUNNABLE, SKOPA_STATE_RUNNING,
                                         SKOPA_STATE_WAITING};
    for (size_t i = 0; i < SKOPA_COUNT_OF(states); i++) {
        uint64_t duration = 1000 + draw_skewed(maker, 1000000);
        add(maker, skopa_schema_thread_states(), STATES, thread->track, thread->now,
            (const uint64_t[]){encoder_string(maker->encoder, states[i]), duration,
                               i == 1 ? thread->number : SKOPA_MISSING_UNSIGNED, 0});
        thread->now += duration;
    }
}

static void add_sampled_region(struct maker *maker, struct thread *thread)
{
    uint64_t start = thread->now;
    add_sample(maker, thread);
    add_region(maker, thread, start, draw_skewed(maker, NAMES), 0);
}

static void add_any(struct maker *maker, struct thread *thread)
{
    static step *const steps[] = {add_regions, add_sampled_region, add_dispatch, add_counter,
                                  add_states};
    steps[draw(maker, SKOPA_COUNT_OF(steps))](maker, thread);
}

static skopa_track_id add_track(struct maker *maker, enum skopa_track_kind kind,
                                skopa_track_id parent, uint32_t number, const char *name)
{
    const skopa_track_info info = {
        .size = sizeof info, .kind = kind, .parent = parent, .number = number, .name = name};
    return encoder_track(maker->encoder, &info);
}

static void add_start(struct maker *maker)
{
    encoder_fact(maker->encoder, "command", "./solver");
    maker->process = add_track(maker, SKOPA_TRACK_PROCESS, 0, PID, "solver");
    skopa_track_id gpu = add_track(maker, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0");
    for (uint32_t i = 0; i < THREADS; i++)
        maker->threads[i] = (struct thread){
            .track = add_track(maker, SKOPA_TRACK_THREAD, maker->process, PID + i, "worker"),
            .queue = add_track(maker, SKOPA_TRACK_QUEUE, gpu, i, NULL),
            .number = i};
}

/* The thread that is furthest behind goes next, so that they keep pace. */
static struct thread *choose_thread(struct maker *maker)
{
    struct thread *last = maker->threads;
    for (size_t i = 1; i < THREADS; i++)
        last = maker->threads[i].now < last->now ? &maker->threads[i] : last;
    return last;
}

static bool write_capture(struct capture_writer *writer, step *take_step, uint64_t events,
                          skopa_error *error)
{
    struct maker maker = {.encoder = capture_writer_encoder(writer)};
    add_start(&maker);
    uint64_t end = 0;
    while (maker.records < events) {
        struct thread *thread = choose_thread(&maker);
        for (size_t i = 0; i < BURST; i++)
            take_step(&maker, thread);
        end = thread->now > end ? thread->now : end;
        if (encoder_pending(maker.encoder) >= CHUNK_TARGET_SIZE &&
            !capture_writer_flush(writer, error))
            return false;
    }
    encoder_number_fact(maker.encoder, "exit_status", 0);
    encoder_number_fact(maker.encoder, "complete", 1);
    encoder_number_fact(maker.encoder, "duration_ns", end + SKOPA_MILLISECOND);
    printf("%" PRIu64 "\n", maker.records);
    return capture_writer_finish(writer, error);
}

static step *find_step(const char *name)
{
    static const struct {
        const char *name;
        step *step;
    } kinds[] = {{"regions", add_regions},    {"samples", add_sample},    {"kernels", add_dispatch},
                 {"counters", add_counter},   {"states", add_states},     {"mixed", add_any},
                 {"stacks", add_lone_sample}, {"names", add_lone_regions}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0)
            return kinds[i].step;
    }
    return NULL;
}

int main(int count, char **arguments)
{
    step *take_step = count == 4 ? find_step(arguments[2]) : NULL;
    uint64_t events = take_step ? strtoull(arguments[3], NULL, 10) : 0;
    if (events == 0) {
        fputs("usage: make-capture FILE KIND EVENTS\n"
              "KIND is regions, samples, kernels, counters, states, mixed, stacks or names.\n",
              stderr);
        return 2;
    }
    skopa_error error;
    struct capture_writer *writer = capture_writer_create(arguments[1], &error);
    bool good = writer && write_capture(writer, take_step, events, &error);
    if (!good)
        fprintf(stderr, "make-capture: %s\n", error.what);
    capture_writer_destroy(writer);
    return !good;
}

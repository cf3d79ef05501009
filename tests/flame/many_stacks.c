/* usage: many-stacks CAPTURE COUNT TAIL
 *
 * Writes a capture of COUNT distinct stacks over 2,000 functions and 8 threads, with one sample of
 * 1 ms in each. A stack has one of 16 trunks of 30 frames, then 6 frames that tell it from all the
 * others, TAIL more, and a leaf. The leaf is `hot_leaf` in a quarter of them. */
#include "capture/writer.h"

#include <skopa/schemas.h>
#include <skopa/util/random.h>

#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS 2000
#define THREADS 8
#define TRUNKS 16
#define TRUNK_FRAMES 30
#define BRANCH_FRAMES 6
#define CALLEES 8
#define PERIOD_NS 1000000

struct place {
    skopa_stack_id stack;
    uint64_t function;
};

static uint32_t frames[FUNCTIONS];

static uint32_t add_frame(struct encoder *encoder, const char *name)
{
    skopa_frame_info frame = {.size = sizeof frame, .function = name, .module = "/opt/app"};
    return encoder_frame(encoder, &frame);
}

static struct place call(struct encoder *encoder, struct place from, uint64_t callee)
{
    uint64_t function = (skopa_random_at(0, from.function) % FUNCTIONS + callee) % FUNCTIONS;
    return (struct place){encoder_stack(encoder, from.stack, frames[function], 0), function};
}

static skopa_stack_id add_stack(struct encoder *encoder, struct place place, uint64_t index,
                                uint64_t tail)
{
    uint64_t digits = index / TRUNKS;
    for (int depth = 0; depth < BRANCH_FRAMES; depth++, digits /= CALLEES)
        place = call(encoder, place, digits % CALLEES);
    for (uint64_t depth = 0; depth < tail; depth++)
        place = call(encoder, place, skopa_random_at(index, depth) % CALLEES);
    return index % 4 ? call(encoder, place, 0).stack
                     : encoder_stack(encoder, place.stack, add_frame(encoder, "hot_leaf"), 0);
}

static void add_trunks(struct encoder *encoder, struct place *trunks)
{
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "solver::Stage<double>::step_%u(Grid&, int)", i);
        frames[i] = add_frame(encoder, name);
    }
    for (uint64_t i = 0; i < TRUNKS; i++) {
        trunks[i] = (struct place){encoder_stack(encoder, 0, add_frame(encoder, "main"), 0), 0};
        for (int depth = 1; depth < TRUNK_FRAMES; depth++)
            trunks[i] = call(encoder, trunks[i], depth == 1 ? i : 0);
    }
}

static bool write_samples(struct capture_writer *writer, uint64_t count, uint64_t tail,
                          skopa_error *error)
{
    struct encoder *encoder = capture_writer_encoder(writer);
    struct place trunks[TRUNKS];
    add_trunks(encoder, trunks);
    skopa_track_info info = {.size = sizeof info, .kind = SKOPA_TRACK_PROCESS, .number = 1};
    info.parent = encoder_track(encoder, &info);
    info.kind = SKOPA_TRACK_THREAD;
    for (uint64_t i = 0; i < count; i++) {
        info.number = 1 + i % THREADS;
        struct {
            skopa_record header;
            skopa_value values[3];
        } sample = {{sizeof sample, 1, encoder_track(encoder, &info), i * PERIOD_NS},
                    {{add_stack(encoder, trunks[i % TRUNKS], i, tail)}, {PERIOD_NS}, {0}}};
        encoder_record(encoder, skopa_schema_samples(), &sample.header);
        if (encoder_pending(encoder) >= CHUNK_TARGET_SIZE && !capture_writer_flush(writer, error))
            return false;
    }
    encoder_fact(encoder, "complete", "1");
    return capture_writer_finish(writer, error);
}

int main(int count, char **arguments)
{
    if (count != 4) {
        (void)fputs("usage: many-stacks CAPTURE COUNT TAIL\n", stderr);
        return 2;
    }
    skopa_error error;
    struct capture_writer *writer = capture_writer_create(arguments[1], &error);
    bool good = writer && write_samples(writer, strtoull(arguments[2], NULL, 10),
                                        strtoull(arguments[3], NULL, 10), &error);
    if (!good)
        (void)fprintf(stderr, "many-stacks: %s\n", error.what);
    if (writer)
        capture_writer_destroy(writer);
    return !good;
}

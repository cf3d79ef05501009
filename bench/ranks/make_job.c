/* Writes the folder of a made-up job through the real encoder: make-job FOLDER RANKS SAMPLES
 *
 * Its program has 2,000 functions in a tree, and 64 instructions in each. A sample lands in
 * function N with odds of about 1/N. One rank spends a fifth of its time in `planted`; the others
 * wait that long in MPI_Allreduce. It prints the number of that rank. */
#include "capture/writer.h"
#include "job/members.h"

#include <skopa/schemas.h>
#include <skopa/util/clock.h>

#include <math.h>
#include <sys/stat.h>

#define FUNCTIONS 2000
#define INSTRUCTIONS 64
#define RANKS_PER_HOST 128
#define PERIOD SKOPA_MILLISECOND
#define EPOCH (UINT64_C(1800000000) * SKOPA_SECOND)
#define PID 4242

enum { PLANTED = FUNCTIONS, ALLREDUCE, ALL_FUNCTIONS };

struct rank {
    struct encoder *encoder;
    uint64_t random;
    skopa_stack_id calls[ALL_FUNCTIONS]; /* the stack that ends in that function's call */
};

/* From 0 up to 1. */
static double draw(struct rank *rank)
{
    rank->random = rank->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return ldexp((double)(rank->random >> 11), -53);
}

static skopa_stack_id stack_at(struct rank *rank, unsigned function, unsigned instruction)
{
    skopa_stack_id caller = 0;
    if (function > 0) {
        unsigned parent = function < FUNCTIONS ? function * 2 / 3 : 0;
        if (!rank->calls[parent])
            rank->calls[parent] = stack_at(rank, parent, INSTRUCTIONS);
        caller = rank->calls[parent];
    }
    char name[32];
    (void)snprintf(name, sizeof name, "step_%u", function);
    const skopa_frame_info frame = {.size = sizeof frame,
                                    .function = function == ALLREDUCE ? "MPI_Allreduce"
                                                : function == PLANTED ? "planted"
                                                : function == 0       ? "main"
                                                                      : name,
                                    .module = function == ALLREDUCE ? "/usr/lib/libmpi.so.40"
                                                                    : "/opt/solver",
                                    .file = "solver.c",
                                    .address = function * 1024 + instruction * 4,
                                    .line = function * 20 + instruction / 4};
    return encoder_stack(rank->encoder, caller, encoder_frame(rank->encoder, &frame),
                         SKOPA_STACK_COMPLETE);
}

static void add_start(struct encoder *encoder, uint32_t number, uint32_t count)
{
    char host[32];
    (void)snprintf(host, sizeof host, "node%u", number / RANKS_PER_HOST);
    encoder_fact(encoder, "command", "./solver");
    encoder_fact(encoder, "host", host);
    encoder_number_fact(encoder, "rank", number);
    encoder_number_fact(encoder, "rank_count", count);
    encoder_number_fact(encoder, "start_unix_ns", EPOCH + number % RANKS_PER_HOST * PERIOD);
}

static void add_samples(struct rank *rank, uint32_t count, bool is_slow)
{
    skopa_track_info track = {
        .size = sizeof track, .kind = SKOPA_TRACK_PROCESS, .number = PID, .name = "solver"};
    track.parent = encoder_track(rank->encoder, &track);
    track.kind = SKOPA_TRACK_THREAD;
    struct {
        skopa_record header;
        skopa_value values[3];
    } sample = {{sizeof sample, 1, encoder_track(rank->encoder, &track), 0}, {{0}, {PERIOD}, {0}}};
    for (uint32_t i = 0; i < count; i++) {
        unsigned function = draw(rank) >= 0.2 ? (unsigned)pow(FUNCTIONS, draw(rank))
                            : is_slow         ? PLANTED
                                              : ALLREDUCE;
        sample.header.time = i * PERIOD + (uint64_t)(draw(rank) * 5000);
        sample.values[SKOPA_SAMPLE_STACK].u =
            stack_at(rank, function, (unsigned)(draw(rank) * INSTRUCTIONS));
        encoder_record(rank->encoder, skopa_schema_samples(), &sample.header);
    }
    encoder_number_fact(rank->encoder, "exit_status", 0);
    encoder_number_fact(rank->encoder, "complete", 1);
    encoder_number_fact(rank->encoder, "duration_ns", count * PERIOD);
    encoder_number_fact(rank->encoder, "user_ns", count * PERIOD);
    encoder_number_fact(rank->encoder, "kernel_ns", 0);
}

static struct capture_writer *create_capture(const char *folder, uint32_t number,
                                             skopa_error *error)
{
    char *path = members_capture(folder, number);
    if (!path) {
        skopa_fail_memory(error);
        return NULL;
    }
    char *slash = strrchr(path, '/');
    *slash = '\0';
    (void)mkdir(path, 0777);
    *slash = '/';
    struct capture_writer *writer = capture_writer_create(path, error);
    free(path);
    return writer;
}

static bool write_rank(const char *folder, uint32_t number, uint32_t ranks, uint32_t samples,
                       skopa_error *error)
{
    struct capture_writer *writer = create_capture(folder, number, error);
    if (!writer)
        return false;
    struct rank rank = {.encoder = capture_writer_encoder(writer), .random = number};
    add_start(rank.encoder, number, ranks);
    bool good = capture_writer_flush(writer, error);
    if (good)
        add_samples(&rank, samples, number == ranks * 2 / 3);
    good = good && capture_writer_finish(writer, error);
    capture_writer_destroy(writer);
    return good;
}

int main(int count, char **arguments)
{
    uint32_t ranks;
    uint32_t samples;
    if (count != 4 || !rank_parse(arguments[2], &ranks) || !rank_parse(arguments[3], &samples)) {
        fputs("usage: make-job FOLDER RANKS SAMPLES\n", stderr);
        return 2;
    }
    (void)mkdir(arguments[1], 0777);
    for (uint32_t number = 0; number < ranks; number++) {
        skopa_error error;
        if (!write_rank(arguments[1], number, ranks, samples, &error)) {
            fprintf(stderr, "make-job: %s\n", error.what);
            return 1;
        }
    }
    printf("%u\n", ranks * 2 / 3);
    return 0;
}

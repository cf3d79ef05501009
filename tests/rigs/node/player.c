/* Each CPU runs a process of its own, as the ranks of a job do. They all have the tape's mappings,
 * and each begins at another of its samples.
 *
 * NODE_TAPE names the tape, and NODE_SAMPLES says how many each CPU takes. At the end the player
 * writes to the file NODE_REPORT, which may be a pipe that the profiled program waits at: the
 * samples that it wrote, those that met a full ring, the bytes of stack and the seconds. */
#include "player.h"
#include "tape.h"

#include <skopa/util/clock.h>
#include <skopa/util/file.h>

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/eventfd.h>

#define FIRST_PID 5000000 /* above any that Linux gives */
#define MAX_TAPE_SIZE ((size_t)1 << 30)
#define START_UP_TIME (200 * SKOPA_MILLISECOND)
/* The CPUs' timers are out of step: a period has so many groups of them. */
#define PHASES 8

struct player {
    const struct lane *lanes;
    skopa_buffer tape;
    SKOPA_ARRAY(const uint64_t *) samples;
    uint64_t woken_at[NODE_CPUS]; /* as the ring's head counts */
    uint64_t written;
    uint64_t lost;
    uint64_t stack_bytes;
};

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        errx(1, "%s is not set", name);
    return value;
}

static struct perf_event_header header_of(const uint64_t *record)
{
    struct perf_event_header header;
    memcpy(&header, record, sizeof header);
    return header;
}

/* `at` counts from the head. */
static void put(struct perf_event_mmap_page *ring, size_t at, const void *bytes, size_t size)
{
    char *data = (char *)ring + ring->data_offset;
    size_t start = (ring->data_head + at) % ring->data_size;
    size_t first = size < ring->data_size - start ? size : ring->data_size - start;
    memcpy(data + start, bytes, first);
    memcpy(data, (const char *)bytes + first, size - first);
}

/* A sample takes all the room that was asked for, up to the largest record. Gives the size. */
static size_t put_sample(struct player *player, const struct lane *lane, const uint64_t *sample)
{
    size_t room_at = tape_room_at();
    size_t size = records_sample_size(lane->attributes.sample_stack_user) / WORD * WORD;
    uint64_t room = size - room_at - 2 * WORD;
    uint64_t filled = sample[room_at / WORD] < room ? sample[room_at / WORD] : room;
    put(lane->control, 0, sample, room_at + WORD + filled);
    put(lane->control, room_at, &room, WORD);
    put(lane->control, size - WORD, &filled, WORD);
    player->written++;
    player->stack_bytes += filled;
    return size;
}

static void play(struct player *player, int cpu, const uint64_t *record)
{
    const struct lane *lane = &player->lanes[cpu];
    struct perf_event_mmap_page *ring = lane->control;
    struct perf_event_header header = header_of(record);
    /* Pairs with the reader's store, after which it no longer looks at those bytes. */
    uint64_t used = ring->data_head - __atomic_load_n(&ring->data_tail, __ATOMIC_ACQUIRE);
    if (used + records_sample_size(lane->attributes.sample_stack_user) >= ring->data_size) {
        player->lost++;
        return;
    }
    bool is_sample = header.type == PERF_RECORD_SAMPLE;
    if (is_sample)
        header.size = (uint16_t)put_sample(player, lane, record);
    else
        put(ring, 0, record, header.size);
    const int32_t task[] = {FIRST_PID + cpu, FIRST_PID + cpu};
    uint64_t now = skopa_clock_read(CLOCK_MONOTONIC);
    put(ring, 0, &header, sizeof header);
    put(ring, WORD, task, sizeof task);
    put(ring, is_sample ? 2 * WORD : header.size - WORD, &now, sizeof now);
    /* Pairs with the reader's load of the head. */
    __atomic_store_n(&ring->data_head, ring->data_head + header.size, __ATOMIC_RELEASE);
    if (ring->data_head - player->woken_at[cpu] > lane->attributes.wakeup_watermark) {
        player->woken_at[cpu] += lane->attributes.wakeup_watermark;
        (void)eventfd_write(lane->doorbell, 1);
    }
}

/* Plays all but the samples, which it lists. */
static void load(struct player *player)
{
    skopa_error error;
    if (!skopa_file_read(setting("NODE_TAPE"), MAX_TAPE_SIZE, &player->tape, &error))
        errx(1, "%s", error.what);
    for (size_t at = 0; at < player->tape.size;) {
        const uint64_t *record = (const void *)(player->tape.data + at);
        at += header_of(record).size;
        bool is_sample = header_of(record).type == PERF_RECORD_SAMPLE;
        for (int cpu = 0; !is_sample && cpu < NODE_CPUS; cpu++)
            play(player, cpu, record);
        const uint64_t **slot = is_sample ? SKOPA_ARRAY_PUSH(&player->samples) : NULL;
        if (slot)
            *slot = record;
    }
    if (player->samples.count == 0)
        errx(1, "the tape has no samples");
}

static void sleep_until(uint64_t time)
{
    struct timespec end = {(time_t)(time / SKOPA_SECOND), (long)(time % SKOPA_SECOND)};
    if (skopa_clock_read(CLOCK_MONOTONIC) < time)
        (void)clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

/* A player that was kept waiting does not hurry for more than a period, as no timer would. */
static void play_samples(struct player *player, uint64_t count)
{
    uint64_t period = player->lanes[0].attributes.sample_period;
    size_t length = player->samples.count;
    uint64_t due = 0;
    for (uint64_t step = 0; step < count * PHASES; step++, due += period / PHASES) {
        uint64_t earliest = skopa_clock_read(CLOCK_MONOTONIC) - period;
        due = due > earliest ? due : earliest;
        sleep_until(due);
        for (size_t cpu = step % PHASES; cpu < NODE_CPUS; cpu += PHASES)
            play(player, (int)cpu,
                 player->samples.items[(cpu * length / NODE_CPUS + step / PHASES) % length]);
    }
}

static void *run(void *argument)
{
    struct player *player = argument;
    load(player);
    uint64_t start = skopa_clock_read(CLOCK_MONOTONIC) + START_UP_TIME;
    sleep_until(start);
    play_samples(player, strtoull(setting("NODE_SAMPLES"), NULL, 10));
    double seconds = (double)(skopa_clock_read(CLOCK_MONOTONIC) - start) / SKOPA_SECOND;
    FILE *report = fopen(setting("NODE_REPORT"), "we");
    if (!report ||
        fprintf(report, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %f\n", player->written, player->lost,
                player->stack_bytes, seconds) < 0 ||
        fclose(report) != 0)
        err(1, "cannot write the report");
    return NULL;
}

void player_start(const struct lane *lanes)
{
    static struct player player;
    player.lanes = lanes;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, &player) != 0)
        errx(1, "cannot start a thread");
    (void)pthread_setname_np(thread, "player");
    (void)pthread_detach(thread);
}

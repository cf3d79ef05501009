/* The real agent and the real arena in one process, with the test as the collector thread. Both
 * sides are given the same mapping, since ThreadSanitizer knows memory only by its address. */
#include "arena/channel.h"
#include "base/clock.h"
#include "capture/reader.h"
#include "harness.h"
#include "launch/environment.h"
#include "pipeline/pipeline.h"

#include <skopa/agent.h>
#include <skopa/schemas.h>

#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#define THREADS 8
#define WAVES 4
#define PER_THREAD 10000

extern const skopa_agent skopa_agent_entry;

static struct host_services services;
static struct host host;
static struct capture_writer *writer;
static skopa_channel *channel;
static const skopa_outlet *outlet;
static bool uses_rings;
static skopa_error error;

static atomic_int writing;
static uint64_t next_number[THREADS * WAVES];
static uint64_t received;
static uint64_t faults;

void *__real_mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset);
void *__wrap_mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset);
int __wrap_mprotect(void *address, size_t size, int access);
void *__wrap_mremap(void *address, size_t old_size, size_t size, int flags);
int __real_munmap(void *address, size_t size);
int __wrap_munmap(void *address, size_t size);

void *__wrap_mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset)
{
    if (descriptor >= 0 && services.arena.memory)
        return services.arena.memory + offset;
    return __real_mmap(address, size, access, flags, descriptor, offset);
}

int __wrap_mprotect(void *address, size_t size, int access)
{
    (void)address, (void)size, (void)access;
    return 0;
}

void *__wrap_mremap(void *address, size_t old_size, size_t size, int flags)
{
    (void)old_size, (void)size, (void)flags;
    return address;
}

int __wrap_munmap(void *address, size_t size)
{
    bool is_arena = (uintptr_t)address - (uintptr_t)services.arena.memory < services.arena.size;
    return is_arena ? 0 : __real_munmap(address, size);
}

/* A message is its number, then a name's id, then copies of the number. Its tag is its writer. */
static void take_message(void *context, skopa_source *source, uint32_t tag, const void *body,
                         size_t size)
{
    (void)context, (void)source;
    const uint64_t *words = body;
    REQUIRE(tag < THREADS * WAVES && size >= 16);
    faults += words[0] < next_number[tag];
    next_number[tag] = words[0] + 1;
    const char *name = channel->text(channel, (uint32_t)words[1], NULL);
    faults += !name || strtoull(name, NULL, 10) != words[0] % 500;
    for (size_t i = 2; i < size / 8; i++)
        faults += words[i] != words[0];
    received++;
}

static void open_channel(uint32_t kind, uint32_t flags)
{
    static struct plugin plugin = {.path = "/tester.so", .descriptor.name = "tester"};
    REQUIRE_OK(services.pipeline = pipeline_create(0, NULL, PIPELINE_BUDGET, &error), &error);
    host_init(&host, &plugin, NULL, NULL);
    host.services = &services;
    skopa_channel_info info = {.size = sizeof info,
                               .kind = kind,
                               .flags = flags,
                               .name = "stress",
                               .buffer_size = 16384,
                               .message = take_message};
    REQUIRE_OK(channel = channels_extension.open(&host.api, &info, &error), &error);
    struct environment environment;
    REQUIRE(environment_init(&environment, &(struct config){0}, &error));
    REQUIRE_OK(
        arena_open(&services.arena, services.pipeline, epoll_create1(0), &environment.api, &error),
        &error);
    setenv(ARENA_VARIABLE, environment.api.get_variable(&environment.api, ARENA_VARIABLE), 1);
    environment_free(&environment);
    REQUIRE_OK(writer = capture_writer_create("capture", &error), &error);
    REQUIRE_OK(pipeline_start(services.pipeline, writer, &error), &error);
    REQUIRE(outlet = skopa_agent_entry.outlet("stress"));
    uses_rings = kind == SKOPA_CHANNEL_RINGS;
}

static void send_message(uint32_t tag, uint64_t number, size_t count)
{
    static _Thread_local skopa_ring ring;
    char name[8];
    uint32_t id = outlet->intern(outlet, name, (size_t)sprintf(name, "%d", (int)(number % 500)));
    uint64_t *words = uses_rings ? skopa_ring_begin(outlet, &ring, 8 * count)
                                 : outlet->begin_shared(outlet, 8 * count);
    if (!words)
        return;
    for (size_t i = 0; i < count; i++)
        words[i] = i == 1 ? id : number;
    if (uses_rings)
        skopa_ring_commit(&ring, tag, 8 * count);
    else
        skopa_double_buffer_commit(words, tag, 8 * count);
}

static void *write_messages(void *unused)
{
    static atomic_uint writers;
    uint32_t tag = writers++;
    uint64_t seed = tag;
    for (uint64_t number = 0; number < PER_THREAD; number++) {
        send_message(tag, number, 2 + test_random(&seed) % 12);
        if (test_random(&seed) % 200 == 0)
            sched_yield();
    }
    writing--;
    return unused;
}

static uint64_t finish_and_count_losses(void)
{
    arena_drain(&services.arena, &host, true);
    REQUIRE_OK(pipeline_finish(services.pipeline, &error) && capture_writer_finish(writer, &error),
               &error);
    struct reader *reader = reader_open("capture", &(struct read_options){0}, &error);
    REQUIRE_OK(reader, &error);
    uint64_t lost = 0;
    for (skopa_batch batch; reader_next(reader, &batch, &error) == READ_BATCH;) {
        for (uint32_t i = 0; i < batch.count; i++)
            lost += skopa_record_values(batch.records[i])[SKOPA_LOSS_COUNT].u;
    }
    reader_close(reader);
    return lost;
}

/* Threads come and go in waves, so that slots are used again. Returns the losses. */
static uint64_t stress(uint32_t kind, uint32_t flags)
{
    open_channel(kind, flags);
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS];
        writing = THREADS;
        for (int i = 0; i < THREADS; i++)
            REQUIRE(pthread_create(&threads[i], NULL, write_messages, NULL) == 0);
        while (writing > 0) {
            arena_drain(&services.arena, &host, false);
            usleep(50);
        }
        for (int i = 0; i < THREADS; i++)
            REQUIRE(pthread_join(threads[i], NULL) == 0);
        arena_drain(&services.arena, &host, false);
    }
    CHECK(((struct channel *)channel)->sources.count <= THREADS);
    uint64_t lost = finish_and_count_losses();
    CHECK_EQUAL(received + lost, THREADS * WAVES * PER_THREAD);
    CHECK_EQUAL(faults, 0);
    CHECK(received > 0);
    return lost;
}

TEST(many_writers_to_rings_are_read_in_order_or_counted_as_lost)
{
    (void)stress(SKOPA_CHANNEL_RINGS, 0);
}

TEST(many_writers_to_a_double_buffer_are_read_in_order_or_counted_as_lost)
{
    (void)stress(SKOPA_CHANNEL_DOUBLE_BUFFERS, 0);
}

TEST(writers_that_block_on_rings_lose_nothing)
{
    CHECK_EQUAL(stress(SKOPA_CHANNEL_RINGS, SKOPA_CHANNEL_BLOCK), 0);
}

TEST(writers_that_block_on_a_double_buffer_lose_nothing)
{
    CHECK_EQUAL(stress(SKOPA_CHANNEL_DOUBLE_BUFFERS, SKOPA_CHANNEL_BLOCK), 0);
}

/* Five of these fill a half. */
static void *write_fifteen(void *unused)
{
    for (uint64_t number = 1; number <= 15; number++) {
        send_message(0, number, 400);
        writing++;
    }
    return unused;
}

TEST(with_a_stalled_consumer_all_fifteen_arrive_when_the_writer_blocks)
{
    open_channel(SKOPA_CHANNEL_DOUBLE_BUFFERS, SKOPA_CHANNEL_BLOCK);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, write_fifteen, NULL) == 0);
    /* skopa's own first message takes the place of one. */
    while (writing < 9)
        usleep(1000);
    usleep(20000);
    CHECK_EQUAL(writing, 9);
    while (writing < 15)
        arena_drain(&services.arena, &host, false);
    REQUIRE(pthread_join(thread, NULL) == 0);
    CHECK_EQUAL(finish_and_count_losses(), 0);
    CHECK_EQUAL(received, 15);
    CHECK_EQUAL(faults, 0);
}

/* If each message waited its second, this would run for hours. */
static void check_one_wait(uint32_t kind)
{
    open_channel(kind, SKOPA_CHANNEL_BLOCK);
    for (uint64_t number = 0; number < 20000; number++)
        send_message(0, number, 2);
    arena_drain(&services.arena, &host, false);
    send_message(0, 20000, 2);
    CHECK_EQUAL(finish_and_count_losses() + received, 20001);
    CHECK_BETWEEN(received, 500, 1400);
    CHECK_EQUAL(next_number[0], 20001);
}

TEST(after_a_wait_in_vain_a_ring_drops_until_skopa_moves)
{
    check_one_wait(SKOPA_CHANNEL_RINGS);
}

TEST(after_a_wait_in_vain_a_double_buffer_drops_until_skopa_moves)
{
    check_one_wait(SKOPA_CHANNEL_DOUBLE_BUFFERS);
}

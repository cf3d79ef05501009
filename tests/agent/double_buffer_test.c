/* The double buffer by itself. */
#include "process.h"

#include <skopa/double_buffer.h>

#define HALF_SIZE 80

static struct {
    skopa_double_buffer buffer;
    uint64_t halves[2 * HALF_SIZE / 8];
    uint64_t beyond;
} memory;

static uint64_t *begin(uint64_t number)
{
    uint64_t *body = skopa_double_buffer_begin(&memory.buffer, HALF_SIZE, sizeof number);
    if (body)
        *body = number;
    return body;
}

static void put(uint64_t number)
{
    uint64_t *body = begin(number);
    REQUIRE(body);
    skopa_double_buffer_commit(body, 0, sizeof number);
}

/* 0 when there is none. */
static uint64_t get(skopa_double_reader *reader, bool producers_gone)
{
    uint32_t size;
    const skopa_message *message = skopa_double_buffer_next(reader, producers_gone, &size);
    return message ? *(const uint64_t *)(const void *)(message + 1) : 0;
}

TEST(a_stalled_consumer_reads_each_record_once_and_in_order_and_the_rest_are_lost)
{
    CHECK_TEXT(RUN(test_stage("tests/workloads/stalled-consumer")).out,
               "1 2 3 4 5 6 7 8 9 10 lost 5\n");
}

TEST(without_the_ownership_check_the_stalled_consumer_reads_the_future)
{
    CHECK_CONTAINS(RUN(test_stage("tests/workloads/stalled-consumer-unchecked")).out,
                   "1 2 3 4 15 ");
}

TEST(the_consumer_waits_at_an_uncommitted_record_until_its_producer_is_gone)
{
    skopa_double_reader reader = {.buffer = &memory.buffer, .half_size = HALF_SIZE};
    put(1);
    uint64_t *slow = begin(2);
    put(3);
    REQUIRE(begin(4));
    CHECK_EQUAL(get(&reader, false), 0);
    skopa_double_buffer_seal(&reader);
    CHECK_EQUAL(get(&reader, false), 1);
    CHECK_EQUAL(get(&reader, false), 0);
    skopa_double_buffer_commit(slow, 0, sizeof *slow);
    CHECK_EQUAL(get(&reader, false), 2);
    CHECK_EQUAL(get(&reader, false), 3);
    CHECK_EQUAL(get(&reader, true), 0);
    CHECK_EQUAL(reader.torn, 1);
}

TEST(turns_wrap_around)
{
    uint32_t turn = UINT32_MAX - 5;
    memory.buffer.turn = turn;
    memory.buffer.halves[0] = memory.buffer.halves[1] = skopa_half_word(turn, SKOPA_HALF_FREE, 0);
    skopa_double_reader reader = {.buffer = &memory.buffer, .half_size = HALF_SIZE, .turn = turn};
    for (uint64_t number = 1; number <= 12; number++) {
        put(number);
        skopa_double_buffer_seal(&reader);
        CHECK_EQUAL(get(&reader, false), number);
        CHECK_EQUAL(get(&reader, false), 0);
    }
}

TEST(overwritten_words_keep_both_sides_inside_the_buffer)
{
    skopa_double_reader reader = {.buffer = &memory.buffer, .half_size = HALF_SIZE};
    uint64_t seed = 3;
    size_t outside = 0;
    for (int round = 0; round < 3000; round++) {
        uint64_t *words = (uint64_t *)(void *)&memory;
        uint64_t noise = test_random(&seed);
        words[noise % 2 ? noise / 2 % 3 : 8 + noise / 2 % 20] = test_random(&seed) & 0x7000000ff;
        const unsigned char *body = (const void *)begin(1);
        const unsigned char *end = (const unsigned char *)&memory.beyond;
        outside += body && body + 8 > end;
        skopa_double_buffer_seal(&reader);
        uint32_t size;
        const unsigned char *message = (const void *)skopa_double_buffer_next(&reader, true, &size);
        outside += message && message + size > end;
    }
    CHECK_EQUAL(outside, 0);
    CHECK_EQUAL(memory.beyond, 0);
}

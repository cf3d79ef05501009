/* The journal's memory of names, on a channel that the test answers for. */
#include "harness.h"
#include "markers/journal.h"

#define NOT_KEPT 99

static skopa_string_id answer;
static unsigned questions;
static skopa_value record[8];

static skopa_string_id look_up(skopa_channel *channel, uint32_t id)
{
    (void)channel, (void)id;
    questions++;
    return answer;
}

static skopa_string_id intern(skopa_stream *stream, const char *bytes, size_t length)
{
    (void)stream, (void)length;
    CHECK_TEXT(bytes, "[name not kept]");
    return NOT_KEPT;
}

static skopa_value *add(skopa_stream *stream, skopa_schema_id schema, skopa_track_id track,
                        uint64_t time)
{
    (void)stream, (void)schema, (void)track, (void)time;
    return record;
}

static uint64_t name_of(uint32_t id)
{
    static skopa_stream stream = {.add = add, .string = intern};
    static skopa_channel channel = {.stream = &stream, .string = look_up};
    static struct journal journal = {.channel = &channel};
    journal_add_counter(&journal, 0, 0, id, 0);
    return record[SKOPA_COUNTER_NAME].u;
}

TEST(a_name_that_was_not_found_is_asked_for_again_and_one_that_was_is_not)
{
    CHECK_EQUAL(name_of(5), NOT_KEPT);
    answer = 7;
    CHECK_EQUAL(name_of(5), 7);
    CHECK_EQUAL(name_of(5), 7);
    CHECK_EQUAL(questions, 2);
    answer = 8;
    CHECK_EQUAL(name_of(5 + RECENT_NAMES), 8);
}

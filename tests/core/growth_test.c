/* Chunks that today's writer never makes: those of a later skopa, and those past a limit. The bytes
 * are written out from docs/architecture/capture-format.md. */
#include "fixture.h"
#include "process.h"

#include <skopa/plugin.h>

#include <sys/stat.h>
#include <zstd.h>

#define SECTION(content, kind, text) section_add(content, kind, &(skopa_buffer){BYTES(text)})
#define BYTES(text) .data = (char[]){text}, .size = sizeof(text) - 1

/* Takes the content. A header that has its sizes keeps them. */
static void add_chunk(skopa_buffer *file, struct chunk_header header, skopa_buffer *content)
{
    size_t bound = ZSTD_compressBound(content->size);
    char *chunk = skopa_buffer_reserve(file, CHUNK_HEADER_SIZE + bound);
    REQUIRE(chunk);
    size_t packed =
        ZSTD_compress(chunk + CHUNK_HEADER_SIZE, bound, content->data, content->size, 1);
    if (!header.packed_size) {
        header.packed_size = (uint32_t)packed;
        header.content_size = (uint32_t)content->size;
    }
    chunk_header_encode(&header, (unsigned char *)chunk);
    file->size += CHUNK_HEADER_SIZE + packed;
    skopa_buffer_free(content);
}

static struct chunk_header header_of(uint8_t kind, uint32_t sequence)
{
    return (struct chunk_header){.version = 1, .kind = kind, .sequence = sequence};
}

static void save(skopa_buffer *file, const char *path)
{
    test_write_bytes(path, file->data, file->size);
    skopa_buffer_free(file);
}

/* Each code 99 is one that format 1 leaves free. */
static void add_later_records(skopa_buffer *content)
{
    SECTION(content, 99, "a later section");
    SECTION(content, SECTION_STRINGS, "\2row\0");
    SECTION(content, SECTION_TRACKS, "\1\143\0\5\2\0\0");
    SECTION(content, SECTION_STACKS, "\1\0\143\2");
    SECTION(content, SECTION_SCHEMAS,
            "\1shaped\0\143\1n\0\0\1\0\0"
            "\2typed\0\2\3a\0\0\1\0\0b\0\0\143\0\0c\0\0\1\0\0"
            "\3roled\0\4\2stack\0\0\5\4\0n\0\0\1\143\142");
    SECTION(content, SECTION_COLUMNS,
            "\1\1\0\1\2\1\2"
            "\2\1\2\1\4\1\16\1\2\1\2"
            "\3\1\2\1\6\1\2\1\20");
    SECTION(content, SECTION_RECORDS, "\1\2\3");
}

TEST(what_a_later_skopa_adds_to_format_1_is_passed_over_and_is_no_damage)
{
    skopa_buffer file = {0};
    skopa_buffer content = {0};
    add_later_records(&content);
    add_chunk(&file, header_of(CHUNK_DATA, 0), &content);
    SECTION(&content, SECTION_FACTS, "unread\0x\0");
    add_chunk(&file, header_of(99, 1), &content);
    SECTION(&content, SECTION_FACTS, "complete\0\61\0");
    add_chunk(&file, header_of(CHUNK_END, 1), &content);
    add_chunk(&file, header_of(99, 2), &content);
    save(&file, "later");
    SUCCEED(SKOPA("export", "later", "-o", "out", "-e", "sqlite,perfetto"));
    const char *out = "out/profile.sqlite";
    CHECK_TEXT(process_query(out, "select value from run where key in ('complete', 'unread')"),
               "1");
    CHECK_TEXT(process_query(out, "select time_ns, a from typed"), "2|7");
    CHECK_TEXT(process_query(out, "select time_ns, stack_status, n from roled"), "3|cut|8");
    CHECK_TEXT(process_query(out, "select what from notices"),
               "the records of shaped are left out: they are of a later skopa's kind\n"
               "some fields of typed are left out: they are of a later skopa's kind");
}

static void check_refusal(struct outcome outcome, const char *message)
{
    CHECK_EQUAL(outcome.status, 1);
    CHECK_TEXT(outcome.out, "");
    CHECK_CONTAINS(outcome.err, message);
}

TEST(every_command_refuses_a_later_format_wherever_it_begins)
{
    const char *message = "has capture format 2, and this skopa reads up to format 1";
    REQUIRE(mkdir("job", 0777) == 0 && mkdir("job/rank-0", 0777) == 0);
    for (uint32_t sound = 0; sound < 2; sound++) {
        skopa_buffer file = {0};
        if (sound)
            add_chunk(&file, header_of(CHUNK_DATA, 0), &(skopa_buffer){0});
        add_chunk(&file, (struct chunk_header){.version = 2, .sequence = sound},
                  &(skopa_buffer){0});
        save(&file, "job/rank-0/capture.skopa");
        check_refusal(SKOPA("report", "job/rank-0"), message);
        check_refusal(SKOPA("export", "job/rank-0", "-e", "csv"), message);
        check_refusal(SKOPA("diff", "job/rank-0", "job/rank-0"), message);
        CHECK(!test_exists("job/rank-0/csv"));
        if (!sound)
            check_refusal(SKOPA("report", "job"), message);
    }
}

TEST(a_chunk_past_a_limit_is_refused_before_it_is_unpacked)
{
    const uint32_t sizes[][2] = {{1000, 256001}, {1 << 20, (32 << 20) + 1}, {(32 << 20) + 1, 1}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(sizes); i++) {
        struct chunk_header header = header_of(CHUNK_DATA, 0);
        header.packed_size = sizes[i][0];
        header.content_size = sizes[i][1];
        skopa_buffer file = {0};
        add_chunk(&file, header, &(skopa_buffer){0});
        save(&file, "bomb");
        check_refusal(SKOPA("report", "bomb"), "the limits are 32 MiB and 256 times");
    }
}

TEST(a_flood_of_notices_is_cut_short)
{
    skopa_buffer file = {0};
    skopa_buffer content = {0};
    skopa_buffer notices = {0};
    for (int i = 0; i < 10005; i++)
        skopa_buffer_printf(&notices, "%c%d%c%c%c", 0, i, 0, 0, 0);
    section_add(&content, SECTION_NOTICES, &notices);
    skopa_buffer_free(&notices);
    add_chunk(&file, header_of(CHUNK_END, 0), &content);
    save(&file, "flood");
    SUCCEED(SKOPA("export", "flood", "-o", "out", "-e", "sqlite"));
    CHECK_TEXT(process_query("out/profile.sqlite", "select what from notices limit 9999, 9"),
               "9999\nnotices past the first 10,000 are left out");
}

TEST(records_that_pack_into_nothing_are_padded_to_the_limit)
{
    process_needs("zstd");
    struct fixture *fixture = fixture_begin("run");
    for (int i = 0; i < 50000; i++)
        fixture_cpu_time(fixture, 0, 0, 0);
    fixture_finish(fixture);
    size_t size;
    (void)test_read_file("run/capture.skopa", &size);
    CHECK_BETWEEN(size, 50000 * 6 / 256.0, 1500);
    SUCCEED(RUN("zstd", "-t", "run/capture.skopa"));
    SUCCEED(SKOPA("export", "run", "-e", "sqlite"));
    CHECK_TEXT(process_query("run/profile.sqlite", "select count(*) from cpu_time"), "50000");
}

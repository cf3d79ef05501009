/* What a dataset's files hold: stack ids, text, numbers and types. */
#include "engine.h"

#include <skopa/plugin.h>

#include <inttypes.h>
#include <math.h>

static void add_sample(struct fixture *fixture, const char *folder, uint64_t address, uint32_t line)
{
    skopa_frame_info frame = {.size = sizeof frame,
                              .function = "solve",
                              .module = test_format("%s/app", folder),
                              .file = test_format("%s/app.c", folder),
                              .address = address,
                              .line = line};
    uint32_t id = encoder_frame(fixture->encoder, &frame);
    skopa_value stack = {encoder_stack(fixture->encoder, 0, id, SKOPA_STACK_COMPLETE)};
    fixture_record(fixture, skopa_schema_samples(), fixture_thread(fixture, 7, 8, "app"), 0,
                   FIXTURE_VALUES(stack, {10}, {0}));
}

TEST(a_stack_has_one_id_whatever_its_rank_folders_and_addresses)
{
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct fixture *fixture = fixture_begin_rank("job", rank, 2, 0);
        if (rank == 1)
            add_sample(fixture, "/a", 16, 13);
        add_sample(fixture, rank ? "/a" : "/b/c", 32 + rank, 12);
        add_sample(fixture, rank ? "/a" : "/b/c", 48 + rank, 12);
        fixture_finish(fixture);
    }
    SUCCEED(SKOPA("export", "job", "-e", "dataset"));
    /* The manual's definition, worked out by the shell. */
    const char *id =
        SUCCEED(RUN("bash", "-c",
                    "h=0xcbf29ce484222325; for byte in $(printf '%s\\0' solve app app.c "
                    "12 0 | od -An -v -tu1); do ((h = (h ^ byte) * 0x100000001b3)); "
                    "done; echo $((h & ~(1 << 63)))"))
            .out;
    CHECK_TEXT(engine_ask("job",
                          "SELECT line, sum(weight_ns), count(DISTINCT stack_id) FROM samples "
                          "JOIN stack_frames USING (rank, stack_id) GROUP BY 1 ORDER BY 1; "
                          "SELECT DISTINCT stack_id FROM stack_frames WHERE line = 12;"),
               test_format("12|40|1\n13|10|1\n%s", id));
}

static const char *hex(const char *text)
{
    const char *digits = "";
    for (; *text; text++)
        digits = test_format("%s%02X", digits, (unsigned char)*text);
    return digits;
}

/* The unit of `big` is the one by which skopa knows its own columns of stack ids. */
TEST(text_null_and_extreme_numbers_reach_the_engine_unchanged)
{
    static const skopa_field fields[] = {{"order", NULL, SKOPA_TYPE_STRING, 0, 0},
                                         {"big", "stack", SKOPA_TYPE_UNSIGNED, 0, 0},
                                         {"ratio", NULL, SKOPA_TYPE_REAL, 0, 0},
                                         {"rank", NULL, SKOPA_TYPE_SIGNED, 0, 0}};
    static const skopa_schema schema = {.size = sizeof schema,
                                        .shape = SKOPA_SHAPE_INSTANT,
                                        .name = "notes",
                                        .fields = fields,
                                        .field_count = 4,
                                        .field_size = sizeof fields[0]};
    static const char *const texts[] = {
        "",     "=1+1", "'",  "a,\"b\"\\", "\"",       "a\r\nb\nc\r", " x\t",
        "NULL", "\\N",  "#c", "007",       "\xc3\xa9", "\"\"",        "\\\",\\\""};
    const char *job = "it's a [job]*";
    struct fixture *fixture = fixture_begin_rank(job, 0, 1, 0);
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "app");
    const char *expected = "";
    for (size_t i = 0; i < SKOPA_COUNT_OF(texts) + 2; i++) {
        size_t count = SKOPA_COUNT_OF(texts);
        const char *text = i < count ? texts[i] : i == count ? "\xff" : NULL;
        fixture_record(fixture, &schema, thread, i,
                       FIXTURE_VALUES(fixture_text(fixture, text), {UINT64_MAX - 1},
                                      {.real = INFINITY}, {.i = -5}));
        expected = test_format("%s%s\n", expected, text ? hex(i < count ? text : "\\xff") : "NULL");
    }
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", job, "-e", "dataset"));
    const char *name = getenv("SKOPA_TEST_SPARK") ? "`order`" : "\"order\"";
    test_write_file(
        "mine.sql",
        test_format("\xef\xbb\xbfSELECT hex(%s) FROM notes ORDER BY time_ns;\r\n"
                    "SELECT DISTINCT big, ratio > 1e308, plugin_rank, rank FROM notes\r\n",
                    name));
    CHECK_TEXT(engine_ask(job, "mine.sql"),
               test_format("%s%" PRIu64 "|true|-5|0\n", expected, UINT64_MAX - 1));
}

TEST(a_table_of_many_frames_is_read_whole_and_an_empty_one_has_no_files)
{
    struct fixture *fixture = fixture_begin("out");
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "app");
    for (uint64_t i = 1; i <= 60000; i++)
        fixture_sample(fixture, thread, i, "main", i);
    fixture_finish(fixture);
    SUCCEED(SKOPA("export", "out", "-e", "dataset"));
    CHECK_TEXT(SUCCEED(RUN("ls", "-A", "out/dataset/losses")).out, "_columns\n");
    CHECK_TEXT(engine_ask("out", "SELECT rank, sum(weight_ns) FROM samples GROUP BY rank; "
                                 "SELECT count(reason), sum(count), max(rank) FROM losses;"),
               "0|1800030000\n0|NULL|NULL\n");
}

TEST(the_option_tables_limits_the_files)
{
    job_write("job", 3);
    struct outcome outcome = SUCCEED(SKOPA("export", "job", "-e", "dataset", "--set",
                                           "exporters.dataset.tables=[functions, sample]"));
    CHECK_TEXT(SUCCEED(RUN("ls", "job/dataset")).out, "functions\nrun\n");
    CHECK_CONTAINS(engine_ask("job", "SHOW TABLES;"), "functions");
    const char *notice = strstr(outcome.err, "a rank has no table 'sample'");
    CHECK(notice && !strstr(notice + 1, "a rank has"));
}

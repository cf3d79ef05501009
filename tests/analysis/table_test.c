/* The renderer, against layouts written out by hand, the C library, and sqlite3's parsers. */
#include "process.h"
#include "table/number.h"
#include "table/table.h"

#include <skopa/plugin.h>

#include <inttypes.h>
#include <math.h>

static const struct column pair_columns[] = {{"name", CELL_TEXT, NULL},
                                             {"value", CELL_SIGNED, NULL}};
static const struct table pairs = TABLE("pairs", pair_columns);

static const char *render(enum table_format format, size_t width, const struct table *table,
                          const struct cell *cells, size_t count)
{
    skopa_buffer out = {0};
    skopa_error error;
    struct table_renderer renderer = table_renderer_make(format, &out);
    struct table_sink *sink = &renderer.sink;
    renderer.width = width;
    REQUIRE_OK(sink->begin(sink, table, &error), &error);
    for (size_t i = 0; i < count; i += table->column_count)
        REQUIRE_OK(sink->row(sink, cells + i, &error), &error);
    REQUIRE_OK(sink->end(sink, &error), &error);
    table_renderer_free(&renderer);
    return test_keep(skopa_buffer_take(&out));
}

static const char *csv_row(const char *name, struct cell value)
{
    const struct cell cells[] = {cell_text(name), value};
    return render(TABLE_CSV, 0, &pairs, cells, 2) + strlen("name,value\r\n");
}

static const char *readable(struct cell cell, const char *unit)
{
    skopa_buffer out = {0};
    table_add_readable(&out, cell, unit);
    return test_keep(skopa_buffer_take(&out));
}

TEST(text_aligns_wide_and_combining_characters)
{
    const struct cell cells[] = {cell_text("計算"), cell_signed(-5), cell_text("e\xcc\x81"),
                                 cell_null(),       cell_null(),     cell_signed(1234567)};
    CHECK_TEXT(render(TABLE_TEXT, 0, &pairs, cells, 6), "name    value\n"
                                                        "計算       -5\n"
                                                        "e\xcc\x81           -\n"
                                                        "      1234567\n");
}

TEST(text_shortens_names_in_the_middle_and_never_numbers)
{
    const struct cell cells[] = {cell_text("abcdefghijklmnopqrstuvwxyz"), cell_signed(123456789),
                                 cell_text("一二三四五六七八九十"), cell_signed(1)};
    CHECK_TEXT(render(TABLE_TEXT, 24, &pairs, cells, 4), "name               value\n"
                                                         "abcde...vwxyz  123456789\n"
                                                         "一二...八九十          1\n");
    CHECK_CONTAINS(render(TABLE_TEXT, 1, &pairs, cells, 4), "\nabcde...wxyz  123456789\n");
}

TEST(text_cannot_command_the_terminal)
{
    const char reversal[] = {'\xe2', '\x80', '\xae', '\0'};
    CHECK_TEXT(readable(cell_text("\x1b[2J\r\n\t\x7f"), NULL), "\\x1b[2J\\x0d\\n\\t\\x7f");
    CHECK_TEXT(readable(cell_text("\x9b \xc2\x9b \xe2\x82"), NULL), "\\x9b \\u009b \\xe2\\x82");
    CHECK_TEXT(readable(cell_text(reversal), NULL), "\\u202e");
}

TEST(units_are_spelt_for_people)
{
    CHECK_TEXT(readable(cell_unsigned(999), "ns"), "999 ns");
    CHECK_TEXT(readable(cell_unsigned(999999), "ns"), "1.00 ms");
    CHECK_TEXT(readable(cell_signed(-12340000), "ns"), "-12.3 ms");
    CHECK_TEXT(readable(cell_real(4e12), "ns"), "4000 s");
    CHECK_TEXT(readable(cell_unsigned(3 << 19), "bytes"), "1.50 MiB");
    CHECK_TEXT(readable(cell_unsigned(1234567), "count"), "1,234,567");
    CHECK_TEXT(readable(cell_real(12.34), "%"), "12.3%");
    CHECK_TEXT(readable(cell_real(0.00001), "share"), "<0.1%");
    CHECK_TEXT(readable(cell_real(0.99999), "share"), "99.9%");
    CHECK_TEXT(readable(cell_real(1), "share"), "100.0%");
}

TEST(csv_keeps_formulas_text_and_numbers_numbers)
{
    CHECK_TEXT(csv_row("=1+1", cell_signed(-5)), "'=1+1,-5\r\n");
    CHECK_TEXT(csv_row("-2+3", cell_real(-0.25)), "'-2+3,-0.25\r\n");
    CHECK_TEXT(csv_row("@a,\"b\"", cell_real(-INFINITY)), "\"'@a,\"\"b\"\"\",-9e999\r\n");
    CHECK_TEXT(csv_row(" +x", cell_signed(0)), "' +x,0\r\n");
    CHECK_TEXT(csv_row("'=x", cell_signed(0)), "''=x,0\r\n");
    CHECK_TEXT(csv_row("'a b' c", cell_signed(0)), "'a b' c,0\r\n");
    CHECK_TEXT(csv_row("-1.5", cell_signed(0)), "-1.5,0\r\n");
}

TEST(csv_tells_missing_from_empty_and_zero)
{
    CHECK_TEXT(csv_row(NULL, cell_real(NAN)), ",\r\n");
    CHECK_TEXT(csv_row("", cell_signed(0)), "\"\",0\r\n");
}

TEST(every_byte_comes_back_from_csv_and_json)
{
    struct cell cells[2 * 255];
    for (int byte = 1; byte <= 255; byte++) {
        cells[2 * byte - 2] = cell_text(test_format("é%c\"", byte));
        cells[2 * byte - 1] = cell_signed(byte);
    }
    test_write_file("pairs.csv", render(TABLE_CSV, 0, &pairs, cells, SKOPA_COUNT_OF(cells)));
    test_write_file("pairs.json", render(TABLE_JSON, 0, &pairs, cells, SKOPA_COUNT_OF(cells)));
    const char *from_json = "insert into pairs select value ->> 'name', value ->> 'value' "
                            "from json_each(cast(readfile('pairs.json') as text))";
    const char *count_right = "select count(*) from pairs where name = 'é' || "
                              "iif(value + 0 < 128, char(value), printf('\\x%02x', value)) || '\"'";
    process_needs("sqlite3");
    struct outcome outcome = SUCCEED(RUN(
        "sqlite3", "-bail", ":memory:", ".import --csv pairs.csv pairs", from_json, count_right));
    CHECK_TEXT(outcome.out, "510\n");
}

TEST(json_has_null_for_what_is_missing)
{
    const struct cell cells[] = {cell_text(NULL), cell_real(NAN)};
    CHECK_TEXT(render(TABLE_JSON, 0, &pairs, cells, 2),
               "[\n  {\"name\": null, \"value\": null}\n]\n");
    CHECK_TEXT(render(TABLE_JSON, 0, &pairs, cells, 0), "[]\n");
}

static bool integer_agrees_with_printf(uint64_t value)
{
    char ours[2 * NUMBER_MAX_SIZE];
    char theirs[2 * NUMBER_MAX_SIZE];
    *number_put_signed(number_put_unsigned(ours, value), (int64_t)value) = '\0';
    (void)snprintf(theirs, sizeof theirs, "%" PRIu64 "%" PRId64, value, (int64_t)value);
    return strcmp(ours, theirs) == 0;
}

/* And has either printf's 17 digits or at most 15. */
static bool real_reads_back(double value)
{
    char text[NUMBER_MAX_SIZE + 1];
    char theirs[NUMBER_MAX_SIZE];
    *number_put_real(text, value) = '\0';
    (void)snprintf(theirs, sizeof theirs, "%.17g", value);
    const char *digits = text + strspn(text, "-0.");
    bool is_short = !strchr(text, 'e') && strlen(digits) <= (strchr(digits, '.') ? 16 : 15);
    return !isfinite(value) ||
           (strtod(text, NULL) == value && (is_short || strcmp(text, theirs) == 0));
}

TEST(numbers_read_back_exactly)
{
    for (uint64_t power = 1, i = 0; i < 20; power *= 10, i++)
        CHECK(integer_agrees_with_printf(power - 1) && integer_agrees_with_printf(power));
    CHECK(integer_agrees_with_printf(UINT64_MAX) && integer_agrees_with_printf(UINT64_C(1) << 63));
    for (int power = -20; power <= 20; power++)
        CHECK(real_reads_back(nextafter(pow(10, power), 0)) &&
              real_reads_back(nextafter(pow(10, power), INFINITY)));
    uint64_t state = 1;
    for (int i = 0; i < 50000; i++) {
        uint64_t bits = test_random(&state);
        double any;
        memcpy(&any, &bits, sizeof any);
        REQUIRE(integer_agrees_with_printf(bits >> i % 64) && real_reads_back(any));
        REQUIRE(real_reads_back((double)(bits >> i % 64) / pow(10, i % 23)));
    }
    CHECK_TEXT(csv_row("tenth", cell_real(0.1)), "tenth,0.1\r\n");
    CHECK_TEXT(csv_row("small", cell_real(12.005)), "small,12.005\r\n");
}

/* The helpers of <skopa/util/> and <skopa/error.h>. */
#include "process.h"

#include <skopa/util/file.h>
#include <skopa/util/map.h>
#include <skopa/util/utf8.h>

#include <iconv.h>

static int compare_integers(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

TEST(an_array_keeps_its_items_and_zeroes_new_ones)
{
    SKOPA_ARRAY(int) numbers = {0};
    SKOPA_ARRAY_SORT(&numbers, compare_integers);
    for (int i = 1000; i > 0; i--) {
        int *number = SKOPA_ARRAY_PUSH(&numbers);
        REQUIRE(number && *number == 0);
        *number = i;
    }
    SKOPA_ARRAY_SORT(&numbers, compare_integers);
    for (int i = 0; i < 1000; i++)
        CHECK_EQUAL(numbers.items[i], i + 1);
    REQUIRE(SKOPA_ARRAY_RESIZE(&numbers, 1) && SKOPA_ARRAY_REACH(&numbers, 5000));
    CHECK_EQUAL(numbers.count, 5001);
    CHECK(numbers.items[0] == 1 && numbers.items[1] == 0 && numbers.items[5000] == 0);
    CHECK(!SKOPA_ARRAY_RESIZE(&numbers, SIZE_MAX / 2));
    CHECK_EQUAL(numbers.count, 5001);
    SKOPA_ARRAY_FREE(&numbers);
    CHECK(!numbers.items && numbers.count == 0);
}

TEST(a_buffer_holds_all_that_was_appended)
{
    skopa_buffer buffer = {0};
    CHECK_TEXT(skopa_buffer_text(&buffer), "");
    CHECK_TEXT(test_keep(skopa_buffer_take(&buffer)), "");
    for (int i = 0; i < 100; i++) {
        skopa_buffer_add_char(&buffer, '0');
        skopa_buffer_add_text(&buffer, "00");
        skopa_buffer_printf(&buffer, "%07d", 0);
        CHECK_EQUAL(strspn(skopa_buffer_text(&buffer), "0"), 10 * (i + 1));
    }
    CHECK_EQUAL(strlen(test_keep(skopa_buffer_take(&buffer))), 1000);
    CHECK(!buffer.data && buffer.size == 0);
}

TEST(a_buffer_that_failed_once_stays_failed)
{
    skopa_buffer buffer = {0};
    skopa_buffer_add_text(&buffer, "a");
    CHECK(!skopa_buffer_reserve(&buffer, SIZE_MAX));
    skopa_buffer_printf(&buffer, "b");
    CHECK(buffer.failed && buffer.size == 1);
    skopa_error error;
    CHECK(!skopa_file_drain(STDOUT_FILENO, "stdout", &buffer, &error) &&
          error.code == SKOPA_ERROR_LIMIT);
    char *text = skopa_buffer_take(&buffer);
    CHECK(text == NULL);
    free(text);
}

TEST(varints_are_the_examples_of_the_dwarf_standard)
{
    const uint64_t values[] = {2, 127, 128, 12857, UINT64_MAX};
    skopa_buffer buffer = {0};
    for (size_t i = 0; i < sizeof values / sizeof values[0]; i++)
        skopa_buffer_add_varint(&buffer, values[i]);
    CHECK_TEXT(test_keep(skopa_buffer_take(&buffer)),
               "\x02\x7f\x80\x01\xb9\x64\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01");
}

TEST(a_map_numbers_its_keys_and_never_moves_them)
{
    skopa_map map = {.value_size = sizeof(uint32_t)};
    CHECK(!skopa_map_get(&map, "a", 1));
    uint32_t *first = skopa_map_put(&map, "", 0, NULL);
    for (uint32_t i = 2; i <= 50000; i++) {
        bool added;
        uint32_t *value = skopa_map_put(&map, &i, sizeof i, &added);
        REQUIRE(value && added && *value == 0 && (uintptr_t)value % 8 == 0);
        *value = 3 * i;
    }
    for (uint32_t i = 2; i <= 50000; i++) {
        bool added;
        REQUIRE(skopa_map_intern(&map, &i, sizeof i, &added) == i && !added);
        REQUIRE(*(uint32_t *)skopa_map_value(&map, i) == 3 * i);
    }
    CHECK(skopa_map_get(&map, "", 0) == first);
    CHECK_EQUAL(skopa_map_find(&map, "\2", 2), 0);
    const char *long_key = test_format("%0200000d", 7);
    uint32_t id = skopa_map_intern(&map, long_key, 200000, NULL);
    REQUIRE(id == 50001);
    CHECK(skopa_map_key_size(&map, id) == 200000 && strcmp(skopa_map_key(&map, id), long_key) == 0);
    skopa_map_free(&map);
    CHECK(skopa_map_count(&map) == 0 && !skopa_map_get(&map, "", 0));
}

/* The bytes that the C library takes for the first character, or 0. */
static size_t size_by_iconv(iconv_t converter, char *text)
{
    char character[4];
    char *in = text, *out = character;
    size_t in_left = 4, out_left = sizeof character;
    (void)iconv(converter, &in, &in_left, &out, &out_left);
    return 4 - in_left;
}

TEST(utf8_is_well_formed_where_iconv_says_so)
{
    iconv_t converter = iconv_open("UTF-32LE", "UTF-8");
    REQUIRE((intptr_t)converter != -1);
    const char *const endings[] = {"\x80\x80", "\xbf\xbf", "\x80z", "z\x80", "\xc0\x80"};
    size_t differences = 0;
    for (unsigned start = 0x100; start <= 0xffff; start++) {
        for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++) {
            char text[] = {(char)(start >> 8), (char)start, endings[i][0], endings[i][1], '\0'};
            differences += skopa_utf8_character_size(text) != size_by_iconv(converter, text);
        }
    }
    CHECK_EQUAL(differences, 0);
    (void)iconv_close(converter);
    skopa_buffer buffer = {0};
    skopa_buffer_add_utf8(&buffer, "\xc3\xa9 \xe9 \xe2\x82");
    CHECK_TEXT(test_keep(skopa_buffer_take(&buffer)), "\xc3\xa9 \\xe9 \\xe2\\x82");
}

TEST(a_file_is_created_only_where_nothing_is)
{
    skopa_error error;
    REQUIRE(symlink("victim", "link") == 0);
    CHECK_EQUAL(skopa_file_create("link", &error), -1);
    CHECK_TEXT(error.what, "cannot create link: file exists");
    CHECK(!test_exists("victim"));
}

TEST(a_file_is_read_whole_up_to_its_limit)
{
    test_write_file("a", test_format("%040000d", 1));
    skopa_buffer content = {0};
    skopa_error error;
    skopa_buffer_add_text(&content, "x");
    REQUIRE_OK(skopa_file_read("a", 40000, &content, &error), &error);
    CHECK_TEXT(skopa_buffer_text(&content), test_format("x%040000d", 1));
    CHECK(!skopa_file_read("a", 39999, &content, &error) && error.code == SKOPA_ERROR_LIMIT);
    CHECK(!skopa_file_read("b", 1, &content, &error) && error.code == SKOPA_ERROR_NOT_FOUND);
    skopa_buffer_free(&content);
}

TEST(a_full_disk_is_named_with_its_remedy)
{
    int descriptor = open("/dev/full", O_WRONLY | O_CLOEXEC);
    REQUIRE(descriptor >= 0);
    skopa_error error;
    CHECK(!skopa_file_write(descriptor, "out", "a", 1, &error));
    CHECK_TEXT(error.what, "cannot write out: no space left on device");
    CHECK_CONTAINS(error.remedy, "Free some space");
    CHECK(skopa_file_close(descriptor, "out", &error));
}

TEST(an_error_cuts_text_that_is_too_long)
{
    skopa_error error;
    const char *text = test_format("%03000d", 0);
    skopa_fail_errno(&error, EACCES, "%s", text);
    CHECK_EQUAL(strlen(error.what), sizeof error.what - 1);
    skopa_advise(&error, "First.");
    skopa_advise(&error, "%s", text);
    skopa_advise(&error, "Last.");
    CHECK_EQUAL(strlen(error.remedy), sizeof error.remedy - 1);
    CHECK_CONTAINS(error.remedy, "First.\n000");
}

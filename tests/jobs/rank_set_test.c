/* Lists of ranks. */
#include "harness.h"
#include "job/rank_set.h"

/* The ranks below 20 that the text names, or the complaint. */
static const char *spell_out(const char *text)
{
    rank_set set = {0};
    skopa_error error;
    bool good = rank_set_parse(&set, text, &error);
    const char *ranks = good ? "" : test_format("%s", error.what);
    for (uint32_t rank = 0; good && rank < 20; rank++)
        ranks = rank_set_has(&set, rank) ? test_format("%s%u ", ranks, rank) : ranks;
    SKOPA_ARRAY_FREE(&set);
    return ranks;
}

TEST(a_list_of_ranks_is_read_as_people_type_it)
{
    CHECK_TEXT(spell_out("0,8-11"), "0 8 9 10 11 ");
    CHECK_TEXT(spell_out(" 8 - 9 , 0 ,"), "0 8 9 ");
    CHECK_TEXT(spell_out("1-12:5,17-"), "1 6 11 17 18 19 ");
    CHECK_TEXT(spell_out("ALL:8"), "0 8 16 ");
    CHECK_TEXT(spell_out("007"), "7 ");
}

TEST(a_wrong_list_of_ranks_names_its_wrong_item)
{
    static const char *const items[] = {
        "5-3", "-1", "x", "1 2", "1.5", "0-9:0", "16777216", "1-2-3", "99999999999999999999999"};
    for (size_t i = 0; i < sizeof items / sizeof items[0]; i++)
        CHECK_CONTAINS(spell_out(test_format("0,%s,9", items[i])),
                       test_format("'%s' is", items[i]));
    CHECK_CONTAINS(spell_out(""), "'' is not");
    CHECK_CONTAINS(spell_out("1,,2"), "'' is not");
}

/* The module's knowledge of the runtime's tables. */
#include "agent/layout.h"
#include "amd.h"

#define NUMBER(name, ...) CALL_##name,

enum { CORE_CALLS(NUMBER) AMD_CALLS(NUMBER) UNDECLARED_AMD_CALLS(NUMBER) LISTED };

static void check_headers(const char *program, enum layout expected)
{
    const char *path = test_stage(test_format("tests/workloads/%s", program));
    if (!test_exists(path))
        test_needs("ROCm 6.3.3's headers, from tests/rigs/amd/install");
    CHECK_TEXT(SUCCEED(RUN(path)).out,
               test_format("layout %d, %d agreed\n", (int)expected, LISTED));
}

TEST(every_slot_is_where_the_headers_of_5_2_put_it)
{
    check_headers("hsa_layout_5", LAYOUT_5_2);
}

TEST(every_slot_is_where_the_headers_of_6_3_put_it)
{
    check_headers("hsa_layout_6", LAYOUT_6);
}

static struct table_version table(uint32_t major, uint32_t slots)
{
    return (struct table_version){major, 16 + 8 * slots};
}

TEST(each_release_is_known_by_its_versions_and_size)
{
    CHECK_EQUAL(layout_identify(table(1, 4), table(1, 125), table(1, 48)), LAYOUT_5_2);
    CHECK_EQUAL(layout_identify(table(1, 4), table(1, 125), table(1, 51)), LAYOUT_5_2); /* 5.5 */
    CHECK_EQUAL(layout_identify(table(1, 4), table(1, 125), table(1, 55)), LAYOUT_5_6);
    CHECK_EQUAL(layout_identify(table(2, 4), table(2, 125), table(2, 67)), LAYOUT_6);
    CHECK_EQUAL(layout_identify(table(3, 6), table(2, 125), table(2, 72)), LAYOUT_6); /* 6.4 */
    CHECK_EQUAL(layout_identify(table(3, 6), table(2, 125), table(2, 74)), LAYOUT_7);
    CHECK_EQUAL(layout_identify(table(3, 9), table(2, 130), table(2, 120)), LAYOUT_7);

    CHECK_EQUAL(layout_identify(table(1, 4), table(1, 125), table(1, 53)), LAYOUT_UNKNOWN);
    CHECK_EQUAL(layout_identify(table(3, 6), table(3, 125), table(2, 74)), LAYOUT_UNKNOWN);
    CHECK_EQUAL(layout_identify(table(3, 6), table(2, 124), table(2, 74)), LAYOUT_UNKNOWN);
    CHECK_EQUAL(layout_identify(table(3, 1), table(2, 125), table(2, 74)), LAYOUT_UNKNOWN);
}

TEST(unknown_tables_are_left_alone_and_named)
{
    static const char *const releases[][3] = {{"4", "2", "74"}, {"3", "3", "74"}, {"1", "1", "30"}};
    amd_rig_use_stand_in(AMD_ROCR_5);
    for (size_t i = 0; i < sizeof releases / sizeof *releases; i++) {
        struct outcome run = SUCCEED(SKOPA("run", "-c", "gpu", "--force", "-o", "out", "--",
                                           test_stage("tests/workloads/odd_runtime"),
                                           releases[i][0], releases[i][1], releases[i][2]));
        CHECK_TEXT(run.out, "left alone\n");
        CHECK_CONTAINS(run.err, "is not supported, so it ran untraced");
        CHECK_CONTAINS(run.err, test_format("the versions %s, ", releases[i][0]));
    }
}

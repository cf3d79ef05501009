/* The filters, as people write them. */
#include "amd.h"
#include "settings.h"

#include <inttypes.h>

static const char *range(const char *text)
{
    uint64_t first, last;
    if (!settings_parse_range(text, &first, &last))
        return "refused";
    return last == UINT64_MAX ? test_format("%" PRIu64 " on", first)
                              : test_format("%" PRIu64 " to %" PRIu64, first, last);
}

TEST(a_range_may_be_spelt_in_the_usual_ways)
{
    CHECK_TEXT(range("10-20"), "10 to 20");
    CHECK_TEXT(range(" 10 - 20 "), "10 to 20");
    CHECK_TEXT(range("10:20"), "10 to 20");
    CHECK_TEXT(range("10..20"), "10 to 20");
    CHECK_TEXT(range("010"), "10 to 10");
    CHECK_TEXT(range("10-"), "10 on");
    CHECK_TEXT(range("-20"), "1 to 20");
}

TEST(what_is_no_range_is_refused)
{
    static const char *const texts[] = {"",
                                        "-",
                                        "0",
                                        "0-5",
                                        "20-10",
                                        "1-2-3",
                                        "1, 5",
                                        "first",
                                        "1e3",
                                        "1.5",
                                        "99999999999999999999"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        CHECK_TEXT(range(texts[i]), "refused");
}

TEST(a_bad_range_stops_the_run_before_the_program_starts)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    struct outcome run = SKOPA("run", "-c", "gpu", "--set", "collectors.amd-gpu.dispatches=20-10",
                               "--", "touch", "started");
    CHECK_EQUAL(run.status, 125);
    CHECK_CONTAINS(run.err, "dispatches: \"20-10\" is not a range");
    CHECK(!test_exists("started"));
}

TEST(a_faulty_regular_expression_is_said_to_match_as_text)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    struct outcome run = SUCCEED(
        SKOPA("run", "-c", "gpu", "--set", "collectors.amd-gpu.kernels=saxpy(", "--", "true"));
    CHECK_CONTAINS(run.err, "kernels: \"saxpy(\" is matched as plain text only");
}

TEST(a_shell_wildcard_gets_its_own_advice)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    struct outcome run = SUCCEED(
        SKOPA("run", "-c", "gpu", "--set", "collectors.amd-gpu.kernels=*gemm*", "--", "true"));
    CHECK_CONTAINS(run.err, "It needs no * at its ends");
}

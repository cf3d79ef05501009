/* skopa list events and list metrics, for cores that are not here. */
#include "process.h"

#include <string.h>

static const char *list(const char *subject, const char *core, const char *pattern)
{
    return SUCCEED(SKOPA("list", subject, pattern, "--cpu", core, "--format", "csv")).out;
}

TEST(list_shows_what_a_metric_of_another_core_needs)
{
    CHECK_CONTAINS(
        list("metrics", "Neoverse-V1", "ipc"),
        "\narm-pmu,ipc,defined,neoverse-v1,\"assess, topdown, by_function\","
        "Instructions per cycle,\"INST_RETIRED, CPU_CYCLES\",,INST_RETIRED / CPU_CYCLES,\r\n");
    CHECK_CONTAINS(list("events", "neoverse-v1", "stall_slot"),
                   ",STALL_SLOT,defined,neoverse-v1,0x3f,");
    CHECK_CONTAINS(
        SUCCEED(SKOPA("list", "metrics", "l3_cache_mpki", "--cpu", "neoverse-v3")).out,
        "l3_cache_mpki is missing: it needs L3D_CACHE_REFILL: not an event of neoverse-v3");
}

TEST(a_wrong_core_gets_the_names_and_every_one_of_those_loads)
{
    struct outcome wrong = SKOPA("list", "metrics", "--cpu", "neoverse_v1");
    CHECK_EQUAL(wrong.status, 1);
    CHECK_CONTAINS(wrong.err, "Did you mean 'neoverse-v1'?");
    const char *names = strstr(wrong.err, "The cores are: ");
    REQUIRE(names);
    char *rest = test_keep(strdup(names + strlen("The cores are: ")));
    int count = 0;
    for (const char *core; (core = strtok_r(rest, ", .\n", &rest)); count++) {
        struct outcome listed = SUCCEED(SKOPA("list", "metrics", "--cpu", core, "--format", "csv"));
        CHECK_TEXT(listed.err, "");
        const char *metric = strncmp(core, "gfx", 3) == 0 ? "gpu_busy" : "branch_mpki";
        CHECK_CONTAINS(listed.out, test_format(",%s,defined,%s,", metric, core));
    }
    CHECK(count >= 20);
}

TEST(list_has_the_formulas_of_the_config)
{
    CHECK_CONTAINS(SUCCEED(SKOPA("list", "metrics", "mine", "--format", "json", "--set",
                                 "collectors.cpu-perf.formulas={mine: faults / task-clock}"))
                       .out,
                   "\"available\"");
}

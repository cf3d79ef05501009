/* The presets `topdown` and `assess`, on each core that skopa knows. */
#include "answers.h"

#define SECONDS 0.15
#define BRANCHES_AND_IPC "ipc branch_misprediction_ratio branch_mpki "
#define NEOVERSE SPECIFIED L2D_PAIR "cpi "
#define WITH_SLOTS NEOVERSE LEVEL_1 "retired_ops_percent "
#define X86 BRANCHES_AND_IPC "l1d_cache_mpki dtlb_mpki itlb_mpki "

struct core {
    const char *name;    /* skopa's */
    const char *topdown; /* the metrics that must have values under that preset */
    const char *assess;
};

static void check_machine(const char *machine, bool is_arm, const struct core *cores, size_t count)
{
    if (!is_arm)
        needs_x86();
    PMU_RIG_USE(machine, "steady");
    run_crew("topdown", 1, SECONDS);
    CHECK_EQUAL(NUMBER("SELECT count(DISTINCT core) FROM metrics"), count);
    for (size_t kind = 0; kind < count; kind++) {
        check_steady_metrics(kind, cores[kind].name, cores[kind].topdown);
        if (is_arm)
            check_each(ARM_NAMES, test_format("core = '%s'", cores[kind].name));
    }
    run_crew("assess", 1, SECONDS);
    for (size_t kind = 0; kind < count; kind++)
        check_steady_metrics(kind, cores[kind].name, cores[kind].assess);
}

static void check_arm(const char *machine, const char *core, const char *topdown)
{
    check_machine(machine, true, &(struct core){core, topdown, BRANCHES_AND_IPC "l1d_cache_mpki"},
                  1);
}

static void check_x86(const char *machine, const char *core, const char *topdown)
{
    check_machine(machine, false, &(struct core){core, topdown, X86}, 1);
}

TEST(a_neoverse_n1_gives_all_but_level_1)
{
    check_arm("neoverse-n1", "neoverse-n1", NEOVERSE L3_PAIR);
}

TEST(a_neoverse_v1_gives_the_truth)
{
    check_arm("neoverse-v1", "neoverse-v1", WITH_SLOTS L3_PAIR);
}

TEST(a_neoverse_n2_gives_the_truth)
{
    check_arm("neoverse-n2", "neoverse-n2", WITH_SLOTS L3_PAIR);
}

TEST(an_early_neoverse_n2_is_corrected_for_its_erratum)
{
    check_arm("neoverse-n2-r0p2", "neoverse-n2-r0p0", WITH_SLOTS L3_PAIR);
}

TEST(a_cobalt_100_is_an_early_neoverse_n2)
{
    check_arm("cobalt-100", "neoverse-n2-r0p0", WITH_SLOTS L3_PAIR);
}

TEST(a_neoverse_v2_gives_the_truth)
{
    check_arm("neoverse-v2", "neoverse-v2", WITH_SLOTS L3_PAIR);
}

TEST(a_neoverse_n3_gives_the_truth)
{
    check_arm("neoverse-n3", "neoverse-n3", WITH_SLOTS L3_PAIR "backend_mem_bound");
}

TEST(a_neoverse_v3_gives_the_truth)
{
    check_arm("neoverse-v3", "neoverse-v3", WITH_SLOTS "backend_mem_bound");
}

#define ARMV8 "ipc l1d_cache_miss_ratio l1d_cache_mpki "

TEST(another_armv8_gives_what_its_events_allow)
{
    check_machine("cortex-a72", true, &(struct core){"armv8", ARMV8 L2D_PAIR, ARMV8}, 1);
}

TEST(mixed_arm_cores_each_give_their_own_truth)
{
    const struct core cores[] = {{"neoverse-v2", WITH_SLOTS, ARMV8}, {"armv8", ARMV8, ARMV8}};
    check_machine("neoverse-v2+cortex-a72", true, cores, 2);
}

TEST(zen_2_gives_all_but_level_1)
{
    check_x86("zen2", "zen2", "ipc");
}

TEST(zen_3_gives_all_but_level_1)
{
    check_x86("zen3", "zen3", "ipc");
}

TEST(zen_4_gives_the_truth)
{
    check_x86("zen4", "zen4", LEVEL_1);
}

TEST(zen_5_gives_the_truth)
{
    check_x86("zen5", "zen5", LEVEL_1);
}

TEST(skylake_gives_the_truth)
{
    check_x86("skylake", "skylake", LEVEL_1);
}

TEST(ice_lake_gives_the_truth)
{
    check_x86("icelake", "icelake", LEVEL_1);
}

TEST(sapphire_rapids_gives_the_truth)
{
    check_x86("sapphirerapids", "sapphirerapids", LEVEL_1);
}

TEST(sierra_forest_gives_the_truth)
{
    check_x86("crestmont", "crestmont", LEVEL_1);
}

TEST(alder_lake_s_two_kinds_of_core_each_give_their_own_truth)
{
    const struct core cores[] = {{"goldencove", LEVEL_1, X86}, {"gracemont", LEVEL_1, X86}};
    check_machine("goldencove+gracemont", false, cores, 2);
}

TEST(lunar_lake_s_two_kinds_of_core_each_give_their_own_truth)
{
    const struct core cores[] = {{"lioncove", LEVEL_1, X86}, {"skymont", LEVEL_1, X86}};
    check_machine("lioncove+skymont", false, cores, 2);
}

TEST(another_x86_gives_what_the_generic_events_allow)
{
    check_x86("haswell", "generic", "ipc");
}

/* Telling cores apart. The registers and model numbers are those of real machines. */
#include "harness.h"

#include "arm-pmu/midr.h"
#include "common/metrics/kinds.h"
#include "cpu-perf/x86.h"

TEST(a_midr_names_its_core)
{
    CHECK_TEXT(midr_core(0x413fd0c1), "neoverse-n1");
    CHECK_TEXT(midr_core(0x411fd401), "neoverse-v1");
    CHECK_TEXT(midr_core(0x410fd4f1), "neoverse-v2");
    CHECK_TEXT(midr_core(0x410fd8e0), "neoverse-n3");
    CHECK_TEXT(midr_core(0x410fd841), "neoverse-v3");
    CHECK_TEXT(midr_core(0x410fd083), "armv8"); /* Cortex-A72 */
    CHECK_TEXT(midr_core(0x481fd400), "armv8"); /* V1's part number, from another maker */
}

TEST(n2_has_its_erratum_up_to_r0p2)
{
    CHECK_TEXT(midr_core(0x410fd490), "neoverse-n2-r0p0");
    CHECK_TEXT(midr_core(0x410fd492), "neoverse-n2-r0p0");
    CHECK_TEXT(midr_core(0x6d0fd490), "neoverse-n2-r0p0");
    CHECK_TEXT(midr_core(0x410fd493), "neoverse-n2");
    CHECK_TEXT(midr_core(0x411fd490), "neoverse-n2");
}

TEST(cpuinfo_gives_each_cpu_its_own_midr)
{
    const char *text = "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
                       "CPU variant\t: 0x1\nCPU part\t: 0xd40\nCPU revision\t: 1\n\n"
                       "processor\t: 10\nCPU implementer\t: 0x6d\nCPU architecture: 8\n"
                       "CPU variant\t: 0x0\nCPU part\t: 0xd49\nCPU revision\t: 12";
    CHECK_EQUAL(midr_from_cpuinfo(text, 0), 0x411fd401);
    CHECK_EQUAL(midr_from_cpuinfo(text, 10), 0x6d0fd49c);
    CHECK_EQUAL(midr_from_cpuinfo(text, 1), 0);
    CHECK_EQUAL(midr_from_cpuinfo("processor\t: 0\nvendor_id\t: GenuineIntel\n", 0), 0);
}

static const char *core_of(const char *vendor, int family, int model, const char *pmu)
{
    return x86_core(test_format("processor\t: 0\nvendor_id\t: %s\ncpu family\t: %d\n"
                                "model name\t: 7 Wonders\nmodel\t\t: %d\n",
                                vendor, family, model),
                    pmu);
}

TEST(family_and_model_name_an_x86_core)
{
    CHECK_TEXT(core_of("AuthenticAMD", 23, 1, "cpu"), "generic"); /* Naples */
    CHECK_TEXT(core_of("AuthenticAMD", 23, 49, "cpu"), "zen2");   /* Rome */
    CHECK_TEXT(core_of("AuthenticAMD", 25, 1, "cpu"), "zen3");    /* Milan */
    CHECK_TEXT(core_of("AuthenticAMD", 25, 17, "cpu"), "zen4");   /* Genoa */
    CHECK_TEXT(core_of("AuthenticAMD", 26, 2, "cpu"), "zen5");    /* Turin */
    CHECK_TEXT(core_of("GenuineIntel", 6, 79, "cpu"), "generic"); /* Broadwell */
    CHECK_TEXT(core_of("GenuineIntel", 6, 85, ""), "skylake");
    CHECK_TEXT(core_of("GenuineIntel", 6, 106, "cpu"), "icelake");
    CHECK_TEXT(core_of("GenuineIntel", 6, 143, "cpu"), "sapphirerapids");
    CHECK_TEXT(core_of("GenuineIntel", 6, 151, "cpu_core"), "goldencove");
    CHECK_TEXT(core_of("GenuineIntel", 6, 151, "cpu_atom"), "gracemont");
    CHECK_TEXT(core_of("GenuineIntel", 15, 85, "cpu"), "generic");
    CHECK_TEXT(x86_core("", ""), "generic");
}

TEST(a_list_of_cpus_has_its_ranges_and_no_more)
{
    for (int cpu = 0; cpu < 16; cpu++)
        CHECK_EQUAL(kinds_list_has("0-2,5,8-9\n", cpu), 0x327 >> cpu & 1);
    CHECK(!kinds_list_has("\n", 0));
}

TEST(on_a_mixed_machine_an_event_goes_to_its_kinds_pmu)
{
    const struct kinds kinds = {.is_mixed = true, .count = 2, .items = {{.type = 8}, {.type = 9}}};
    struct perf_event_attr generic = {.type = PERF_TYPE_HARDWARE, .config = 1};
    struct perf_event_attr raw = {.type = PERF_TYPE_RAW, .config = 0x11};
    struct perf_event_attr foreign = {.type = 8};
    CHECK(kinds_address(&kinds, &kinds.items[1], &generic) && generic.config == 0x900000001);
    CHECK(kinds_address(&kinds, &kinds.items[1], &raw) && raw.type == 9 && raw.config == 0x11);
    CHECK(!kinds_address(&kinds, &kinds.items[1], &foreign));
}

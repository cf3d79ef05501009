/* `skopa plugin check` where the counters are simulated. */
#include "pmu.h"

TEST(arm_pmu_passes_on_a_simulated_neoverse)
{
    PMU_RIG_USE("neoverse-v1");
    CHECK_CONTAINS(SKOPA("plugin", "check", test_stage("lib/skopa/arm-pmu.so")).out,
                   "arm-pmu passed.");
}

/* Sets the environment in which a test's programs find the simulated PMU, and reads its answers. */
#include "pmu.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ARGUMENTS 16

static const char *folder;

static void check_that_it_can_be_had(const char *cores)
{
    cpu_set_t cpus;
    REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    if (strchr(cores, '+') && CPU_COUNT(&cpus) < 2)
        test_skip("two kinds of core need two CPUs");
}

void pmu_rig_use(const char *const *description)
{
    static unsigned uses;
    check_that_it_can_be_had(description[0]);
    folder = test_format("%s/.pmu-machine-%u", getenv("HOME"), ++uses);
    const char *arguments[MAX_ARGUMENTS] = {test_stage("tests/rigs/pmu/machine"), folder};
    for (size_t i = 0; description[i]; i++) {
        REQUIRE(i + 3 < MAX_ARGUMENTS);
        arguments[i + 2] = description[i];
    }
    SUCCEED(process_run(arguments));
    /* A sanitized skopa would refuse to start behind a preloaded library. */
    const char *options = getenv("ASAN_OPTIONS");
    options = test_format("%s:verify_asan_link_order=0", options ? options : "");
    REQUIRE(setenv("ASAN_OPTIONS", options, 1) == 0 && setenv(MACHINE_VARIABLE, folder, 1) == 0 &&
            setenv("LD_PRELOAD", test_stage("tests/rigs/pmu/simulator.so"), 1) == 0);
}

double pmu_rig_task_time(void)
{
    return strtod(test_read_file(test_format("%s/" TASK_TIME_FILE, folder), NULL), NULL);
}

struct work pmu_rig_truth(size_t kind)
{
    size_t size;
    const char *bytes = test_read_file(test_format("%s/" MACHINE_FILE, folder), &size);
    static struct machine machine;
    REQUIRE(size == sizeof machine);
    memcpy(&machine, bytes, size);
    REQUIRE(kind < machine.pmu_count);
    const struct pmu *pmu = &machine.pmus[kind];
    struct work truth = {0};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        double time = pmu->share * work_time_in(phase, pmu_rig_task_time());
        for (size_t i = 0; i < QUANTITY_COUNT; i++)
            truth.of[i] += time * pmu->work[phase].of[i];
    }
    return truth;
}

/* Sets the environment in which a test's programs find the simulated PMU, and reads its answers. */
#include "pmu.h"

#include <math.h>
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

static const struct pmu *read_pmu(size_t kind)
{
    static struct machine machine;
    size_t size;
    const char *bytes = test_read_file(test_format("%s/" MACHINE_FILE, folder), &size);
    REQUIRE(size == sizeof machine);
    memcpy(&machine, bytes, size);
    REQUIRE(kind < machine.pmu_count);
    return &machine.pmus[kind];
}

static double total(const struct pmu *pmu, double first_rate, double second_rate)
{
    double task_time = pmu_rig_task_time();
    return pmu->share *
           (work_time_in(0, task_time) * first_rate + work_time_in(1, task_time) * second_rate);
}

double pmu_rig_quantity(size_t kind, enum quantity quantity)
{
    const struct pmu *pmu = read_pmu(kind);
    return total(pmu, pmu->work[0].of[quantity], pmu->work[1].of[quantity]);
}

double pmu_rig_count(size_t kind, const char *event)
{
    const struct pmu *pmu = read_pmu(kind);
    for (size_t i = 0; i < pmu->event_count; i++) {
        if (strcmp(pmu->events[i].name, event) == 0)
            return total(pmu, pmu->events[i].rates[0], pmu->events[i].rates[1]);
    }
    return NAN;
}

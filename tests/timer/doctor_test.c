/* skopa doctor under each cause that a process can bring on itself. */
#include "locked.h"

#include <stdlib.h>

#define DOCTOR test_stage("bin/skopa"), "doctor"

TEST(doctor_names_a_filter_and_what_works_in_spite_of_it)
{
    static const char *const filters[] = {"errno", "kill"};
    for (size_t i = 0; i < 2; i++) {
        const char *answer = SUCCEED(RUN(WORKLOAD("deny_perf"), filters[i], DOCTOR)).out;
        CHECK_CONTAINS(answer, "pcsample is degraded: using method: timer");
        CHECK_CONTAINS(answer, "cpu-perf is degraded: counting from /proc and wait4");
        CHECK_CONTAINS(answer, "a seccomp filter denies perf_event_open");
        CHECK_CONTAINS(answer, "skopa can record here.");
        CHECK_LACKS(answer, "ulimit -l");
    }
}

TEST(doctor_gives_apptainers_option_in_apptainer)
{
    REQUIRE(setenv("APPTAINER_CONTAINER", "/images/solver.sif", 1) == 0);
    const char *answer = SUCCEED(RUN(WORKLOAD("deny_perf"), "errno", DOCTOR)).out;
    CHECK_CONTAINS(answer, "In Apptainer leave out --security seccomp:");
    CHECK_LACKS(answer, "Docker");
}

TEST(doctor_blames_only_the_pmu_for_a_missing_pmu)
{
    profile_configure("pcsample: {}, cpu-perf: {}");
    if (profile_can_open(0, 0, false))
        test_skip("this machine has a PMU");
    const char *answer = SUCCEED(RUN(DOCTOR, "-c", "profile.yaml")).out;
    CHECK_CONTAINS(answer, "no hardware counters (PMU)");
    CHECK_LACKS(answer, "seccomp");
    CHECK_LACKS(answer, "sysctl");
    answer = SUCCEED(RUN(WORKLOAD("deny_perf"), "errno", DOCTOR, "-c", "profile.yaml")).out;
    CHECK_CONTAINS(answer, "cycles, instructions: this machine has no hardware counters (PMU)");
}

TEST(doctor_names_the_limit_on_locked_memory)
{
    profile_configure("pcsample: {frequency: 4000}");
    if (strtol(test_read_file("/proc/sys/kernel/perf_event_mlock_kb", NULL), NULL, 10) > 516 ||
        strtol(test_read_file("/proc/sys/kernel/perf_event_paranoid", NULL), NULL, 10) < 0)
        test_skip("this machine gives perf events more locked memory than Linux does by default");
    const char *answer =
        RUN("prlimit", "--memlock=0", "taskset", "-c", "0-1023", DOCTOR, "-c", "profile.yaml").out;
    CHECK_CONTAINS(answer, "ulimit -l unlimited (in Docker add: --ulimit memlock=-1)");
    CHECK_LACKS(answer, "seccomp");
    CHECK_LACKS(answer, "ulimit -n");
}

TEST(doctor_names_the_limit_on_descriptors)
{
    profile_configure("cpu-perf: {events: [task-clock, cpu-clock, page-faults, minor-faults, "
                      "major-faults, alignment-faults, emulation-faults, 'page-faults:u', "
                      "'minor-faults:u', 'major-faults:u', 'task-clock:u', 'cpu-clock:u']}");
    const char *answer = RUN("prlimit", "--nofile=12", DOCTOR, "-c", "profile.yaml").out;
    CHECK_CONTAINS(answer, "out of file descriptors (ulimit -n is 12)");
    CHECK_CONTAINS(answer, "--ulimit nofile=");
    CHECK_LACKS(answer, "seccomp");
    CHECK_LACKS(answer, "ulimit -l");
}

TEST(doctor_gives_both_causes_when_the_timer_cannot_work_either)
{
    configure("pcsample: {}");
    struct outcome doctor = RUN(WORKLOAD("deny_perf"), "errno", "prlimit", "--sigpending=0", DOCTOR,
                                "-c", "profile.yaml");
    CHECK_EQUAL(doctor.status, 1);
    CHECK_CONTAINS(doctor.out, "ulimit -i");
    CHECK_CONTAINS(doctor.out, "seccomp");
}

/* Each cause of a refusal gets its own remedy, and no other's. */
#include "harness.h"

#include "common/event.h"
#include "common/refusal.h"

#include <sys/resource.h>

static const char *explain(struct refusal refusal)
{
    skopa_error error;
    CHECK(!refusal_explain(&refusal, &error));
    return test_format("%s\n%s", error.what, error.remedy);
}

TEST(the_five_causes_are_told_apart)
{
    const struct {
        struct refusal refusal;
        const char *remedy;
    } cases[] = {
        {{.number = EPERM, .filtered = true, .paranoid = 2}, "seccomp=unconfined"},
        {{.number = EACCES, .paranoid = 3}, "sysctl kernel.perf_event_paranoid=2"},
        {{.number = ENOENT, .hardware = true, .paranoid = 2}, "instance type with a PMU"},
        {{.call = REFUSED_MAP, .number = EPERM, .paranoid = 2}, "ulimit -l"},
        {{.number = EMFILE, .paranoid = 2}, "ulimit -n"},
    };
    for (size_t i = 0; i < 5; i++) {
        const char *text = explain(cases[i].refusal);
        for (size_t j = 0; j < 5; j++)
            test_check_part(text, cases[j].remedy, i == j, "the message", __FILE__, __LINE__);
    }
}

TEST(a_filter_gets_the_remedy_of_its_container)
{
    struct refusal refusal = {.number = ENOSYS, .filtered = true, .container = CONTAINER_DOCKER};
    CHECK_CONTAINS(explain(refusal), "--cap-add PERFMON");
    CHECK_LACKS(explain(refusal), "Apptainer");
    refusal.container = CONTAINER_APPTAINER;
    CHECK_CONTAINS(explain(refusal), "--security seccomp:");
    CHECK_LACKS(explain(refusal), "Docker");
    refusal.container = CONTAINER_KUBERNETES;
    CHECK_CONTAINS(explain(refusal), "securityContext");
}

TEST(a_second_obstacle_behind_a_filter_is_named_at_once)
{
    const char *text = explain((struct refusal){.number = EPERM, .filtered = true, .paranoid = 3});
    CHECK_CONTAINS(text, "seccomp");
    CHECK_CONTAINS(text, "sysctl kernel.perf_event_paranoid=2");
}

TEST(paranoid_is_blamed_only_where_lowering_it_would_help)
{
    struct refusal refusal = {.number = EACCES, .paranoid = 2};
    CHECK_CONTAINS(explain(refusal), "SELinux");
    refusal.kernel_mode = true;
    CHECK_CONTAINS(explain(refusal), "sysctl kernel.perf_event_paranoid=1");
    refusal.hardware = true;
    CHECK_CONTAINS(explain(refusal), "no hardware counters");
}

TEST(an_event_that_a_real_pmu_lacks_is_not_a_missing_pmu)
{
    const char *text =
        explain((struct refusal){.number = ENOENT, .hardware = true, .has_pmu = true});
    CHECK_CONTAINS(text, "not supported by this processor");
    CHECK_LACKS(text, "virtual machine");
}

TEST(an_event_whose_extra_register_a_hypervisor_withholds_blames_that)
{
    CHECK_CONTAINS(explain((struct refusal){.number = ENXIO, .hardware = true, .has_pmu = true}),
                   "virtual machine");
}

TEST(running_out_of_descriptors_is_named_with_the_limit)
{
    skopa_error error;
    if (!event_check_access(&error))
        test_skip(error.what);
    struct rlimit old;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &old) == 0);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, old.rlim_max}) == 0);
    bool opened = event_check_access(&error);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &old) == 0);
    CHECK(!opened);
    CHECK_CONTAINS(error.what, "ulimit -n is 3");
}

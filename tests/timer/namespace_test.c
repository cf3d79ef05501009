/* The program in user and mount namespaces of its own, as under Apptainer. */
#include "locked.h"

#include <stdlib.h>

#define TIMER "pcsample: {method: timer}"

static void need_namespaces(void)
{
    process_needs("unshare");
    if (RUN("unshare", "-Urm", "true").status != 0)
        test_skip("this machine gives an ordinary user no user namespace");
}

/* Outside, another program has the same path. */
static const char *run_inside(const char *command)
{
    need_namespaces();
    SUCCEED(RUN("mkdir", "-p", "inside"));
    SUCCEED(RUN("cp", WORKLOAD("stack_user"), "inside/seventy_thirty"));
    return test_format("mount -t tmpfs none inside && cp %s %s %s inside && cd inside && %s",
                       WORKLOAD("seventy_thirty"), WORKLOAD("reload"), WORKLOAD("burner_alpha.so"),
                       command);
}

static void check_names_inside(const char *options)
{
    const char *script = run_inside("./seventy_thirty 0.5 && exec ./reload ./burner_alpha.so 0.3");
    struct outcome outcome = SUCCEED(RUN(SKOPA_RUN, "unshare", options, "sh", "-c", script));
    CHECK(profile_seconds_in("seventy") > 0.2 && profile_seconds_in("in_alpha") > 0.15);
    CHECK_BETWEEN(complete_share_in("in_alpha"), 1, 1);
    CHECK_LACKS(outcome.err, "could not enter");
    CHECK_LACKS(outcome.err, "went unsampled");
}

TEST(perf_names_binaries_that_exist_only_inside)
{
    profile_configure("pcsample: {method: perf}");
    check_names_inside("-Urm");
}

TEST(the_timer_names_binaries_that_exist_only_inside)
{
    configure(TIMER);
    check_names_inside("-Urm");
}

TEST(the_timer_names_them_in_a_pid_namespace_too)
{
    configure(TIMER);
    check_names_inside("-Urmpf");
}

static void check_short_lived(void)
{
    const char *script = run_inside("./seventy_thirty 0.06; sleep 0.5");
    SUCCEED(RUN(SKOPA_RUN, "unshare", "-Urm", "sh", "-c", script));
    CHECK(profile_seconds_in("seventy") + profile_seconds_in("thirty") > 0.02);
}

TEST(a_short_lived_binary_inside_gets_its_names)
{
    configure(TIMER);
    check_short_lived();
    profile_configure("pcsample: {method: perf}");
    check_short_lived();
}

static struct outcome run_without_agent(const char *command)
{
    need_namespaces();
    const char *script =
        test_format("mount -t tmpfs none %s && %s", test_stage("lib/skopa"), command);
    return SUCCEED(RUN(SKOPA_RUN, "unshare", "-Urm", "sh", "-c", script));
}

static void check_bind_is_given(struct outcome outcome, const char *program)
{
    /* The shell is named before it, if skopa looked between the mount and the exec. */
    const char *notice = strstr(outcome.err, "could not enter ");
    CHECK_CONTAINS(notice ? notice : "no notice", test_format(" %s (pid ", program));
    CHECK_CONTAINS(outcome.err,
                   test_format("In Apptainer add: --bind %s\n", test_stage("lib/skopa")));
}

TEST(an_invisible_agent_is_reported_with_the_bind_to_add)
{
    configure(TIMER);
    check_bind_is_given(run_without_agent("sleep 0.5"), "sleep");
}

TEST(an_invisible_hook_is_reported_for_a_program_that_uses_it_and_for_no_other)
{
    test_write_file("preset.yaml", "collectors: {cpu-perf: {}, markers: {}}\n");
    test_write_file("profile.yaml", "preset: ./preset.yaml\n");
    check_bind_is_given(run_without_agent(WORKLOAD("hook_user")), "hook_user");
    const char *others = test_format("sleep 0.3; %s 0.2", WORKLOAD("static_burner"));
    CHECK_LACKS(run_without_agent(others).err, "could not enter");
}

TEST(an_invisible_hook_that_the_user_named_is_always_reported)
{
    configure("markers: {}");
    check_bind_is_given(run_without_agent("exec sleep 0.5"), "sleep");
}

TEST(skopa_itself_runs_inside_such_namespaces)
{
    need_namespaces();
    static const char *const methods[] = {"timer", "auto"};
    for (size_t i = 0; i < 2; i++) {
        configure(test_format("pcsample: {method: %s}, cpu-perf: {}", methods[i]));
        SUCCEED(RUN("unshare", "-Urm", SKOPA_RUN, WORKLOAD("seventy_thirty"), "0.3"));
        CHECK(profile_seconds_in("seventy") > 0.1);
        SUCCEED(RUN(WORKLOAD("deny_perf"), "errno", "unshare", "-Urmpf", SKOPA_RUN,
                    WORKLOAD("seventy_thirty"), "0.3"));
        CHECK(profile_seconds_in("seventy") > 0.1);
        CHECK_BETWEEN(NUMBER("SELECT total(used_ns) FROM cpu_time"), 0.3e9, 0.5e9);
    }
}

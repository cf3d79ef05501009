/* The pure parts of the diagnosis, on given facts. */
#include "denial.h"
#include "harness.h"
#include "hook_outcome.h"
#include "hook_tools.h"
#include "installation.h"
#include "visibility.h"

static const char *text_of(const skopa_error *error)
{
    return test_format("%s\n%s", error->what, error->remedy);
}

static const char *explain(struct denial denial)
{
    skopa_error error;
    denial.device = denial.device ? denial.device : KFD_DEVICE;
    denial_explain(&denial, &error);
    return text_of(&error);
}

TEST(an_absent_device_has_a_flag_for_each_place)
{
    static const char *const flags[] = {
        [CONTAINER_UNKNOWN] = "udevadm trigger",
        [CONTAINER_DOCKER] = "In Docker add: --device /dev/kfd --device /dev/dri",
        [CONTAINER_PODMAN] = "In Podman add: --device /dev/kfd --device /dev/dri",
        [CONTAINER_APPTAINER] = "--rocm",
        [CONTAINER_KUBERNETES] = "amd.com/gpu: 1"};
    for (enum container place = 0; place < SKOPA_COUNT_OF(flags); place++)
        CHECK_CONTAINS(explain((struct denial){.number = ENOENT, .container = place}),
                       flags[place]);
}

TEST(a_missing_group_has_a_flag_for_each_place)
{
    static const char *const flags[] = {[CONTAINER_UNKNOWN] = "usermod -aG render $USER",
                                        [CONTAINER_DOCKER] = "In Docker add: --group-add 109",
                                        [CONTAINER_PODMAN] = "--group-add keep-groups",
                                        [CONTAINER_APPTAINER] = "$(stat -c %G /dev/kfd)",
                                        [CONTAINER_KUBERNETES] = "supplementalGroups: [109]"};
    struct denial denial = {.number = EACCES, .mode = 0660, .group = 109, .group_name = "render"};
    for (; denial.container < SKOPA_COUNT_OF(flags); denial.container++) {
        CHECK_CONTAINS(explain(denial), "group 109 (render)");
        CHECK_CONTAINS(explain(denial), flags[denial.container]);
    }
}

TEST(a_denial_that_joining_the_group_would_not_cure_says_what_would)
{
    struct denial denial = {.number = EACCES, .mode = 0660, .group = 109, .group_name = "render"};
    denial.user_has_group = true;
    CHECK_CONTAINS(explain(denial), "newgrp render");
    denial.has_group = true;
    CHECK_CONTAINS(explain(denial), "a security policy denies it");
    denial.mode = 0600;
    CHECK_CONTAINS(explain(denial), "udev rule: KERNEL==\"kfd\"");
}

TEST(a_cgroups_denial_points_at_whoever_made_the_cgroup)
{
    struct denial denial = {.number = EPERM, .container = CONTAINER_DOCKER};
    CHECK_CONTAINS(explain(denial), "--device /dev/kfd");
    denial.container = CONTAINER_UNKNOWN;
    CHECK_CONTAINS(explain(denial), "DeviceAllow=char-drm");
    denial.container = CONTAINER_APPTAINER;
    denial.in_slurm_job = true;
    CHECK_CONTAINS(explain(denial), "--gpus=1");
    CHECK_LACKS(explain(denial), "--rocm");
}

static struct topology three_gpus(void)
{
    static const uint64_t ids[] = {0xab00000000000001, 0xab10000000000002, 0};
    struct topology topology = {calloc(3, sizeof(struct gpu)), 3};
    REQUIRE(topology.gpus);
    for (uint32_t i = 0; i < 3; i++)
        topology.gpus[i] = (struct gpu){.number = i, .unique_id = ids[i], .is_described = true};
    return topology;
}

static const char *left_by(const char *list)
{
    struct topology gpus = three_gpus();
    const char *numbers = "";
    visibility_filter(list, &gpus);
    for (size_t i = 0; i < gpus.count; i++)
        numbers = test_format("%s%u", numbers, gpus.gpus[i].number);
    topology_free(&gpus);
    return numbers;
}

TEST(a_list_of_gpus_ends_at_its_first_bad_or_repeated_item)
{
    CHECK_TEXT(left_by(NULL), "012");
    CHECK_TEXT(left_by("2, 0"), "20");
    CHECK_TEXT(left_by("1,3,0"), "1");
    CHECK_TEXT(left_by("1,1,0"), "1");
    CHECK_TEXT(left_by("gpu-AB1,0"), "10");
    CHECK_TEXT(left_by("GPU-ab"), "");
    CHECK_TEXT(left_by("GPU-0000000000000000"), "");
    CHECK_TEXT(left_by("0 1"), "");
}

static bool hides_from_hip(const char *hip, const char *cuda)
{
    struct topology gpus = three_gpus();
    skopa_error why;
    const struct visibility visibility = {{[VISIBLE_HIP] = hip, [VISIBLE_CUDA] = cuda}};
    bool hides = visibility_judge(&visibility, &gpus, &why) == SKOPA_DEGRADED;
    topology_free(&gpus);
    return hides;
}

TEST(hip_is_stricter_and_prefers_its_own_variable)
{
    CHECK(hides_from_hip("00", NULL) && hides_from_hip(" 0", NULL) && hides_from_hip("", NULL));
    CHECK(hides_from_hip("3,0", NULL) && hides_from_hip("GPU-AB1", NULL));
    CHECK(!hides_from_hip("2,9", NULL) && !hides_from_hip("\"1\"", NULL));
    CHECK(!hides_from_hip("GPU-ab1", NULL));
    CHECK(hides_from_hip(NULL, "-1") && !hides_from_hip("0", "-1"));
}

static const char *with_module(const char *list, const char *module)
{
    skopa_buffer out = {0};
    tools_put_last(list, module, &out);
    return test_keep(skopa_buffer_take(&out));
}

TEST(the_module_comes_last_and_once_whatever_the_list_was)
{
    CHECK_TEXT(with_module(NULL, "/a b/\"m\".so"), "/a\\ b/\\\"m\\\".so");
    CHECK_TEXT(with_module("  x.so  \"y z.so\" ", "m.so"), "x.so y\\ z.so m.so");
    CHECK_TEXT(with_module("m.so x.so", "m.so"), "x.so m.so");
    CHECK_TEXT(with_module("\"open", "m.so"), "open m.so");
    CHECK_TEXT(with_module("last\\", "m.so"), "last\\\\ m.so");
}

TEST(libraries_that_hook_nothing_are_not_taken_for_tools)
{
    skopa_error why;
    struct tool_variables variables = {
        .tools = "/opt/skopa/lib/skopa/agents/amd-gpu.so",
        .rocprofiler = "",
        .preload = "librocprofiler-sdk-roctx.so librocprofiler-register.so:/libroctracer/libm.so"};
    CHECK(tools_check_alone(&variables, &why));
    variables.preload = "libm.so /opt/rocm/lib/librocprofiler-sdk.so.1";
    CHECK(!tools_check_alone(&variables, &why));
}

TEST(only_a_version_from_before_rocm_5_is_too_old)
{
    CHECK(installation_is_too_old("/opt/rocm/lib/libhsa-runtime64.so.1.4.40502"));
    CHECK(!installation_is_too_old("/usr/lib/libhsa-runtime64.so.1.5.0"));
    CHECK(!installation_is_too_old("/usr/lib/libhsa-runtime64.so.1.14.0"));
    CHECK(!installation_is_too_old("/usr/lib/libhsa-runtime64.so.1"));
}

TEST(every_outcome_but_success_has_a_message_of_its_own)
{
    static const char *const parts[] = {[OUTCOME_NO_GPU] = "found no GPU",
                                        [OUTCOME_UNKNOWN_LAYOUT] = "lib.so is not supported",
                                        [OUTCOME_HELD] = "another tool holds",
                                        [OUTCOME_NO_RESOURCES] = "for want of memory",
                                        [OUTCOME_HIP_HELD] = "room for one tracer",
                                        [OUTCOME_UNKNOWN_HIP] =
                                            "HIP calls are not recorded: lib.so"};
    skopa_error notice;
    struct status_message status = {.outcome = OUTCOME_ATTACHED};
    CHECK(!outcome_explain(&status, "lib.so", &notice));
    while (++status.outcome < SKOPA_COUNT_OF(parts)) {
        REQUIRE(outcome_explain(&status, "lib.so", &notice));
        CHECK_CONTAINS(notice.what, parts[status.outcome]);
        CHECK(*notice.remedy);
    }
}

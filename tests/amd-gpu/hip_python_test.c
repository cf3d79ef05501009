/* HIP as Python loads it: with dlopen, late, or under another name. */
#include "hip_run.h"

#include <unistd.h>

#define PYTHON "/usr/bin/python3", "-B", test_stage("tests/amd-gpu/hip_user.py")

static const char *hip_name(enum amd_runtime runtime)
{
    process_needs("/usr/bin/python3");
    (void)amd_rig_hip_workload("hip-app"); /* which is there if HIP is */
    return runtime == AMD_ROCR_5 ? "libamdhip64.so.5" : "libamdhip64.so.6";
}

static const char *link_as(const char *target, const char *name)
{
    (void)unlink(name);
    REQUIRE(symlink(target, name) == 0);
    return test_format("./%s", name);
}

static const char *nothing_as(const char *name)
{
    return link_as(test_stage("tests/libraries/libhip-nothing.so"), name);
}

static const char *calls(void)
{
    return query("select group_concat(name, ' ') from (select * from gpu_calls order by start_ns)");
}

static void check_all_is_recorded(struct outcome outcome)
{
    CHECK_TEXT(outcome.out, "intact\n");
    CHECK_TEXT(calls(), "hipMalloc hipMemcpy hipMemcpy hipMemset hipDeviceSynchronize hipFree");
    CHECK_CONTAINS(query("select k.name from kernels k join gpu_calls c using (corr_id, tid)"
                         " where c.name = 'hipMemset'"),
                   "__amd_rocclr_fillBuffer");
}

static void check_ctypes(enum amd_runtime runtime)
{
    check_all_is_recorded(SUCCEED(RUN(HIP_RUN(""), PYTHON, hip_name(runtime))));
}

TEST(python_with_ctypes_gets_calls_and_kernels)
{
    on_each_runtime(check_ctypes);
}

static void check_wheel(enum amd_runtime runtime)
{
    const char *script =
        "import ctypes, sys; ctypes.CDLL(sys.argv[1]); print(next("
        "l.split()[-1] for l in open('/proc/self/maps') if 'amdhip' in l), end='')";
    const char *path = SUCCEED(RUN("/usr/bin/python3", "-c", script, hip_name(runtime))).out;
    /* Like PyTorch, it also has roctracer, which is idle. */
    check_all_is_recorded(SUCCEED(RUN(HIP_RUN(""), PYTHON, link_as(path, "libamdhip64-1a2b3c4d.so"),
                                      nothing_as("libroctracer64.so"))));
}

TEST(a_wheels_renamed_hip_is_found)
{
    on_each_runtime(check_wheel);
}

static void check_late(enum amd_runtime runtime)
{
    SUCCEED(RUN(HIP_RUN(""), PYTHON, hip_name(runtime), "libhsa-runtime64.so.1"));
    CHECK_CONTAINS(calls(), "hipMemcpy hipMemset hipDeviceSynchronize hipFree");
}

TEST(hip_is_found_when_hsa_started_first)
{
    on_each_runtime(check_late);
}

TEST(a_hip_with_no_known_hook_is_named_and_another_is_still_followed)
{
    amd_rig_use(AMD_ROCR_5);
    struct outcome outcome =
        SUCCEED(RUN(HIP_RUN(""), PYTHON, hip_name(AMD_ROCR_5), nothing_as("libamdhip64.so.8")));
    CHECK_CONTAINS(outcome.err, "libamdhip64.so.8 has no hook that skopa knows");
    check_all_is_recorded(outcome);
}

static void check_held(enum amd_runtime runtime)
{
    struct outcome outcome =
        SUCCEED(RUN(HIP_RUN(""), PYTHON, hip_name(runtime), nothing_as("libroctracer_tool.so")));
    CHECK_CONTAINS(outcome.err, "room for one tracer, and ./libroctracer_tool.so is loaded");
    CHECK_TEXT(query("select name from sqlite_master where name = 'gpu_calls'"), "");
    CHECK_TEXT(query("select count(*) > 0 from kernels"), "1");
}

TEST(another_tracer_keeps_hips_hook_and_is_named)
{
    on_each_runtime(check_held);
}

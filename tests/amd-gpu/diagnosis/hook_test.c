/* What shows only during a run: whether the runtime loaded the module, and what that found. */
#include "doctor.h"

#include <stdlib.h>

static const char *runtime_fact(void)
{
    return doctor_query("select value from run where key = 'amd-gpu.runtime'");
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void attach(void)
{
    CHECK_TEXT(TRACE("--", STARTER, "start").out, "2\n");
    CHECK_TEXT(doctor_notices(), "");
    const char *folder = getenv("LD_LIBRARY_PATH");
    CHECK_CONTAINS(runtime_fact(), test_format("%s/libhsa-runtime64.so", folder ? folder : ""));
}

TEST(an_attached_hook_gives_the_runtimes_path_and_no_notice)
{
    doctor_on_both(attach);
}

static void attach_from_odd_folder(void)
{
    const char *folder = test_format("%s/my \"own\" \\ plugins", getenv("HOME"));
    SUCCEED(RUN("mkdir", "-p", test_format("%s/agents", folder)));
    SUCCEED(RUN("cp", test_stage("lib/skopa/amd-gpu.so"), folder));
    SUCCEED(RUN("cp", test_stage("lib/skopa/agents/amd-gpu.so"), test_format("%s/agents", folder)));
    REQUIRE(setenv("SKOPA_PLUGIN_PATH", folder, 1) == 0 &&
            setenv("HSA_TOOLS_LIB", test_format("\"%s", RIVAL), 1) == 0);
    const char *out = TRACE("--", "sh", "-c", "\"$0\" start; printenv HSA_TOOLS_LIB", STARTER).out;
    CHECK_CONTAINS(out, "rival\n2\n");
    CHECK_CONTAINS(out, "plugins/agents/amd-gpu.so\n");
    CHECK_CONTAINS(runtime_fact(), "libhsa-runtime64.so");
}

TEST(the_module_loads_after_the_users_tool_from_a_path_with_spaces_and_quotes)
{
    doctor_on_both(attach_from_odd_folder);
}

TEST(the_runtime_is_told_to_read_the_list_beside_rocprofiler)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    CHECK_TEXT(TRACE("--", "printenv", "HSA_TOOLS_ROCPROFILER_V1_TOOLS").out, "1\n");
}

static void be_held(void)
{
    REQUIRE(setenv("HSA_TOOLS_LIB", RIVAL, 1) == 0 && setenv("RIVAL", "hooks", 1) == 0);
    CHECK_TEXT(TRACE("--", "sh", "-c", "\"$0\" start; \"$0\" start", STARTER).out, "2\n2\n");
    CHECK_EQUAL(count_of(doctor_notices(), test_format("so they ran untraced: %s", RIVAL)), 1);
    CHECK_LACKS(runtime_fact(), "rival");
}

TEST(a_tool_that_holds_the_queues_is_named_once_for_all_processes)
{
    doctor_on_both(be_held);
}

static void meet_the_future(void)
{
    REQUIRE(setenv("HSA_TOOLS_LIB", RIVAL, 1) == 0 && setenv("RIVAL", "ages", 1) == 0);
    CHECK_TEXT(TRACE("--", STARTER, "start").out, "2\n");
    CHECK_CONTAINS(doctor_notices(),
                   test_format("the runtime %s is not supported", runtime_fact()));
    CHECK_CONTAINS(doctor_notices(), "versions 99,");
}

TEST(an_unknown_runtime_runs_untraced_and_is_named)
{
    doctor_on_both(meet_the_future);
}

/* Under the default preset the sensors are read only once the module has been heard, so a program
 * that waits for that is still there to be asked. */
static void find_no_gpu(void)
{
    const char *sensor = "/sys/class/drm/renderD128/device/gpu_busy_percent";
    doctor_write(sensor, "0\n");
    OVERVIEW("--", "env", "ROCR_VISIBLE_DEVICES=7", STARTER, "start", amd_rig_path(sensor));
    CHECK_CONTAINS(doctor_notices(), "ROCR_VISIBLE_DEVICES=7 hides every GPU\n");
    OVERVIEW("--", "env", "HIP_VISIBLE_DEVICES=7", STARTER, "start", amd_rig_path(sensor));
    CHECK_CONTAINS(doctor_notices(), "HIP_VISIBLE_DEVICES=7 hides every GPU from HIP\n");
}

TEST(gpus_that_are_hidden_on_the_way_are_noticed)
{
    doctor_on_both(find_no_gpu);
}

TEST(a_program_without_the_runtime_is_told_so_only_when_gpus_were_asked_for)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    CHECK_CONTAINS(SUCCEED(SKOPA("run", "-c", "gpu", "-e", "none", "--", "true")).err,
                   "no process was seen to load the HSA runtime");
    CHECK_LACKS(OVERVIEW("--", STARTER, "load", WATCHED).err, "amd-gpu");
    CHECK_LACKS(
        SUCCEED(SKOPA("run", "-c", "out/config.yaml", "-o", "again", "-e", "none", "--", "true"))
            .err,
        "amd-gpu");
}

/* As a program does whose MPI library merely looks for GPUs. */
TEST(a_program_that_launches_nothing_is_told_so_only_when_gpus_were_asked_for)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    doctor_write("/sys/class/drm/renderD128/device/gpu_busy_percent", "0\n");
    doctor_write("/sys/class/drm/renderD129/device/gpu_busy_percent", "0\n");
    CHECK_CONTAINS(TRACE("--", STARTER, "start").err, "launched none");
    CHECK_LACKS(OVERVIEW("--", STARTER, "start").err, "amd-gpu");
}

static void never_start(void)
{
    TRACE("--", STARTER, "load", WATCHED);
    CHECK_CONTAINS(doctor_notices(), "starter (pid ");
    CHECK_CONTAINS(doctor_notices(),
                   "it loaded the HSA runtime, but did not start it or failed to");
}

TEST(a_runtime_that_was_loaded_but_not_started_is_told_apart)
{
    doctor_on_both(never_start);
}

static void lose_the_variables(void)
{
    TRACE("--", "env", "-u", "HSA_TOOLS_LIB", STARTER, "start", WATCHED);
    CHECK_CONTAINS(doctor_notices(), "HSA_TOOLS_LIB was cleared on the way");
    TRACE("--", "env", test_format("HSA_TOOLS_LIB=%s", RIVAL), STARTER, "start", WATCHED);
    CHECK_CONTAINS(doctor_notices(), "HSA_TOOLS_LIB was given to another tool");
    TRACE("--", "env", "-u", "SKOPA_AGENT", STARTER, "start", WATCHED);
    CHECK_CONTAINS(doctor_notices(), "module, which could not reach skopa");
}

TEST(each_loss_of_the_hooks_variables_is_told_apart)
{
    doctor_on_both(lose_the_variables);
}

TEST(a_runtime_that_does_not_load_the_module_is_told_apart)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    SUCCEED(RUN("mkdir", "-p", "plugins/agents"));
    SUCCEED(RUN("cp", test_stage("lib/skopa/amd-gpu.so"), "plugins"));
    test_write_file("plugins/agents/amd-gpu.so", "not a library");
    TRACE("--set", "plugin_path=plugins", "--", STARTER, "start", WATCHED);
    CHECK_CONTAINS(doctor_notices(), "opened the driver, but never loaded skopa's module");
}

TEST(a_process_that_escapes_is_named_beside_traced_ones_even_by_default)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    const char *script = "\"$0\" start; env -u HSA_TOOLS_LIB \"$0\" start " WATCHED;
    OVERVIEW("--set", "collectors.markers=off", "--", "sh", "-c", script, STARTER);
    CHECK_CONTAINS(runtime_fact(), "libhsa-runtime64.so");
    CHECK_CONTAINS(doctor_notices(), "HSA_TOOLS_LIB was cleared on the way");
}

TEST(a_gpu_is_not_called_idle_for_work_that_could_not_be_seen)
{
    const char *use = "select distinct copy_ns, status from gpu_busy";
    amd_rig_use_stand_in(AMD_ROCR_5);
    TRACE("--", STARTER, "start");
    CHECK_TEXT(doctor_query(use), "0|exact");
    TRACE("--set", "collectors.amd-gpu.copies=false", "--", STARTER, "start");
    CHECK_TEXT(doctor_query(use), "|lower_bound");
    TRACE("--", "env", "-u", "HSA_TOOLS_LIB", STARTER, "start");
    CHECK_TEXT(doctor_query(use), "0|lower_bound");
}

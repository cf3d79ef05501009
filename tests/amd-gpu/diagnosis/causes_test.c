/* What can be known before a run: `doctor`, `list` and `run` give each cause its own message. Where
 * it can, the real runtime confirms the verdict. */
#include "doctor.h"

#include <stdlib.h>
#include <unistd.h>

#define CARD "/sys/bus/pci/devices/0000:03:00.0"
#define STRANGERS 4242 /* a group that nobody is in */

static const char *ask_doctor(void)
{
    return SUCCEED(SKOPA("doctor", "-c", "gpu")).out;
}

/* The script runs in a mount namespace of its own, and has the command as its arguments. */
static const char *ask_doctor_after(const char *script)
{
    if (RUN("unshare", "-rm", "true").status != 0)
        test_skip("this user may not make namespaces");
    return SUCCEED(RUN("unshare", "-rm", "sh", "-c", test_format("%s && exec \"$@\"", script), "sh",
                       test_stage("bin/skopa"), "doctor", "-c", "gpu"))
        .out;
}

static void expect(const char *status, const char *cause, const char *remedy)
{
    const char *const answers[] = {ask_doctor(), SUCCEED(SKOPA("list", "plugins", "amd")).out};
    for (size_t i = 0; i < 2; i++) {
        CHECK_CONTAINS(answers[i], test_format("amd-gpu is %s: %s", status, cause));
        CHECK_CONTAINS(answers[i], remedy);
    }
    const char *err =
        SUCCEED(SKOPA("run", "--force", "-o", "out", "-c", "gpu", "-e", "none", "--", "true")).err;
    CHECK_CONTAINS(err, cause);
    CHECK_CONTAINS(err, remedy);
}

static void expect_available(void)
{
    CHECK_LACKS(ask_doctor(), "amd-gpu is");
}

static const char *runtime_finds(void)
{
    return SUCCEED(RUN(STARTER, "start")).out;
}

/* Whatever the tests themselves run in, skopa then takes it for this. */
static void enter_kubernetes(void)
{
    REQUIRE(setenv("KUBERNETES_SERVICE_HOST", "none", 1) == 0 &&
            unsetenv("APPTAINER_CONTAINER") == 0 && unsetenv("SINGULARITY_CONTAINER") == 0);
}

static void remove_driver(void)
{
    doctor_remove("/sys/devices/virtual/kfd");
    doctor_remove("/dev/kfd");
}

TEST(a_sound_machine_is_available)
{
    doctor_on_both(expect_available);
    CHECK_TEXT(runtime_finds(), "2\n");
}

TEST(a_machine_without_a_gpu_says_so_and_doctor_passes)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    remove_driver();
    doctor_write(CARD "/class", "0x060000\n"); /* AMD's bridge */
    doctor_write("/sys/bus/pci/devices/0000:83:00.0/vendor", "0x10de\n");
    expect("unavailable", "this machine has no AMD GPU", "srun --gpus=1");
    SUCCEED(SKOPA("doctor"));
}

TEST(a_gpu_without_its_driver_is_found_on_the_bus)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    remove_driver();
    const char *link = amd_rig_path(CARD "/driver");
    (void)unlink(link);
    expect("unavailable", "the AMD GPU at 0000:03:00.0 has no driver", "modprobe amdgpu");
    SUCCEED(RUN("ln", "-sfn", "../../drivers/vfio-pci", link));
    expect("unavailable", "the AMD GPU at 0000:03:00.0 has the driver vfio-pci, not amdgpu",
           "set-override 0000:03:00.0 amdgpu");
    SUCCEED(RUN("ln", "-sfn", "../../drivers/amdgpu", link));
    expect("unavailable", "the driver does not offer the AMD GPU at 0000:03:00.0",
           "CONFIG_HSA_AMD");
}

TEST(a_hidden_sysfs_is_not_taken_for_a_lack_of_gpus)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    doctor_remove("/sys/devices/virtual/kfd");
    expect("unavailable", "cannot read the driver's list of GPUs", "leave /sys mounted");
}

TEST(a_missing_kfd_gets_the_containers_flag)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    doctor_remove("/dev/kfd");
    CHECK_TEXT(runtime_finds(), "failed\n");
    enter_kubernetes();
    expect("unavailable", "there is no /dev/kfd", "amd.com/gpu: 1");
    REQUIRE(setenv("APPTAINER_CONTAINER", "image.sif", 1) == 0);
    expect("unavailable", "there is no /dev/kfd", "In Apptainer add: --rocm");
}

TEST(a_container_needs_one_render_node_but_not_all)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    enter_kubernetes();
    doctor_remove("/dev/dri/renderD128");
    CHECK_TEXT(runtime_finds(), "1\n");
    expect_available();
    doctor_remove("/dev/dri/renderD129");
    CHECK_TEXT(runtime_finds(), "0\n");
    expect("unavailable", "there is no /dev/dri/renderD128", "amd.com/gpu: 1");
}

/* In a new root without the dot files and the /run that would show a container. */
TEST(a_host_that_lacks_one_render_node_is_degraded)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    doctor_remove("/dev/dri/renderD129");
    const char *out =
        ask_doctor_after("mkdir root && mount -t tmpfs none root && for each in /*; do"
                         " if [ -d $each ] && [ $each != /run ]; then"
                         " mkdir root$each && mount --rbind $each root$each; fi; done;"
                         " unset KUBERNETES_SERVICE_HOST APPTAINER_CONTAINER SINGULARITY_CONTAINER;"
                         " set -- unshare --root root \"$@\"");
    CHECK_CONTAINS(out, "amd-gpu is degraded: there is no /dev/dri/renderD129");
    CHECK_CONTAINS(out, "udevadm trigger");
}

static void deny_one_node_by_group(void)
{
    amd_rig_set_access("/dev/dri/renderD129", 0, STRANGERS, 0660);
    CHECK_TEXT(runtime_finds(), "failed\n");
    expect("unavailable", "cannot open /dev/dri/renderD129: permission denied",
           "supplementalGroups: [4242]");
    amd_rig_set_access("/dev/dri/renderD129", 0, getegid(), 0660);
    expect_available();
}

TEST(one_render_node_of_another_group_keeps_the_runtime_from_all)
{
    enter_kubernetes();
    doctor_on_both(deny_one_node_by_group);
}

TEST(a_missing_group_has_its_number_and_name)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    const char *name = SUCCEED(RUN("getent", "group", "1")).out;
    amd_rig_set_access("/dev/kfd", 0, 1, 0660);
    expect("unavailable", "cannot open /dev/kfd: permission denied",
           test_format("It belongs to group 1 (%.*s), and this process is not in that group.",
                       (int)strcspn(name, ":"), name));
}

TEST(a_cgroup_may_deny_some_gpus_but_not_all)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    REQUIRE(setenv("SLURM_JOB_ID", "7", 1) == 0);
    amd_rig_fail_open("/dev/dri/renderD128", EPERM);
    CHECK_TEXT(runtime_finds(), "1\n");
    expect_available();
    amd_rig_fail_open("/dev/dri/renderD129", EPERM);
    CHECK_TEXT(runtime_finds(), "0\n");
    expect("unavailable", "cannot open /dev/dri/renderD128: this process's cgroup denies",
           "In Slurm ask for a GPU");
}

TEST(each_variable_that_hides_every_gpu_is_named)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    REQUIRE(setenv("GPU_DEVICE_ORDINAL", "2", 1) == 0);
    expect("degraded", "GPU_DEVICE_ORDINAL=2 hides every GPU from OpenCL", "from 0 to 1");
    REQUIRE(setenv("CUDA_VISIBLE_DEVICES", "-1", 1) == 0);
    expect("degraded", "CUDA_VISIBLE_DEVICES=-1 hides every GPU from HIP",
           "unset CUDA_VISIBLE_DEVICES");
    REQUIRE(setenv("HIP_VISIBLE_DEVICES", "1", 1) == 0 &&
            setenv("ROCR_VISIBLE_DEVICES", "1", 1) == 0);
    expect("degraded", "HIP_VISIBLE_DEVICES=1 hides every GPU from HIP",
           "only the GPUs that ROCR_VISIBLE_DEVICES=1 leaves");
    REQUIRE(setenv("ROCR_VISIBLE_DEVICES", "", 1) == 0);
    expect("unavailable", "ROCR_VISIBLE_DEVICES is set but empty", "unset ROCR_VISIBLE_DEVICES");
}

TEST(skopa_and_the_runtime_agree_on_what_a_list_hides)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    static const char *const lists[] = {"1,0",     "2",     "2,0", "0,2",
                                        " 0x1 ",   "-1",    "all", "gpu-0000000000005",
                                        "GPU-000", "GPU-f", ""};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        REQUIRE(setenv("ROCR_VISIBLE_DEVICES", lists[i], 1) == 0);
        bool hides = strcmp(runtime_finds(), "0\n") == 0;
        test_check(hides == (strstr(ask_doctor(), "hides every GPU") != NULL), __FILE__, __LINE__,
                   "the runtime's verdict on '%s'", lists[i]);
    }
}

TEST(the_configs_env_counts_as_the_programs)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    test_write_file("job.yaml", "collectors: amd-gpu\nenv: {ROCR_VISIBLE_DEVICES: 5}\n");
    CHECK_CONTAINS(SKOPA("doctor", "-c", "job.yaml").out, "ROCR_VISIBLE_DEVICES=5 hides every GPU");
    struct outcome refused = SKOPA("run", "-c", "job.yaml", "--", "echo", "ran");
    CHECK_EQUAL(refused.status, 125);
    CHECK_TEXT(refused.out, "");
    CHECK_CONTAINS(refused.err, "ROCR_VISIBLE_DEVICES=5 hides every GPU");

    REQUIRE(setenv("ROCR_VISIBLE_DEVICES", "5", 1) == 0);
    test_write_file("job.yaml", "collectors: amd-gpu\nenv: {ROCR_VISIBLE_DEVICES: null}\n");
    CHECK_LACKS(SUCCEED(SKOPA("doctor", "-c", "job.yaml")).out, "amd-gpu is");
}

TEST(an_old_runtime_is_known_by_its_name_and_not_loaded)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    test_write_file("libhsa-runtime64.so.1.4.40502", "not a library");
    REQUIRE(symlink("libhsa-runtime64.so.1.4.40502", "libhsa-runtime64.so.1") == 0);
    const char *folder = test_keep(realpath(".", NULL));
    REQUIRE(setenv("LD_LIBRARY_PATH", test_format("/nowhere:%s", folder), 1) == 0);
    expect(
        "degraded",
        test_format("the runtime %s/libhsa-runtime64.so.1.4.40502 is from before ROCm 5", folder),
        "5.2 or later");
}

TEST(a_machine_without_a_runtime_is_only_warned)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    const char *out = ask_doctor_after("mount --bind /dev/null /etc/ld.so.cache && "
                                       "mount -t tmpfs none /opt && unset ROCM_PATH CONDA_PREFIX");
    CHECK_CONTAINS(out, "amd-gpu is degraded: no ROCm runtime");
    CHECK_CONTAINS(out, "PyTorch");
}

TEST(a_run_speaks_of_the_installed_runtime_only_if_the_program_brought_none)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    test_write_file("libhsa-runtime64.so.1.4.40502", "not a library");
    REQUIRE(symlink("libhsa-runtime64.so.1.4.40502", "libhsa-runtime64.so.1") == 0);
    REQUIRE(setenv("LD_LIBRARY_PATH", test_keep(realpath(".", NULL)), 1) == 0);
    CHECK_CONTAINS(TRACE("--", "true").err, "before ROCm 5");
    TRACE("--", "env", "-u", "LD_LIBRARY_PATH", STARTER, "start");
    CHECK_TEXT(doctor_notices(), "");
}

TEST(doctors_last_line_names_a_collector_that_was_asked_for_and_cannot_work)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    doctor_remove("/dev/kfd");
    CHECK_CONTAINS(ask_doctor(), "\nskopa can record here, but without amd-gpu.\n");
    CHECK_CONTAINS(SUCCEED(SKOPA("doctor")).out, "\nskopa can record here.\n");
}

TEST(each_way_of_loading_another_tool_is_named)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    SUCCEED(RUN("cp", RIVAL, "librocprofiler64.so"));
    const char *preload = test_format("%s:./librocprofiler64.so", getenv("LD_PRELOAD"));
    REQUIRE(setenv("LD_PRELOAD", preload, 1) == 0);
    expect("degraded", "LD_PRELOAD loads another tool, ./librocprofiler64.so", "out of LD_PRELOAD");
    REQUIRE(setenv("ROCP_TOOL_LIBRARIES", "libsdk.so", 1) == 0);
    expect("degraded", "ROCP_TOOL_LIBRARIES loads another tool, libsdk.so",
           "out of ROCP_TOOL_LIBRARIES");
    REQUIRE(setenv("HSA_TOOLS_LIB", "libother.so", 1) == 0 &&
            setenv("HIP_VISIBLE_DEVICES", "9", 1) == 0);
    expect("degraded", "HIP_VISIBLE_DEVICES=9",
           "Also, HSA_TOOLS_LIB loads another tool, libother.so.");
}

TEST(the_default_preset_is_silent_about_gpus_that_it_cannot_use)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    REQUIRE(setenv("HIP_VISIBLE_DEVICES", "-1", 1) == 0);
    CHECK_LACKS(OVERVIEW("--", "true").err, "GPU");
    amd_rig_set_access("/dev/kfd", 0, STRANGERS, 0660);
    CHECK_LACKS(OVERVIEW("--strict", "--", "true").err, "amd-gpu");
    remove_driver();
    CHECK_LACKS(OVERVIEW("--", "true").err, "amd-gpu");
    CHECK_EQUAL(SKOPA("run", "--set", "collectors.amd-gpu=on", "--", "true").status, 125);
}

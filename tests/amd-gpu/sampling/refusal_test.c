/* What skopa says where it cannot sample. The stand-in's GPUs are MI200s. */
#include "../hsa/recording.h"

#include <stdlib.h>

#define RUN_PRESET(...)                                                                            \
    SKOPA("run", "--force", "-o", "out", "-c", "gpu-pc", "-e", "sqlite", __VA_ARGS__)

/* The kernels are traced all the same. */
static const char *notices_of_a_run(void)
{
    process_needs("sqlite3");
    SUCCEED(RUN_PRESET("--", hsa_app(), "restart"));
    CHECK_TEXT(query("select count(*) from kernels"), "120");
    return query("select what, remedy from notices where subject = 'GPU samples'");
}

TEST(on_rocm_5_gpu_pc_says_once_that_sampling_needs_rocm_6_2)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    CHECK_CONTAINS(notices_of_a_run(), "PC sampling needs ROCm 6.2 or later, and /");
    CHECK_TEXT(query("select count(*) from notices where subject = 'GPU samples'"), "1");
    CHECK_CONTAINS(SKOPA("report", "out", "--view", "pc").out, "needs ROCm 6.2 or later");
    CHECK_CONTAINS(SKOPA("doctor", "-c", "gpu-pc").out, "needs ROCm 6.2 or later");
}

TEST(a_driver_that_cannot_sample_and_a_gpu_that_is_taken_are_told_apart)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    setenv("AMD_RIG_SAMPLING", "absent", 1);
    CHECK_CONTAINS(notices_of_a_run(), "on GPU 1 (gfx90a)|It needs AMD's own driver, amdgpu-dkms");
    setenv("AMD_RIG_SAMPLING", "busy", 1);
    CHECK_CONTAINS(notices_of_a_run(), "GPU 0 (gfx90a) was not sampled: another process");
}

TEST(rocm_7_on_the_driver_of_6_4_samples_by_host_trap)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    const char *stochastic = test_stage("tests/rigs/amd/stochastic.so");
    setenv("LD_PRELOAD", test_format("%s %s", getenv("LD_PRELOAD"), stochastic), 1);
    CHECK_TEXT(notices_of_a_run(), "");
    CHECK_TEXT(query("select distinct method from gpu_sampling"), "stochastic");
    setenv("AMD_RIG_SAMPLING", "old", 1);
    CHECK_TEXT(notices_of_a_run(), "");
    CHECK_TEXT(query("select distinct method from gpu_sampling"), "host_trap");
}

TEST(a_flush_that_never_returns_ends_the_samples_and_not_the_program)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    process_needs("sqlite3");
    setenv("AMD_RIG_SAMPLING", "stuck", 1);
    SUCCEED(RUN_PRESET("--", hsa_app(), "overlap"));
    CHECK_TEXT(query("select count(*) from kernels"), "60");
    CHECK_CONTAINS(query("select what from notices where subject = 'GPU samples'"),
                   "did not hand them over");
}

TEST(rocm_6_is_not_asked_to_sample_where_it_would_write_outside_its_memory)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    setenv("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1", 1);
    CHECK_CONTAINS(notices_of_a_run(), "with HSA_DISABLE_FRAGMENT_ALLOCATOR=1");
}

static const char *refusal(struct outcome outcome)
{
    CHECK(outcome.status != 0);
    CHECK(!test_exists("ran"));
    return outcome.err;
}

TEST(settings_that_cannot_work_are_refused_before_the_program_starts)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    const char *stochastic = "collectors.pcsample.gpu_method=stochastic";
    const char *interval = "collectors.pcsample.gpu_interval=100000";
    CHECK_CONTAINS(
        refusal(RUN_PRESET("--set", stochastic, "--set", interval, "--", "touch", "ran")),
        "The nearest are 65536 and 131072.");
    CHECK_CONTAINS(refusal(RUN_PRESET("--set", stochastic, "--", "touch", "ran")),
                   "needs an Instinct MI300 or later, which GPU 0 (gfx90a) is not");
    CHECK_CONTAINS(refusal(SKOPA("run", "-c", "gpu", "--set", interval, "--", "touch", "ran")),
                   "gpu_interval is set, but gpu_method is off");
    CHECK_CONTAINS(refusal(SKOPA("run", "-c", "hotspots", "--set",
                                 "collectors.pcsample.gpu_method=host_trap", "--", "touch", "ran")),
                   "needs the collector amd-gpu");
}

TEST(a_pcsample_that_was_copied_without_its_gpu_module_says_so)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    SUCCEED(RUN("mkdir", "copied"));
    SUCCEED(RUN("cp", test_stage("lib/skopa/pcsample.so"), "copied"));
    const char *said = RUN_PRESET("--set", "plugin_path=copied", "--", "true").err;
    CHECK_CONTAINS(said, "copied/agents/pcsample-gpu.so");
    CHECK_CONTAINS(said, "with its folder agents");
}

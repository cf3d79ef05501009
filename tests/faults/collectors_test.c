/* skopa's own collectors. No two of their runs allocate alike, so only a wide sweep fails those. */
#include "sweep.h"

#include "amd.h"

#define RECORD test_stage("bin/skopa"), "run", "-o", FOLDER, "-e", "folded"

static void sweep_widely(const char *const *command)
{
    if (!sweep_is_wide())
        return;
    sweep(FULL_DISK, 1, command, judge_recording);
    sweep(ONE_TASK, 1, command, judge_recording);
    sweep_limit(DESCRIPTORS(48, 1), command, judge_recording);
    sweep_limit((struct limit){"memlock", 0, 8 << 20, 2 << 20, "ulimit -l"}, command,
                judge_recording);
    sweep_limit(ADDRESS_SPACE(128, 8), command, judge_recording);
    sweep(ONE_ALLOCATION, 1, command, judge_recording);
}

TEST(the_default_preset_on_a_disk_that_fails_leaves_the_program_its_result)
{
    const char *const *command = ARGUMENTS(RECORD, PROGRAM);
    sweep(BAD_BLOCK, 2, command, judge_recording);
    sweep_widely(command);
}

TEST(a_gpu_program_on_a_disk_that_fails_keeps_its_result)
{
    amd_rig_use_stand_in(AMD_ROCR_5);
    if (!test_exists(test_stage("tests/workloads/hsa_app-first-gfx90a.hsaco")))
        test_needs("clang-15 and lld-15");
    test_write_file("gpu.yaml", "collectors: [amd-gpu]\n");
    const char *const *command =
        ARGUMENTS(RECORD, "-c", "gpu.yaml", "sh", "-c", "echo ran; \"$0\" few >&2 && exit 43",
                  test_stage("tests/workloads/hsa_app"));
    sweep(FULL_DISK, 2, command, judge_recording);
    if (sweep_is_wide())
        sweep(ONE_ALLOCATION, 1, command, judge_recording);
}

/* The option launch_stacks, with a HIP program on each runtime. */
#include "amd.h"

static const char *query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

static const char *record(enum amd_runtime runtime, const char *collectors)
{
    amd_rig_use(runtime);
    test_write_file("gpu.yaml", test_format("collectors: {%s}\nexporters: [sqlite]\n", collectors));
    return SUCCEED(SKOPA("run", "-c", "gpu.yaml", "-o", "out", "--force", "--",
                         amd_rig_hip_workload("launcher")))
        .out;
}

static void check_stacks(const char *collectors)
{
    for (enum amd_runtime runtime = AMD_ROCR_5; runtime <= AMD_ROCR_6; runtime++) {
        const char *places = record(runtime, collectors);
        const char *found = query(
            "select name, function, line, count(*) from gpu_launches join stack_frames using "
            "(stack_id) where function in ('forward', 'backward', 'upload') and "
            "file like '%/launcher.hip' and name not like '__amd%' group by 2, 1, 3 order by 2");
        CHECK_TEXT(test_format("%s\n", found), places);
        CHECK_TEXT(query("select distinct stack_status from gpu_launches"), "complete");
        CHECK_TEXT(
            query("select distinct module from gpu_launches join stack_frames using (stack_id) "
                  "where module like '%/lib/skopa/%'"),
            "");
    }
}

TEST(each_launch_and_copy_has_the_function_and_line_that_made_it)
{
    check_stacks("amd-gpu: {launch_stacks: true}");
}

TEST(launch_stacks_are_the_same_beside_a_sampler)
{
    check_stacks("amd-gpu: {launch_stacks: true}, pcsample: {}");
}

TEST(launches_have_no_stack_unless_asked)
{
    (void)record(AMD_ROCR_5, "amd-gpu: {}");
    CHECK_TEXT(query("select count(*), count(stack_id) from gpu_launches where name = 'step()'"),
               "51|0");
}

/* A job whose ranks share the GPUs, against the ranks' own outputs. */
#include "recording.h"

#include <stdlib.h>

static const char *ask(const char *sql)
{
    return process_query("job/profile.sqlite",
                         test_format("attach 'job/rank-0/profile.sqlite' as a; "
                                     "attach 'job/rank-1/profile.sqlite' as b; %s",
                                     sql));
}

TEST(ranks_that_take_turns_on_a_gpu_add_up_in_its_time_and_its_counters)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    test_write_file("launched.csv", "");
    test_write_file("hsa.yaml",
                    "collectors: {amd-gpu: {counters: [SQ_WAVES]}}\nexporters: [sqlite]\n");
    REQUIRE(setenv("PMI_SIZE", "2", 1) == 0);
    for (int rank = 0; rank < 2; rank++) {
        REQUIRE(setenv("PMI_RANK", rank ? "1" : "0", 1) == 0);
        SUCCEED(SKOPA("run", "-c", "hsa.yaml", "-o", "job", "--", hsa_app(), "few"));
    }
    SUCCEED(SKOPA("export", "job", "-e", "sqlite", "-o", "job"));
    CHECK_TEXT(ask("select j.device, j.ranks, j.busy_ns - x.busy_ns - y.busy_ns from gpu_busy j"
                   " join a.gpu_busy x using (device) join b.gpu_busy y using (device) order by 1"),
               "0|2|0\n1|0|0");
    CHECK_TEXT(ask("select sum(counted), min(architecture), sum(total) - (select sum(total) from "
                   "a.kernel_counters)"
                   " - (select sum(total) from b.kernel_counters) from kernel_counters"),
               "80|gfx90a|0");
}

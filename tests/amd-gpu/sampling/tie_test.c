/* Samples and their dispatches, on the real runtime. The stand-in samples each dispatch exactly
 * once, so one that is tied wrongly leaves a dispatch with none. */
#include "../hsa/recording.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct outcome sample(const char *scene, const char *tracing, const char *sampling)
{
    return record_config(scene,
                         test_format("collectors: {markers: {}, amd-gpu: {telemetry: off, %s},"
                                     " pcsample: {method: off, gpu_method: auto, %s}}",
                                     tracing, sampling));
}

static void plant_one_in_each(void)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    test_write_file("plan", "0 0 1\n");
    setenv("AMD_RIG_SAMPLES", "plan", 1);
}

static void check_one_in_each(unsigned count)
{
    CHECK_TEXT(query("select count(*), count(distinct k.rowid),"
                     " 'ids', sum((s.device, s.corr_id, s.kernel) is not"
                     "            (k.device, k.corr_id, k.name)),"
                     " 'time', sum(s.time_ns not between k.start - 5000 and k.end + 5000)"
                     " from gpu_samples s left join kernels k using (pid, dispatch_id)"),
               test_format("%u|%u|ids|0|time|0", count, count));
    CHECK_TEXT(query("select * from losses where source = 'pcsample'"), "");
}

TEST(each_sample_has_its_dispatch_in_full_queues_that_wrap_on_two_gpus)
{
    plant_one_in_each();
    SUCCEED(sample("laps", "", ""));
    check_one_in_each(3200);
    CHECK_TEXT(query("select device, method, interval, interval_unit from gpu_sampling order by 1"),
               "0|host_trap|512|us\n1|host_trap|512|us");
}

TEST(samples_keep_their_dispatches_when_code_queues_or_the_runtime_are_replaced)
{
    plant_one_in_each();
    SUCCEED(sample("reload", "", ""));
    check_one_in_each(24);
    SUCCEED(sample("timing", "", ""));
    check_one_in_each(4);
    SUCCEED(sample("restart", "", ""));
    check_one_in_each(120);
}

TEST(samples_survive_a_fork_and_an_exit_with_no_shutdown)
{
    plant_one_in_each();
    SUCCEED(sample("fork", "", ""));
    check_one_in_each(205);
    SUCCEED(sample("exit", "", ""));
    check_one_in_each(105);
    SUCCEED(sample("interrupted", "", ""));
}

TEST(a_kill_keeps_the_samples_of_a_kernel_that_was_still_running)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    CHECK_EQUAL(sample("running-kill", "", "").status, 128 + SIGKILL);
    CHECK_TEXT(query("select distinct dispatch_id, kernel from gpu_samples"), "1|scale(float*)");
}

TEST(the_samples_of_kernels_that_are_kept_out_are_left_out_and_not_lost)
{
    plant_one_in_each();
    SUCCEED(sample("fork", "kernels: [spill]", ""));
    check_one_in_each(51);
    check_kernels(51);
    CHECK_TEXT(query("select * from losses"), "");
    CHECK_TEXT(query("select value from run where key = 'pcsample.gpu_samples_left_out'"), "154");
}

/* With no plan the stand-in samples a kernel after each whole interval. */
TEST(a_kernel_has_a_sample_for_each_interval_and_an_idle_gpu_is_left_alone)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    SUCCEED(sample("overlap", "", "gpu_interval: 100"));
    CHECK_TEXT(query("select count(*), sum(grid_x / 100000 != (select count(*) from gpu_samples s"
                     " where s.dispatch_id = k.dispatch_id)) from kernels k"),
               "60|0");
    CHECK_TEXT(query("select device, interval from gpu_sampling"), "0|100");
}

TEST(samples_that_a_full_buffer_drops_are_counted_one_by_one)
{
    plant_one_in_each();
    SUCCEED(sample("laps", "", "gpu_buffer_size: 4KiB"));
    CHECK_TEXT(
        query("select count(*) + (select sum(count) from losses where subject = 'GPU samples'"
              " and reason like '%gpu_buffer_size%') from gpu_samples"),
        "3200");
}

TEST(what_rocm_6_clears_past_its_buffer_is_not_the_programs_memory)
{
    plant_one_in_each();
    setenv("HSA_FORCE_FINE_GRAIN_PCIE", "1", 1);
    struct outcome outcome = sample("gap", "", "");
    SUCCEED(outcome);
    CHECK_TEXT(outcome.out, "free\n");
    check_one_in_each(1);
}

/* Each kernel has twice what a half of the GPU's buffer holds. The stand-in says when it drops one,
 * and the runtime's count can be lower. */
TEST(samples_that_the_gpus_buffer_drops_are_reported_as_lost)
{
    plant_one_in_each();
    test_write_file("plan", RUN("sh", "-c", "yes '0 0 1' | head -n 4096").out);
    struct outcome outcome = sample("timing", "", "");
    CHECK_EQUAL(outcome.status, 0);
    unsigned dropped = 0;
    for (const char *at = outcome.err; (at = strstr(at, "sample dropped")); at++)
        dropped++;
    CHECK_TEXT(query(test_format("select total(count) between min(1, %u) and %u from losses"
                                 " where reason like 'the GPU''s buffer was full%%gpu_interval'",
                                 dropped, dropped)),
               "1");
}

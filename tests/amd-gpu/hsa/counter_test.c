/* Hardware counters, from the stand-in for aqlprofile. What it counts is a multiple of the
 * work-items that ran meanwhile, and no two dispatches have the same grid. */
#include "recording.h"

#define READINGS "gpu_counter_readings r join kernels k using (pid, dispatch_id)"
#define EVENTS "gpu_counter_events"

static bool next_counting_runtime(void)
{
    bool has_next = next_runtime_on_stand_in();
    if (has_next)
        amd_rig_add_aqlprofile();
    return has_next;
}

/* A line for each counter: its readings, and what they are for each work-item of their dispatch.
 * A reading that is not its own dispatch's makes a line of its own. */
static const char *rates(void)
{
    return query("select r.name, count(*), cast(r.value as real) / (grid_x * grid_y * grid_z)"
                 " from " READINGS " group by 1, 3");
}

TEST(each_dispatch_gets_its_own_counts_summed_over_a_blocks_instances)
{
    while (next_counting_runtime()) {
        SUCCEED(
            record("few", "counters: [sq_waves, SQ_WAVES, L2_Hit_Rate, valu_busy, TA_TA_BUSY]"));
        check_all_kernels(40);
        CHECK_TEXT(rates(), "GRBM_GUI_ACTIVE|40|254.0\nSQ_ACTIVE_INST_VALU|40|628.0\n"
                            "SQ_WAVES|40|1008.0\nTA_TA_BUSY|40|15424.0\nTCC_HIT|40|7648.0\n"
                            "TCC_MISS|40|7584.0");
        CHECK_TEXT(query("select count(*) from " READINGS " where (r.time_ns, r.duration_ns,"
                         " r.device, r.kernel) is not (k.start, k.duration, k.device, k.name)"),
                   "0");
        CHECK_TEXT(query("select formula from " EVENTS " where name = 'valu_busy'"),
                   "100 * SQ_ACTIVE_INST_VALU / (4 * GRBM_GUI_ACTIVE)");
    }
}

TEST(dies_add_their_events_but_not_their_time_and_stopping_may_do_the_reading)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    SUCCEED(record_with("few", "counters: [SQ_WAVES, GRBM_COUNT]",
                        "env: {AMD_RIG_DIES: '8', AQLPROFILE_READ_API: '0'}"));
    CHECK_TEXT(rates(), "GRBM_COUNT|40|256.0\nSQ_WAVES|40|8064.0");
}

TEST(a_set_too_wide_rotates_over_each_kernel_and_keeps_a_metrics_counters_together)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    SUCCEED(record("few", "counters: [TCC_REQ, TCC_READ, TCC_WRITE, l2_hit_rate, TCC_EA0_RDREQ]"));
    CHECK_TEXT(query("select name, reason from " EVENTS " where reason != ''"),
               "TCC_EA0_RDREQ|it is not defined for this GPU");
    CHECK_TEXT(rates(), "TCC_HIT|20|7648.0\nTCC_MISS|20|7584.0\nTCC_READ|20|7808.0\n"
                        "TCC_REQ|20|8096.0\nTCC_WRITE|20|7776.0");
    CHECK_TEXT(query("select distinct count(*) from gpu_counter_readings group by kernel, name"),
               "5");
    CHECK_TEXT(query("select distinct count(*) from gpu_counter_readings"
                     " where name in ('TCC_HIT', 'TCC_MISS') group by dispatch_id"),
               "2");
}

TEST(queues_take_turns_whatever_they_wait_for_and_kernels_left_out_are_not_counted)
{
    while (next_counting_runtime()) {
        SUCCEED(
            record("rivals", "counters: [SQ_WAVES], exclude_kernels: [spill], counter_wait: 1h"));
        check_kernels(60);
        CHECK_TEXT(rates(), "SQ_WAVES|60|1008.0");
        CHECK_TEXT(query("select count(*), sum(start < before) from (select start,"
                         " lag(end, 1, 0) over (order by start) as before from ran_kernels)"),
                   "80|0");
    }
}

TEST(a_kernel_that_keeps_the_gpu_holds_up_no_other_for_long_and_spoils_no_reading)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    SUCCEED(record("hog", "counters: [SQ_WAVES], counter_wait: 10ms"));
    /* Eight run beside it, but for any that get their turn before its queue has come that far. */
    double lost = process_query_number(
        DATABASE, "select total(count) from losses where reason like '%counter_wait%'");
    CHECK_BETWEEN(lost, 1, 8);
    CHECK_TEXT(rates(), test_format("SQ_WAVES|%d|1008.0", 16 - (int)lost));
    CHECK_TEXT(query("select count(*) from kernels"), "16");
}

TEST(a_program_that_exits_even_from_a_signal_or_restarts_the_runtime_keeps_its_kernels)
{
    while (next_counting_runtime()) {
        SUCCEED(record("exit", "counters: [SQ_WAVES]"));
        CHECK_TEXT(rates(),
                   test_format("SQ_WAVES|%s|1008.0", query("select count(*) from launched")));
        SUCCEED(record("interrupted", "counters: [SQ_WAVES]"));
        CHECK_TEXT(rates(), "SQ_WAVES|120|1008.0");
        CHECK_CONTAINS(record("restart", "counters: [SQ_WAVES]").err, "started it again");
        check_kernels(120);
        CHECK_TEXT(rates(), "SQ_WAVES|40|1008.0");
    }
}

#define NO_LIBRARY "need AMD's libhsa-amd-aqlprofile64.so"
#define REMEDY "hsa-amd-aqlprofile, or put"

TEST(without_aqlprofile_kernels_are_traced_and_run_doctor_and_list_say_why)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    struct outcome run = record("few", "counters: [gpu_busy]");
    SUCCEED(run);
    check_kernels(40);
    CHECK_CONTAINS(query("select reason from " EVENTS " where name = 'gpu_busy'"), NO_LIBRARY);
    const char *const told[] = {run.err, SKOPA("doctor", "-c", "hsa.yaml").out,
                                SKOPA("list", "events", "SQ_WAVES", "--format", "csv").out};
    for (size_t i = 0; i < sizeof told / sizeof *told; i++) {
        CHECK_CONTAINS(told[i], NO_LIBRARY);
        CHECK_CONTAINS(told[i], REMEDY);
    }
}

TEST(a_refusal_by_aqlprofile_is_the_counters_reason)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    SUCCEED(record_with("few", "counters: [SQ_WAVES]", "env: {AMD_RIG_AQLPROFILE_FAILS: '1'}"));
    check_kernels(40);
    CHECK_TEXT(query("select reason from " EVENTS),
               "aqlprofile refused the counters (get_info: no counters of this GPU)");
}

TEST(a_misspelt_counter_is_refused_with_the_nearest)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    test_write_file("typo.yaml", "collectors: {amd-gpu: {counters: [SQ_WAVS]}}\n");
    struct outcome run = SKOPA("run", "-c", "typo.yaml", "--", "true");
    CHECK(run.status != 0);
    CHECK_CONTAINS(run.err, "Did you mean 'SQ_WAVES'?");
    CHECK_CONTAINS(SKOPA("doctor", "-c", "typo.yaml").out, "Did you mean 'SQ_WAVES'?");
    CHECK_CONTAINS(SKOPA("run", "-c", "typo.yaml", "--set",
                         "collectors.amd-gpu.counters=[L2CacheHit]", "--", "true")
                       .err,
                   "Did you mean 'l2_hit_rate'?");
    CHECK_CONTAINS(SKOPA("run", "-c", "typo.yaml", "--set",
                         "collectors.amd-gpu.counters=[TCC_HIT_sum]", "--", "true")
                       .err,
                   "Did you mean 'TCC_HIT'?");
}

TEST(processes_that_share_a_gpu_are_warned_and_all_are_told_of_the_serialising)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    test_write_file("two.yaml", "collectors: {amd-gpu: {counters: [SQ_WAVES]}}\nexporters: []\n");
    const char *told =
        SUCCEED(SKOPA("run", "-c", "two.yaml", "--", "sh", "-c", "$0 few && $0 few", hsa_app()))
            .err;
    CHECK_CONTAINS(told, "several processes used GPU 0");
    CHECK_CONTAINS(told, "serialised");
}

static void set_architecture(const char *version)
{
    for (int node = 1; node <= 2; node++)
        SUCCEED(RUN("sed", "-i",
                    test_format("s/^gfx_target_version.*/gfx_target_version %s/", version),
                    amd_rig_path(test_format(
                        "/sys/devices/virtual/kfd/kfd/topology/nodes/%d/properties", node))));
}

static const char *listed(const char *what, const char *pattern)
{
    struct outcome list = SKOPA("list", what, pattern, "--format", "csv");
    return test_format("%s%s", list.out, list.err);
}

TEST(list_shows_each_architectures_counters_or_why_there_are_none)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    amd_rig_add_aqlprofile();
    CHECK_CONTAINS(listed("events", "SQ_INSTS_SALU"), "SQ_INSTS_SALU,available,gfx90a,0x38");
    set_architecture("90008");
    CHECK_CONTAINS(listed("events", "SQ_INSTS_SALU"), "SQ_INSTS_SALU,available,gfx908,0x1f");
    CHECK_CONTAINS(listed("metrics", "mfma_busy"), "no counter of the matrix cores for gfx908");
    set_architecture("90402");
    CHECK_CONTAINS(listed("events", "SQ_INSTS_SALU"), "SQ_INSTS_SALU,available,gfx942,0x3c");
    CHECK_CONTAINS(listed("metrics", "valu_use"), "valu_use,available,gfx942");
    CHECK_CONTAINS(listed("events", "TCC_BUBBLE"), "TCC_BUBBLE,available,gfx942,0x38");
    CHECK_CONTAINS(listed("metrics", "fetched"), "fetched,available,gfx942");
    set_architecture("110000");
    CHECK_CONTAINS(listed("events", "SQ_WAVES"), "knows no hardware counters of gfx1100");
}

TEST(a_gpu_without_counters_is_a_footnote_to_the_cpus_events)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    set_architecture("110000");
    struct outcome all = SUCCEED(SKOPA("list", "events"));
    CHECK_CONTAINS(all.out, "\namd-gpu lists no events: ");
    CHECK_CONTAINS(all.out, "gfx1100");
    CHECK_TEXT(all.err, "");
    struct outcome some = SUCCEED(SKOPA("list", "events", "cycles"));
    CHECK_LACKS(some.out, "amd-gpu");
    CHECK_TEXT(some.err, "");
    CHECK_CONTAINS(SUCCEED(SKOPA("list", "events", "--format", "csv")).err, "gfx1100");
    CHECK_CONTAINS(SKOPA("list", "events", "amd-gpu").err, "gfx1100");
}

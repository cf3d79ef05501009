/* Each dispatch of an HSA program is recorded once and rightly, and the program sees no change. */
#include "perfetto.h"
#include "recording.h"

#include <stdlib.h>

enum { MANY = 20000 };

static void check_scene(const char *scene, unsigned count)
{
    while (next_runtime()) {
        SUCCEED(record(scene, ""));
        check_all_kernels(count);
    }
}

TEST(many_dispatches_with_a_signal_each_pass_through_a_small_queue)
{
    check_scene("batches", MANY);
}

TEST(many_dispatches_that_count_one_signal_down_pass_through_a_small_queue)
{
    check_scene("countdown", MANY);
}

TEST(many_dispatches_with_no_signal_pass_through_a_small_queue)
{
    check_scene("unsignalled", MANY);
}

TEST(a_new_queue_can_be_filled_at_one_stroke)
{
    check_scene("burst", 64);
}

TEST(a_full_queue_goes_on_when_the_gpu_is_late_to_say_how_far_it_has_come)
{
    REQUIRE(setenv("AMD_RIG_LATE_READ_INDEX", "1", 1) == 0);
    check_scene("burst", 64);
}

TEST(packets_that_a_kernel_enqueues_take_turns_with_the_hosts)
{
    check_scene("enqueue", 12);
}

TEST(queues_and_copies_keep_clear_of_what_corrupts_memory_in_rocm_7)
{
    amd_rig_use_stand_in(AMD_ROCR_6);
    const char *seven = test_stage("tests/rigs/amd/seven.so");
    REQUIRE(setenv("LD_PRELOAD", test_format("%s %s", getenv("LD_PRELOAD"), seven), 1) == 0);
    CHECK_CONTAINS(SUCCEED(record("burst", "")).err, "posing as ROCm 7");
    check_all_kernels(64);
    SUCCEED(record("laps", ""));
    check_all_kernels(3200);
    SUCCEED(record("copies", ""));
    check_all_kernels(2);
    SUCCEED(record("cooperative", ""));
}

TEST(eight_threads_that_share_four_queues_on_two_gpus_each_keep_their_dispatches)
{
    while (next_runtime()) {
        SUCCEED(record("threads", ""));
        check_all_kernels(MANY);
        CHECK_TEXT(query("select count(distinct tid), count(distinct queue_id),"
                         " sum(region is not 'thread ' || tid) from kernels"),
                   "8|4|0");
        if (!amd_rig_is_real())
            CHECK_TEXT(query("select device, count(*) from kernels group by 1"),
                       "0|10000\n1|10000");
    }
}

TEST(with_a_stalled_consumer_each_dispatch_is_recorded_or_counted_as_lost)
{
    while (next_runtime()) {
        SUCCEED(record("stalled", "buffer_size: 64KiB, copies: false, allocations: false"));
        double recorded = process_query_number(DATABASE, "select count(*) from kernels");
        double lost = process_query_number(DATABASE, "select total(count) from losses");
        CHECK_BETWEEN(recorded, 100, MANY / 2.0);
        CHECK_EQUAL(recorded + lost, MANY);
        CHECK_TEXT(query("select distinct source from losses"), "amd-gpu");
        check_kernels((unsigned)recorded);
    }
}

TEST(barriers_hold_kernels_back_until_the_host_and_other_queues_release_them)
{
    while (next_runtime()) {
        SUCCEED(record("barriers", ""));
        check_all_kernels(62);
        CHECK_TEXT(query("select count(*) from kernels, marks where start > time_ns"), "62");
        /* The first to be launched waits for all the others. */
        CHECK_TEXT(query("select count(*) from kernels where start + duration <="
                         " (select start from kernels where dispatch_id = 1)"),
                   "61");
    }
}

TEST(kernels_that_are_each_waited_for_are_all_recorded)
{
    while (next_runtime()) {
        SUCCEED(record("lockstep", ""));
        check_all_kernels(1000);
    }
}

TEST(the_program_still_reads_the_times_of_its_own_kernels_and_copies)
{
    while (next_runtime()) {
        test_write_file("own.csv", SUCCEED(record("timing", "")).out);
        check_all_kernels(4);
        amend("create table own(kind text, size int, start int, end int)");
        amend(".import --csv own.csv own");
        CHECK_TEXT(query("select count(*) from own join kernels on size = grid_x"
                         " where kind = 'kernel' and abs(own.end - own.start - duration) < 1000;"
                         "select count(*) from own join memory_copies using (size)"
                         " where kind = 'copy' and abs(own.end - own.start - duration) < 1000"),
                   "4\n4");
        /* A copy's timestamps are packets of their own, around it. */
        if (!amd_rig_is_real())
            CHECK_TEXT(query("select count(*) from own o join ran_kernels r on size = grid_x"
                             " where kind = 'kernel' and abs(o.start - r.start) < 1000"
                             " and abs(o.end - r.end) < 1000;"
                             "select count(*) from own o join ran_copies r on size = bytes"
                             " where kind = 'copy' and o.start < r.start + 1000"
                             " and o.end > r.end - 1000 and o.start > (select max(end)"
                             "  from ran_kernels where grid_x = size) - 1000"),
                       "4\n4");
    }
}

/* A number from the compiler's metadata of a kernel, whose keys are in alphabetical order. */
static long compiled(const char *symbol, const char *key)
{
    const char *text = test_read_file(test_stage("tests/workloads/hsa_app-first-gfx90a.s"), NULL);
    const char *end = strstr(text, test_format(".symbol:         %s.kd\n", symbol));
    REQUIRE(end);
    const char *start = NULL;
    for (const char *at = text; (at = strstr(at, "- .agpr_count:")) && at < end; at++)
        start = at;
    const char *found = start ? strstr(start, key) : NULL;
    REQUIRE(found);
    return strtol(found + strlen(key), NULL, 10);
}

static double recorded(const char *symbol, const char *expression)
{
    return process_query_number(
        DATABASE,
        test_format("select distinct %s from kernels where symbol = '%s'", expression, symbol));
}

/* A gfx90a gives out vector registers in blocks of 8, which it splits between the two kinds at a
 * multiple of 4, and scalar ones in blocks of 16. The compiler's vgpr_count is of both kinds. */
TEST(registers_are_the_compilers_counts_rounded_up_to_whole_blocks)
{
    static const char *const symbols[] = {"_Z5scalePf", "_ZN4blas7reverseIfLi256EEEvPT_",
                                          "_Z5spillPf", "crowded"};
    while (next_runtime_on_stand_in()) {
        SUCCEED(record("few", ""));
        for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
            const char *symbol = symbols[i];
            long vector = compiled(symbol, ".vgpr_count:");
            long plain = vector - compiled(symbol, ".agpr_count:");
            CHECK_EQUAL(recorded(symbol, "vgpr_count"), (plain + 3) / 4 * 4);
            CHECK_EQUAL(recorded(symbol, "vgpr_count + accum_vgpr_count"), (vector + 7) / 8 * 8);
            CHECK_EQUAL(recorded(symbol, "sgpr_count"),
                        (compiled(symbol, ".sgpr_count:") + 15) / 16 * 16);
            CHECK_EQUAL(recorded(symbol, "min(lds_size)"),
                        compiled(symbol, ".group_segment_fixed_size:"));
            CHECK_EQUAL(recorded(symbol, "scratch_size"),
                        compiled(symbol, ".private_segment_fixed_size:"));
        }
        CHECK_EQUAL(recorded("crowded", "accum_vgpr_count"), 24);
        CHECK_EQUAL(recorded(symbols[1], "min(lds_size)"), 1024);
        CHECK(recorded("_Z5spillPf", "scratch_size") >= 256);
    }
}

TEST(a_gpu_keeps_its_number_when_the_one_before_it_is_hidden)
{
    REQUIRE(setenv("ROCR_VISIBLE_DEVICES", "1", 1) == 0);
    while (next_runtime_on_stand_in()) {
        SUCCEED(record("few", ""));
        CHECK_TEXT(query("select device, count(*) from ran_kernels group by 1;"
                         "select device, pci_address, count(*) from kernels"
                         " join gpu_devices using (device) group by 1"),
                   "1|40\n1|0000:83:00.0|40");
    }
}

TEST(perfetto_finds_an_arrow_from_each_launch_to_its_kernel_even_where_kernels_overlap)
{
    while (next_runtime()) {
        SUCCEED(record("overlap", "copies: false"));
        check_all_kernels(60);
        if (!amd_rig_is_real())
            CHECK(process_query_number(
                      DATABASE, "select count(*) from kernels a, kernels b where"
                                " a.start < b.start and b.start < a.end and a.end < b.end") > 0);
        PERFETTO_CHECK(
            perfetto_export("out"),
            {"select count(*), count(distinct slice_in), count(distinct slice_out) from flow",
             "60|60|60"},
            {"select count(*), sum(k.dur) from flow join slice l on l.id = slice_out"
             " join slice k on k.id = slice_in join thread_track t on t.id = l.track_id"
             " where l.name = k.name and l.ts <= k.ts",
             query("select count(*), sum(duration) from kernels")},
            {"select count(*) from slice where dur < 0", "0"});
    }
}

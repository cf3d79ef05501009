/* Counters on a real kernel's PMU driver, with two of them. The emulator counts cycles and
 * instructions, one of each in a nanosecond. It accepts every other event and counts nothing. */
#include "guest.h"

#include <math.h>

#define NOT_COUNTED "accepts the event but does not count it"

/* Level 1, and what users of Arm's own tools ask for. */
static const char *const topdown_names[] = {
    "frontend_bound",
    "backend_bound",
    "retiring",
    "bad_speculation",
    "backend_mem_bound",
    "backend_stalled_cycles",
    "frontend_stalled_cycles",
    "branch_misprediction_ratio",
    "branch_mpki",
    "cpi",
    "ipc",
    "retired_ops_percent",
    "itlb_mpki",
    "itlb_walk_ratio",
    "l1d_cache_miss_ratio",
    "l1d_cache_mpki",
    "l1i_cache_miss_ratio",
    "l1i_cache_mpki",
    "l2_cache_miss_ratio",
    "l2_cache_mpki",
    "l2d_cache_miss_ratio",
    "l2d_cache_mpki",
    "l3_cache_miss_ratio",
    "l3_cache_mpki",
    "l1i_tlb_miss_ratio",
    "l1i_tlb_mpki",
    "ll_cache_read_hit_ratio",
    "ll_cache_read_miss_ratio",
    "ll_cache_read_mpki",
    "load_percentage",
    "store_percentage",
    "integer_dp_percentage",
    "scalar_fp_percentage",
    "simd_percentage",
};

static double fact(struct recording recording, const char *key)
{
    return NUMBER(recording, "select value from run where key = 'arm-pmu.%s'", key);
}

static double instructions(struct recording recording)
{
    return NUMBER(recording, "select value from counters where name = 'INST_RETIRED'");
}

static double alternating_total(struct recording recording)
{
    return guest_number(recording.out, 0) + guest_number(recording.out, 1);
}

TEST(topdown_has_a_row_for_every_name_and_no_false_zero)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording topdown = guest_recording(kernel, "topdown");
        const char *rows = QUERY(topdown, "select '<' || name || '>' from metrics");
        for (size_t i = 0; i < sizeof topdown_names / sizeof *topdown_names; i++)
            CHECK_CONTAINS(rows, test_format("<%s>", topdown_names[i]));
        CHECK_TEXT(QUERY(topdown, "select distinct core from metrics"), "neoverse-v1");
        CHECK_TEXT(QUERY(topdown, "select name, round(value, 2) from metrics where "
                                  "status != 'missing' or value is not null order by name"),
                   "cpi|1.0\nipc|1.0");
        CHECK_TEXT(QUERY(topdown, "select name from counters where name glob '[A-Z]*' and not "
                                  "(status = 'missing' and value is null and "
                                  "reason like '%%" NOT_COUNTED "%%') order by name"),
                   "CPU_CYCLES\nINST_RETIRED");
        CHECK_CONTAINS(QUERY(topdown, "select reason from metrics where name = 'backend_bound'"),
                       NOT_COUNTED);
    }
}

TEST(instructions_of_four_threads_are_right_to_1_percent_under_full_multiplexing)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording topdown = guest_recording(kernel, "topdown");
        CHECK_BETWEEN(fact(topdown, "groups"), 13, 40);
        CHECK_BETWEEN(NUMBER(topdown, "select coverage from counters where name = 'INST_RETIRED'"),
                      0.01, 0.6);
        CHECK_BETWEEN(instructions(topdown) / alternating_total(topdown), 0.99, 1.01);
    }
}

TEST(functions_that_alternate_every_2_ms_are_attributed_to_5_percent)
{
    static const char *const functions[] = {"longer", "shorter"};
    FOR_EACH_KERNEL (kernel) {
        struct recording recording = guest_recording(kernel, "functions");
        CHECK_TEXT(QUERY(recording, "select value from run where key = 'arm-pmu.function_method'"),
                   strcmp(kernel, "6.1") == 0 ? "threads" : "inherited");
        for (int i = 0; i < 2; i++) {
            double charged = NUMBER(recording,
                                    "select value from function_metrics where function = '%s' and "
                                    "name = 'INST_RETIRED'",
                                    functions[i]);
            CHECK_BETWEEN(charged / guest_number(recording.out, i), 0.95, 1.05);
        }
    }
}

/* It is 8 ms of work, and a round takes several times as long. */
TEST(a_run_of_10_ms_gives_missing_and_not_zeros)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording brief = guest_recording(kernel, "brief");
        CHECK_BETWEEN(NUMBER(brief, "select count(*) from metrics where status = 'missing' and "
                                    "value is null and reason != ''"),
                      32, 100);
        CHECK_TEXT(QUERY(brief, "select name from metrics where value = 0 union all select name "
                                "from counters where value = 0 and name glob '[A-Z]*'"),
                   "");

        struct recording codes = guest_recording(kernel, "brief-codes");
        double unseen = NUMBER(codes, "select count(*) from counter_groups where name glob 'r1*' "
                                      "and group_id not in (select group_id from counter_slices "
                                      "where running_ns > 0)");
        CHECK_BETWEEN(unseen, 1, 40);
        CHECK_EQUAL(NUMBER(codes, "select count(*) from counters where name glob 'r1*' and status "
                                  "= 'missing' and value is null and reason like '%%had no turn%%"
                                  "would have covered it'"),
                    unseen);
    }
}

/* Groups that need the held counters still open, and would never run. */
TEST(counters_that_anothers_pinned_events_hold_are_done_without)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording one = guest_recording(kernel, "held-1");
        CHECK_EQUAL(NUMBER(one, "select max(position) from counter_groups"), 1);
        CHECK_BETWEEN(instructions(one) / alternating_total(one), 0.99, 1.01);

        struct recording both = guest_recording(kernel, "held-2");
        const char *ipc =
            QUERY(both, "select status, value, reason from metrics where name = 'ipc'");
        CHECK_CONTAINS(ipc, "missing||");
        CHECK_CONTAINS(ipc, "something else holds them all");
        CHECK_BETWEEN(NUMBER(both, "select value from counters where name = 'CPU_CYCLES'") /
                          alternating_total(both),
                      0.99, 1.01);
    }
}

/* The kernel's own way to scale, applied to skopa's turns. It shows what the shuffling is worth
 * alone: the estimates also lean on the cycles, which here tell the instructions exactly. */
static double scale_by_time(struct recording recording)
{
    return NUMBER(recording,
                  "select total(iif(position = 1, count_1, count_2)) / total(running_ns) "
                  "* (select total(enabled_ns) from counter_slices) from counter_slices "
                  "join counter_groups using (group_id) where name = 'INST_RETIRED'");
}

TEST(phases_that_fool_the_kernels_rotation_do_not_fool_skopa)
{
    const char *scaled = guest_output("6.1", "kernel");
    for (int group = 1; group <= 2; group++)
        CHECK_BETWEEN(fabs(guest_number(scaled, group) / guest_number(scaled, 0) - 1), 0.9, 1.1);
    FOR_EACH_KERNEL (kernel) {
        struct recording two = guest_recording(kernel, "locked-two");
        CHECK_EQUAL(fact(two, "groups"), 2);
        CHECK_BETWEEN(instructions(two) / guest_number(two.out, 0), 0.95, 1.05);
        CHECK_BETWEEN(scale_by_time(two) / guest_number(two.out, 0), 0.85, 1.15);
        struct recording all = guest_recording(kernel, "locked-topdown");
        CHECK_BETWEEN(instructions(all) / guest_number(all.out, 0), 0.95, 1.05);
    }
}

/* The guest's time is its count of instructions, so a busy host changes nothing here. */
TEST(rotating_costs_under_2_percent)
{
    static const char *const names[] = {"topdown", "locked-two", "locked-topdown"};
    FOR_EACH_KERNEL (kernel) {
        for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
            struct recording recording = guest_recording(kernel, names[i]);
            double duration = NUMBER(recording, "select total(duration_ns) from counter_slices");
            CHECK_BETWEEN(fact(recording, "rotation_cpu_ns") / duration, 1e-4, 0.02);
            CHECK_BETWEEN(fact(recording, "mean_slice_ns"), 0.9e6, 5e6);
        }
    }
}

/* Choosing dispatches. In the scenes, scale, reverse, spill and crowded take turns. */
#include "recording.h"

#define REVERSE "void blas::reverse<float, 256>(float*)"

static const char *names_kept_by(const char *options)
{
    SUCCEED(record("few", options));
    CHECK_TEXT(query("select * from losses"), "");
    if (!amd_rig_is_real())
        CHECK_TEXT(query("select count(*) from ran_kernels"), "40");
    return query("select name, count(*) from kernels group by 1");
}

/* Which of the program's dispatches were kept, counted from 1. */
static const char *places_kept(void)
{
    return query("select group_concat(place, ' ') from (select launched.rowid as place"
                 " from kernels join launched " SAME_DISPATCH " order by 1)");
}

TEST(kernels_are_chosen_by_a_whole_name_or_a_regular_expression)
{
    while (next_runtime()) {
        CHECK_TEXT(names_kept_by("kernels: ['" REVERSE "', crowded]"),
                   "crowded|10\n" REVERSE "|10");
        check_kernels(20);
        CHECK_TEXT(names_kept_by("kernels: ['^s(cale|pill)']"),
                   "scale(float*)|10\nspill(float*)|10");
    }
}

TEST(an_excluded_kernel_is_left_out_even_if_it_was_chosen)
{
    while (next_runtime()) {
        CHECK_TEXT(names_kept_by("exclude_kernels: ['scale(float*)', 'blas::']"),
                   "crowded|10\nspill(float*)|10");
        CHECK_TEXT(names_kept_by("kernels: ['^s'], exclude_kernels: [spill]"), "scale(float*)|10");
    }
}

TEST(a_range_counts_the_dispatches_that_pass_the_other_filters)
{
    while (next_runtime()) {
        SUCCEED(record("few", "dispatches: 10-20"));
        CHECK_TEXT(places_kept(), "10 11 12 13 14 15 16 17 18 19 20");
        check_kernels(11);
        SUCCEED(record("few", "dispatches: 2-4, kernels: [spill]"));
        CHECK_TEXT(places_kept(), "7 11 15");
    }
}

TEST(a_kernel_has_the_innermost_region_of_its_launch_though_it_runs_later)
{
    while (next_runtime()) {
        SUCCEED(record("regions", ""));
        check_all_kernels(40);
        CHECK_TEXT(query("select region, count(*) from kernels join launched " SAME_DISPATCH
                         " group by (launched.rowid - 1) / 8, region"),
                   "|8\nsolve|8\nhalo|8\noutput|8\n|8");
    }
}

TEST(a_selected_region_keeps_what_was_launched_in_it_though_it_runs_later)
{
    while (next_runtime()) {
        SUCCEED(record_with("regions", "", "regions: [solve]"));
        CHECK_TEXT(places_kept(), "9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24");
        CHECK_TEXT(query("select count(*) from gpu_launches"), "16");
        SUCCEED(record_with("copies", "", "regions: [chain]"));
        CHECK_TEXT(query("select count(*), min(size) from memory_copies"), "6|901000");
    }
}

TEST(a_filter_that_leaves_no_kernel_is_named_with_the_kernels_that_ran)
{
    while (next_runtime()) {
        CHECK_CONTAINS(SUCCEED(record("few", "kernels: [gemm]")).err,
                       "none passed the filter (kernels: gemm)");
        CHECK_CONTAINS(query("select remedy from notices"),
                       "The program ran scale(float*); " REVERSE "; spill(float*) and more.");
        CHECK_CONTAINS(SUCCEED(record("few", "dispatches: 41-")).err,
                       "the program ended before the range (dispatches: 41-)");
    }
}

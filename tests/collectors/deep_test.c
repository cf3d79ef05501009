/* Stacks that are deeper than the kernel's copy, or hard in other ways. */
#include "profile.h"

/* For each sample at the bottom: its status, whether it reaches main, and whether its turns to the
 * left are as many as its leaf says. */
#define JUDGED                                                                                     \
    "with stacks as (select stack_id, max(function = 'main') as has_main,"                         \
    " sum(function = 'left') %% 8 as lefts,"                                                       \
    " max(iif(function like 'bottom%%', substr(function, 8) + 0, -1)) as told"                     \
    " from stack_frames group by stack_id),"                                                       \
    " judged as (select stack_status as status, has_main, lefts = told as is_true"                 \
    " from samples join stacks using (stack_id) where told >= 0) "

#define DEEP(options, ...)                                                                         \
    SUCCEED(PROFILE("pcsample: {" options "}", WORKLOAD("deep"), __VA_ARGS__))

static void check_that_they_reach_main(void)
{
    CHECK(NUMBER(JUDGED "select count(*) from judged") >= 100);
    CHECK_BETWEEN(NUMBER(JUDGED "select avg(has_main) from judged"), 0.99, 1);
    CHECK_EQUAL(NUMBER(JUDGED "select count(*) from judged where has_main and status != 'joined'"),
                0);
}

TEST(stacks_of_200_frames_of_1_kib_reach_main_and_say_that_they_are_joined)
{
    DEEP("method: perf", "0.4", "300", "0");
    check_that_they_reach_main();
    CHECK_TEXT(QUERY(JUDGED "select distinct count(*) from stack_frames where function = 'right'"
                            " and stack_id in (select stack_id from stacks"
                            " where has_main and told >= 0) group by stack_id"),
               "201");
}

TEST(a_stack_with_one_frame_of_1_mib_reaches_main)
{
    DEEP("method: perf", "0.4");
    check_that_they_reach_main();
}

TEST(of_deep_stacks_that_change_fast_no_complete_one_is_wrong_and_few_joined_ones)
{
    DEEP("method: perf", "0.6", "100", "200");
    CHECK(NUMBER(JUDGED "select count(*) from judged where status = 'complete'") >= 50);
    CHECK(NUMBER(JUDGED "select count(*) from judged where status != 'complete'") >= 50);
    CHECK_EQUAL(NUMBER(JUDGED "select count(*) from judged"
                              " where status = 'complete' and not (is_true and has_main)"),
                0);
    CHECK_BETWEEN(NUMBER(JUDGED "select avg(status = 'joined' and not is_true) from judged"), 0,
                  0.02);
}

TEST(the_timer_copies_deep_stacks_whole_and_all_are_true)
{
    DEEP("method: timer", "0.4", "100", "200");
    CHECK(NUMBER(JUDGED "select count(*) from judged") >= 20);
    CHECK_EQUAL(NUMBER(JUDGED "select min(status = 'complete' and is_true) from judged"), 1);
}

TEST(joining_can_be_turned_off)
{
    DEEP("method: perf, join_stacks: false", "0.1", "300", "0");
    CHECK_TEXT(QUERY(JUDGED "select distinct status, has_main from judged"), "cut|0");
}

static double share_beneath_main(const char *condition)
{
    const char *chosen = test_format(
        "from samples where stack_id in (select stack_id from stack_frames where %s)", condition);
    CHECK(NUMBER("select count(*) %s", chosen) >= 20);
    return NUMBER("select avg(stack_status = 'complete' and stack_id in"
                  " (select stack_id from stack_frames where function = 'main')) %s",
                  chosen);
}

TEST(exceptions_in_flight_signal_handlers_and_the_vdso_unwind_to_main)
{
    SUCCEED(PROFILE("pcsample: {method: perf}", WORKLOAD("thrower"), "0.4"));
    CHECK_BETWEEN(share_beneath_main("function = '__cxa_throw'"), 0.98, 1);
    CHECK_BETWEEN(share_beneath_main("function = 'on_signal'"), 0.99, 1);
    CHECK_BETWEEN(share_beneath_main("module = '[vdso]'"), 0.99, 1);
}

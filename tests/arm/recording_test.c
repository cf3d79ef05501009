/* What has code of its own for AArch64: stacks, the timer, and the agent with its clock. */
#include "guest.h"

TEST(the_guest_runs_each_kernel_as_an_ordinary_user)
{
    FOR_EACH_KERNEL (kernel) {
        const char *machine = guest_output(kernel, "machine");
        CHECK_CONTAINS(test_format("Linux %s", machine), test_format("Linux %s.", kernel));
        CHECK_CONTAINS(machine, "-arm64\n65534\n2\n");
    }
}

/* The workload has no debug information, and the guest's libc no symbols for its own functions. */
static void check_stacks(struct recording recording, double tolerance)
{
    CHECK_BETWEEN(NUMBER(recording, "select avg(stack_status = 'complete') from samples"), 0.99, 1);
    CHECK_TEXT(
        QUERY(recording,
              "select distinct (select group_concat(iif(module = 'alternating', function, "
              "module), ' ') from (select * from stack_frames where stack_id = leaf.stack_id "
              "order by depth)) from stack_frames leaf where depth = 0 and function in "
              "('longer', 'shorter') order by 1"),
        "longer alternate libc.so.6 libc.so.6\nshorter alternate libc.so.6 libc.so.6");
    /* An instruction takes a nanosecond. */
    double truth = guest_number(recording.out, 0) + guest_number(recording.out, 1);
    CHECK_BETWEEN(NUMBER(recording, "select total_ns from functions where function = 'alternate'"),
                  truth * (1 - tolerance), truth * (1 + tolerance));
}

TEST(stacks_unwind_from_perf_samples)
{
    FOR_EACH_KERNEL (kernel)
        check_stacks(guest_recording(kernel, "stacks"), 0.05);
}

TEST(stacks_unwind_from_the_timer)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording timer = guest_recording(kernel, "timer");
        CHECK_TEXT(QUERY(timer, "select value from run where key = 'pcsample.method'"), "timer");
        check_stacks(timer, 0.05);
    }
}

TEST(markers_nest)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording nest = guest_recording(kernel, "nest");
        CHECK_TEXT(nest.out, "errno kept\n");
        CHECK_TEXT(QUERY(nest, "select name, depth from regions order by start"),
                   "outer|0\nstep 0|1\nfirst|2\nstep 1|1\nelsewhere|1\n[unnamed]|1");
    }
}

TEST(a_region_lasts_as_long_as_by_the_programs_own_clock)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording sleep = guest_recording(kernel, "sleep");
        CHECK_BETWEEN(NUMBER(sleep, "select duration from regions where name = 'sleep'"),
                      guest_number(sleep.out, 0) * 0.999, guest_number(sleep.out, 1) * 1.001);
    }
}

TEST(a_capture_gives_the_same_tables_on_either_architecture)
{
    static const char tables[] =
        "select name, status, reason, round(value, 3), round(low, 3), round(high, 3) from "
        "(select name, status, reason, value, low, high from counters union all "
        "select name, status, reason, value, low, high from metrics); select * from threads";
    FOR_EACH_KERNEL (kernel) {
        struct recording topdown = guest_recording(kernel, "topdown");
        const char *there = process_query(test_format("%s/profile.sqlite", topdown.folder), tables);
        CHECK_CONTAINS(there, "INST_RETIRED|estimated");
        CHECK_TEXT(process_query(topdown.database, tables), there);
    }
}

TEST(deep_stacks_are_joined)
{
    FOR_EACH_KERNEL (kernel)
        CHECK_TEXT(QUERY(guest_recording(kernel, "deep"),
                         "select distinct stack_status, count(*) filter (where function = 'right')"
                         " from (select distinct stack_id, stack_status from samples)"
                         " join stack_frames using (stack_id) group by stack_id"
                         " having max(function = 'bottom_0')"),
                   "joined|201");
}

/* The status and the program's own frames of the waits beneath a function. */
static const char *waits_in(struct recording recording, const char *function)
{
    return QUERY(recording,
                 "select distinct stack_status, (select group_concat(function, ' ') from (select *"
                 " from stack_frames where stack_id = waits.stack_id and module != 'libc.so.6'"
                 " order by depth)) from waits join stack_frames using (stack_id)"
                 " where function = '%s'",
                 function);
}

TEST(waiting_stacks_unwind_with_no_frame_pointer_and_no_link_register)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording waits = guest_recording(kernel, "waits");
        CHECK_TEXT(waits_in(waits, "take_mutex"), "complete|take_mutex main _start");
        CHECK_TEXT(waits_in(waits, "read_pipe"), "complete|read_pipe main _start");
        CHECK_TEXT(waits_in(waits, "syscall"), "joined|doze main _start");
    }
}

TEST(under_yama_an_attached_process_has_its_states_and_the_cause_of_no_waits)
{
    FOR_EACH_KERNEL (kernel) {
        struct recording yama = guest_recording(kernel, "yama");
        CHECK(NUMBER(yama, "select sum(duration_ns) from thread_states where state = 'waiting'") >
              0);
        CHECK_CONTAINS(QUERY(yama, "select what from notices"), "ptrace_scope");
    }
}

/* What the timer records where perf events are denied. */
#include "locked.h"

#include <stdlib.h>

static const char *fact(const char *key)
{
    return QUERY("SELECT value FROM run WHERE key = 'pcsample.%s'", key);
}

TEST(auto_falls_back_on_the_timer_and_gets_seventy_and_thirty_within_three_points)
{
    struct outcome outcome = SUCCEED(LOCKED("pcsample: {}", WORKLOAD("task_user"), "shares"));
    double all = NUMBER("SELECT total(self_ns) / 1e9 FROM functions");
    CHECK_BETWEEN(100 * profile_seconds_in("seventy") / all, 67, 73);
    CHECK_BETWEEN(100 * profile_seconds_in("thirty") / all, 27, 33);
    CHECK_BETWEEN(profile_complete_share(), 0.99, 1);
    CHECK_TEXT(fact("method"), "timer");
    CHECK_CONTAINS(outcome.err, "using method: timer, since it cannot open perf events: a seccomp");
    double rate = NUMBER("SELECT count(*) FROM samples") / 2;
    CHECK_BETWEEN(strtod(fact("measured_frequency"), NULL), 0.9 * rate, 1.1 * rate);
    CHECK_CONTAINS(outcome.err, test_format("took %s samples per", fact("measured_frequency")));
}

TEST(a_frequency_below_the_tick_is_kept)
{
    configure("pcsample: {method: timer, frequency: 70}");
    struct outcome outcome = SUCCEED(RUN(SKOPA_RUN, WORKLOAD("signal_user"), "profiler"));
    /* 21 are due, and a tick of 250 Hz would give 75. The kernel charges user time by whole ticks,
     * so on a busy machine the count strays while the weights do not. */
    CHECK_BETWEEN(NUMBER("SELECT count(*) FROM samples"), 8, 45);
    CHECK_BETWEEN(NUMBER("SELECT total(weight_ns) / 1e9 FROM samples"), 0.24, 0.33);
    CHECK_LACKS(outcome.err, "frequency=10000");
}

TEST(cycles_are_not_replaced_by_the_timer)
{
    struct outcome outcome = LOCKED("pcsample: {event: cycles}", "touch", "started");
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, "seccomp");
    outcome = LOCKED("pcsample: {method: timer, event: cycles}", "touch", "started");
    CHECK_CONTAINS(outcome.err, "cannot sample on cycles");
    CHECK(!test_exists("started"));
}

TEST(time_in_the_kernel_is_in_no_sample)
{
    struct outcome outcome =
        SUCCEED(LOCKED("pcsample: {}", WORKLOAD("timed"), "dd", "if=/dev/urandom", "of=/dev/null",
                       "bs=1M", "count=300"));
    double used = strtod(outcome.out, NULL) / 1e9;
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) / 1e9 FROM functions"), 0.9 * used, 1.1 * used);
    CHECK(profile_seconds_in("[kernel]") > 0.9 * used);
}

TEST(python_with_subprocess_and_multiprocessing_is_unharmed_and_every_process_is_sampled)
{
    process_needs("python3");
    test_write_file(
        "work.py",
        "import multiprocessing, os, subprocess, sys, time\n"
        "def work(n):\n"
        "    while os.times().user < 0.1:\n"
        "        sum(i * i for i in range(100000))\n"
        "    with open('busy', 'a') as busy:\n"
        "        busy.write(f',{os.getpid()}')\n"
        "    return n * n\n"
        "if __name__ == '__main__':\n"
        "    child = [sys.executable, '-c', 'import work; print(work.work(7))']\n"
        "    print(subprocess.run(child, capture_output=True, check=True).stdout)\n"
        "    print(subprocess.check_output('echo a | tr a b', shell=True))\n"
        "    for method in 'fork', 'spawn':\n"
        "        with multiprocessing.get_context(method).Pool(2, maxtasksperchild=1) as pool:\n"
        "            print(pool.map(work, range(3), 1))\n"
        "    print(work(3))\n");
    struct outcome outcome = SUCCEED(LOCKED("pcsample: {}", "python3", "work.py"));
    CHECK_TEXT(outcome.out, "b'49\\n'\nb'b\\n'\n[0, 1, 4]\n[0, 1, 4]\n9\n");
    CHECK_LACKS(outcome.err, "could not enter");
    CHECK_EQUAL(
        NUMBER("SELECT count(*) FROM (SELECT pid FROM samples WHERE pid IN (0%s) GROUP BY "
               "pid HAVING total(weight_ns) > 50e6 AND avg(stack_status = 'complete') > 0.9)",
               test_read_file("busy", NULL)),
        8);
    CHECK_BETWEEN(profile_complete_share(), 0.99, 1);
}

TEST(tasks_from_thrd_create_fork_vfork_and_posix_spawn_are_sampled)
{
    SUCCEED(LOCKED("pcsample: {}", WORKLOAD("task_user"), "all"));
    check_sampled("in_c11_thread", 0.2);
    check_sampled("in_fork", 0.2);
    check_sampled("in_exec", 0.2);
    CHECK_BETWEEN(profile_complete_share(), 0.98, 1);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes"), 4);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM stack_frames WHERE function LIKE 'run%%thread'"), 0);
}

TEST(a_thread_that_a_librarys_constructor_starts_is_sampled)
{
    SUCCEED(LOCKED("pcsample: {}", WORKLOAD("early_starter"), "0"));
    check_sampled("in_early_thread", 0.3);
}

TEST(ten_thousand_short_threads_leave_no_timer_or_stack_behind)
{
    configure("pcsample: {method: timer}");
    struct outcome outcome = SUCCEED(RUN(SKOPA_RUN, "prlimit", "--sigpending=2000",
                                         "--as=1500000000", WORKLOAD("short_threads"), "10000"));
    CHECK_LACKS(outcome.err, "went unsampled");
    CHECK(NUMBER("SELECT count(*) FROM threads") > 5000);
}

static void check_reloading(const char *filter)
{
    SUCCEED(RUN("cp", WORKLOAD("burner_omega.so"), "."));
    SUCCEED(LOCKED_UNDER(filter, "pcsample: {}", WORKLOAD("reload"), WORKLOAD("burner_alpha.so"),
                         "0.2", "./burner_omega.so", "0.4", WORKLOAD("burner_alpha.so"), "0.1"));
    check_sampled("in_alpha", 0.3);
    check_sampled("in_omega", 0.4);
    CHECK_BETWEEN(profile_complete_share(), 0.98, 1);
}

TEST(a_library_that_takes_anothers_place_has_its_own_names)
{
    check_reloading("errno");
}

TEST(mappings_and_stacks_are_whole_without_process_vm_readv)
{
    check_reloading("strict");
}

TEST(a_stack_is_copied_whole_up_to_stack_size)
{
    SUCCEED(LOCKED("pcsample: {ring_size: 32MiB}", WORKLOAD("stack_user"), "deep"));
    check_sampled("work", 0.3);
    CHECK_BETWEEN(complete_share_in("work"), 1, 1);
    SUCCEED(LOCKED("pcsample: {stack_size: 128KiB}", WORKLOAD("stack_user"), "deep"));
    CHECK(profile_seconds_in("work") > 0);
    CHECK_BETWEEN(complete_share_in("work"), 0, 0);
}

TEST(perf_events_say_that_they_cannot_copy_as_much)
{
    CHECK_CONTAINS(SUCCEED(PROFILE("pcsample: {stack_size: 2MiB}", "true")).err, "method=timer");
    CHECK_LACKS(SUCCEED(PROFILE("pcsample: {}", "true")).err, "method=timer");
}

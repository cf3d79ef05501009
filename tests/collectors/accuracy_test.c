/* Sampling real programs: whole stacks, true shares, and rows that add up. */
#include "profile.h"

#include <stdlib.h>

/* A ring of the default size holds 64 ms, which a machine that runs other tests can keep the
 * recorder waiting for. Shares survive that; the tests of amounts use these rings of a second. */
#define ROOMY "pcsample: {stack_size: 2KiB}"

/* Doubles the work, given to the script as $1, until it takes two seconds of CPU time. */
static void check_stacks_are_complete(const char *program, const char *script, long work)
{
    process_needs(program);
    do {
        SUCCEED(PROFILE("pcsample: {}", "sh", "-c", script, "sh", test_format("%ld", work)));
        work *= 2;
    } while (NUMBER("SELECT total(used_ns) FROM cpu_time") < 2e9);
    CHECK(NUMBER("SELECT count(*) FROM samples") > 500);
    CHECK_BETWEEN(profile_complete_share(), 0.99, 1);
}

TEST(the_stacks_of_sqlite3_are_complete)
{
    check_stacks_are_complete("sqlite3",
                              "exec sqlite3 :memory: \"CREATE TABLE t AS WITH RECURSIVE n(i) AS "
                              "(SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1) "
                              "SELECT i, hex(randomblob(8)) AS s FROM n; CREATE INDEX x ON t(s); "
                              "SELECT count(DISTINCT substr(s, 1, 5)) FROM t\"",
                              1000000);
}

TEST(the_stacks_of_zstd_are_complete)
{
    check_stacks_are_complete("zstd", "seq $1 >data && exec zstd -19 -T2 -f -q data", 600000);
}

TEST(the_stacks_of_python3_are_complete)
{
    test_write_file("work.py", "import json, re, sys\n"
                               "for i in range(int(sys.argv[1])):\n"
                               "    text = json.dumps({str(n): [n, i] for n in range(1000)})\n"
                               "    sorted(json.loads(text), key=lambda k: re.sub('1', 'x', k))\n");
    check_stacks_are_complete("python3", "exec python3 work.py $1", 1500);
}

static void check_seventy_thirty(void)
{
    SUCCEED(PROFILE(ROOMY, WORKLOAD("seventy_thirty"), "2"));
    double all = NUMBER("SELECT total(self_ns) / 1e9 FROM functions");
    CHECK_BETWEEN(100 * profile_seconds_in("seventy") / all, 67, 73);
    CHECK_BETWEEN(100 * profile_seconds_in("thirty") / all, 27, 33);
    CHECK_BETWEEN(NUMBER("SELECT total(weight_ns) / 1e9 FROM samples"), 1.8, 2.2);
}

static const char *fact(const char *key)
{
    return QUERY("SELECT value FROM run WHERE key = 'pcsample.%s'", key);
}

TEST(seventy_and_thirty_percent_are_reported_within_three_points)
{
    check_seventy_thirty();
    CHECK_TEXT(fact("method"), "perf");
    CHECK_TEXT(fact("frequency"), "999");
}

TEST(a_kernel_without_build_ids_gives_the_same_shares)
{
    profile_stand_in("old-kernel");
    check_seventy_thirty();
}

TEST(cycles_that_count_are_sampled_and_weighed_in_cpu_time)
{
    if (RUN("sh", "-c", "test $(cat /sys/bus/event_source/devices/*/cpus | wc -l) -gt 1").status ==
        0)
        test_skip("this processor is hybrid, so skopa samples on the CPU clock");
    profile_stand_in("cycles");
    check_seventy_thirty();
    CHECK_TEXT(fact("event"), "cycles");
}

TEST(cycles_that_stand_still_give_way_to_the_cpu_clock)
{
    profile_stand_in("dead-cycles");
    SUCCEED(PROFILE(ROOMY, WORKLOAD("seventy_thirty"), "0.2"));
    CHECK_TEXT(fact("event"), "cpu-clock");
    CHECK(profile_seconds_in("seventy") > 0.1);

    struct outcome outcome = PROFILE("pcsample: {event: cycles}", "touch", "started");
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, "cycle counter is broken");
    CHECK(!test_exists("started"));
}

TEST(the_frequency_sets_the_number_of_samples_and_their_weight)
{
    SUCCEED(
        PROFILE("pcsample: {frequency: 200, event: cpu-clock}", WORKLOAD("seventy_thirty"), "1"));
    CHECK_BETWEEN(NUMBER("SELECT count(*) FROM samples"), 180, 220);
    CHECK_TEXT(QUERY("SELECT DISTINCT weight_ns FROM samples"), "5000000");
}

/* `outcome` is of the workload `timed`. */
static void check_rows_add_up(struct outcome outcome)
{
    double used = strtod(SUCCEED(outcome).out, NULL);
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) FROM functions"), 0.9 * used, 1.1 * used);
}

TEST(the_rows_add_up_for_a_program_that_lives_in_the_kernel)
{
    check_rows_add_up(PROFILE("pcsample: {}", WORKLOAD("timed"), "dd", "if=/dev/urandom",
                              "of=/dev/null", "bs=1M", "count=300"));
    CHECK(profile_seconds_in("[kernel]") >
          0.9 * NUMBER("SELECT total(self_ns) / 1e9 FROM functions"));
}

TEST(the_rows_add_up_for_a_thousand_short_processes)
{
    check_rows_add_up(
        PROFILE(ROOMY, WORKLOAD("timed"), "sh", "-c", "for i in $(seq 1000); do /bin/true; done"));
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes WHERE name = 'true'"), 1000);
}

TEST(the_rows_add_up_for_ten_thousand_short_threads)
{
    struct outcome outcome = PROFILE(ROOMY, WORKLOAD("timed"), WORKLOAD("short_threads"), "10000");
    check_rows_add_up(outcome);
    CHECK_CONTAINS(outcome.err, "short-lived threads or processes, sample faster");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM threads WHERE name = 'short_threads'"), 10001);
}

TEST(cpu_time_records_add_up_and_skip_idle_time)
{
    const char *script = test_format("%s 0.5; sleep 1.5", WORKLOAD("seventy_thirty"));
    double used = strtod(SUCCEED(PROFILE(ROOMY, WORKLOAD("timed"), "sh", "-c", script)).out, NULL);
    CHECK_BETWEEN(NUMBER("SELECT total(used_ns) FROM cpu_time"), 0.9 * used, 1.1 * used);
    CHECK(NUMBER("SELECT count(*) FROM cpu_time") >= 2);
    CHECK(NUMBER("SELECT value - (SELECT total(duration_ns) FROM cpu_time) FROM run "
                 "WHERE key = 'duration_ns'") > 0.5e9);
}

TEST(samples_lie_within_the_run_in_a_time_namespace)
{
    process_needs("unshare");
    if (RUN("unshare", "-UcT", "true").status != 0)
        test_skip("this machine gives an ordinary user no time namespace");
    profile_configure(ROOMY);
    SUCCEED(RUN("unshare", "-UcTf", "--monotonic", "5000", "--boottime", "90000", SKOPA_RUN,
                WORKLOAD("seventy_thirty"), "0.3"));
    CHECK_BETWEEN(NUMBER("SELECT max(time_ns) FROM samples"), 0.25e9,
                  NUMBER("SELECT value FROM run WHERE key = 'duration_ns'"));
    CHECK_BETWEEN(NUMBER("SELECT max(time_ns) - min(time_ns) FROM samples"), 0.25e9, 100e9);
}

TEST(the_method_off_takes_no_samples)
{
    SUCCEED(PROFILE("pcsample: {method: off}", WORKLOAD("seventy_thirty"), "0.1"));
    CHECK_TEXT(fact("method"), "off");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM samples"), 0);
}

/* Following threads, children and libraries. */
#include "profile.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* Rings that no wait for a CPU will fill. */
#define ROOMY "pcsample: {stack_size: 8KiB, frequency: 199}"
#define BURST 0.3 /* seconds, as in the workload */

struct place {
    long pid;
    long tid;
};

/* Where the workload says that it ran `function`, after checking that its samples are there. */
static struct place find_place(struct outcome outcome, const char *function)
{
    const char *line = strstr(outcome.out, function);
    REQUIRE(line);
    char *rest;
    struct place place = {.pid = strtol(line + strlen(function), &rest, 10)};
    place.tid = strtol(rest, NULL, 10);
    CHECK_TEXT(QUERY("SELECT DISTINCT pid, tid, stack_status FROM samples JOIN stack_frames "
                     "USING (stack_id) WHERE function = '%s'",
                     function),
               test_format("%ld|%ld|complete", place.pid, place.tid));
    CHECK_BETWEEN(profile_seconds_in(function), 0.8 * BURST, 1.3 * BURST);
    return place;
}

static const char *thread_name(struct place place)
{
    return QUERY("SELECT name FROM threads WHERE pid = %ld AND tid = %ld", place.pid, place.tid);
}

static const char *process_row(struct place place)
{
    return QUERY("SELECT parent_pid, name, command FROM processes WHERE pid = %ld", place.pid);
}

static struct outcome profile_family(const char *part)
{
    REQUIRE(symlink(WORKLOAD("family"), "relative") == 0 &&
            symlink(WORKLOAD("family"), "family") == 0);
    return SUCCEED(PROFILE(ROOMY, "./family", part));
}

TEST(threads_and_children_are_followed_and_named_through_fork_and_exec)
{
    struct outcome outcome = profile_family("tree");
    struct place first = find_place(outcome, "in_first");
    struct place forked = find_place(outcome, "in_fork");
    struct place replaced = find_place(outcome, "in_exec");
    CHECK_TEXT(thread_name(first), "family");
    CHECK_TEXT(thread_name(find_place(outcome, "in_unnamed_thread")), "family");
    CHECK_TEXT(thread_name(find_place(outcome, "in_named_thread")), "worker one");
    CHECK_TEXT(thread_name(forked), "family");
    CHECK_TEXT(thread_name(replaced), "relative");
    CHECK_CONTAINS(process_row(first), "|family|./family tree");
    CHECK_TEXT(process_row(forked), test_format("%ld|family|./family tree", first.pid));
    CHECK_TEXT(process_row(replaced),
               test_format("%ld|relative|relative leaf 'two words' ''", forked.pid));
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes"), 3);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM threads"), 5);
}

TEST(an_exec_from_another_thread_keeps_the_process)
{
    struct place place = find_place(profile_family("exec-in-thread"), "in_exec");
    CHECK_EQUAL(place.tid, place.pid);
    CHECK_TEXT(thread_name(place), "relative");
    CHECK_TEXT(QUERY("SELECT name FROM processes"), "relative");
}

TEST(a_process_outlives_its_first_thread)
{
    struct place place = find_place(profile_family("first-thread-ends"), "in_survivor");
    CHECK(place.tid != place.pid);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes"), 1);
}

TEST(a_program_that_leaves_its_affinity_is_still_sampled)
{
    cpu_set_t cpus;
    REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    if (CPU_COUNT(&cpus) < 2)
        test_skip("this machine has one CPU");
    int here = sched_getcpu();
    CPU_ZERO(&cpus);
    CPU_SET((size_t)here, &cpus);
    REQUIRE(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    (void)find_place(profile_family("move"), "in_other_cpu");
    CHECK(NUMBER("SELECT avg(cpu != %d) FROM samples", here) > 0.9);
}

TEST(a_command_line_is_never_that_of_another_program)
{
    /* Each child is sh, then env, and in the end true or sleep. */
    SUCCEED(PROFILE(ROOMY, "sh", "-c",
                    "for i in $(seq 300); do sh -c 'exec env true'; done; env sleep 1; exit 0"));
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes WHERE name = 'true'"), 300);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes WHERE name = 'true' AND "
                       "coalesce(command, '') NOT IN ('', 'true')"),
                0);
    CHECK_TEXT(QUERY("SELECT command FROM processes WHERE name = 'sleep'"), "sleep 1");
}

TEST(a_library_that_takes_anothers_address_gets_its_own_samples)
{
    const char *alpha = WORKLOAD("burner_alpha.so");
    struct outcome outcome = SUCCEED(PROFILE(ROOMY, WORKLOAD("reload"), alpha, "0.2",
                                             WORKLOAD("burner_omega.so"), "0.8", alpha, "0.2"));
    char *rest;
    unsigned long long address = strtoull(outcome.out, &rest, 16);
    CHECK_EQUAL(strtoull(rest, NULL, 16), address);
    CHECK_BETWEEN(profile_seconds_in("in_alpha"), 0.33, 0.5);
    CHECK_BETWEEN(profile_seconds_in("in_omega"), 0.7, 0.95);
    CHECK_TEXT(QUERY("SELECT module FROM functions WHERE function = 'in_omega'"),
               "burner_omega.so");
}

TEST(a_program_that_the_kernel_hides_is_named_once)
{
    if (*test_read_file("/proc/sys/fs/suid_dumpable", NULL) == '1')
        test_skip("fs.suid_dumpable is 1, so the kernel hides no program");
    SUCCEED(RUN("install", "-m", "111", "/bin/true", "unreadable"));
    const char *script = "/bin/true; ./unreadable; ./unreadable; /bin/true";
    const char *const collectors[] = {ROOMY ", threads: {}", "threads: {}"};
    for (size_t i = 0; i < 2; i++) {
        const char *said = SUCCEED(PROFILE(collectors[i], "sh", "-c", script)).err;
        const char *notice = strstr(said, "perf events saw nothing of");
        CHECK_CONTAINS(said, "saw nothing of unreadable and 1 more:");
        CHECK(!notice || !strstr(notice + 1, "perf events saw nothing of"));
    }
}

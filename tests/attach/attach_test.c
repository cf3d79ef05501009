/* skopa run --pid: what it records, how it ends, and that the process never notices. */
#include "breeder.h"
#include "subject.h"

#include <glob.h>
#include <unistd.h>

#define FACT(key) QUERY("SELECT value FROM run WHERE key = '%s'", key)
#define ATTACH(subject, ...)                                                                       \
    await_recording(                                                                               \
        process_start(ARGUMENTS(test_stage("bin/skopa"), "run", "--pid", PID_OF(subject), "-o",    \
                                "out", "--force", __VA_ARGS__)))
/* Rings that hold a second, since other tests can keep the recorder waiting. */
#define ROOMY "--set", "collectors.pcsample.stack_size=4KiB"

/* The config is written once the collectors have started. */
static struct process await_recording(struct process skopa)
{
    (void)process_await_text("out/config.yaml", "exporters");
    return skopa;
}

static void check_undisturbed(struct process subject)
{
    test_write_file("go", "");
    test_write_file("quit", "");
    struct outcome outcome = process_wait(subject);
    CHECK_EQUAL(outcome.status, 7);
    CHECK_CONTAINS(outcome.out, "signals 0.0");
}

static void check_workers(void)
{
    static const char *const workers[] = {"in_old_thread", "in_new_thread", "in_old_child",
                                          "in_new_child"};
    for (size_t i = 0; i < sizeof workers / sizeof workers[0]; i++)
        CHECK_BETWEEN(profile_seconds_in(workers[i]), 0.06, 0.16);
    CHECK(profile_seconds_in("before_attach") == 0);
    CHECK_BETWEEN(profile_complete_share(), 0.98, 1);
}

TEST(old_and_new_threads_and_children_are_recorded_until_ctrl_c)
{
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("resident"), "3", "a b"));
    struct process skopa = ATTACH(subject, "--strict", ROOMY);
    test_write_file("go", "");
    double used = subject_hear(subject, "used");
    REQUIRE(kill(-skopa.pid, SIGINT) == 0);
    struct outcome outcome = SUCCEED(process_wait(skopa));
    check_undisturbed(subject);

    CHECK_CONTAINS(outcome.err,
                   test_format("attached to process %d, and left it running", subject.pid));
    CHECK_LACKS(outcome.err, "exit status");
    CHECK_LACKS(outcome.err, "markers");
    check_workers();
    CHECK_BETWEEN(NUMBER("SELECT total(self_ns) / 1e9 FROM functions"), used - 0.06, used * 1.4);
    CHECK_BETWEEN(NUMBER("SELECT total(used_ns) / 1e9 FROM cpu_time"), used - 0.03, used * 1.4);
    CHECK_BETWEEN(NUMBER("SELECT total(value) / 1e9 FROM counter_readings WHERE name = "
                         "'task-clock'"),
                  used - 0.03, used * 1.4);
    CHECK(NUMBER("SELECT total(self_ns) / 1e9 FROM functions WHERE function = '[kernel]'") > 0.05);
    CHECK_TEXT(QUERY("SELECT count(*), count(DISTINCT tid), total(name = 'idle'), "
                     "total(name = 'old'), total(name = 'new') FROM threads WHERE pid = %d",
                     subject.pid),
               "6|6|3.0|1.0|1.0");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes WHERE parent_pid = %d", subject.pid), 2);
    CHECK_CONTAINS(FACT("command"), "/resident 3 'a b'");
    CHECK_TEXT(FACT("detached_by"), "signal");
    CHECK_TEXT(FACT("complete"), "1");
    CHECK_TEXT(FACT("exit_status"), "");
    CHECK_TEXT(FACT("max_rss_bytes"), "");
    CHECK_LACKS(test_read_file("out/config.yaml", NULL), "command:");
}

TEST(a_process_whose_first_thread_is_gone_is_recorded_until_it_ends)
{
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("resident"), "headless"));
    struct process skopa = ATTACH(subject, "--strict", ROOMY, "--duration", "1h");
    test_write_file("go", "");
    (void)subject_hear(subject, "used");
    test_write_file("quit", "");
    /* It stays a zombie meanwhile. */
    CHECK_CONTAINS(SUCCEED(process_wait(skopa)).err, "until it ended");
    check_undisturbed(subject);
    check_workers();
    CHECK_CONTAINS(FACT("command"), "/resident headless");
    CHECK_TEXT(FACT("detached_by"), "exit");
    CHECK_TEXT(FACT("user_ns"), "");
}

TEST(the_duration_or_a_signal_ends_it_and_the_process_runs_on)
{
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("resident")));
    SUCCEED(SKOPA("run", "--pid", PID_OF(subject), "--duration", "200ms", "-e", "sqlite"));
    glob_t folders;
    REQUIRE(glob("skopa-resident-*", 0, NULL, &folders) == 0);
    REQUIRE(rename(folders.gl_pathv[0], "out") == 0);
    globfree(&folders);
    CHECK_TEXT(FACT("detached_by"), "duration");
    CHECK(strtod(FACT("duration_ns"), NULL) >= 2e8);

    REQUIRE(rename("out/config.yaml", "again.yaml") == 0);
    SUCCEED(SKOPA("run", "--pid", PID_OF(subject), "-c", "again.yaml", "--delay", "50ms", "-o",
                  "out", "--force"));
    CHECK_TEXT(FACT("detached_by"), "duration");
    CHECK_CONTAINS(FACT("selection"), "after a delay of 50ms");

    REQUIRE(unlink("out/config.yaml") == 0);
    struct process skopa = ATTACH(subject, "-e", "sqlite");
    REQUIRE(kill(skopa.pid, SIGUSR1) == 0 && kill(skopa.pid, SIGTERM) == 0);
    SUCCEED(process_wait(skopa));
    CHECK_TEXT(FACT("detached_by"), "signal");

    REQUIRE(unlink("out/config.yaml") == 0);
    skopa = ATTACH(subject, "-e", "sqlite");
    REQUIRE(kill(-skopa.pid, SIGKILL) == 0);
    CHECK_EQUAL(process_wait(skopa).status, 128 + SIGKILL);
    check_undisturbed(subject);
}

TEST(the_recorder_closes_the_capture_when_skopa_alone_is_killed)
{
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("resident")));
    struct process skopa = ATTACH(subject, "-e", "sqlite");
    REQUIRE(kill(skopa.pid, SIGKILL) == 0);
    (void)process_wait(skopa);
    const char *summary = "";
    for (int i = 0; i < 300 && !strstr(summary, "left it running"); i++) {
        (void)usleep(200000);
        summary = SKOPA("report", "out").out;
    }
    CHECK_CONTAINS(summary, "left it running");
    subject_kill(subject);
}

TEST(a_process_in_other_namespaces_is_named_from_its_own_files)
{
    process_needs("unshare");
    if (RUN("unshare", "-Urmpf", "true").status != 0)
        test_skip("this machine denies user namespaces");
    const char *script = "mkdir inside && mount -t tmpfs none inside && cp \"$0\" inside/hidden && "
                         "exec inside/hidden";
    struct process subject =
        subject_start(ARGUMENTS("unshare", "-Urmpf", "sh", "-c", script, WORKLOAD("resident")));
    struct process skopa = ATTACH(subject, "-e", "sqlite", ROOMY);
    test_write_file("go", "");
    (void)subject_hear(subject, "used");
    REQUIRE(kill(skopa.pid, SIGTERM) == 0);
    SUCCEED(process_wait(skopa));
    CHECK(!test_exists("inside/hidden"));
    check_workers();
    CHECK_TEXT(QUERY("SELECT command FROM processes WHERE parent_pid = %d", subject.pid),
               "inside/hidden");
    subject_kill(subject);
}

/* The rotor's three groups are software events, whose second members all count page faults. */
TEST(groups_of_counters_take_turns_on_every_thread)
{
    test_write_file("rotor.yaml", test_format("plugin_path: [%s]\n"
                                              "collectors: {rotor: {slice: 20ms}}\n"
                                              "exporters: {sqlite: {}}\n",
                                              test_stage("tests/plugins")));
    struct process subject = subject_start(ARGUMENTS(WORKLOAD("breeder")));
    test_write_file("stop", "");
    double faults = PAGES * subject_hear(subject, "threads");
    struct process skopa = ATTACH(subject, "-c", "rotor.yaml");
    test_write_file("go", "");
    (void)subject_hear(subject, "touched");
    REQUIRE(kill(skopa.pid, SIGTERM) == 0);
    SUCCEED(process_wait(skopa));
    subject_kill(subject);
    /* Changes of turn lose some, and on a busy machine many. */
    CHECK_BETWEEN(NUMBER("SELECT sum(count_1) FROM counter_slices"), faults / 10, faults + PAGES);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM counter_slices WHERE running_ns > enabled_ns"), 0);
}

TEST(attached_to_its_own_shell_skopa_leaves_itself_out)
{
    profile_configure("pcsample: {}");
    SUCCEED(RUN("sh", "-c", "\"$0\" run -c profile.yaml -o out --duration 100ms --pid $$; exit $?",
                test_stage("bin/skopa")));
    CHECK_TEXT(QUERY("SELECT group_concat(name) FROM processes"), "sh");
}

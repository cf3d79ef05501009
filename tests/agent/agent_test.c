/* The agent inside real processes, through `skopa run`. */
#include "process.h"

#include <signal.h>
#include <stdlib.h>

#define GUEST test_stage("tests/workloads/guest")
#define INBOX_RUN(kind)                                                                            \
    test_stage("bin/skopa"), "run", "-c", inbox_config(kind), "-o", "out", "--force"
#define FOR_EACH_KIND(kind) for (const char *const *each = kinds, *(kind); ((kind) = *each); each++)

static const char *const kinds[] = {"rings", "double_buffers", NULL};

static const char *inbox_config(const char *kind)
{
    test_write_file(
        "inbox.yaml",
        test_format("plugin_path: ['%s']\ncollectors: {inbox: {kind: %s}}\nexporters: [sqlite]\n",
                    test_stage("tests/plugins"), kind));
    return "inbox.yaml";
}

static const char *query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

static void check_whole(void)
{
    CHECK_TEXT(query("select count, reason from losses"), "");
    CHECK_TEXT(query("select value from run where key = 'complete'"), "1");
}

TEST(without_skopa_a_module_finds_no_agent)
{
    CHECK_TEXT(SUCCEED(RUN(GUEST, "alone")).out, "no agent\n");
}

TEST(the_agent_needs_libc_alone)
{
    const char *dynamic = SUCCEED(RUN("sh", "-c", "readelf -d \"$0\" | grep -o 'library: .*'",
                                      test_stage("lib/skopa/support/libskopa-agent.so")))
                              .out;
    CHECK_TEXT(dynamic, "library: [libc.so.6]\n");
}

TEST(the_agent_follows_fork_vfork_spawn_and_exec)
{
    FOR_EACH_KIND(kind)
    {
        SUCCEED(RUN(INBOX_RUN(kind), GUEST, "family"));
        CHECK_TEXT(
            query("select text, count(*), count(distinct pid), pid = (select value + 0 from run "
                  "where key = 'pid') from inbox_letters group by text order by text"),
            "forked|100|1|0\nparent|200|1|1\nreplaced|100|1|1\nspawned|100|1|0\nvforked|100|1|0");
        CHECK_TEXT(query("select count(*), count(parent_pid), sum(command like '%guest spawned') "
                         "from processes where name = 'guest'"),
                   "4|3|1");
        check_whole();
    }
}

TEST(a_record_that_is_unfinished_at_a_fork_is_the_parents_alone)
{
    FOR_EACH_KIND(kind)
    {
        SUCCEED(RUN("rm", "-f", "go"));
        SUCCEED(RUN(INBOX_RUN(kind), GUEST, "midway"));
        CHECK_TEXT(query("select text, count(*) from inbox_letters group by text order by text"),
                   "forked|100\nmidway|1\nparent|100");
        check_whole();
    }
}

TEST(more_threads_than_there_are_rings_can_come_and_go)
{
    SUCCEED(RUN(INBOX_RUN("rings"), GUEST, "crowd"));
    CHECK_TEXT(query("select count(*) from inbox_letters"), "18000");
    CHECK(strtol(query("select count(*) from threads where name = 'postman'"), NULL, 10) > 4096);
    check_whole();
}

TEST(what_was_committed_survives_sigkill_of_the_program)
{
    FOR_EACH_KIND(kind)
    {
        CHECK_EQUAL(RUN(INBOX_RUN(kind), GUEST, "killed").status, 128 + SIGKILL);
        CHECK_TEXT(query("select count(*), sum(number) from inbox_letters"), "100|4950");
        check_whole();
    }
}

TEST(a_small_buffer_drops_and_counts)
{
    FOR_EACH_KIND(kind)
    {
        struct outcome run =
            SUCCEED(RUN(INBOX_RUN(kind), "--set", "collectors.inbox.on_full=drop", "--set",
                        "collectors.inbox.buffer_size=4KiB", GUEST, "flood"));
        CHECK_TEXT(query("select (select count(*) from inbox_letters) + sum(count) from losses"),
                   "200000");
        CHECK_CONTAINS(run.err, "on_full: block");
    }
}

TEST(a_modules_stack_that_is_too_deep_shows_where_it_was_cut)
{
    SUCCEED(RUN(INBOX_RUN("rings"), GUEST, "deep"));
    CHECK_TEXT(query("select function, count(*), max(depth) from stack_frames group by 1"),
               "[cut]|1|4096\ndown|4096|4095");
}

TEST(a_modules_stream_carries_tracks_stacks_facts_losses_and_real_time)
{
    FOR_EACH_KIND(kind)
    {
        SUCCEED(RUN(INBOX_RUN(kind), GUEST, "describe"));
        CHECK_CONTAINS(query("select text, track from inbox_letters where stack_id"), "wire");
        CHECK_TEXT(
            query("select text, function from inbox_letters join stack_frames using (stack_id) "
                  "order by depth"),
            "hello from another module|inner\nhello from another module|outer");
        CHECK_TEXT(query("select value from run where key = 'inbox.mood'"), "sunny");
        CHECK_TEXT(query("select source, count, reason from losses"), "inbox|7|the dog ate them");
        CHECK_TEXT(
            query("select max(time_ns) - min(time_ns) >= 50e6, "
                  "min(time_ns) > (select value + 0 from run where key = 'program_start_ns'), "
                  "max(time_ns) < (select value + 0 from run where key = 'duration_ns') "
                  "from inbox_letters"),
            "1|1|1");
    }
}

TEST(garbage_over_the_arena_neither_crashes_nor_hangs_skopa)
{
    FOR_EACH_KIND(kind)
    {
        struct outcome run = SUCCEED(RUN(INBOX_RUN(kind), "--strict", "--set",
                                         "collectors.inbox.on_full=drop", GUEST, "vandal"));
        CHECK_CONTAINS(run.err, "overwrote");
    }
}

TEST(a_program_whose_skopa_is_killed_runs_to_its_normal_end)
{
    FOR_EACH_KIND(kind)
    {
        SUCCEED(RUN("rm", "-f", "pid", "go"));
        struct process skopa = process_start(ARGUMENTS(INBOX_RUN(kind), GUEST, "orphan"));
        process_await_text("pid", "\n");
        const char *children =
            test_read_file(test_format("/proc/%d/task/%d/children", skopa.pid, skopa.pid), NULL);
        REQUIRE(kill(skopa.pid, SIGKILL) == 0 &&
                kill((pid_t)strtol(children, NULL, 10), SIGKILL) == 0);
        CHECK_EQUAL(process_wait(skopa).status, 128 + SIGKILL);
        test_write_file("go", "");
        CHECK_TEXT(process_await_text(skopa.out_path, "\n"), "done\n");
    }
}

TEST(the_agent_gets_in_from_user_mount_and_pid_namespaces)
{
    if (RUN("unshare", "-Urmpf", "--mount-proc", "true").status != 0)
        test_skip("this machine gives an ordinary user no namespaces");
    SUCCEED(RUN(INBOX_RUN("rings"), "unshare", "-Urm", GUEST, "inside"));
    CHECK_TEXT(query("select count(*) from inbox_letters"), "100");
    SUCCEED(RUN(INBOX_RUN("rings"), "unshare", "-Urmpf", "--mount-proc", GUEST, "inside"));
    CHECK_TEXT(query("select count(*), min(pid) > 2 from inbox_letters"), "100|1");
    SUCCEED(RUN("unshare", "-Urmpf", "--mount-proc", INBOX_RUN("rings"), GUEST, "inside"));
    CHECK_TEXT(query("select count(*) from inbox_letters"), "100");
}

TEST(asking_for_its_outer_pid_does_not_let_a_thread_be_cancelled)
{
    if (RUN("unshare", "-Urmpf", "--mount-proc", "true").status != 0)
        test_skip("this machine gives an ordinary user no namespaces");
    SUCCEED(RUN(INBOX_RUN("rings"), "unshare", "-Urmpf", "--mount-proc", GUEST, "cancelled"));
    CHECK_TEXT(query("select count(*) from inbox_letters"), "100");
}

TEST(a_limit_on_file_size_leaves_fewer_rings_or_a_remedy)
{
    SUCCEED(RUN("prlimit", "--fsize=100000000", INBOX_RUN("rings"), GUEST, "limited"));
    CHECK_TEXT(query("select count(*) from inbox_letters"), "100");
    struct outcome refused =
        RUN("prlimit", "--fsize=1000000", INBOX_RUN("rings"), GUEST, "limited");
    CHECK_EQUAL(refused.status, 125);
    CHECK_CONTAINS(refused.err, "ulimit -f");
}

TEST(a_program_with_little_address_space_keeps_it)
{
    SUCCEED(RUN(INBOX_RUN("rings"), "prlimit", "--as=200000000", GUEST, "limited"));
    CHECK_TEXT(query("select count(*) from inbox_letters"), "100");
}

TEST(a_program_that_limits_its_own_address_space_keeps_it_and_is_recorded)
{
    FOR_EACH_KIND(kind)
    {
        SUCCEED(
            RUN(INBOX_RUN(kind), "--set", "collectors.inbox.buffer_size=4MiB", GUEST, "confine"));
        CHECK_TEXT(query("select count(*), count(distinct pid) from inbox_letters"), "40|40");
        check_whole();
    }
}

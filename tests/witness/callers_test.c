/* <skopa/ext/callers.h>: stacks that a module takes. */
#include "recording.h"
#include "witness.h"

#include <stdlib.h>

#define DESCENDER WORKLOAD("descender")

/* For each distinct stack: how often, its status, and its functions outside the C library. */
#define STACKS_SQL                                                                                 \
    "select count(*), stack_status, (select group_concat(function, ' ') from (select function "    \
    "from stack_frames f where f.stack_id = notes.stack_id and module not like '%libc.so%' "       \
    "order by depth)) from notes group by stack_id order by 1 desc, 3"

static void check_wandering(const char *others)
{
    SUCCEED(RUN(WITNESS_RUN(others), DESCENDER));
    CHECK_TEXT(query(STACKS_SQL), "100|complete|inlined leaf wander main _start\n"
                                  "1|complete|inlined leaf handle trap wander main _start\n"
                                  "1|complete|inlined leaf run_thread");
    CHECK_TEXT(
        query("select count(*) from notes join stack_frames using (stack_id) where depth = 0 "
              "and line = cast(name as integer) and file like '%/descender.c'"),
        "102");
}

TEST(stacks_have_functions_files_and_lines_in_threads_forks_and_handlers)
{
    check_wandering("");
}

TEST(stacks_are_the_same_beside_either_sampler_and_lack_its_frames)
{
    check_wandering("pcsample: {method: timer}");
    check_wandering("pcsample: {method: auto}");
}

TEST(a_library_that_takes_anothers_address_or_has_a_relative_path_gets_its_own_names)
{
    SUCCEED(RUN("mkdir", "-p", "a/b"));
    SUCCEED(RUN("cp", WORKLOAD("relay-first.so"), "a/b"));
    SUCCEED(RUN("cp", WORKLOAD("relay-other.so"), "a"));
    const char *addresses =
        SUCCEED(RUN(WITNESS_RUN(""), "env", "-C", "a/b", DESCENDER, "visit", "./relay-first.so",
                    "first_relay", "./relay-other.so", "other_relay"))
            .out;
    char *second;
    unsigned long long first = strtoull(addresses, &second, 16);
    CHECK_EQUAL(strtoull(second, NULL, 16), first);
    CHECK_TEXT(query(STACKS_SQL), "1|complete|first_relay visit main _start\n"
                                  "1|complete|other_relay visit main _start");
}

#define DEPTH_SQL(function)                                                                        \
    "select stack_status, count(*) from notes join stack_frames using (stack_id) "                 \
    "where function like '" function "'"

TEST(a_deep_stack_is_whole_up_to_the_limit_and_cut_past_it)
{
    SUCCEED(RUN(WITNESS_RUN(""), DESCENDER, "descend", "16000"));
    CHECK_TEXT(query(DEPTH_SQL("descend")), "complete|16000");
    SUCCEED(RUN(WITNESS_RUN(""), DESCENDER, "descend", "20000"));
    /* The agent's frame and the module's count towards the limit of 16,384. */
    CHECK_TEXT(query(DEPTH_SQL("descend")), "cut|16382");
}

TEST(pythons_stack_is_whole_through_many_calls_from_c)
{
    process_needs("/usr/bin/python3");
    SUCCEED(RUN(WITNESS_RUN(""), "/usr/bin/python3", "-c",
                "import ctypes, os\n"
                "note = ctypes.CDLL(os.environ['" WITNESS_VARIABLE "']).witness_note\n"
                "def descend(n): list(map(descend, [n - 1])) if n else note(b'deep')\n"
                "descend(300)\n"));
    /* Once for each call from `map`, and once for the script, which makes the first call itself. */
    CHECK_TEXT(query(DEPTH_SQL("_PyEval_EvalFrameDefault")), "complete|301");
}

TEST(a_stack_has_pythons_functions_through_its_trampolines)
{
    if (!test_exists(test_stage("tests/rigs/python/installed")))
        test_needs("Python 3.12, which tests/rigs/python/install gets with micromamba");
#ifndef __x86_64__
    test_skip("a module's stack passes Python's trampolines only on x86-64");
#endif
    SUCCEED(RUN(WITNESS_RUN("pcsample: {}"), test_stage("tests/rigs/python/prefix/bin/python3"),
                "-c",
                "import ctypes, os\n"
                "note = ctypes.CDLL(os.environ['" WITNESS_VARIABLE "']).witness_note\n"
                "def launch(): note(b'deep')\n"
                "def descend(n): descend(n - 1) if n else launch()\n"
                "descend(300)\n"));
    CHECK_TEXT(query(DEPTH_SQL("descend")), "complete|301");
    CHECK_CONTAINS(query(STACKS_SQL), " launch descend descend ");
    CHECK_CONTAINS(query(STACKS_SQL), " descend <module> ");
}

TEST(a_child_can_load_a_library_though_another_thread_was_taking_a_stack_at_the_fork)
{
    SUCCEED(RUN(WITNESS_RUN(""), DESCENDER, "fork", WORKLOAD("relay-first.so")));
    CHECK_TEXT(query("select count(*), stack_status from notes where name = 'child'"),
               "100|complete");
}

TEST(stacks_past_the_tables_share_are_reported_and_leave_room_for_names)
{
    struct outcome outcome = SUCCEED(RUN(WITNESS_RUN(""), DESCENDER, "crowd", "now"));
    CHECK_CONTAINS(outcome.err, "call stacks have filled their table, so new ones read [unknown]");
    CHECK_TEXT(query("select name, stack_status, function from notes join stack_frames using "
                     "(stack_id) where depth = 0 and length(name) < 9 order by number"),
               "known|complete|repeat\nknown|complete|repeat\nnew|cut|[unknown]");
}

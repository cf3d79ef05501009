/* Real Pythons and a real Node, through the whole of skopa. */
#include "process.h"

#include <stdlib.h>
#include <unistd.h>

#define RECORD(collector, ...)                                                                     \
    (test_write_file("config.yaml", "collectors: {" collector "}\nexporters: {sqlite: {}}\n"),     \
     SUCCEED(SKOPA("run", "-c", "config.yaml", "-o", "out", "--force", "--", __VA_ARGS__)))

static const char *python(void)
{
    if (!test_exists(test_stage("tests/rigs/python/installed")))
        test_needs("Python 3.12, which tests/rigs/python/install gets with micromamba");
    REQUIRE(unsetenv("PYTHONPERFSUPPORT") == 0);
    return test_stage("tests/rigs/python/prefix/bin/python3");
}

/* Of the samples whose stack, from its root, is like `some`: the share that is like `all`, and
 * complete. 0 if there are few. */
static double share(const char *some, const char *all)
{
    return process_query_number(
        "out/profile.sqlite",
        test_format("SELECT iif(count(*) < 5, 0, avg(stack_status = 'complete' AND path GLOB '%s'))"
                    " FROM samples JOIN (SELECT stack_id, group_concat(function, ';') AS path FROM "
                    "(SELECT * FROM stack_frames ORDER BY stack_id, depth DESC) GROUP BY stack_id) "
                    "USING (stack_id) WHERE path GLOB '%s'",
                    all, some));
}

static void write_script(void)
{
    test_write_file("work.py", "import os, time, zlib\n"
                               "def squeeze(data):\n"
                               "    end = time.thread_time() + 0.2\n"
                               "    while time.thread_time() < end:\n"
                               "        zlib.compress(data)\n"
                               "class Pool:\n"
                               "    def worker(self, data):\n"
                               "        squeeze(data)\n"
                               "def main(data):\n"
                               "    child = os.fork()\n"
                               "    if child == 0:\n"
                               "        Pool().worker(data)\n"
                               "        os._exit(0)\n"
                               "    squeeze(data)\n"
                               "    os.wait()\n"
                               "    print(os.getpid(), child)\n"
                               "main(os.urandom(100000))\n");
}

static void check_python(struct outcome run)
{
    CHECK_BETWEEN(share("*deflate*", "_start;*;<module>;main;*squeeze;*deflate*"), 0.99, 1);
    CHECK_BETWEEN(share("*deflate*", "*;main;squeeze;*"), 0.2, 0.8);
    CHECK_BETWEEN(share("*deflate*", "*;main;Pool.worker;squeeze;*"), 0.2, 0.8);
    CHECK_TEXT(process_query("out/profile.sqlite", "SELECT DISTINCT file GLOB '/*/work.py' "
                                                   "FROM stack_frames WHERE function = 'squeeze'"),
               "1");
    CHECK_LACKS(run.err, "lack Python's functions");
    char *child;
    CHECK(!test_exists(test_format("/tmp/perf-%ld.map", strtol(run.out, &child, 10))));
    CHECK(!test_exists(test_format("/tmp/perf-%ld.map", strtol(child, NULL, 10))));
}

TEST(python_functions_stand_above_native_frames_also_in_a_forked_worker)
{
    write_script();
    check_python(RECORD("pcsample: {}", python(), "work.py"));
    CHECK_CONTAINS(SUCCEED(SKOPA("report", "out", "--view", "source", "--function", "squeeze")).out,
                   "work.py has no time by line");
}

TEST(python_functions_are_the_same_with_the_timer)
{
    write_script();
    check_python(RECORD("pcsample: {method: timer}", python(), "work.py"));
}

TEST(a_waiting_thread_has_pythons_functions)
{
    RECORD("threads: {}, pcsample: {}", python(), "-c",
           "import time\ndef nap(): time.sleep(0.5)\ndef main(): nap()\nmain()\n");
    CHECK_CONTAINS(process_query("out/profile.sqlite",
                                 "SELECT stack_status, group_concat(function, ';') FROM (SELECT * "
                                 "FROM (SELECT * FROM waits ORDER BY duration_ns DESC LIMIT 1) "
                                 "JOIN stack_frames USING (stack_id) WHERE module = '<string>' "
                                 "ORDER BY depth DESC)"),
                   "complete|<module>;main;nap");
}

TEST(a_python_with_its_own_pids_and_tmp_is_named)
{
    const char *program = python();
    /* The stage may lie in /tmp, so that is covered only once Python has started. */
    if (RUN("unshare", "-Urmpf", "mount", "-t", "tmpfs", "none", "/tmp").status != 0)
        test_skip("this user cannot mount that in a namespace");
    const char *script = "import ctypes, sys, time, zlib\n"
                         "assert ctypes.CDLL(None).mount(b'none', b'/tmp', b'tmpfs', 0, 0) == 0\n"
                         "sys.activate_stack_trampoline('perf')\n"
                         "def inside():\n"
                         "    end = time.thread_time() + 0.1\n"
                         "    while time.thread_time() < end:\n"
                         "        zlib.compress(bytes(100000))\n"
                         "inside()\n"
                         "time.sleep(1)\n";
    RECORD("pcsample: {python: false}", "unshare", "-Urmpf", program, "-c", script);
    CHECK_BETWEEN(share("*;inside;*", "_start;*"), 0.99, 1);
}

TEST(the_users_own_setting_wins_and_its_file_stays)
{
    const char *script = "import os, sys; print(os.getpid(), sys.is_stack_trampoline_active())";
    const char *program = python();
    CHECK_CONTAINS(RECORD("pcsample: {python: false}", program, "-c", script).out, "False");
    REQUIRE(setenv("PYTHONPERFSUPPORT", "0", 1) == 0);
    CHECK_CONTAINS(RECORD("pcsample: {}", program, "-c", script).out, "False");
    REQUIRE(setenv("PYTHONPERFSUPPORT", "1", 1) == 0);
    long pid = strtol(RECORD("pcsample: {}", program, "-c", script).out, NULL, 10);
    CHECK(unlink(test_format("/tmp/perf-%ld.map", pid)) == 0);
}

TEST(a_python_that_gives_no_names_gets_a_notice_of_what_would)
{
    const char *spin = "import time\nwhile time.thread_time() < 0.5: sum(range(10000))";
    CHECK_CONTAINS(RECORD("pcsample: {}", python(), "-I", "-c", spin).err, "`-X perf`");
    process_needs("/usr/bin/python3");
    if (RUN("/usr/bin/python3", "-c", "import sys; sys.activate_stack_trampoline").status == 0)
        test_skip("the system's Python is 3.12 or later");
    CHECK_CONTAINS(RECORD("pcsample: {}", "/usr/bin/python3", "-c", spin).err,
                   "Python 3.12 or later gives their names");
}

TEST(node_has_names_with_the_options_that_the_notice_gives)
{
    process_needs("node");
    test_write_file("work.js", "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }\n"
                               "function outer() { const from = process.cpuUsage()\n"
                               "  while (process.cpuUsage(from).user < 300000) fib(24) }\n"
                               "outer(); console.log(process.pid)\n");
    CHECK_CONTAINS(RECORD("pcsample: {}", "node", "work.js").err,
                   "node --perf-basic-prof --interpreted-frames-native-stack");
    struct outcome run = RECORD("pcsample: {}", "node", "--perf-basic-prof",
                                "--interpreted-frames-native-stack", "work.js");
    CHECK(unlink(test_format("/tmp/perf-%ld.map", strtol(run.out, NULL, 10))) == 0);
    CHECK_LACKS(run.err, "no perf map");
    CHECK_BETWEEN(share("*;fib;fib", "*;outer;fib;*"), 0.9, 1);
    CHECK_TEXT(process_query("out/profile.sqlite",
                             "SELECT DISTINCT line FROM stack_frames WHERE function = 'outer'"),
               "2");
}

TEST(a_python_that_recurses_too_deeply_for_its_trampolines_is_told_the_remedy)
{
    test_write_file("deep.py", "import sys, time\n"
                               "sys.setrecursionlimit(10**6)\n"
                               "def down(n): return n and down(n - 1)\n"
                               "while time.thread_time() < 0.1: pass\n"
                               "down(50000)\n");
    struct outcome run = SKOPA("run", "-c", "hotspots", "-o", "out", "--", python(), "deep.py");
    CHECK_EQUAL(run.status, 1);
    CHECK_CONTAINS(run.err, "RecursionError: --set collectors.pcsample.python=false");
    CHECK_LACKS(RECORD("pcsample: {python: false}", python(), "deep.py").err, "RecursionError");
}

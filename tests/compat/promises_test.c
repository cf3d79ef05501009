/* Today's headers, keys and commands against those in v1/, and that each check can fail. */
#include "process.h"

#include <stdlib.h>

#define FROZEN test_stage("tests/compat/v1")

static void skip_if_sanitized(void)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("it tries the same files and names as in the plain build");
#endif
}

static struct outcome run_tool(const char *name, const char *first, const char *second)
{
    skip_if_sanitized();
    process_needs("/usr/bin/python3");
    return RUN("/usr/bin/python3", "-B", test_stage(test_format("tests/compat/%s", name)), first,
               second);
}

static struct outcome compare_with_version_1(const char *headers)
{
    return run_tool("compare_sdks.py", test_format("%s/vendor", FROZEN), headers);
}

static void plant(const char *path, const char *old, const char *new)
{
    const char *text = test_read_file(path, NULL);
    const char *found = strstr(text, old);
    REQUIRE(found);
    test_write_file(path,
                    test_format("%.*s%s%s", (int)(found - text), text, new, found + strlen(old)));
}

/* The commands find skopa on PATH, and their files in the working directory. */
static void enter_a_copy(void)
{
    SUCCEED(RUN("cp", "-R", test_format("%s/.", FROZEN), test_stage("tests/compat/built-v1/marked"),
                "."));
    REQUIRE(setenv("PATH", test_format("%s:%s", test_stage("bin"), getenv("PATH")), 1) == 0);
}

TEST(the_frozen_files_are_unchanged)
{
    struct outcome sums = RUN("env", "-C", FROZEN, "sha256sum", "--quiet", "-c", "SHA256SUMS");
    CHECK_TEXT(sums.out, "");
    CHECK_EQUAL(sums.status, 0);
}

TEST(todays_headers_keep_all_that_version_1_has)
{
    struct outcome comparison = compare_with_version_1(test_stage("include"));
    CHECK_CONTAINS(comparison.out, "facts still hold");
    CHECK_EQUAL(comparison.status, 0);
}

TEST(a_header_may_grow_and_change_in_no_other_way)
{
    SUCCEED(RUN("cp", "-R", test_format("%s/vendor/skopa", FROZEN), "."));
    plant("skopa/collector.h", "    int32_t pid;\n", "    int32_t pid;\n    int32_t welcome;\n");
    plant("skopa/stream.h", "    SKOPA_TRACK_BORN = 1", "    SKOPA_TRACK_BORN = 1, SKOPA_WELCOME");
    plant("skopa/threads.h", "    };\n", "SKOPA_FIELD(\"welcome\", \"\", 1, 0)};\n");

    plant("skopa/catalog.h", "    uint32_t size;\n    uint32_t count;", "uint32_t count, size;");
    plant("skopa/collector.h", "    int32_t attached_pid;", "    int32_t attached_pid, squatter;");
    plant("skopa/collector.h", "skopa_host *host, uint64_t time", "skopa_host *host, int time");
    plant("skopa/message.h", "} skopa_message;", "uint64_t more; } skopa_message;");
    plant("skopa/record.h", "SKOPA_ROLE_UNIT = 6", "SKOPA_ROLE_UNIT = 16");
    plant("skopa/record.h", "typedef uint32_t skopa_stack_id", "typedef int32_t skopa_stack_id");
    plant("skopa/ext/names.h", "skopa.names/1", "skopa.names/2");
    plant("skopa/gpu.h", "\"grid_y\"", "\"grid_height\"");
    plant("skopa/mark.h", "#define SKOPA_END() skopa_end()", "");
    plant("skopa/agent.h", "skopa_outlet_text(", "skopa_outlet_string(");

    struct outcome comparison = compare_with_version_1(".");
    CHECK_EQUAL(comparison.status, 1);
    CHECK(!strcasestr(comparison.out, "welcome"));
    const char *const *expected = ARGUMENTS(
        "skopa_batch.size was uint32_t at 0, and is uint32_t at 4\n",
        "skopa_host.squatter is new, and lies within the old size\n", "skopa_host.poll_at was ",
        "skopa_message.more is new, in a struct that cannot grow\n",
        "SKOPA_ROLE_UNIT was 6, and is 16\n", "type skopa_stack_id was uint32_t, and is int32_t\n",
        "SKOPA_EXT_NAMES was \"skopa.names/1\"", "field 14 of kernels was grid_y",
        "SKOPA_END was a macro of 0 parameters, and is gone\n", "function skopa_outlet_text was ");
    for (; *expected; expected++)
        CHECK_CONTAINS(comparison.out, *expected);
}

/* Three faults are planted, so that those three and no other must be found. */
TEST(all_that_version_1_takes_is_still_taken_and_is_tried)
{
    enter_a_copy();
    plant("surface.txt", "view pc\n", "view pc\nchoice csv layout planted\n");
    plant("every-key.yaml", "    shed_load: false\n", "");
    plant("commands.sh", " --force ", " ");
    struct outcome check = run_tool("surface.py", test_stage("bin/skopa"), ".");
    CHECK_TEXT(check.err, "");
    CHECK_TEXT(check.out, "gone: choice csv layout planted\n"
                          "never used: flag skopa run --force\n"
                          "never used: option pcsample shed_load bool\n");
}

TEST(the_config_with_every_key_runs)
{
    enter_a_copy();
    SUCCEED(SKOPA("run", "--strict", "-c", "every-key.yaml"));
    CHECK_TEXT(RUN("env", "LC_ALL=C", "ls", "runs/marked-0-2026").out,
               "callgraph.dot\ncapture.skopa\nconfig.yaml\ncsv\ndataset\nprofile.pb.gz\n"
               "profile.sqlite\nreport.html\nstacks.folded\ntrace.pftrace\n");
    CHECK_TEXT(process_query("runs/marked-0-2026/profile.sqlite",
                             "SELECT name FROM regions ORDER BY name"),
               "named\nouter\nscope");
    CHECK_TEXT(process_query("runs/marked-0-2026/profile.sqlite",
                             "SELECT value FROM run WHERE key = 'pcsample.method'"),
               "timer");
}

TEST(the_commands_of_version_1_work)
{
    skip_if_sanitized();
    enter_a_copy();
    struct outcome script = RUN("bash", "commands.sh");
    CHECK_LACKS(script.err, "commands.sh failed");
    CHECK_EQUAL(script.status, 0);
}

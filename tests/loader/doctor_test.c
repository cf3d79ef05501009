/* skopa doctor. */
#include "specimens.h"

#include <stdlib.h>
#include <sys/resource.h>

static struct outcome examine(const char *behaviour, const char *format)
{
    test_write_file("profile.yaml", test_format("collectors: {sound: {probe: %s}}", behaviour));
    bool hangs = strcmp(behaviour, "hangs") == 0;
    return SKOPA("doctor", "-c", "profile.yaml", "--format", format, "--set",
                 hangs ? "plugin_timeout=200ms" : "plugin_timeout=1min");
}

static const char *fact(const char *json, const char *name)
{
    return test_format("%s\n",
                       json_query(json, "$.machine", "value", test_format("key = '%s'", name)));
}

TEST(doctor_gives_the_facts_that_other_tools_give)
{
    specimens_install(ARGUMENTS("sound"));
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, 300}) == 0 &&
            setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){4096, 8192}) == 0);
    const char *json = SUCCEED(examine("works", "json")).out;
    CHECK_TEXT(fact(json, "kernel"), RUN("uname", "-r").out);
    CHECK_TEXT(fact(json, "architecture"), RUN("uname", "-m").out);
    const char *paranoid = "/proc/sys/kernel/perf_event_paranoid";
    CHECK_TEXT(fact(json, "perf_event_paranoid"),
               test_exists(paranoid) ? test_read_file(paranoid, NULL) : "\n");
    CHECK_TEXT(fact(json, "descriptor_limit"), "200\n");
    CHECK_TEXT(fact(json, "descriptor_hard_limit"), "300\n");
    CHECK_TEXT(fact(json, "locked_memory_limit"), "4096\n");
    CHECK_TEXT(json_query(json, "$.machine.plugin_folders", "value", "1"),
               test_format("%s\n%s", getenv("SKOPA_PLUGIN_PATH"), test_stage("lib/skopa")));
}

TEST(doctor_fails_only_when_no_collector_works)
{
    static const struct {
        const char *behaviour;
        int status;
        const char *answer;
    } cases[] = {
        {"works", 0, "available|"},
        {"chatters", 0, "available|"},
        {"limps", 0, "degraded|the \"door\" is shut"},
        {"fails", 1, "unavailable|the \"door\" is shut"},
        {"crashes", 1, "broken|it crashed (Aborted) when it was probed"},
        {"exits", 1, "broken|it exited with status 0 when it was probed"},
        {"hangs", 1, "broken|it gave no answer within 200ms"},
        {"wroks", 1, "unavailable|profile.yaml:1:29: probe: there is no choice 'wroks'"},
    };
    specimens_install(ARGUMENTS("sound"));
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct outcome doctor = examine(cases[i].behaviour, "json");
        CHECK_EQUAL(doctor.status, cases[i].status);
        CHECK_CONTAINS(
            json_query(doctor.out, "$.plugins", "value->>'status', value->>'cause'", "1"),
            cases[i].answer);
        CHECK_TEXT(json_query(doctor.out, "$", "value", "key = 'can_record'"),
                   cases[i].status ? "0" : "1");
    }
}

TEST(doctor_prints_the_cause_and_the_remedy)
{
    specimens_install(ARGUMENTS("sound"));
    const char *text = examine("fails", "text").out;
    CHECK_CONTAINS(text, "\nsound is unavailable: the \"door\" is shut\n  Knock.\n  Then wait.\n");
    CHECK_CONTAINS(text, "skopa cannot record here");
}

TEST(doctor_names_a_crashing_plugin_and_goes_on)
{
    specimens_install(ARGUMENTS("crashing", "sound"));
    /* As under a launcher that ignores SIGCHLD. */
    const char *text =
        SUCCEED(RUN("env", "--ignore-signal=CHLD", test_stage("bin/skopa"), "doctor")).out;
    CHECK_CONTAINS(text, "crashing is broken: it crashed (Aborted) when it was loaded");
    CHECK_CONTAINS(text, "Listens at doors");
    CHECK_CONTAINS(text, "skopa can record here.");
}

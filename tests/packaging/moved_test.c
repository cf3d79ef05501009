/* An install in a folder whose name LD_PRELOAD cannot hold. */
#include "profile.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER "my tools:2"
#define TIMED(...)                                                                                 \
    RUN(test_format("%s/bin/skopa", FOLDER), "run", "-c", "profile.yaml", "-o", "out", "--force",  \
        "--strict", "--", __VA_ARGS__)

static void install(void)
{
    REQUIRE(mkdir(FOLDER, 0777) == 0 &&
            setenv("TMPDIR", test_format("%s", getenv("HOME")), 1) == 0);
    SUCCEED(RUN("cp", "-r", test_stage("bin"), test_stage("lib"), test_stage("share"), FOLDER));
    test_write_file("profile.yaml", "collectors: {pcsample: {method: timer}}\nexporters: sqlite\n");
}

TEST(the_timer_enters_a_program_from_a_path_with_a_space_and_a_colon)
{
    install();
    struct outcome outcome = SUCCEED(TIMED(WORKLOAD("seventy_thirty"), "0.3"));
    CHECK(profile_seconds_in("seventy") > 0.05);
    CHECK_LACKS(outcome.err, "could not enter");
    CHECK_LACKS(outcome.err, "cannot be preloaded");

    /* As for a process that outlives skopa. */
    const char *preload = SUCCEED(TIMED("sh", "-c", "printf %s \"$LD_PRELOAD\"")).out;
    CHECK_CONTAINS(preload, "pcsample.so");
    CHECK_TEXT(SUCCEED(RUN("env", test_format("LD_PRELOAD=%s", preload), "true")).err, "");
}

TEST(no_link_is_put_where_others_could_change_it)
{
    install();
    const char *links = test_format("skopa-links-%u", geteuid());
    REQUIRE(mkdir(links, 0777) == 0 && chmod(links, 0777) == 0);
    struct outcome outcome = TIMED("true");
    CHECK_EQUAL(outcome.status, 125);
    CHECK_CONTAINS(outcome.err, "is not a folder that only you can change");
    CHECK_CONTAINS(outcome.err, "Set TMPDIR");
    CHECK(rmdir(links) == 0);

    REQUIRE(mkdir("shared", 0777) == 0 && chmod("shared", 0777) == 0 &&
            setenv("TMPDIR", test_format("%s/shared", getenv("HOME")), 1) == 0);
    const char *preload = SUCCEED(TIMED("sh", "-c", "printf %s \"$LD_PRELOAD\"")).out;
    CHECK_CONTAINS(preload, test_format("/tmp/%s/", links));
    CHECK(rmdir("shared") == 0 && unlink(strstr(preload, "/tmp/skopa-links-")) == 0);
}

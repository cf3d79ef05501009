/* Whole runs: where they write, and what they keep of the program's secrets. */
#include "../mpi/rank_run.h"

#include <sys/stat.h>

#define SECRET "correct-horse-battery-staple"

TEST(a_rank_does_not_write_through_a_link_with_its_name)
{
    REQUIRE(mkdir("out", 0777) == 0 && mkdir("mine", 0777) == 0);
    REQUIRE(symlink("../mine", "out/rank-0") == 0);
    struct outcome refused = RUN(AS_RANK("first", 0, 1), TICKER_RUN, "true");
    CHECK_EQUAL(refused.status, 125);
    CHECK_CONTAINS(refused.err, "out/rank-0 is a link");
    test_write_file("mine/tally.txt", "mine");
    SUCCEED(RUN(AS_RANK("second", 0, 1), TICKER_RUN, "--force", "true"));
    CHECK_TEXT(list_folder("mine"), "tally.txt\n");
    CHECK_TEXT(test_read_file("mine/tally.txt", NULL), "mine");
    CHECK(test_exists("out/rank-0/capture.skopa"));
}

static bool holds(const char *path, const char *text)
{
    size_t size;
    const char *bytes = test_read_file(path, &size);
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

/* The environment lies at the base of the stack, so the copies of a shallow stack have it too. */
TEST(the_environment_reaches_neither_the_capture_nor_the_config)
{
    process_needs("zstd");
    REQUIRE(setenv("TOKEN", SECRET, 1) == 0);
    SUCCEED(SKOPA("run", "-c", "hotspots", "-o", "out", "-e", "", "--set",
                  "env.GIVEN=in-the-config", "sh", "-c",
                  "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; test \"$TOKEN\""));
    SUCCEED(RUN("zstd", "-d", "out/capture.skopa", "-o", "plain"));
    CHECK(holds("plain", "$TOKEN"));
    CHECK(!holds("plain", SECRET) && !holds("plain", "in-the-config"));
    CHECK(!holds("out/config.yaml", SECRET) && holds("out/config.yaml", "in-the-config"));
}

/* Does what the manual and `skopa plugin new` tell a vendor to do, word for word. */
#include "perfetto.h"

#include <stdlib.h>

static void need_tools(void)
{
    process_needs("cmake");
    process_needs("make");
    process_needs("pkg-config");
    /* The make or ninja that runs the tests is not the vendor's. */
    REQUIRE(unsetenv("MAKEFLAGS") == 0 && unsetenv("CMAKE_GENERATOR") == 0);
    REQUIRE(setenv("CFLAGS", "-Werror", 1) == 0);
}

/* A block of `sh` is commands. Any other is a file, which the comment on its first line names. */
static const char *as_commands(const char *language, const char *block)
{
    if (strncmp(language, "sh\n", 3) == 0)
        return block;
    const char *name = block + strspn(block, "/*# ");
    return test_format("cat > %.*s <<'END'\n%sEND\n", (int)strcspn(name, " \n"), name, block);
}

/* Runs all of a page's blocks in one shell, with skopa installed. Gives what they print. */
static const char *follow_page(const char *page)
{
    need_tools();
    REQUIRE(setenv("PATH", test_format("%s:%s", test_stage("bin"), getenv("PATH")), 1) == 0);
    const char *script = "";
    for (const char *at = test_read_file(test_stage(page), NULL); (at = strstr(at, "\n```"));) {
        const char *language = at + strlen("\n```");
        const char *begin = language + strcspn(language, "\n") + 1;
        const char *end = strstr(begin, "\n```\n");
        REQUIRE(end);
        const char *block = test_format("%.*s\n", (int)(end - begin), begin);
        script = test_format("%s%s", script, as_commands(language, block));
        at = end + strlen("\n```");
    }
    test_write_file("page.sh", script);
    return SUCCEED(RUN("sh", "-ex", "page.sh")).out;
}

TEST(the_tutorial_ends_with_a_track_in_perfetto)
{
    const char *printed = follow_page("tests/docs/README.md");
    CHECK_CONTAINS(printed, "\n  skopa run -o out ");
    CHECK(process_query_number("acme/first/profile.sqlite",
                               "select count(load) from acme_readings") > 0);
    PERFETTO_CHECK("acme/second/trace.pftrace",
                   {"select p.name, t.name, c.value from counter c"
                    " join counter_track t on t.id = c.track_id join track p on p.id = t.parent_id"
                    " where p.name like 'Acme%' group by c.value order by min(c.ts)",
                    "Acme 0|Acme 0 acme_readings.temperature (C)|40\n"
                    "Acme 0|Acme 0 acme_readings.temperature (C)|72.5"});
    CHECK_CONTAINS(printed, "The file that holds the temperature");
    const char *readings =
        process_query("acme/second/profile.sqlite", "select count(*) from acme_readings");
    CHECK_CONTAINS(printed, test_format("acme_readings %s\n", readings));

    /* Once installed it is in the default preset, and quiet where there is no device. */
    CHECK_LACKS(SUCCEED(SKOPA("run", "-o", "plain", "-e", "csv", "true")).err, "acme");
    CHECK_CONTAINS(SUCCEED(SKOPA("list", "presets")).out, "acme");
}

TEST(the_cxx_collector_and_the_agent_module_of_the_manual_record)
{
    REQUIRE(setenv("PKG_CONFIG_PATH", test_stage("lib/pkgconfig"), 1) == 0);
    follow_page("tests/docs/sdk.md");
    CHECK_TEXT(process_query("span/profile.sqlite", "select name, duration >= 1e8 from acme_spans"),
               "step|1");
    CHECK_TEXT(
        process_query("starts/profile.sqlite", "select name from acme_starts order by time_ns"),
        "env\nsleep");
}

TEST(the_next_steps_work_as_typed_from_an_odd_folder_that_is_not_on_path)
{
    need_tools();
    SUCCEED(RUN("mkdir", "-p", "Ann's tools/bin"));
    SUCCEED(RUN("cp", test_stage("bin/skopa"), "Ann's tools/bin"));
    SUCCEED(RUN("cp", "-r", test_stage("lib"), "Ann's tools"));
    SUCCEED(RUN("ln", "-s", test_stage("share"), test_stage("include"), "Ann's tools"));
    const char *longest = "a-name_of-54-characters-which-is-as-long-as-one-can-be";
    test_write_file("printed", SUCCEED(RUN("Ann's tools/bin/skopa", "plugin", "new", longest)).out);
    SUCCEED(RUN("sh", "-c", "grep '^  ' printed | sh -ex"));
    CHECK(process_query_number(test_format("%s/out/profile.sqlite", longest),
                               "select count(load) from "
                               "a_name_of_54_characters_which_is_as_long_as_one_can_be_readings") >
          0);
}

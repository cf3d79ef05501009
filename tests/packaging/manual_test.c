/* The man page as groff sets it, and the completion as bash calls it, against the help. */
#include "process.h"

#include <skopa/plugin.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const commands[] = {"",         "run",    "report",     "diff",
                                       "export",   "view",   "list",       "doctor",
                                       "overhead", "plugin", "plugin new", "plugin check"};

static const char *help_of(const char *command)
{
    const char *script = test_format("\"$0\" %s --help", command);
    return SUCCEED(RUN("sh", "-c", script, test_stage("bin/skopa"))).out;
}

/* Without white space and colons, which are all that the page may change. */
static const char *squeeze(const char *text)
{
    char *squeezed = test_keep(calloc(strlen(text) + 1, 1));
    for (char *end = squeezed; *text; text++) {
        if (!isspace((unsigned char)*text) && *text != ':')
            *end++ = *text;
    }
    return squeezed;
}

TEST(the_man_page_has_each_line_of_each_commands_help)
{
    process_needs("groff");
    struct outcome set = SUCCEED(RUN("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=120n",
                                     test_stage("share/man/man1/skopa.1")));
    CHECK_TEXT(set.err, "");
    CHECK_CONTAINS(set.out, "skopa " SKOPA_VERSION);
    const char *page = squeeze(set.out);
    for (size_t i = 0; i < SKOPA_COUNT_OF(commands); i++) {
        char *rest = test_keep(strdup(help_of(commands[i]) + strlen("usage:")));
        for (const char *line; (line = strsep(&rest, "\n"));)
            test_check(strstr(page, squeeze(line)), __FILE__, __LINE__, "it lacks: %s", line);
    }
}

/* What Tab offers after these words and `current`, each followed by a space. */
static const char *complete(const char *words, const char *current)
{
    const char *script =
        test_format("source \"$0\"; COMP_WORDS=(\"$1\" %s \"$2\"); "
                    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _skopa \"$1\" \"$2\"; "
                    "for word in \"${COMPREPLY[@]}\"; do printf '%%s ' \"$word\"; done",
                    words);
    struct outcome outcome =
        SUCCEED(RUN("bash", "-uc", script, test_stage("share/bash-completion/completions/skopa"),
                    test_stage("bin/skopa"), current));
    CHECK_TEXT(outcome.err, "");
    return outcome.out;
}

TEST(the_completion_offers_every_command_and_every_option_in_the_help)
{
    CHECK_TEXT(complete("", ""), "run report diff export view list doctor overhead plugin --help ");
    CHECK_TEXT(complete("run", "--d"), "--delay --duration ");
    CHECK_TEXT(complete("plugin", ""), "new check --help ");
    for (size_t i = 0; i < SKOPA_COUNT_OF(commands); i++) {
        const char *offered = complete(commands[i], "--");
        char *rest = test_keep(strdup(help_of(commands[i])));
        for (const char *line; (line = strsep(&rest, "\n"));) {
            const char *option = strstr(line, " --");
            if (option && *line == ' ' && option - line < 8 && isalpha((unsigned char)option[3]))
                CHECK_CONTAINS(offered,
                               test_format("%.*s ", (int)strcspn(option + 1, " "), option + 1));
        }
    }
}

TEST(the_completion_offers_an_options_values)
{
    REQUIRE(mkdir("my runs", 0777) == 0);
    test_write_file("hot.yaml", "");
    CHECK_TEXT(complete("run -c", "hot"), "hotspots hot.yaml ");
    CHECK_TEXT(complete("run --config =", "thr"), "threading ");
    CHECK_TEXT(complete("run -o", ""), "my runs ");
    CHECK_TEXT(complete("export out -e", "csv,p"), "csv,perfetto csv,pprof ");
    CHECK_TEXT(complete("report out --view", "reg"), "regions region-functions ");
    CHECK_TEXT(complete("report out --view", "s"), "summary source ");
    CHECK_TEXT(complete("report out --format", ""), "text csv json ");
    CHECK_TEXT(complete("report out --region-scope", ""), "thread process run ");
    CHECK_TEXT(complete("report out --limit", ""), "");
    CHECK_TEXT(complete("list", "p"), "plugins presets ");
    CHECK_TEXT(complete("report", "m"), "my runs ");
    CHECK_TEXT(complete("nonsense", ""), "");
}

TEST(the_completion_leaves_the_programs_arguments_to_the_program)
{
    test_write_file("input", "");
    CHECK_TEXT(complete("run -o out --set a = b --force", "--str"), "--strict ");
    CHECK_CONTAINS(complete("run -o out --", "sqlite"), "sqlite3 ");
    CHECK_CONTAINS(complete("run --force", "sqlite"), "sqlite3 ");
    CHECK_TEXT(complete("run -- sqlite3", "--str"), "");
    CHECK_TEXT(complete("run sqlite3", "i"), "input ");
    CHECK_TEXT(complete("plugin check", "i"), "input ");
    CHECK_TEXT(complete("plugin check input", "--t"), "--timeout ");
    CHECK_CONTAINS(complete("plugin check input --", "sqlite"), "sqlite3 ");
}

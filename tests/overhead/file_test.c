/* Variables in the file, and mistakes in it. */
#include "overhead.h"

#include <stdlib.h>

TEST(variables_are_substituted_and_removed)
{
    REQUIRE(setenv("SPACED", "a b;c", 1) == 0 && setenv("GONE", "1", 1) == 0);
    test_write_file("input", "text\n");
    test_write_file("show", "printf '[%s]' \"$@\" \"$TWO\" \"${GONE-unset}\" \"${ONE-unset}\" "
                            "\"$(cat)\" > \"seen-$WHO\"");
    SUCCEED(
        measure_once("programs:\n"
                     "  p:\n"
                     "    command: sh show $SPACED \"${ONE}x\" ${NONE:-d e} '$ONE' \\$ONE $$ONE\n"
                     "    env: {ONE: 1, TWO: $ONE$ONE $1, WHO: bare}\n"
                     "    unset: GONE\n"
                     "    stdin: $SKOPA_HERE/input\n"
                     "modes:\n"
                     "  m: {env: {WHO: m, TWO: $TWO!}, unset: [ONE]}\n"));
    CHECK_TEXT(test_read_file("seen-bare", NULL),
               "[a b;c][1x][d e][$ONE][$ONE][$ONE][11 $1][unset][1][text]");
    CHECK_TEXT(test_read_file("seen-m", NULL),
               "[a b;c][1x][d e][$ONE][$ONE][$ONE][11 $1!][unset][unset][text]");
}

TEST(an_input_that_goes_missing_is_named_and_not_the_command)
{
    test_write_file("input", "text");
    struct outcome outcome = measure_once("programs: {p: {command: rm input, stdin: input}}\n"
                                          "modes: {m: {command: env}}\n");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "cannot open ");
    CHECK_CONTAINS(outcome.err, "input: no such file");
}

#define PROGRAM(text) "modes: {m: {command: env}}\nprograms:\n  " text
#define MODE(text) "programs: {p: touch ran}\nmodes:\n  " text

TEST(a_mistake_is_named_with_its_line_before_anything_runs)
{
    static const char *const cases[][2] = {
        {"", "o.yaml:1:1: the file names no programs"},
        {"preset: hotspots", "o.yaml:1:1: this is a config for `skopa run`"},
        {"programs: [a, b]", "o.yaml:1:11: programs must be a map"},
        {PROGRAM("p: {comand: ls}"), "o.yaml:3:7: there is no key 'comand' here\n  Did you mean"},
        {PROGRAM("p: ls $NOWHERE"), "o.yaml:3:6: the variable NOWHERE is not set"},
        {PROGRAM("p: ls ${A%b}"), "o.yaml:3:6: '${A%b}' is neither"},
        {PROGRAM("p: ls | wc"), "o.yaml:3:6: the '|' in the command needs a shell"},
        {PROGRAM("p: no-such-program"), "o.yaml:3:6: cannot run no-such-program"},
        {PROGRAM("p: []"), "o.yaml:3:6: the command is empty"},
        {PROGRAM("p: {command: cat, stdin: .}"), "is not a file"},
        {PROGRAM("../p: ls"), "o.yaml:3:3: '../p' cannot be a label"},
        {MODE("m: {skopa: hotspot}"), "o.yaml:3:14: there is no preset or file 'hotspot'"},
        {MODE("m: {skopa: }"), "o.yaml:3:7: skopa is empty"},
        {MODE("hotspots:"), "o.yaml:3:3: the mode 'hotspots' is empty"},
        {MODE("m: {skopa: hotspots, command: env}"), "o.yaml:3:24: a mode has either"},
        {MODE("bare: {command: env}"), "o.yaml:3:3: the mode bare is the program alone"},
        {MODE("m: {after: [a, b]}"), "This key holds a shell script"},
        {MODE("bare:\nrepeats: 0"), "o.yaml:4:10: repeats: '0' is not a whole number from 1"},
        {MODE("bare:\ntimeout: 5"), "o.yaml:4:10: timeout: "}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct outcome outcome = measure_once(cases[i][0]);
        CHECK_EQUAL(outcome.status, 1);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
    }
    test_write_file("o.yaml", MODE("perf: {command: env}"));
    struct outcome outcome = OVERHEAD("--mode", "pref");
    CHECK_EQUAL(outcome.status, 2);
    CHECK_CONTAINS(outcome.err, "Did you mean 'perf'?");
    CHECK(!test_exists("ran") && !test_exists("overhead.sqlite"));
}

/* What is pooled, what is printed from known runs, and databases that are shared or foreign. */
#include "overhead.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char simple[] = "programs: {p: 'true'}\nmodes: {m: {command: env}}\n";

static void edit(const char *sql)
{
    SUCCEED(RUN("sqlite3", "overhead.sqlite", sql));
}

static const char *count_current(void)
{
    return ask("SELECT sum(mode = 'bare'), sum(mode = 'm') FROM current_runs");
}

TEST(runs_are_pooled_until_something_changes)
{
    static const char yaml[] = "programs: {p: {command: sh script, env: {A: '${A:-1}'}}}\n"
                               "modes: {m: {command: sh tool}}\n";
    test_write_file("script", "true");
    test_write_file("tool", "\"$@\"");
    SUCCEED(measure_once(yaml));
    CHECK_CONTAINS(SUCCEED(measure_once(yaml)).out, "p, m: 2 runs");
    CHECK_CONTAINS(SUCCEED(OVERHEAD("--no-run", "--latest")).out, "p, m: 1 run,");
    test_write_file("tool", "exec \"$@\"");
    CHECK_CONTAINS(SUCCEED(measure_once(yaml)).out, "left out 2 earlier runs");
    CHECK_TEXT(count_current(), "3|1");
    test_write_file("script", ":");
    SUCCEED(measure_once(yaml));
    CHECK_TEXT(count_current(), "1|1");
    REQUIRE(setenv("A", "2", 1) == 0);
    SUCCEED(measure_once(yaml));
    CHECK_TEXT(count_current(), "1|1");
    edit("UPDATE runs SET skopa_version = '0.9'");
    SUCCEED(measure_once(yaml));
    CHECK_TEXT(count_current(), "1|1");
    CHECK_TEXT(ask("SELECT count(*), max(batch) FROM runs"), "12|6");
}

TEST(a_configs_hash_follows_its_presets_and_not_its_comments)
{
    static const char yaml[] = "programs: {p: 'true'}\nmodes: {m: {skopa: top.yaml}}\n";
    static const char *const bases[] = {"delay: 1s", "# Remark\ndelay: 1s", "delay: 2s"};
    test_write_file("top.yaml", "preset: base.yaml\ncollectors: {pcsample: {}}");
    for (size_t i = 0; i < 3; i++) {
        test_write_file("base.yaml", bases[i]);
        (void)measure_once(yaml);
        CHECK_EQUAL(ask_of_mode("m", "count(DISTINCT mode_hash)"), i < 2 ? 1 : 2);
    }
}

TEST(a_program_that_is_rebuilt_meanwhile_is_not_counted)
{
    test_write_file("program", "#!/bin/sh\necho '#' >> program");
    REQUIRE(chmod("program", 0755) == 0);
    struct outcome outcome = measure_once("programs: {p: ./program}\nmodes: {bare: }");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "was rebuilt while it was being measured");
    CHECK_TEXT(ask("SELECT status FROM runs"), "failed");
}

TEST(a_skopa_that_is_installed_anew_fails_only_its_own_modes)
{
    REQUIRE(mkdir("bin", 0777) == 0 && symlink(test_stage("lib"), "lib") == 0 &&
            symlink(test_stage("share"), "share") == 0);
    SUCCEED(RUN("cp", test_stage("bin/skopa"), "bin"));
    test_write_file("install", "cp bin/skopa new && touch -d @0 new && mv new bin/skopa");
    test_write_file("mine.yaml", "collectors: {pcsample: {}}");
    test_write_file("o.yaml", "programs: {p: sh install}\nmodes: {m: {skopa: mine.yaml}}");
    struct outcome outcome = RUN("bin/skopa", "overhead", "-c", "o.yaml", "--repeats", "1");
    CHECK_CONTAINS(outcome.err, "p, m: the program or the tool was rebuilt");
    CHECK_CONTAINS(outcome.out, "p, bare: 1 run");
}

/* The machine's speed doubles each round, which only pairing cancels. */
static void plant_runs(void)
{
    SUCCEED(measure_once(simple));
    edit("DELETE FROM runs;"
         "WITH v(mode, round, wall) AS (VALUES ('bare', 1, 1000), ('bare', 2, 2000),"
         "  ('bare', 3, 4000), ('slow', 1, 1500), ('slow', 2, 3000), ('slow', 3, 6000),"
         "  ('slow', 4, 99999), ('noisy', 1, 1200), ('noisy', 2, 1800), ('noisy', 3, 4000),"
         "  ('free', 1, 1001), ('free', 2, 1999), ('free', 3, 4000))"
         "INSERT INTO runs (batch, round, program, program_hash, host, skopa_version, mode,"
         "  mode_hash, command, status, wall_ns)"
         "SELECT 1, round, 'p', '', '', '', mode, '', '', 'ok', wall FROM v");
}

TEST(the_verdict_says_when_noise_hides_the_answer)
{
    plant_runs();
    const char *text = SUCCEED(SKOPA("overhead", "--no-run")).out;
    CHECK_CONTAINS(text, "p, slow: 4 runs, 3 of them against bare\n");
    CHECK_CONTAINS(text, "1.500  1.500 to 1.500  more\n");
    CHECK_CONTAINS(text, "=> The whole run takes the same time, to within 1%.\n");
    /* The residuals are 3/35, -3/35 and 0: exp(4.303 * 3/35 / sqrt(3)) is 1.237. */
    CHECK_CONTAINS(text, "1.000  0.808 to 1.237  noise\n");
    CHECK_CONTAINS(text, "The noise hides the answer: the whole run takes between 19.2% less and "
                         "23.7% more time.");
    CHECK_TEXT(ask("SELECT pairs, wall_ratio FROM overhead WHERE mode = 'slow'"), "3|1.5");
    edit("UPDATE runs SET cpu_ns = wall_ns WHERE mode = 'bare' OR round = 1");
    CHECK_TEXT(ask("SELECT cpu_ratio FROM overhead WHERE mode = 'slow'"), "1.5");
}

TEST(scripts_can_choose_by_label_and_read_csv_and_json)
{
    plant_runs();
    const char *csv = SUCCEED(SKOPA("overhead", "--no-run", "--mode", "s*", "--format", "csv")).out;
    CHECK_CONTAINS(csv, "program,mode,measure,runs,mean,low,high,median,against,pairs,ratio,"
                        "ratio_low,ratio_high,verdict,is_floor,failures\r\n");
    CHECK_CONTAINS(csv, "\np,slow,lost,0,,,,,bare,0,,,,,0,0\r\n");
    CHECK_LACKS(csv, "noisy");
    test_write_file(
        "json",
        SUCCEED(SKOPA("overhead", "--no-run", "--against", "slow", "--format", "json")).out);
    CHECK_TEXT(ask("SELECT round(value ->> 'ratio', 3), value ->> 'median', value ->> 'verdict' "
                   "FROM json_each(CAST(readfile('json') AS TEXT)) "
                   "WHERE value ->> 'mode' = 'bare' AND value ->> 'measure' = 'wall_ns'"),
               "0.667|2000|less");
    struct outcome outcome = SKOPA("overhead", "--no-run", "--mode", "slwo");
    CHECK_EQUAL(outcome.status, 1);
    CHECK_CONTAINS(outcome.err, "has no such runs of 'slwo'");
}

TEST(rounds_are_shuffled)
{
    test_write_file("o.yaml", simple);
    SUCCEED(OVERHEAD("--repeats", "32"));
    CHECK_TEXT(ask("SELECT count(DISTINCT mode) FROM runs WHERE id % 2"), "2");
    CHECK_TEXT(ask("SELECT pairs FROM overhead"), "32");
}

TEST(a_second_command_waits_its_turn)
{
    test_write_file("o.yaml", "programs: {p: sh program}\nmodes: {bare: }\nwarmups: 0\nrepeats: 1");
    test_write_file("program", "echo begin >> trace\n"
                               "until [ -e go ]; do sleep 0.01; done\n"
                               "echo end >> trace\n");
    struct process first = process_start(ARGUMENTS(OVERHEAD_LINE("-q")));
    (void)process_await_text("trace", "begin");
    struct process second = process_start(ARGUMENTS(OVERHEAD_LINE("-q")));
    (void)process_await_text(second.err_path, "waiting for another `skopa overhead`");
    CHECK_CONTAINS(OVERHEAD("--no-run").err, "has no such runs");
    test_write_file("go", "");
    SUCCEED(process_wait(first));
    SUCCEED(process_wait(second));
    CHECK_TEXT(test_read_file("trace", NULL), "begin\nend\nbegin\nend\n");
    CHECK_TEXT(ask("SELECT batch FROM runs"), "1\n2");
}

TEST(a_file_that_is_not_our_database_is_left_as_it_was)
{
    SUCCEED(measure_once(simple));
    edit("PRAGMA user_version = 2");
    SUCCEED(RUN("sqlite3", "theirs.sqlite", "CREATE TABLE runs (batch)"));
    test_write_file("one-byte", "\n");
    static const char *const cases[][2] = {{"overhead.sqlite", "was written by a newer skopa"},
                                           {"theirs.sqlite", "is not a database of"},
                                           {"o.yaml", "is not a database of"},
                                           {"one-byte", "is not a database of"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        SUCCEED(RUN("cp", cases[i][0], "before"));
        struct outcome outcome = OVERHEAD("-d", cases[i][0]);
        CHECK_EQUAL(outcome.status, 1);
        CHECK_CONTAINS(outcome.err, cases[i][1]);
        SUCCEED(RUN("cmp", cases[i][0], "before"));
    }
}

/* Metrics and formulas in a config, on whatever machine this is. */
#include "process.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct outcome run_with(const char *options)
{
    test_write_file("profile.yaml",
                    test_format("collectors: {cpu-perf: {%s}}\nexporters: [sqlite]\n", options));
    return SKOPA("run", "-c", "profile.yaml", "-o", "out", "--force", "--", "touch", "ran");
}

static const char *query(const char *sql)
{
    return process_query("out/profile.sqlite", sql);
}

TEST(a_fault_in_the_metrics_stops_the_run_and_names_its_place)
{
    static const char *const cases[][2] = {
        {"metrics: [branch_mkpi]", "unknown metric 'branch_mkpi'\n  Did you mean 'branch_mpki'?"},
        {"metrics: [top-down]", "Did you mean 'topdown'?"},
        {"metrics: [cycles]", "It is an event: name it under `events`."},
        {"events: [ipc]", "It is a metric: name it under `metrics`."},
        {"formulas: {x: 2 * (ipc}", "the formula of x: ')' is missing, at the end"},
        {"formulas: {x: cycels / 2}",
         "the formula of x: unknown event or metric 'cycels'\n  Did you mean 'cycles'?"},
        {"formulas: {x: ipc-cpi}", "A minus between two names needs spaces"},
        {"formulas: {x: instructions-cycles}", "'instructions-cycles'\n  A minus between"},
        {"formulas: {x: y, y: x}", "the formula of y: x is defined in terms of itself"},
        {"formulas: {cycles: 1}", "'cycles' is already the name of an event"},
        {"formulas: {x: 1, X: 2}", "the formula of X: 'x' has one too"},
        {"core_file: absent.metrics", "absent.metrics: no such file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct outcome run = run_with(cases[i][0]);
        CHECK_EQUAL(run.status, 125);
        CHECK_CONTAINS(run.err, cases[i][1]);
    }
    CHECK(!test_exists("ran"));
}

TEST(a_formula_of_software_events_has_them_counted)
{
    SUCCEED(run_with("events: [], formulas: {twice: 2 * Page-Faults, thrice: 1.5 * TWICE}"));
    CHECK_TEXT(query("SELECT name, value > 0 FROM counters"), "page-faults|1");
    CHECK_TEXT(query("SELECT m.value / c.value, formula FROM metrics m, counters c "
                     "WHERE m.name = 'thrice'"),
               "3.0|1.5 * (2 * page-faults)");
}

TEST(a_metric_of_another_core_is_missing_and_not_unknown)
{
    SUCCEED(run_with("metrics: [SIMD_percentage]"));
    CHECK_CONTAINS(query("SELECT name, status, reason FROM metrics"),
                   "simd_percentage|missing|skopa knows no events of");
}

TEST(a_core_file_takes_the_place_of_the_cores_own)
{
    test_write_file("mine.metrics", "metric faults_twice\nformula faults_twice = 2 * faults\n"
                                    "set mine faults_twice\n");
    SUCCEED(run_with("core_file: mine.metrics, metrics: [mine]"));
    CHECK_TEXT(query("SELECT name, status FROM metrics"), "faults_twice|exact");
}

TEST(a_config_as_people_type_it_counts_the_same)
{
    REQUIRE(mkdir("mes donn\u00e9es", 0777) == 0 &&
            setenv("HOME", test_keep(getcwd(NULL, 0)), 1) == 0);
    test_write_file("mes donn\u00e9es/my core.metrics",
                    "metric twice\nformula twice = 2 * page-faults\n");
    test_write_file(
        "mes donn\u00e9es/profile.yaml",
        "\xef\xbb\xbf# mine\r\ncollectors:\r\n  cpu-perf:\r\n"
        "    events: Page-Faults, TASK-CLOCK  # both\r\n    metrics:\r\n    - Twice\r\n"
        "    core_file: ~/mes donn\u00e9es/my core.metrics\r\nexporters:\r\n  sqlite: Yes");
    SUCCEED(SKOPA("run", "-c", "~/mes donn\u00e9es/profile.yaml", "-o", "~/out", "--", "true"));
    CHECK_TEXT(query("SELECT name FROM counters ORDER BY name"), "page-faults\ntask-clock");
    CHECK_TEXT(query("SELECT name, formula FROM metrics"), "twice|2 * page-faults");
}

TEST(the_presets_give_each_metric_and_each_software_event_once)
{
    static const char *const presets[] = {"topdown", "assess"};
    for (size_t i = 0; i < 2; i++) {
        struct outcome run = SUCCEED(
            SKOPA("run", "-c", presets[i], "-e", "sqlite", "-o", "out", "--force", "--", "true"));
        CHECK_LACKS(run.err, "not an Arm processor");
        CHECK_LACKS(run.err, "has the hardware counters in this run");
        CHECK_TEXT(query("SELECT count(*) > 0 AND count(*) = count(DISTINCT ifnull(core, '')) "
                         "FROM metrics WHERE name = 'ipc'"),
                   "1");
        CHECK_TEXT(query("SELECT count(*) FROM metrics WHERE value IS NULL AND reason IS NULL"),
                   "0");
        CHECK_TEXT(query("SELECT count(*) FROM counters WHERE name = 'task-clock'"), "1");
    }
}

TEST(pcsample_yields_the_counters_wherever_it_stands_in_the_config)
{
    static const char *const collectors[] = {"pcsample: {event: cycles}",
                                             "cpu-perf: {metrics: [ipc]}"};
    for (size_t first = 0; first < 2; first++) {
        test_write_file("profile.yaml", test_format("collectors: {%s, %s}\nexporters: []\n",
                                                    collectors[first], collectors[!first]));
        CHECK_CONTAINS(
            SUCCEED(SKOPA("run", "-c", "profile.yaml", "-o", "out", "--force", "--", "true")).err,
            "sampling on the CPU clock, not on cycles: cpu-perf has the hardware counters");
    }
}

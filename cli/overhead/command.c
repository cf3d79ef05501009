/* skopa overhead: reads its command line, runs a batch, and prints what the database then holds. */
#include "command_line.h"

#include "base/watch.h"
#include "batch.h"
#include "config/path.h"
#include "results.h"

static const char help[] =
    "usage: skopa overhead -c FILE [OPTION...]\n"
    "       skopa overhead --no-run [OPTION...]\n\n"
    "Measures what profiling costs. It runs each program of the file bare and in each mode, in\n"
    "shuffled rounds, adds the runs to a database, and prints ratios with 95% intervals.\n\n"
    "  -c, --config FILE    the programs and the modes, as below\n"
    "  -d, --database FILE  where the runs are kept (default: " SUITE_DEFAULT_DATABASE ")\n"
    "      --program LABEL  only this program; a shell's pattern, and may be repeated\n"
    "      --mode LABEL     the same for modes\n"
    "      --against LABEL  compare with this mode in place of bare\n"
    "      --repeats N      so many rounds (default: the file's, or 10)\n"
    "      --warmups N      so many rounds before, which do not count (default: the file's, or 1)\n"
    "      --keep DIR       keep each run's files, in the new folder DIR/PROGRAM/MODE/ROUND\n"
    "      --no-run         only print what the database holds\n"
    "      --latest         leave out the runs that earlier commands added\n"
    "      --format FORMAT  text (default), csv or json\n"
    "  -q, --quiet          show no progress\n\n"
    "Exit status: 0; 1 if it or a run failed; 2 for wrong usage.\n\n"
    "Example of a file:\n"
    "  programs: {solver: {command: ./solver --size 4096, env: {OMP_NUM_THREADS: 8}}}\n"
    "  modes: {hot: {skopa: hotspots}, perf: {command: perf record -o $SKOPA_OUTPUT/perf.data}}\n\n"
    "Examples:\n"
    "  skopa overhead -c overhead.yaml\n"
    "  skopa overhead -c overhead.yaml --mode 'perf*' --repeats 30\n"
    "  skopa overhead --no-run --against perf --format csv\n";

enum { PROGRAM = 256, MODE, AGAINST, REPEATS, WARMUPS, KEEP, NO_RUN, LATEST, FORMAT };

static const struct option options[] = {{"program", required_argument, NULL, PROGRAM},
                                        {"mode", required_argument, NULL, MODE},
                                        {"against", required_argument, NULL, AGAINST},
                                        {"repeats", required_argument, NULL, REPEATS},
                                        {"warmups", required_argument, NULL, WARMUPS},
                                        {"keep", required_argument, NULL, KEEP},
                                        {"no-run", no_argument, NULL, NO_RUN},
                                        {"latest", no_argument, NULL, LATEST},
                                        {"format", required_argument, NULL, FORMAT},
                                        {"config", required_argument, NULL, 'c'},
                                        {"database", required_argument, NULL, 'd'},
                                        {"quiet", no_argument, NULL, 'q'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};

struct request {
    const char *file;
    const char *database;
    struct choice choice;
    struct batch batch;
    enum table_format format;
    unsigned repeats; /* 0 unless given */
    unsigned warmups;
    bool has_warmups;
    bool only_prints;
};

static void append(const char **list, const char *item)
{
    while (*list)
        list++;
    *list = item;
}

static bool parse_option(int option, const char *value, struct request *request, skopa_error *error)
{
    if (option == 'c')
        request->file = value;
    if (option == 'd')
        request->database = value;
    if (option == PROGRAM || option == MODE)
        append(option == MODE ? request->choice.modes : request->choice.programs, value);
    if (option == AGAINST)
        request->choice.against = value;
    if (option == KEEP)
        request->batch.keep = value;
    request->only_prints |= option == NO_RUN;
    request->choice.only_latest |= option == LATEST;
    request->batch.is_quiet |= option == 'q';
    request->has_warmups |= option == WARMUPS;
    if (option == KEEP && !*value)
        return skopa_fail(error, SKOPA_ERROR_INVALID, "the folder's name is empty");
    return (option != REPEATS || suite_parse_rounds(value, 1, &request->repeats, error)) &&
           (option != WARMUPS || suite_parse_rounds(value, 0, &request->warmups, error)) &&
           (option != FORMAT || cli_parse_format(value, &request->format, error));
}

/* Returns 0, or the exit status after a complaint. */
static int parse_arguments(int count, char **arguments, struct request *request)
{
    const struct command *command = &overhead_command;
    for (int option;
         (option = cli_next_option(command, count, arguments, "c:d:q", options)) != -1;) {
        skopa_error error;
        if (option == '?')
            return EXIT_USAGE;
        if (!parse_option(option, optarg, request, &error))
            return cli_refuse_value(command, options, option, &error);
    }
    if (optind < count)
        return cli_usage_error(command, "'%s' is no option; programs go in the file that -c names",
                               arguments[optind]);
    if (!request->file && !request->only_prints)
        return cli_usage_error(command, "name the file of programs and modes: -c FILE");
    if (request->only_prints && (request->repeats || request->has_warmups || request->batch.keep))
        return cli_usage_error(command, "--repeats, --warmups and --keep do not go with --no-run");
    return 0;
}

static bool check_label(const struct entries *entries, const char *thing, const char *typed,
                        bool is_pattern)
{
    const char **labels = cli_allocate_list((int)entries->count);
    bool fits = false;
    for (size_t i = 0; labels && i < entries->count; i++) {
        labels[i] = entries->items[i].label;
        fits |= is_pattern ? choice_fits(typed, labels[i]) : strcmp(typed, labels[i]) == 0;
    }
    if (labels && !fits)
        (void)cli_unknown(&overhead_command, thing, typed, labels);
    free((void *)labels);
    return fits;
}

static bool check_labels(const struct choice *choice)
{
    bool good = check_label(&choice->suite->modes, "mode", choice->against, false);
    for (const char **each = choice->programs; good && *each; each++)
        good = check_label(&choice->suite->programs, "program", *each, true);
    for (const char **each = choice->modes; good && *each; each++)
        good = check_label(&choice->suite->modes, "mode", *each, true);
    return good;
}

/* Absolute, so that SQLite takes no name for a URI or for ":memory:". */
static const char *find_database(const struct request *request, struct pool *pool,
                                 skopa_error *error)
{
    const struct suite *suite = request->choice.suite;
    if (request->database || !suite || !suite->database)
        return path_resolve(pool, NULL,
                            request->database ? request->database : SUITE_DEFAULT_DATABASE, error);
    struct scope scope;
    const char *path =
        scope_init(&scope, suite, error) ? scope_path(&scope, suite->database) : NULL;
    path = path ? pool_printf(pool, error, "%s", path) : NULL;
    scope_free(&scope);
    return path;
}

static bool has_label(const struct results *results, const char *pattern, bool of_mode)
{
    for (size_t i = 0; i < results->count; i++) {
        if (choice_fits(pattern, of_mode ? results->items[i].mode : results->items[i].program))
            return true;
    }
    return false;
}

/* Without a file, only the database can tell that a label is mistyped. */
static bool check_results(const struct results *results, const char *path, skopa_error *error)
{
    const struct choice *choice = results->choice;
    const char *absent = NULL;
    if (strcmp(choice->against, SUITE_BARE) != 0 && !has_label(results, choice->against, true))
        absent = choice->against;
    for (const char **each = choice->modes; *each; each++)
        absent = has_label(results, *each, true) ? absent : *each;
    for (const char **each = choice->programs; *each; each++)
        absent = has_label(results, *each, false) ? absent : *each;
    if (absent)
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "%s has no such runs of '%s'", path, absent);
    else if (results->count == 0)
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "%s has no such runs", path);
    else
        return true;
    return skopa_advise(error, "Leave out --no-run to add some, or the filters to see the others.");
}

static bool print(const struct request *request, struct ledger *ledger, skopa_error *error)
{
    struct results results;
    bool good = results_read(&results, ledger, &request->choice, error) &&
                (!request->only_prints || check_results(&results, ledger->path, error)) &&
                results_print(&results, request->format, error);
    results_free(&results);
    return good;
}

static int carry_out(struct request *request)
{
    struct batch *batch = &request->batch;
    struct ledger ledger = {.descriptor = -1};
    skopa_error error;
    bool runs = !request->only_prints;
    const char *path = find_database(request, &batch->pool, &error);
    bool good = path && (!runs || batch_check(batch, &error)) &&
                ledger_open(&ledger, path, runs, &error) &&
                (!runs || batch_run(batch, &ledger, &error));
    if (good && batch->interruption)
        cli_tell("", "stopped by %s; finished runs kept in %s: %zu",
                 signal_name(batch->interruption), path, batch->added);
    good = good && ((runs && !batch->added) || print(request, &ledger, &error));
    if (!good)
        cli_print_error(NULL, &error);
    ledger_close(&ledger);
    batch_free(batch);
    if (batch->interruption == SIGINT)
        cli_die_of_ctrl_c();
    if (batch->interruption)
        return 128 + batch->interruption;
    return good && !batch->has_failure ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_with_file(struct request *request)
{
    struct suite suite;
    skopa_error error;
    int status = EXIT_FAILURE;
    request->choice.suite = &suite;
    if (suite_load(&suite, request->file, &error)) {
        suite.repeats = request->repeats ? request->repeats : suite.repeats;
        suite.warmups = request->has_warmups ? request->warmups : suite.warmups;
        status = check_labels(&request->choice) ? carry_out(request) : EXIT_USAGE;
    } else {
        cli_print_error(NULL, &error);
    }
    request->choice.suite = NULL;
    suite_free(&suite);
    return status;
}

static int run_overhead(int count, char **arguments)
{
    struct request request = {.choice = {.programs = cli_allocate_list(count),
                                         .modes = cli_allocate_list(count),
                                         .against = SUITE_BARE}};
    request.batch.choice = &request.choice;
    int status = request.choice.programs && request.choice.modes
                     ? parse_arguments(count, arguments, &request)
                     : EXIT_FAILURE;
    if (status == 0)
        status = request.file ? run_with_file(&request) : carry_out(&request);
    free((void *)request.choice.programs);
    free((void *)request.choice.modes);
    return status;
}

const struct command overhead_command = {"overhead", "measure what profiling costs a program", help,
                                         run_overhead};

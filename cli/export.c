/* skopa export: makes outputs from a capture. The run's own config.yaml is not read unless it is
 * named: a folder from someone else must not choose which plugins are loaded here. */
#include "command_line.h"

#include "capture/reader.h"
#include "export/folder.h"
#include "job/members.h"
#include "outputs.h"
#include "run_argument.h"

static const char help[] =
    "usage: skopa export RUN [OPTION...]\n"
    "\n"
    "Makes outputs from a capture alone: it needs none of the profiled binaries. RUN is the\n"
    "output folder of a run or of a whole job, or a capture.skopa. Earlier outputs of the same\n"
    "names are replaced.\n"
    "\n"
    "  -e, --exporters NAME,...  which outputs to make (default: those of the config)\n"
    "  -o, --output DIR          where to put them (default: beside the capture, or the ranks)\n"
    "  -c, --config FILE|PRESET  exporters, their options and plugin_path (default: overview)\n"
    "      --set KEY=VALUE       override one key of the config; may be repeated\n"
    "  -q, --quiet               print only what went wrong\n"
    "\n" RUN_ARGUMENT_HELP "\n"
    "Exit status: 0; 1 if an output failed; 2 for wrong usage.\n"
    "\n"
    "Examples:\n"
    "  skopa export out -e sqlite\n"
    "  skopa export out/capture.skopa -e perfetto --from 10s --to 12s -o slow-part\n"
    "  skopa export job -e dataset && skopa-sql job imbalance\n"
    "\n"
    "See also: skopa list plugins\n";

struct export_options {
    struct config_request config;
    const char *run;
    const char *folder;
    struct read_options part;
    bool quiet;
};

/* `assignments` has room for as many as there are arguments. */
static bool parse(int count, char **arguments, const char **assignments,
                  struct export_options *options)
{
    enum { SET = 256 };
    static const struct option known[] = {{"exporters", required_argument, NULL, 'e'},
                                          {"output", required_argument, NULL, 'o'},
                                          RUN_ARGUMENT_OPTIONS,
                                          {"config", required_argument, NULL, 'c'},
                                          {"set", required_argument, NULL, SET},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options->config.assignments = assignments;
    for (int option;
         (option = cli_next_option(&export_command, count, arguments, "e:o:c:q", known)) != -1;) {
        if (option == '?' || (run_argument_is_option(option) &&
                              !run_argument_parse(&export_command, option, optarg, &options->part)))
            return false;
        skopa_error error;
        if (option == 'e' &&
            !cli_parse_once(optarg, &options->config.exporters, CLI_JOIN_EXPORTERS, &error))
            return !cli_refuse_value(&export_command, known, option, &error);
        options->config.source = option == 'c' ? optarg : options->config.source;
        options->folder = option == 'o' ? optarg : options->folder;
        options->quiet |= option == 'q';
        if (option == SET)
            *assignments++ = optarg;
    }
    if (options->folder && !*options->folder)
        return !cli_usage_error(&export_command, "-o needs the name of a folder");
    options->run = run_argument_take(&export_command, count, arguments);
    return options->run && run_argument_check(&export_command, &options->part);
}

/* So that a wrong file, window or filter is refused once, and before empty outputs replace good
 * ones. With no filter it reads only until it meets the window. Only a job's last rank shows that
 * one of several patterns fits nothing. */
static bool check_capture(const char *capture, const struct read_options *part, skopa_error *error)
{
    uint64_t from = part->from;
    const struct read_filter *filter = &part->filter;
    bool reads_all = filter->processes.count + filter->threads.count + filter->regions.count > 1 &&
                     members_are_in(capture);
    struct read_options options = {.filter = *filter, .ranks = part->ranks};
    struct reader *reader = reader_open(capture, &options, error);
    if (!reader)
        return false;
    skopa_batch batch;
    enum read_result result;
    do
        result = reader_next(reader, &batch, error);
    while (result == READ_BATCH && (reads_all || batch.records[0]->time < from));
    bool good =
        result == READ_BATCH ||
        (result == READ_END && run_argument_check_from(reader_catalog(reader), from, error));
    reader_close(reader);
    return good;
}

static void warn_if_incomplete(const struct exports *exports)
{
    bool incomplete = false;
    for (size_t i = 0; i < exports->jobs.count; i++)
        incomplete |= exports->jobs.items[i].board->capture_incomplete;
    if (incomplete)
        cli_tell("`skopa report` says why.", "the %s is incomplete, and the outputs are marked so",
                 members_are_in(exports->request.capture) ? "job's recording" : "capture");
}

/* Nothing is lost, but whoever opens them next would take them for the whole run. */
static void warn_if_part(const struct exports *exports, const struct export_options *options)
{
    const struct read_options *part = &options->part;
    bool has_written = false;
    for (size_t i = 0; i < exports->jobs.count; i++)
        has_written |= exports->jobs.items[i].board->outcome == EXPORT_WRITTEN;
    if (!has_written || options->folder ||
        !(part->from || part->to || part->ranks || read_filter_is_set(&part->filter)))
        return;
    (void)fflush(stdout);
    cli_tell("The capture is unchanged: an export without the cut makes them whole again.\n"
             "To keep both, give the part a folder of its own: -o DIR",
             "these outputs in the run's own folder now hold only a part of the run");
}

static int run_exporters(const struct export_request *request, const struct export_options *options)
{
    bool quiet = options->quiet;
    sigset_t cancel = cli_cancel_on((const int[]){SIGINT, SIGTERM, SIGHUP, 0});
    sigset_t blocked = cancel;
    (void)sigaddset(&blocked, SIGCHLD);
    (void)sigaddset(&blocked, SIGXFSZ);
    (void)sigprocmask(SIG_BLOCK, &blocked, NULL);
    (void)signal(SIGCHLD, SIG_DFL);

    struct exports exports = {.request = *request};
    const struct config_plugins *exporters = &request->config->exporters;
    skopa_error error;
    bool good = true;
    for (size_t i = 0; good && i < exporters->count; i++)
        good = exports_start(&exports, &exporters->items[i], false, &error);
    if (!good)
        cli_print_error(NULL, &error);
    struct stall_guard guard = outputs_make_guard(&exports, EXIT_FAILURE);
    stall_guard_start(&guard);
    good &= outputs_await(&exports, &cancel, quiet);
    warn_if_incomplete(&exports);
    if (!quiet) {
        outputs_list(&exports, NULL, stdout);
        warn_if_part(&exports, options);
    }
    stall_guard_stop(&guard);
    exports_free(&exports);
    if (exports.interrupted)
        cli_die_of_ctrl_c();
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool choose_folder(const char *given, const char *capture, char folder[PATH_MAX],
                          skopa_error *error)
{
    if (given)
        return folder_create(given, error) && snprintf(folder, PATH_MAX, "%s", given) > 0;
    run_argument_home(capture, folder);
    return true;
}

static bool has_exporters(const struct config *config, skopa_error *error)
{
    if (config->exporters.count > 0)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "no exporter is named");
    return skopa_advise(error, "Name some with -e. `skopa list plugins` shows them.");
}

static int export_with(const struct export_options *options)
{
    struct config config;
    skopa_error error;
    char *capture = NULL;
    char folder[PATH_MAX];
    int status = EXIT_FAILURE;
    if (config_load(&config, &options->config, &error) && has_exporters(&config, &error) &&
        (capture = reader_locate(options->run, &error)) &&
        check_capture(capture, &options->part, &error) &&
        choose_folder(options->folder, capture, folder, &error))
        status = run_exporters(
            &(struct export_request){
                .config = &config, .capture = capture, .folder = folder, .part = options->part},
            options);
    else
        cli_print_error(NULL, &error);
    free(capture);
    config_free(&config);
    return status;
}

static int export(int count, char **arguments)
{
    struct export_options options = {0};
    const char **assignments = cli_allocate_list(count);
    int status = EXIT_FAILURE;
    if (assignments)
        status =
            parse(count, arguments, assignments, &options) ? export_with(&options) : EXIT_USAGE;
    free(assignments);
    return status;
}

const struct command export_command = {"export", "make outputs again from a capture", help, export};

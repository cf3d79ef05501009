/* skopa diff: reads its command line and the runs, and gives the exit status. */
#include "command_line.h"

#include "diff_output.h"
#include "job/members.h"
#include "run_argument.h"

#include <math.h>
#include <sys/stat.h>

enum { EXIT_REGRESSION = 3 };

#define USUAL_RISK 0.05
#define USUAL_MIN_SHARE 0.01

static const char help[] =
    "usage: skopa diff BASE NEW [OPTION...]\n"
    "       skopa diff BASE... --vs NEW... [OPTION...]\n\n"
    "Compares the functions, GPU kernels, regions and metrics of runs, by name, and tells changes\n"
    "from noise. Each run is an output folder, a capture or a job's folder. One run a side\n"
    "compares shares; three or more a side also give a verdict on absolute time.\n\n"
    "  --vs                  the runs before it are the base, and those after it are new\n"
    "  --total               count what a function calls as its time too; best for Python\n"
    "  --format FORMAT       text (default), csv or json\n"
    "  --html FILE           also write a page, with a differential flame graph\n"
    "  --limit N             show at most N rows of each kind; 0 shows all\n"
    "  --fail-above PERCENT  exit with 3 if a function, kernel, copy, region or the whole run\n"
    "                        grew beyond noise, and by more than this much of its own time\n"
    "  --min-share PERCENT   what has a smaller share on both sides cannot fail (default 1%)\n"
    "  --confidence PERCENT  how surely like runs show no change at all (default 95%)\n"
    "\n" RUN_ARGUMENT_HELP "\n"
    "Exit status: 0; 1 on failure; 2 for wrong usage; 3 above the limit of --fail-above.\n\n"
    "Examples:\n"
    "  skopa diff before after --html diff.html\n"
    "  skopa diff main-* --vs branch-* --fail-above 5%\n";

enum {
    OPTION_VS = 256,
    OPTION_TOTAL,
    OPTION_FORMAT,
    OPTION_HTML,
    OPTION_LIMIT,
    OPTION_FAIL_ABOVE,
    OPTION_MIN_SHARE,
    OPTION_CONFIDENCE
};

struct request {
    const char **runs;
    size_t count;
    size_t base_count;
    bool has_vs;
    bool has_min_share;
    struct read_options read;
    struct diff_options options;
    enum table_format format;
    size_t limit;
    const char *page; /* or NULL */
};

/* A bare 0.05 could be 5% or 0.05%, so only 0 may lack the sign. */
static bool parse_percent(const char *text, double least, double most, double *part,
                          skopa_error *error)
{
    size_t length = strspn(text, "0123456789.");
    char *end;
    double percent = strtod(text, &end);
    const char *sign = end + strspn(end, " ");
    if (length == 0 || end != text + length || (strcmp(sign, "%") != 0 && (*sign || percent > 0))) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is not a percentage", text);
        return skopa_advise(error, "Write it with its sign, as in 5%% or 99.5%%.");
    }
    *part = percent / 100;
    return (percent >= least && percent <= most) ||
           skopa_fail(error, SKOPA_ERROR_INVALID, "it must be from %g%% to %g%%", least, most);
}

static bool parse_option(int option, const char *value, struct request *request, skopa_error *error)
{
    struct diff_options *options = &request->options;
    const char *suffix;
    switch (option) {
    case OPTION_VS:
        if (request->has_vs)
            return skopa_fail(error, SKOPA_ERROR_INVALID, "there are only two sides");
        request->has_vs = true;
        request->base_count = request->count;
        return true;
    case OPTION_TOTAL:
        options->is_by_total = options->keeps_stacks = true;
        return true;
    case OPTION_FORMAT:
        return cli_parse_format(value, &request->format, error);
    case OPTION_HTML:
        request->page = value;
        options->keeps_stacks = true;
        suffix = strrchr(value, '.');
        return (*value && !is_same_text(suffix, ".skopa")) ||
               skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is no name for the page", value);
    case OPTION_LIMIT:
        return cli_parse_limit(value, &request->limit, error);
    case OPTION_FAIL_ABOVE:
        return parse_percent(value, 0, 100000, &options->fail_above, error);
    case OPTION_MIN_SHARE:
        request->has_min_share = true;
        return parse_percent(value, 0, 100, &options->min_share, error);
    default:
        if (!parse_percent(value, 50, 99.999, &options->risk, error))
            return false;
        options->risk = 1 - options->risk;
        return true;
    }
}

static int check_request(struct request *request)
{
    const struct command *command = &diff_command;
    if (!request->has_vs && request->count > DIFF_SIDES)
        return cli_usage_error(command, "with %zu runs, --vs must stand between the two sides",
                               request->count);
    if (!request->has_vs)
        request->base_count = 1;
    if (request->base_count == 0 || request->count <= request->base_count)
        return cli_usage_error(command, request->has_vs
                                            ? "--vs needs a run before it and a run after it"
                                            : "diff needs two runs: the base, and the new one");
    if (request->has_min_share && isnan(request->options.fail_above))
        return cli_usage_error(command, "--min-share goes with --fail-above");
    return run_argument_check(command, &request->read) ? 0 : EXIT_USAGE;
}

/* Returns 0, or the exit status after a complaint. */
static int parse_arguments(int count, char **arguments, struct request *request)
{
    static const struct option options[] = {
        {"vs", no_argument, NULL, OPTION_VS},
        {"total", no_argument, NULL, OPTION_TOTAL},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"html", required_argument, NULL, OPTION_HTML},
        {"limit", required_argument, NULL, OPTION_LIMIT},
        {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
        {"min-share", required_argument, NULL, OPTION_MIN_SHARE},
        {"confidence", required_argument, NULL, OPTION_CONFIDENCE},
        RUN_ARGUMENT_OPTIONS,
        {"help", no_argument, NULL, 'h'},
        {0}};
    const struct command *command = &diff_command;
    /* In order, since a run's side is where it stands. */
    for (bool has_options = true; optind < count;) {
        int before = optind;
        int option = has_options ? cli_next_option(command, count, arguments, "+", options) : -1;
        skopa_error error;
        if (option == -1 && optind > before)
            has_options = false; /* that was "--" */
        else if (option == -1)
            request->runs[request->count++] = arguments[optind++];
        else if (option == '?' || (run_argument_is_option(option) &&
                                   !run_argument_parse(command, option, optarg, &request->read)))
            return EXIT_USAGE;
        else if (!run_argument_is_option(option) && !parse_option(option, optarg, request, &error))
            return cli_refuse_value(command, options, option, &error);
    }
    return check_request(request);
}

/* A run that is counted twice would make the noise look smaller than it is. One run against itself
 * is harmless. */
static bool check_distinct(const struct request *request, size_t index, const char *path,
                           skopa_map *seen, skopa_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return skopa_fail_errno(error, errno, "cannot read %s", path);
    const uint64_t key[] = {status.st_dev, status.st_ino};
    uint32_t id = skopa_map_intern(seen, key, sizeof key, NULL);
    if (id == 0)
        return skopa_fail_memory(error);
    if (id == index + 1 || request->count == DIFF_SIDES)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "it is the same run as %s", request->runs[id - 1]);
    return skopa_advise(error, "Name each run once.");
}

static bool names_a_job(const struct request *request)
{
    for (size_t i = 0; i < request->count; i++) {
        if (members_are_in(request->runs[i]))
            return true;
    }
    return false;
}

static bool add_run(struct diff *diff, const struct request *request, size_t index,
                    const char *path, skopa_error *error)
{
    /* So that --ranks can set one rank of a job against a plain run. */
    struct read_options part = request->read;
    if (part.ranks && !members_are_in(path) && names_a_job(request))
        part.ranks = NULL;
    struct reader *reader = reader_open(path, &part, error);
    if (!reader)
        return false;
    struct profile profile = profile_make(reader_catalog(reader));
    bool good = run_argument_read(reader, &profile, error) &&
                diff_add_run(diff, index < request->base_count ? DIFF_BASE : DIFF_NEW,
                             request->runs[index], &profile, error);
    profile_free(&profile);
    reader_close(reader);
    return good;
}

/* Complains itself, to say which run it could not read. */
static bool add_runs(struct diff *diff, const struct request *request)
{
    skopa_map seen = {0};
    bool good = true;
    for (size_t i = 0; good && i < request->count; i++) {
        skopa_error error;
        char *path = reader_locate(request->runs[i], &error);
        good = path && check_distinct(request, i, path, &seen, &error) &&
               add_run(diff, request, i, path, &error);
        if (!good)
            cli_print_error(path ? request->runs[i] : NULL, &error);
        free(path);
    }
    skopa_map_free(&seen);
    return good;
}

static int compare(const struct request *request)
{
    struct diff diff = diff_make(request->options);
    skopa_error error;
    bool good = add_runs(&diff, request);
    if (good) {
        good = diff_match(&diff, &error) && diff_judge(&diff, &error) &&
               diff_add_notes(&diff, &error) &&
               diff_print(&diff, request->format, request->limit, &error) &&
               (!request->page || diff_save_page(&diff, request->page, &error)) &&
               diff_check_limit(&diff, &error);
        if (!good)
            cli_print_error(NULL, &error);
    }
    int status = !good ? EXIT_FAILURE : diff.failures ? EXIT_REGRESSION : EXIT_SUCCESS;
    diff_free(&diff);
    return status;
}

static int run_diff(int count, char **arguments)
{
    struct request request = {
        .runs = cli_allocate_list(count),
        .options = {.risk = USUAL_RISK, .fail_above = NAN, .min_share = USUAL_MIN_SHARE}};
    if (!request.runs)
        return EXIT_FAILURE;
    int status = parse_arguments(count, arguments, &request);
    if (status == 0)
        status = compare(&request);
    free((void *)request.runs);
    return status;
}

const struct command diff_command = {"diff", "compare runs, and tell changes from noise", help,
                                     run_diff};

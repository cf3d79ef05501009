/* skopa report: reads its command line, and prints one view of a capture. */
#include "command_line.h"

#include "run_argument.h"
#include "view.h"

static const char help[] =
    "usage: skopa report RUN [OPTION...]\n\n"
    "Shows what a run recorded. RUN is its output folder, its capture.skopa, or a job's folder.\n\n"
    "  --view NAME       summary    the run, its hottest functions and its counters (default)\n"
    "                    functions  each function's own and total CPU time\n"
    "                    callers    who calls each hot function\n"
    "                    source     each hot function's time by source line\n"
    "                    threads    when each thread ran, where it waited, and load imbalance\n"
    "                    ranks      a job's slowest rank for each function, kernel and region\n"
    "                    counters   each event's total, or why it is missing\n"
    "                    metrics    the top-down tree, the bottleneck, and the other metrics\n"
    "                    regions    each marked region's times and hottest functions\n"
    "                    region-functions  more of the functions inside each\n"
    "                    kernels    GPU kernels and copies, each GPU's use, and its idle gaps\n"
    "                    pc         the instructions and lines of GPU kernels, and why they wait\n"
    "                    gpu-counters  each GPU kernel's hardware counters and metrics\n"
    "  --format FORMAT   text (default), csv or json\n"
    "  --function NAME   show the callers or the source of this function\n"
    "  --source-dir DIR  in the view source: look for the files beneath this folder first\n"
    "  --kernel KERNEL   in the view pc: only the kernel with this index, or those with this\n"
    "                    text or pattern in their names\n"
    "  --sort ORDER      in the view pc: offset or count\n"
    "  --group UNIT      in the view pc: instruction or line. The defaults are offset\n"
    "                    and instruction, unless the samples have no instruction text\n"
    "  --limit N         show at most N rows; 0 shows all\n"
    "\n" RUN_ARGUMENT_HELP "\n"
    "Exit status: 0; 1 on failure; 2 for wrong usage.\n\n"
    "Examples:\n"
    "  skopa report out --view functions --from 2s --to 5s\n"
    "  skopa report out --function malloc\n"
    "  skopa report out --thread 'worker*' --region solve\n"
    "  skopa report out --view pc --kernel 0 --sort count\n"
    "  skopa report out --view counters --format csv > counters.csv\n";

static const struct {
    const char *name;
    view_function *render;
} views[] = {{"summary", view_summary},
             {"functions", view_functions},
             {"callers", view_callers},
             {"source", view_source},
             {"threads", view_threads},
             {"counters", view_counters},
             {"regions", view_regions},
             {"region-functions", view_region_functions},
             {"kernels", view_kernels},
             {"metrics", view_metrics},
             {"gpu-counters", view_gpu_counters},
             {"pc", view_pc},
             {"ranks", view_ranks}};

enum {
    OPTION_VIEW = 256,
    OPTION_FORMAT,
    OPTION_FUNCTION,
    OPTION_LIMIT,
    OPTION_SOURCE_FOLDER,
    OPTION_KERNEL,
    OPTION_SORT,
    OPTION_GROUP
};

struct request {
    view_function *render; /* NULL until chosen */
    struct view_options options;
    const char *run;
    const char *pc_option; /* one that only the view pc has, or NULL */
};

static bool parse_view(const char *name, view_function **render, skopa_error *error)
{
    const char *names[SKOPA_COUNT_OF(views) + 1] = {NULL};
    for (size_t i = 0; i < SKOPA_COUNT_OF(views); i++)
        names[i] = views[i].name;
    unsigned index;
    if (!cli_parse_choice(name, "view", names, &index, error))
        return false;
    *render = views[index].render;
    return true;
}

static bool parse_pc_option(int option, const char *value, struct request *request,
                            skopa_error *error)
{
    static const char *const orders[] = {[PC_BY_OFFSET] = "offset", [PC_BY_COUNT] = "count", NULL};
    static const char *const levels[] = {
        [PC_INSTRUCTIONS] = "instruction", [PC_LINES] = "line", NULL};
    unsigned choice;
    if (option == OPTION_KERNEL)
        return *value ? cli_parse_once(value, &request->options.kernel,
                                       "Use a pattern, such as 'gemm|scan'.", error)
                      : skopa_fail(error, SKOPA_ERROR_INVALID, "the index or pattern is empty");
    if (!cli_parse_choice(value, "choice", option == OPTION_SORT ? orders : levels, &choice, error))
        return false;
    if (option == OPTION_SORT)
        request->options.order = choice;
    else
        request->options.level = choice;
    request->options.has_order |= option == OPTION_SORT;
    request->options.has_level |= option == OPTION_GROUP;
    return true;
}

static bool parse_option(int option, const char *value, struct request *request, skopa_error *error)
{
    struct view_options *options = &request->options;
    switch (option) {
    case OPTION_VIEW:
        return parse_view(value, &request->render, error);
    case OPTION_FORMAT:
        return cli_parse_format(value, &options->format, error);
    case OPTION_FUNCTION:
        return *value ? cli_parse_once(value, &options->function, "", error)
                      : skopa_fail(error, SKOPA_ERROR_INVALID, "the name is empty");
    case OPTION_SOURCE_FOLDER:
        return cli_parse_once(value, &options->source_folder, "", error);
    case OPTION_LIMIT:
        return cli_parse_limit(value, &options->limit, error);
    default:
        return parse_pc_option(option, value, request, error);
    }
}

/* Returns 0, or the exit status after a complaint. */
static int parse_arguments(int count, char **arguments, struct request *request)
{
    static const struct option options[] = {
        {"view", required_argument, NULL, OPTION_VIEW},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"function", required_argument, NULL, OPTION_FUNCTION},
        {"limit", required_argument, NULL, OPTION_LIMIT},
        {"source-dir", required_argument, NULL, OPTION_SOURCE_FOLDER},
        {"kernel", required_argument, NULL, OPTION_KERNEL},
        {"sort", required_argument, NULL, OPTION_SORT},
        {"group", required_argument, NULL, OPTION_GROUP},
        RUN_ARGUMENT_OPTIONS,
        {"help", no_argument, NULL, 'h'},
        {0}};
    const struct command *command = &report_command;
    for (int option; (option = cli_next_option(command, count, arguments, "", options)) != -1;) {
        skopa_error error;
        if (option == '?')
            return EXIT_USAGE;
        if (run_argument_is_option(option)) {
            if (!run_argument_parse(command, option, optarg, &request->options.read))
                return EXIT_USAGE;
            continue;
        }
        if (option >= OPTION_KERNEL)
            request->pc_option = options[option - OPTION_VIEW].name;
        if (!parse_option(option, optarg, request, &error))
            return cli_refuse_value(command, options, option, &error);
    }
    request->run = run_argument_take(command, count, arguments);
    if (!request->run || !run_argument_check(command, &request->options.read))
        return EXIT_USAGE;
    if (!request->render)
        request->render = request->options.source_folder ? view_source
                          : request->options.function    ? view_callers
                          : request->pc_option           ? view_pc
                                                         : view_summary;
    if (request->pc_option && request->render != view_pc)
        return cli_usage_error(command, "--%s goes with --view pc", request->pc_option);
    if (request->options.function && request->render != view_callers &&
        request->render != view_source)
        return cli_usage_error(command, "--function goes with --view callers or --view source");
    if (request->options.source_folder && request->render != view_source)
        return cli_usage_error(command, "--source-dir goes with --view source");
    return 0;
}

static int run_report(int count, char **arguments)
{
    struct request request = {0};
    int status = parse_arguments(count, arguments, &request);
    if (status != 0)
        return status;
    skopa_error error;
    char *path = reader_locate(request.run, &error);
    bool good = path && view_print(request.render, path, &request.options, stdout, &error);
    free(path);
    if (!good)
        cli_print_error(NULL, &error);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command report_command = {"report", "show what a run recorded", help, run_report};

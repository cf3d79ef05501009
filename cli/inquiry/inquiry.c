/* Output is held until the end, so that a failure never leaves half a table. */
#include "inquiry.h"

enum { OPTION_SET = 256, OPTION_FORMAT, OPTION_CPU };

/* The first is for `list` alone. */
static const struct option all_options[] = {
    {"cpu", required_argument, NULL, OPTION_CPU},
    {"config", required_argument, NULL, 'c'},
    {"set", required_argument, NULL, OPTION_SET},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static int prepare(struct inquiry *inquiry, const struct command *command, int count,
                   char **arguments)
{
    const char **assignments =
        pool_allocate(&inquiry->pool, (size_t)count, sizeof *assignments, &inquiry->error);
    if (!assignments)
        return EXIT_FAILURE;
    struct config_request request = {.assignments = assignments};
    const struct option *options = all_options + (command != &list_command);
    enum table_format format = TABLE_TEXT;
    for (int option; (option = cli_next_option(command, count, arguments, "c:", options)) != -1;) {
        if (option == 'c')
            request.source = optarg;
        else if (option == OPTION_SET)
            *assignments++ = optarg;
        else if (option == OPTION_CPU)
            inquiry->cpu = optarg;
        else if (option != OPTION_FORMAT)
            return EXIT_USAGE;
        else if (!cli_parse_format(optarg, &format, &inquiry->error))
            return cli_refuse_value(command, options, option, &inquiry->error);
    }
    inquiry->has_source = request.source != NULL;
    inquiry->has_assignments = request.assignments[0] != NULL;
    inquiry->words = arguments + optind;
    inquiry->renderer = table_renderer_make(format, &inquiry->out);
    return config_load(&inquiry->config, &request, &inquiry->error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int inquiry_run(const struct command *command, int count, char **arguments,
                int (*ask)(struct inquiry *inquiry))
{
    struct inquiry inquiry = {0};
    int status = prepare(&inquiry, command, count, arguments);
    if (status == EXIT_SUCCESS) {
        inquiry.error.code = SKOPA_OK;
        status = ask(&inquiry);
    }
    if (inquiry.out.failed) {
        skopa_fail_memory(&inquiry.error);
        status = EXIT_FAILURE;
    }
    if (status == EXIT_FAILURE && inquiry.error.code != SKOPA_OK)
        cli_print_error(NULL, &inquiry.error);
    else
        fputs(skopa_buffer_text(&inquiry.out), stdout);
    table_renderer_free(&inquiry.renderer);
    skopa_buffer_free(&inquiry.out);
    config_free(&inquiry.config);
    pool_free(&inquiry.pool);
    return status;
}

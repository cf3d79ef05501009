/* The arguments that choose a run and a part of it. */
#include "run_argument.h"

#include "base/units.h"

const char *run_argument_take(const struct command *command, int count, char **arguments)
{
    if (optind + 1 == count)
        return arguments[optind];
    if (optind == count)
        cli_usage_error(command, "%s needs a run: its output folder, or its capture",
                        command->name);
    else
        cli_usage_error(command, "%s takes one run, but '%s' follows '%s'", command->name,
                        arguments[optind + 1], arguments[optind]);
    return NULL;
}

static bool parse_time(const struct command *command, const char *option, const char *text,
                       uint64_t *time)
{
    skopa_error error;
    if (!text || units_parse_duration(text, time, &error))
        return true;
    cli_usage_error(command, "%s: %s%s%s", option, error.what, *error.remedy ? "\n  " : "",
                    error.remedy);
    return false;
}

bool run_argument_parse_window(const struct command *command, const char *from, const char *to,
                               struct read_options *window)
{
    if (!parse_time(command, "--from", from, &window->from) ||
        !parse_time(command, "--to", to, &window->to))
        return false;
    if (!to || window->to > window->from)
        return true;
    cli_usage_error(command, "--to must be later than --from");
    return false;
}

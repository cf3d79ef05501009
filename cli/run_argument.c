/* The arguments that choose a run and a part of it. */
#include "run_argument.h"

#include "base/units.h"
#include "facts.h"
#include "number.h"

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

bool run_argument_check_from(const skopa_catalog *catalog, uint64_t from, skopa_error *error)
{
    uint64_t duration = 0;
    (void)facts_number(catalog, "duration_ns", &duration);
    if (from <= duration)
        return true;
    skopa_buffer text = {0};
    number_add_duration(&text, (double)duration);
    skopa_fail(error, SKOPA_ERROR_INVALID, "--from is past the end of the run, which took %s",
               skopa_buffer_text(&text));
    skopa_buffer_free(&text);
    return skopa_advise(error, "Times count from the start of the run.");
}

/* The arguments that choose a run and a part of it. */
#include "run_argument.h"

#include "base/units.h"
#include "facts.h"
#include "job/members.h"
#include "job/rank_set.h"
#include "profile.h"
#include "table/number.h"

const char *run_argument_take(const struct command *command, int count, char **arguments)
{
    if (optind + 1 == count)
        return arguments[optind];
    if (optind == count) {
        cli_usage_error(command, "%s needs a run: its output folder, or its capture",
                        command->name);
        return NULL;
    }
    skopa_error error;
    skopa_fail(&error, SKOPA_ERROR_INVALID, "%s takes one run, but '%s' follows '%s'",
               command->name, arguments[optind + 1], arguments[optind]);
    if (strstr(arguments[optind + 1], RANK_FOLDER_PREFIX))
        skopa_advise(&error, "Name the folder that holds the ranks, and choose with --ranks.");
    (void)cli_refuse(command, &error);
    return NULL;
}

static bool add_pattern(struct patterns *patterns, const char *value, skopa_error *error)
{
    if (!*value)
        return skopa_fail(error, SKOPA_ERROR_INVALID, "the name is empty");
    if (patterns->count == READ_FILTER_MAX_PATTERNS) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "it may be given %d times at most",
                   READ_FILTER_MAX_PATTERNS);
        return skopa_advise(error, "Use a pattern, such as 'worker*', or a list of ids: 12,13,14");
    }
    patterns->items[patterns->count++] = value;
    return true;
}

static bool parse_scope(const char *value, enum region_scope *scope, skopa_error *error)
{
    static const char *const scopes[] = {
        [SCOPE_THREAD] = "thread", [SCOPE_PROCESS] = "process", [SCOPE_RUN] = "run", NULL};
    unsigned index;
    bool good = cli_parse_choice(value, "scope", scopes, &index, error);
    *scope = good ? (enum region_scope)index : *scope;
    return good;
}

static bool parse_ranks(const char *value, struct read_options *part, skopa_error *error)
{
    rank_set set = {0};
    bool good = cli_parse_once(value, &part->ranks, CLI_JOIN_RANKS, error) &&
                rank_set_parse(&set, value, error);
    SKOPA_ARRAY_FREE(&set);
    return good;
}

static bool parse_value(int option, const char *value, struct read_options *part,
                        skopa_error *error)
{
    switch (option) {
    case RUN_OPTION_FROM:
        return units_parse_duration(value, &part->from, error);
    case RUN_OPTION_TO:
        return units_parse_duration(value, &part->to, error);
    case RUN_OPTION_RANKS:
        return parse_ranks(value, part, error);
    case RUN_OPTION_PROCESS:
        return add_pattern(&part->filter.processes, value, error);
    case RUN_OPTION_THREAD:
        return add_pattern(&part->filter.threads, value, error);
    case RUN_OPTION_REGION:
        return add_pattern(&part->filter.regions, value, error);
    default:
        return parse_scope(value, &part->filter.scope, error);
    }
}

bool run_argument_parse(const struct command *command, int option, const char *value,
                        struct read_options *part)
{
    static const struct option options[] = {RUN_ARGUMENT_OPTIONS};
    skopa_error error;
    if (!parse_value(option, value, part, &error))
        return !cli_refuse_value(command, options, option, &error);
    if ((part->to || option == RUN_OPTION_TO) && part->to <= part->from)
        return !cli_usage_error(command, "--to must be later than --from");
    return true;
}

bool run_argument_check(const struct command *command, const struct read_options *part)
{
    return part->filter.scope == SCOPE_THREAD || part->filter.regions.count > 0 ||
           !cli_usage_error(command, "--region-scope goes with --region");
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

static bool add_to_profile(void *profile, const skopa_batch *batch, skopa_error *error)
{
    return profile_consume(profile, batch, error);
}

bool run_argument_read(struct reader *reader, struct profile *profile, skopa_error *error)
{
    return reader_read_all(reader, add_to_profile, profile, error) &&
           run_argument_check_from(profile->catalog, profile->window.from, error);
}

void run_argument_home(const char *capture, char folder[PATH_MAX])
{
    const char *slash = strrchr(capture, '/');
    if (members_are_in(capture))
        (void)snprintf(folder, PATH_MAX, "%s", capture);
    else if (slash)
        (void)snprintf(folder, PATH_MAX, "%.*s", (int)(slash - capture) + (slash == capture),
                       capture);
    else
        (void)snprintf(folder, PATH_MAX, ".");
}

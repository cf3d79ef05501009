/* getopt_long does the reading; the messages are our own. */
#include "command_line.h"

#include "base/suggest.h"

void (*cli_before_complaint)(void);

int cli_refuse(const struct command *command, const skopa_error *error)
{
    if (cli_before_complaint)
        cli_before_complaint();
    skopa_error complaint = *error;
    skopa_advise(&complaint, "See: skopa %s%s--help", command ? command->name : "",
                 command ? " " : "");
    cli_print_error(NULL, &complaint);
    return EXIT_USAGE;
}

int cli_usage_error(const struct command *command, const char *format, ...)
{
    skopa_error error = {.code = SKOPA_ERROR_INVALID};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error.what, sizeof error.what, format, arguments);
    va_end(arguments);
    return cli_refuse(command, &error);
}

int cli_refuse_value(const struct command *command, const struct option *options, int option,
                     const skopa_error *error)
{
    while (options->val != option)
        options++;
    skopa_error named;
    skopa_fail(&named, error->code, "--%.32s: %.900s", options->name, error->what);
    skopa_advise(&named, "%s", error->remedy);
    return cli_refuse(command, &named);
}

static bool fail_unknown(const char *thing, const char *typed, const char *const *known,
                         skopa_error *error)
{
    char plural[32];
    (void)snprintf(plural, sizeof plural, "%ss", thing);
    skopa_fail(error, SKOPA_ERROR_INVALID, "there is no %s '%s'", thing, typed);
    return suggest_among(typed, known, plural, error);
}

int cli_unknown(const struct command *command, const char *thing, const char *typed,
                const char *const *known)
{
    skopa_error error;
    (void)fail_unknown(thing, typed, known, &error);
    return cli_refuse(command, &error);
}

bool cli_parse_once(const char *value, const char **kept, const char *remedy, skopa_error *error)
{
    if (*kept) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "it may be given once");
        return skopa_advise(error, "%s", remedy);
    }
    *kept = value;
    return true;
}

bool cli_parse_choice(const char *typed, const char *thing, const char *const *known,
                      unsigned *index, skopa_error *error)
{
    for (*index = 0; known[*index]; ++*index) {
        if (strcmp(typed, known[*index]) == 0)
            return true;
    }
    return fail_unknown(thing, typed, known, error);
}

bool cli_parse_format(const char *name, enum table_format *format, skopa_error *error)
{
    return table_format_parse(name, format) ||
           fail_unknown("format", name, (const char *const[]){"text", "csv", "json", NULL}, error);
}

bool cli_parse_limit(const char *text, size_t *limit, skopa_error *error)
{
    if (!*text || text[strspn(text, "0123456789")] != '\0')
        return skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is not a whole number", text);
    /* A number too large to hold comes back as the largest, which means all as well. */
    unsigned long number = strtoul(text, NULL, 10);
    *limit = number ? number : SIZE_MAX;
    return true;
}

const char **cli_allocate_list(int count)
{
    const char **list = calloc((size_t)count + 1, sizeof *list);
    skopa_error error;
    if (!list && !skopa_fail_memory(&error))
        cli_print_error(NULL, &error);
    return list;
}

/* `argument` is "--NAME" or "--NAME=VALUE". */
static void refuse_long_option(const struct command *command, const char *argument,
                               const struct option *options)
{
    char typed[SUGGEST_MAX_NAME + 1];
    (void)snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    skopa_error error;
    skopa_fail(&error, SKOPA_ERROR_INVALID, "%s has no option --%s", command->name, typed);
    struct suggestion suggestion = {.typed = typed};
    for (; *typed && options->name; options++) {
        if (strncmp(options->name, typed, strlen(typed)) == 0)
            skopa_advise(&error, "%s --%s?", *error.remedy ? "Or" : "Did you mean", options->name);
        suggest_consider(&suggestion, options->name);
    }
    if (!*error.remedy && suggestion.nearest[0])
        skopa_advise(&error, "Did you mean --%s?", suggestion.nearest);
    (void)cli_refuse(command, &error);
}

int cli_next_option(const struct command *command, int count, char **arguments, const char *letters,
                    const struct option *options)
{
    /* The ':' goes after a leading '+', and makes getopt tell a missing value from a wrong name. */
    char format[64];
    bool in_order = letters[0] == '+';
    (void)snprintf(format, sizeof format, "%s:h%s", in_order ? "+" : "", letters + in_order);
    int before = optind;
    int found = -1;
    int option = getopt_long(count, arguments, format, options, &found);
    /* Within a group of letters getopt stays where it is, and `last` is an earlier argument. */
    const char *last = arguments[optind - 1];
    bool is_long = optind > before && strncmp(last, "--", 2) == 0;
    const char *typed = found >= 0 && optarg == last ? arguments[optind - 2] : last;
    bool is_shortened = found >= 0 && strcspn(typed + 2, "=") != strlen(options[found].name);
    if (is_shortened || (option == '?' && is_long && optopt == 0)) {
        refuse_long_option(command, typed, options);
    } else if (option == ':') {
        cli_usage_error(command, "%s needs a value", last);
    } else if (option == '?' && is_long) {
        cli_usage_error(command, "%.*s takes no value", (int)strcspn(last, "="), last);
    } else if (option == '?') {
        cli_usage_error(command, "%s has no option -%c", command->name, optopt);
    } else if (option == 'h') {
        fputs(command->help, stdout);
        exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return is_shortened || option == ':' ? '?' : option;
}

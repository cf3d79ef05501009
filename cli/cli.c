/* Messages and option parsing for all commands. */
#include "cli.h"

#include "base/suggest.h"
#include "symbols.h"

#include <skopa/util/buffer.h>

#include <signal.h>
#include <unistd.h>

const struct host_extension *cli_extensions(void)
{
    static const struct host_extension extensions[] = {
        {SKOPA_EXT_CALLER_STACKS, &symbols_caller_stacks_extension},
        {SKOPA_EXT_LINES, &symbols_lines_extension},
        {SKOPA_EXT_NAMES, &symbols_names_extension},
        {SKOPA_EXT_STACKS, &symbols_stacks_extension},
        {NULL, NULL}};
    return extensions;
}

void cli_print_error(const char *source, const skopa_error *error)
{
    /* One write, so that the message is not mixed with the program's own output. */
    char message[2 * sizeof *error];
    bool has_source = source && *source;
    size_t size = (size_t)snprintf(message, sizeof message, "skopa: %.64s%s%s\n",
                                   has_source ? source : "", has_source ? ": " : "", error->what);
    for (const char *line = error->remedy; *line && size < sizeof message;) {
        size_t length = strcspn(line, "\n");
        size +=
            (size_t)snprintf(message + size, sizeof message - size, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    fputs(message, stderr);
}

const char **cli_allocate_list(int count)
{
    const char **list = calloc((size_t)count + 1, sizeof *list);
    skopa_error error;
    if (!list && !skopa_fail_memory(&error))
        cli_print_error(NULL, &error);
    return list;
}

void cli_unblock(int signal)
{
    sigset_t one;
    (void)sigemptyset(&one);
    (void)sigaddset(&one, signal);
    (void)sigprocmask(SIG_UNBLOCK, &one, NULL);
}

void cli_die_of_ctrl_c(void)
{
    if (getsid(0) == getpid())
        return;
    (void)fflush(stdout);
    (void)raise(SIGINT);
    cli_unblock(SIGINT);
}

void (*cli_before_complaint)(void);

int cli_usage_error(const struct command *command, const char *format, ...)
{
    if (cli_before_complaint)
        cli_before_complaint();
    va_list arguments;
    va_start(arguments, format);
    fputs("skopa: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n  See: skopa %s --help\n", command->name);
    return EXIT_USAGE;
}

int cli_unknown(const struct command *command, const char *thing, const char *typed,
                const char *const *known)
{
    if (cli_before_complaint)
        cli_before_complaint();
    char plural[32];
    (void)snprintf(plural, sizeof plural, "%ss", thing);
    skopa_error error;
    skopa_fail(&error, SKOPA_ERROR_INVALID, "there is no %s '%s'", thing, typed);
    suggest_among(typed, known, plural, &error);
    skopa_advise(&error, "See: skopa %s%s--help", command ? command->name : "", command ? " " : "");
    cli_print_error(NULL, &error);
    return EXIT_USAGE;
}

static void refuse_long_option(const struct command *command, const char *argument,
                               const struct option *options)
{
    char typed[SUGGEST_MAX_NAME + 1];
    (void)snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    struct suggestion suggestion = {.typed = typed};
    for (; options->name; options++)
        suggest_consider(&suggestion, options->name);
    if (suggestion.nearest[0])
        cli_usage_error(command, "%s has no option --%s\n  Did you mean --%s?", command->name,
                        typed, suggestion.nearest);
    else
        cli_usage_error(command, "%s has no option --%s", command->name, typed);
}

int cli_next_option(const struct command *command, int count, char **arguments, const char *letters,
                    const struct option *options)
{
    /* The ':' goes after a leading '+', and makes getopt tell a missing value from a wrong name. */
    char format[64];
    bool in_order = letters[0] == '+';
    (void)snprintf(format, sizeof format, "%s:h%s", in_order ? "+" : "", letters + in_order);
    int before = optind;
    int option = getopt_long(count, arguments, format, options, NULL);
    /* Within a group of letters getopt stays where it is, and `last` is an earlier argument. */
    const char *last = arguments[optind - 1];
    bool is_long = optind > before && strncmp(last, "--", 2) == 0;
    if (option == 'h') {
        fputs(command->help, stdout);
        exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (option == ':')
        cli_usage_error(command, "%s needs a value", last);
    else if (option == '?' && is_long && optopt != 0)
        cli_usage_error(command, "%.*s takes no value", (int)strcspn(last, "="), last);
    else if (option == '?' && is_long)
        refuse_long_option(command, last, options);
    else if (option == '?')
        cli_usage_error(command, "%s has no option -%c", command->name, optopt);
    return option == ':' ? '?' : option;
}

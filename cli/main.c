/* Picks the command. */
#include "command_line.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "spokesman.h"

#include <fcntl.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &run_command,  &report_command, &diff_command,     &export_command, &view_command,
    &list_command, &doctor_command, &overhead_command, &plugin_command, NULL,
};

static void print_help(FILE *stream)
{
    fputs("usage: skopa COMMAND [OPTION...]\n"
          "       skopa --version\n\n"
          "Profiles a program's CPU and GPU work, with no root.\n\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s  %s\n", (*command)->name, (*command)->purpose);
    fputs("\nTo begin:  skopa run -- ./program\n"
          "For more:  skopa COMMAND --help\n",
          stream);
}

/* If a standard descriptor is closed, the next file opened would take its place and receive our
 * messages. The stand-in closes on exec, so the program finds it closed as it was. */
static void hold_standard_descriptors(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        (void)close(descriptor);
}

/* Under a launcher all ranks have the same mistake, such as a `run` that was left out. */
static int refuse_command(const char *name, const char *const *names)
{
    struct role role = role_guess();
    spokesman_await_turn(&role, EXIT_USAGE);
    skopa_error error;
    skopa_fail(&error, SKOPA_ERROR_INVALID, "there is no command '%s'", name);
    if (strchr(name, '/'))
        skopa_advise(&error, "To record a program: skopa run -- PROGRAM");
    else
        suggest_among(name, names, "commands", &error);
    int status = cli_refuse(NULL, &error);
    spokesman_finish(&role);
    return status;
}

static int dispatch(int count, char **arguments)
{
    const char *name = arguments[0];
    bool wants_help =
        strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (wants_help && count == 1) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        printf("skopa %s (plugin ABI %d)\n", SKOPA_VERSION, SKOPA_ABI_VERSION);
        return EXIT_SUCCESS;
    }
    name = wants_help ? arguments[1] : name;
    const char *names[SKOPA_COUNT_OF(commands)] = {NULL};
    for (size_t i = 0; commands[i]; i++) {
        names[i] = commands[i]->name;
        if (strcmp(name, names[i]) != 0)
            continue;
        if (!wants_help)
            return commands[i]->run(count, arguments);
        fputs(commands[i]->help, stdout);
        return EXIT_SUCCESS;
    }
    return refuse_command(name, names);
}

int main(int count, char **arguments)
{
    hold_standard_descriptors();
    if (count < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    skopa_error error;
    if (!memory_check_stack(&error)) {
        cli_print_error(NULL, &error);
        return strcmp(arguments[1], run_command.name) == 0 ? EXIT_CANNOT_START : EXIT_FAILURE;
    }
    memory_fit_limits();
    int status = dispatch(count - 1, arguments + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        skopa_fail_errno(&error, errno, "cannot write the output");
        cli_print_error(NULL, &error);
        return EXIT_FAILURE;
    }
    return status;
}

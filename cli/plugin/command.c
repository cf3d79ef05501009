/* skopa plugin: picks one of the commands for those who write plugins. */
#include "command_line.h"

/* Each is named "plugin WORD", and gets the arguments from WORD on. */
static const struct command *const commands[] = {
    &plugin_new_command,
    &plugin_check_command,
    NULL,
};

static int run(int count, char **arguments)
{
    if (count < 2) {
        fputs(plugin_command.help, stderr);
        return EXIT_USAGE;
    }
    if (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0) {
        fputs(plugin_command.help, stdout);
        return EXIT_SUCCESS;
    }
    const char *words[SKOPA_COUNT_OF(commands)] = {NULL};
    for (size_t i = 0; commands[i]; i++) {
        words[i] = commands[i]->name + strlen("plugin ");
        if (strcmp(arguments[1], words[i]) == 0)
            return commands[i]->run(count - 1, arguments + 1);
    }
    return cli_unknown(&plugin_command, "command", arguments[1], words);
}

const struct command plugin_command = {
    "plugin", "start a plugin of your own, or check one",
    "usage: skopa plugin COMMAND [OPTION...]\n\n"
    "  new      write a small project for a collector or an exporter\n"
    "  check    drive a plugin through its life cycle, and report each rule that it breaks\n\n"
    "For more:  skopa plugin COMMAND --help\n",
    run};

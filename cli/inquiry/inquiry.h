/* The command line that `list` and `doctor` share, and their output. */
#ifndef CLI_INQUIRY_H
#define CLI_INQUIRY_H

#include "command_line.h"
#include "table/table.h"

#define INQUIRY_HELP                                                                               \
    "  -c, --config FILE|PRESET  take plugin_path and the plugins' settings from there\n"          \
    "      --set KEY=VALUE       override one key of the config; may be repeated\n"

struct inquiry {
    struct config config;
    bool has_source;      /* -c was given */
    bool has_assignments; /* --set was */
    const char *cpu;      /* --cpu, or NULL */
    char **words;         /* the arguments that are not options; ends with NULL */
    struct table_renderer renderer;
    skopa_buffer out; /* for stdout */
    struct pool pool;
    skopa_error error;
};

/* Reads the options, loads the config, calls `ask` and prints `out`. `ask` returns the exit status;
 * `error` is printed if it has a code. */
int inquiry_run(const struct command *command, int count, char **arguments,
                int (*ask)(struct inquiry *inquiry));

#endif

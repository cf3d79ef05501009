/* What the commands share. Only this folder prints or exits. */
#ifndef CLI_H
#define CLI_H

#include "collect/host.h"

#include <getopt.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_START = 125 };

struct command {
    const char *name;
    const char *purpose;                     /* one line for `skopa --help` */
    const char *help;                        /* the whole of `skopa NAME --help` */
    int (*run)(int count, char **arguments); /* arguments[0] is the command's name */
};

extern const struct command run_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command list_command;
extern const struct command doctor_command;
extern const struct command export_command;
extern const struct command view_command;
extern const struct command overhead_command;
extern const struct command plugin_command;
extern const struct command plugin_new_command;
extern const struct command plugin_check_command;

/* The extensions that skopa offers to collectors. */
const struct host_extension *cli_extensions(void);

/* Prints "skopa: SOURCE: what" and the indented remedy to stderr. `source` may be NULL or "". */
void cli_print_error(const char *source, const skopa_error *error);

/* If set, called before a complaint about the command line is printed. */
extern void (*cli_before_complaint)(void);

/* Prints a complaint about the command line and where to find help. Returns EXIT_USAGE. */
SKOPA_PRINTF(2, 3)
int cli_usage_error(const struct command *command, const char *format, ...);

/* A usage error for a word that is none of `known`, which ends with NULL: "there is no THING 'x'",
 * and the nearest. `command` is NULL for the command's own name. */
int cli_unknown(const struct command *command, const char *thing, const char *typed,
                const char *const *known);

/* An empty list with room for `count` items and a NULL, to free(). Complains when it gives NULL. */
const char **cli_allocate_list(int count);

/* For when Ctrl-C has ended a command's work. A shell stops its loop or script only if the command
 * dies of the signal, so this does. It returns in a session's leader, which has no shell above it
 * that felt the key. */
void cli_die_of_ctrl_c(void);

void cli_unblock(int signal);

/* Like getopt_long, but it complains about a wrong option itself before it returns '?'. For 'h',
 * which `options` must map --help to, it prints the help and exits. */
int cli_next_option(const struct command *command, int count, char **arguments, const char *letters,
                    const struct option *options);

#endif

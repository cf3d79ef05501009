/* What the commands share. Only this folder prints or exits. */
#ifndef CLI_H
#define CLI_H

#include "collect/host.h"

#include <signal.h>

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

/* Prints "skopa: SOURCE: what" and the indented remedy to stderr. `source` may be NULL or "".
 * All three may hold a user's or a program's text. */
void cli_print_error(const char *source, const skopa_error *error);

/* The same for what is no failure. `remedy` may be "". */
SKOPA_PRINTF(2, 3)
void cli_tell(const char *remedy, const char *format, ...);

/* For when Ctrl-C has ended a command's work. A shell stops its loop or script only if the command
 * dies of the signal, so this does. It returns in a session's leader, which has no shell above it
 * that felt the key. */
void cli_die_of_ctrl_c(void);

/* The signals in a list that ends with 0, less those that skopa was started to ignore, as by nohup.
 */
sigset_t cli_cancel_on(const int *signals);

void cli_unblock(int signal);

const char *cli_temporary_folder(void);

/* The bytes in a file, or in all beneath a folder. False if some cannot be counted. */
bool cli_size_of(const char *path, uint64_t *size);

#endif

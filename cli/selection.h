/* The arguments that choose a run and a part of it, for the commands that read one. Each function
 * complains itself about wrong usage. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "capture/reader.h"
#include "cli.h"

/* The one argument that is left after the options, or NULL. */
const char *selection_take_run(const struct command *command, int count, char **arguments);

/* Reads the values of --from and --to, each of which may be NULL. */
bool selection_parse_window(const struct command *command, const char *from, const char *to,
                            struct read_options *window);

#endif

/* The arguments that choose a run and a part of it, for the commands that read one. Each function
 * complains itself about wrong usage. */
#ifndef CLI_RUN_ARGUMENT_H
#define CLI_RUN_ARGUMENT_H

#include "capture/reader.h"
#include "cli.h"

/* The one argument that is left after the options, or NULL. */
const char *run_argument_take(const struct command *command, int count, char **arguments);

/* Reads the values of --from and --to, each of which may be NULL. */
bool run_argument_parse_window(const struct command *command, const char *from, const char *to,
                               struct read_options *window);

/* Refuses a --from past the end of a run that has been read to its end. */
bool run_argument_check_from(const skopa_catalog *catalog, uint64_t from, skopa_error *error);

#endif

/* Reading a command's options, and complaining about them. */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "cli.h"
#include "table/table.h"

#include <getopt.h>

/* Like getopt_long, but it complains about a wrong option itself before it returns '?'. For 'h',
 * which `options` must map --help to, it prints the help and exits. A name must be whole, or each
 * new option would break the scripts that shorten an older one. */
int cli_next_option(const struct command *command, int count, char **arguments, const char *letters,
                    const struct option *options);

/* If set, called before a complaint about the command line is printed. */
extern void (*cli_before_complaint)(void);

/* These four print a complaint and where to find help, and return EXIT_USAGE. `command` is NULL for
 * skopa itself. */
int cli_refuse(const struct command *command, const skopa_error *error);
SKOPA_PRINTF(2, 3)
int cli_usage_error(const struct command *command, const char *format, ...);
/* Of the value of `option`, which is one of `options`. */
int cli_refuse_value(const struct command *command, const struct option *options, int option,
                     const skopa_error *error);
/* Of a word that is none of `known`, which ends with NULL. */
int cli_unknown(const struct command *command, const char *thing, const char *typed,
                const char *const *known);

/* Keeps the value of an option that a user might expect to add up. `remedy` may be "". */
bool cli_parse_once(const char *value, const char **kept, const char *remedy, skopa_error *error);
#define CLI_JOIN_EXPORTERS "Join the names with a comma: csv,sqlite"
#define CLI_JOIN_RANKS "Join the lists with a comma: 0,8-15"

/* Finds `typed` in `known`, which ends with NULL. Each of those is a `thing`. */
bool cli_parse_choice(const char *typed, const char *thing, const char *const *known,
                      unsigned *index, skopa_error *error);

bool cli_parse_format(const char *name, enum table_format *format, skopa_error *error);

/* Gives SIZE_MAX for 0, which means all. */
bool cli_parse_limit(const char *text, size_t *limit, skopa_error *error);

/* An empty list with room for `count` items and a NULL, to free(). Complains when it gives NULL. */
const char **cli_allocate_list(int count);

#endif

/* libyaml's complaints, in words that say what to do. */
#ifndef CONFIG_SYNTAX_H
#define CONFIG_SYNTAX_H

#include "config/node.h"

#include <yaml.h>

/* For a parser that failed on `bytes`, which came from the source of `place` and have a terminator
 * after them. Returns false. */
bool syntax_explain(const yaml_parser_t *parser, const char *bytes, size_t size, struct place place,
                    skopa_error *error);

/* Refuses an unquoted scalar with a character that looks like YAML's own, and is not. */
bool syntax_check_plain(const char *text, const struct place *place, skopa_error *error);

/* Refuses %TAG before libyaml sees it: within one event, where no limit applies, it takes time by
 * the square of their number. It would also copy a prefix into every tag. */
bool syntax_check_directives(const char *bytes, size_t size, struct place place,
                             skopa_error *error);

/* libyaml refuses a tab even before a comment, or on a line that looks empty. Drops those from
 * `bytes`, which have a terminator after them. Returns the new size. */
size_t syntax_drop_idle_tabs(char *bytes, size_t size);

#endif

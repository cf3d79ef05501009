/* libyaml's complaints, in words that say what to do. */
#ifndef CONFIG_SYNTAX_H
#define CONFIG_SYNTAX_H

#include "config/node.h"

#include <yaml.h>

/* For a parser that failed on `bytes`, which came from the source of `place`. Returns false. */
bool syntax_explain(const yaml_parser_t *parser, const char *bytes, size_t size, struct place place,
                    skopa_error *error);

#endif

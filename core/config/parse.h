/* YAML to a tree, with aliases and merge keys expanded and no key twice in a map. */
#ifndef CONFIG_PARSE_H
#define CONFIG_PARSE_H

#include "config/node.h"

/* The first two also hold after aliases are expanded. */
#define PARSE_MAX_BYTES (4 << 20)
#define PARSE_MAX_VALUES 200000
#define PARSE_MAX_DEPTH 32
#define PARSE_MAX_KEYS 2000 /* in one map */

/* The one document in `bytes`, which a terminator follows; a null if there is none. `start` is at
 * line 1, or 0. */
struct node *parse_document(struct pool *pool, const char *bytes, size_t size,
                            const struct place *start, skopa_error *error);

/* A value outside a file: YAML if it starts with a bracket, a brace or a quote, or else text. */
struct node *parse_value(struct pool *pool, const char *text, const struct place *place,
                         skopa_error *error);

#endif

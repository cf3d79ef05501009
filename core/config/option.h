/* One option's value, from what the user wrote and back. */
#ifndef CONFIG_OPTION_H
#define CONFIG_OPTION_H

#include "config/node.h"

#include <skopa/options.h>

/* "integer", "duration"; NULL for a type that this skopa does not know. */
const char *option_type_name(uint32_t type);

/* Whether a key under a plugin is skopa's own, and so cannot name an option. */
bool option_is_reserved(const char *name);

/* Checks `node` against the option's type, range and choices. */
bool option_read(const skopa_option *option, struct node *node, struct pool *pool,
                 skopa_setting *setting, skopa_error *error);

/* Appends one line of YAML that reads as the same setting. */
void option_add_value(skopa_buffer *yaml, const skopa_option *option, const skopa_setting *setting);

/* Appends what the option allows, where it is limited: "1 to 10000", "auto, perf, timer". */
void option_add_range(skopa_buffer *text, const skopa_option *option);

#endif

/* Any C string as a YAML scalar and back. YAML is Unicode, so other bytes go as !!binary. */
#ifndef CONFIG_SCALAR_H
#define CONFIG_SCALAR_H

#include <skopa/util/buffer.h>

#define SCALAR_BINARY "tag:yaml.org,2002:binary"

/* Whether YAML reads this, unquoted, as null. */
bool scalar_is_null(const char *text);

/* Appends `text` so that any YAML reader gets that text, inside brackets too. */
void scalar_add(skopa_buffer *yaml, const char *text);

/* Appends `items`, which ends with NULL, as a list or, given their keys, as a map. */
void scalar_add_all(skopa_buffer *yaml, const char *const *keys, const char *const *items);

/* Decodes base64 in place. False if it is not base64, or holds a zero byte. */
bool scalar_decode(char *text);

#endif

/* The rules that a plugin's descriptor must keep. */
#ifndef LOADER_DESCRIPTOR_H
#define LOADER_DESCRIPTOR_H

#include "loader/loader.h"

/* Whether `text` is made of lower-case letters, digits and, after the first, `punctuation`. */
bool descriptor_is_name(const char *text, const char *punctuation);

/* Checks `entry`, and copies it into `plugin`, whose path is set. */
bool descriptor_adopt(struct plugin *plugin, const skopa_plugin *entry, struct pool *pool,
                      skopa_error *error);

#endif

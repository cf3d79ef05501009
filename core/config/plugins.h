/* The config's `collectors` and `exporters`, one layer at a time. */
#ifndef CONFIG_PLUGINS_H
#define CONFIG_PLUGINS_H

#include "config/config.h"

/* Adds the plugins of a map, a list or names apart by commas, and merges their options. Naming a
 * plugin turns it on and makes it no longer optional, unless that same entry says otherwise. `[]`
 * and `none` drop them all. */
bool plugins_apply(struct config *config, enum plugin_kind kind, struct node *node,
                   bool from_preset, skopa_error *error);

/* Turns all of them off, but keeps their options. */
void plugins_drop_all(struct config_plugins *plugins);

/* After the last layer. */
void plugins_remove_dropped(struct config_plugins *plugins);

#endif

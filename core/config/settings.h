/* A plugin's options from the config, checked against the plugin's own table. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "config/config.h"

#include <skopa/plugin.h>

struct settings;

/* `plugin` is a descriptor from the loader, and `entry` may be NULL, for the defaults. The settings
 * borrow `plugin` and the config. */
struct settings *settings_bind(const skopa_plugin *plugin, const struct config_plugin *entry,
                               skopa_error *error);
void settings_free(struct settings *settings);

const skopa_plugin *settings_plugin(const struct settings *settings);

/* NULL when the plugin has no such option. */
const skopa_setting *settings_find(const struct settings *settings, const char *name);

/* For a plugin's own refusal of its settings: if the cause quotes a word that they have from a
 * file, puts that word's place before it. Returns false. */
bool settings_blame(const struct settings *settings, skopa_error *error);

#endif

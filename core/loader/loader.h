/* Finds and loads plugins. The folders are the config's `plugin_path`, then SKOPA_PLUGIN_PATH, then
 * the install's own, then the user's; never the working directory. A plugin stays loaded until the
 * process ends. */
#ifndef LOADER_LOADER_H
#define LOADER_LOADER_H

#include "config/config.h"

#include <skopa/collector.h>
#include <skopa/exporter.h>

/* Copies of a plugin's structs in today's layout: what an older plugin lacks is zero. */
struct plugin {
    const char *path;
    skopa_plugin descriptor; /* with a table of options in today's layout too */
    skopa_collector collector;
    skopa_exporter exporter;
};

/* Loads the plugin that `entry` names, and checks its descriptor and its kind. */
const struct plugin *loader_load(const struct config *config, const struct config_plugin *entry,
                                 skopa_error *error);

/* From now on, in this process and its forks, loader_load answers with `load`, whatever the name.
 * `plugin check` puts its guards around a plugin in this way. */
void loader_substitute(const struct plugin *(*load)(skopa_error *error));

/* Loads the plugin of either kind at an absolute path. One thread at a time may load. */
const struct plugin *loader_open(const char *path, skopa_error *error);

/* The folders that are searched, in order and ending with NULL. */
const char **loader_folders(const struct config *config, struct pool *pool, skopa_error *error);

/* The names of the plugins in those folders, each once, ending with NULL. Loads nothing. */
const char **loader_names(const struct config *config, struct pool *pool, skopa_error *error);

/* The path of the first plugin called `name`. Loads nothing. */
const char *loader_find(const struct config *config, const char *name, struct pool *pool,
                        skopa_error *error);

#endif

/* Finds and loads plugins. The folders are the config's `plugin_path`, then SKOPA_PLUGIN_PATH, then
 * the install's own; never the working directory. A plugin stays loaded until the process ends. */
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

#endif

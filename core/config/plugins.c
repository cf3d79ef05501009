/* `enabled` and `live` are read here; the other options wait for the plugin's own table. */
#include "config/plugins.h"

#include "base/suggest.h"
#include "config/node.h"

#include <strings.h>

#define MAX_PLUGINS 256

struct section {
    struct config_plugins *plugins;
    size_t earlier_count; /* of the plugins, those that earlier layers named */
    enum plugin_kind kind;
    bool from_preset;
    struct pool *pool;
    skopa_error *error;
};

static struct config_plugin *find_or_add(const struct section *section, const char *name,
                                         const struct place *place)
{
    struct config_plugins *plugins = section->plugins;
    for (size_t i = 0; i < plugins->count; i++) {
        if (strcmp(plugins->items[i].name, name) == 0)
            return &plugins->items[i];
    }
    if (plugins->count == MAX_PLUGINS) {
        place_fail(place, section->error, "a config may have at most %d plugins of a kind",
                   MAX_PLUGINS);
        return NULL;
    }
    struct node *options = node_create(section->pool, NODE_MAP, NULL, place, section->error);
    struct config_plugin *plugin = options ? SKOPA_ARRAY_PUSH(plugins) : NULL;
    if (plugin)
        *plugin = (struct config_plugin){
            .name = name, .kind = section->kind, .from_preset = true, .options = options};
    else
        skopa_fail_memory(section->error);
    return plugin;
}

/* A dropped plugin is never loaded, so nothing else would notice that its name is misspelt. */
static bool check_dropped(const struct section *section, const struct config_plugin *plugin,
                          const struct place *place)
{
    if (plugin < section->plugins->items + section->earlier_count)
        return true;
    struct suggestion suggestion = {.typed = plugin->name};
    for (size_t i = 0; i < section->earlier_count; i++)
        suggest_consider(&suggestion, section->plugins->items[i].name);
    if (!suggestion.nearest[0])
        return true;
    place_fail(place, section->error, "there is no '%s' to turn off", plugin->name);
    return suggest_advise(&suggestion, "plugins", section->error);
}

/* `node` may be NULL. A null gives the default, as for any option. */
static bool read_switch(const struct node *node, bool by_default, bool *value, skopa_error *error)
{
    if (!node)
        return true;
    *value = by_default;
    return node->kind == NODE_NULL || node_to_bool(node, value, error);
}

static bool read_options(const struct section *section, struct config_plugin *plugin,
                         struct node *options, bool *enabled)
{
    skopa_error *error = section->error;
    if (!node_expect(options, NODE_MAP, "a plugin's options", error))
        return skopa_advise(error, "If '%.80s' is an option, it belongs under its plugin.",
                            plugin->name);
    const struct node *switched = node_find(options, "enabled");
    const struct node *live = node_find(options, "live");
    const struct node *optional = node_find(options, "optional");
    if (live && plugin->kind == PLUGIN_COLLECTOR)
        return place_fail(&live->key_place, error, "only an exporter can be live");
    if (optional && plugin->kind == PLUGIN_EXPORTER)
        return place_fail(&optional->key_place, error, "only a collector can be optional");
    if (!read_switch(switched, true, enabled, error) ||
        !read_switch(optional, false, &plugin->optional, error) ||
        !read_switch(live, false, &plugin->live, error))
        return false;
    node_merge(plugin->options, options);
    return true;
}

/* `value` may be NULL. */
static bool apply_plugin(const struct section *section, const char *name, const struct place *place,
                         struct node *value)
{
    struct config_plugin *plugin = find_or_add(section, name, place);
    if (!plugin)
        return false;
    bool enabled = true;
    plugin->optional = false;
    if (value && !text_to_bool(value->text, &enabled) &&
        !read_options(section, plugin, value, &enabled))
        return false;
    plugin->dropped = !enabled;
    plugin->from_preset = plugin->optional || (plugin->from_preset && section->from_preset);
    plugin->origin = place_describe(place, section->pool, section->error);
    return plugin->origin && (enabled || check_dropped(section, plugin, place));
}

static bool apply_all(const struct section *section, const struct node *node)
{
    for (struct node *each = node->first; each; each = each->next) {
        bool good = true;
        if (node->kind == NODE_MAP)
            good = apply_plugin(section, each->key, &each->key_place, each);
        else if (each->kind == NODE_TEXT)
            good = apply_plugin(section, each->text, &each->place, NULL);
        else
            good = apply_all(section, each);
        if (!good)
            return false;
    }
    return true;
}

bool plugins_apply(struct config *config, enum plugin_kind kind, struct node *node,
                   bool from_preset, skopa_error *error)
{
    struct config_plugins *plugins =
        kind == PLUGIN_COLLECTOR ? &config->collectors : &config->exporters;
    struct section section = {plugins, plugins->count, kind, from_preset, &config->pool, error};
    if (node->kind == NODE_TEXT && !(node = node_to_list(&config->pool, node, error)))
        return false;
    const char *only = node->count == 1 ? node->first->text : NULL;
    if (node->kind == NODE_LIST && (node->count == 0 || (only && strcasecmp(only, "none") == 0))) {
        plugins_drop_all(plugins);
        return true;
    }
    return apply_all(&section, node);
}

void plugins_drop_all(struct config_plugins *plugins)
{
    for (size_t i = 0; i < plugins->count; i++)
        plugins->items[i].dropped = true;
}

void plugins_remove_dropped(struct config_plugins *plugins)
{
    size_t kept = 0;
    for (size_t i = 0; i < plugins->count; i++) {
        if (!plugins->items[i].dropped)
            plugins->items[kept++] = plugins->items[i];
    }
    plugins->count = kept;
}

/* Applies the layers in order: presets, each with its fragments, the file, each --set, then the
 * flags and the command. Every layer is a map with the same keys. */
#include "config/config.h"

#include "base/clock.h"
#include "base/suggest.h"
#include "base/units.h"
#include "config/command.h"
#include "config/documents.h"
#include "config/path.h"
#include "config/pattern.h"
#include "config/plugins.h"
#include "config/selection.h"
#include "config/source.h"
#include "loader/loader.h"

#define DEFAULT_PLUGIN_TIMEOUT (10 * SKOPA_SECOND)
#define SHORTEST_FLUSH_INTERVAL (100 * SKOPA_MILLISECOND)
#define LONGEST_FLUSH_INTERVAL (3600 * SKOPA_SECOND)
#define MAX_VARIABLES 2000
#define MAX_PLUGIN_FOLDERS 256

struct layer {
    struct config *config;
    struct pool *pool;
    bool from_preset;
    skopa_error *error;
};

static bool apply_command(const struct layer *layer, struct node *node)
{
    const char **words = command_read(layer->pool, node, layer->error);
    layer->config->command = words && words[0] ? words : NULL;
    return words != NULL;
}

static bool set_variable(const struct layer *layer, const char *name, const char *value,
                         const struct place *place)
{
    if (!*name || strchr(name, '=')) {
        place_fail(place, layer->error, "'%.80s' cannot be the name of a variable", name);
        return skopa_advise(layer->error, "Write NAME: VALUE.");
    }
    struct config *config = layer->config;
    size_t at = 0;
    while (at < config->env.count && strcmp(config->env.items[at].name, name) != 0)
        at++;
    if (at == MAX_VARIABLES)
        return place_fail(place, layer->error, "a config may have at most %d variables",
                          MAX_VARIABLES);
    struct config_variable *variable = SKOPA_ARRAY_REACH(&config->env, at);
    if (!variable)
        return skopa_fail_memory(layer->error);
    *variable = (struct config_variable){name, value};
    return true;
}

static bool apply_variable(const struct layer *layer, const struct node *node, bool in_map)
{
    if (!node_expect(node, NODE_TEXT, in_map ? node->key : "a variable", layer->error))
        return false;
    if (in_map && node->kind == NODE_NULL)
        return set_variable(layer, node->key, NULL, &node->key_place);
    if (in_map) {
        const char *value = command_word(layer->pool, node, layer->error);
        return value && set_variable(layer, node->key, value, &node->key_place);
    }
    size_t length = strcspn(node->text, "=");
    if (!node->text[length])
        return place_fail(&node->place, layer->error, "a variable in a list must be NAME=VALUE");
    const char *name = pool_keep(layer->pool, strndup(node->text, length), layer->error);
    return name && set_variable(layer, name, node->text + length + 1, &node->place);
}

static bool apply_env(const struct layer *layer, struct node *node)
{
    if (node->kind != NODE_LIST && !node_expect(node, NODE_MAP, "env", layer->error))
        return false;
    for (const struct node *each = node->first; each; each = each->next) {
        if (!apply_variable(layer, each, node->kind == NODE_MAP))
            return false;
    }
    return true;
}

static bool apply_output(const struct layer *layer, struct node *node)
{
    if (!node_expect(node, NODE_TEXT, "output", layer->error))
        return false;
    layer->config->output = node->kind == NODE_NULL ? PATTERN_DEFAULT : node->text;
    return pattern_check(layer->config->output, layer->error) ||
           place_blame(&node->place, NULL, layer->error);
}

static bool apply_plugin_path(const struct layer *layer, struct node *node)
{
    const struct node *list = node_to_list(layer->pool, node, layer->error);
    if (list && list->count > MAX_PLUGIN_FOLDERS)
        return place_fail(&node->place, layer->error, "plugin_path may have at most %d folders",
                          MAX_PLUGIN_FOLDERS);
    const char **folders = list ? node_to_texts(layer->pool, list, "a folder", layer->error) : NULL;
    layer->config->plugin_path = folders;
    for (const char **each = folders; each && *each; each++) {
        if (!**each)
            return place_fail(&node->place, layer->error, "a folder of plugin_path is empty");
        *each = path_resolve(layer->pool, node->place.folder, *each, layer->error);
        if (!*each)
            return false;
    }
    return folders != NULL;
}

static bool apply_plugin_timeout(const struct layer *layer, struct node *node)
{
    uint64_t *timeout = &layer->config->plugin_timeout;
    *timeout = DEFAULT_PLUGIN_TIMEOUT;
    if (!node_expect(node, NODE_TEXT, node->key, layer->error))
        return false;
    if (node->kind == NODE_TEXT && !units_parse_duration(node->text, timeout, layer->error))
        return place_blame(&node->place, node->key, layer->error);
    return *timeout >= SKOPA_MILLISECOND ||
           place_fail(&node->place, layer->error, "plugin_timeout must be at least 1ms");
}

static bool apply_wait_for_children(const struct layer *layer, struct node *node)
{
    bool *waits = &layer->config->wait_for_children;
    *waits = false;
    return node_expect(node, NODE_TEXT, node->key, layer->error) &&
           (node->kind == NODE_NULL || node_to_bool(node, waits, layer->error));
}

static bool apply_flush_interval(const struct layer *layer, struct node *node)
{
    uint64_t *interval = &layer->config->flush_interval;
    *interval = 0;
    if (!node_expect(node, NODE_TEXT, node->key, layer->error))
        return false;
    if (node->kind == NODE_NULL || strcasecmp(node->text, "auto") == 0)
        return true;
    if (!units_parse_duration(node->text, interval, layer->error))
        return place_blame(&node->place, node->key, layer->error);
    return (*interval >= SHORTEST_FLUSH_INTERVAL && *interval <= LONGEST_FLUSH_INTERVAL) ||
           place_fail(&node->place, layer->error, "flush_interval must be auto, or 100ms to 1h");
}

static bool add_ranks(const struct layer *layer, const struct node *node)
{
    return node_expect(node, NODE_TEXT, "a rank", layer->error) &&
           (rank_set_parse(&layer->config->ranks, node->text, layer->error) ||
            place_blame(&node->place, NULL, layer->error));
}

static bool apply_ranks(const struct layer *layer, struct node *node)
{
    layer->config->ranks.count = 0;
    if (node->kind == NODE_NULL || (node->text && strcasecmp(node->text, "all") == 0))
        return true;
    if (node->kind != NODE_LIST)
        return add_ranks(layer, node);
    for (const struct node *each = node->first; each; each = each->next) {
        if (!add_ranks(layer, each))
            return false;
    }
    return node->first ||
           place_fail(&node->place, layer->error, "ranks is empty; for every rank write all");
}

static bool apply_selection(const struct layer *layer, struct node *node)
{
    return selection_apply(layer->config, node, layer->error);
}

static bool apply_collectors(const struct layer *layer, struct node *node)
{
    return plugins_apply(layer->config, PLUGIN_COLLECTOR, node, layer->from_preset, layer->error);
}

static bool apply_exporters(const struct layer *layer, struct node *node)
{
    return plugins_apply(layer->config, PLUGIN_EXPORTER, node, layer->from_preset, layer->error);
}

static const struct {
    const char *name;
    bool (*apply)(const struct layer *layer, struct node *node);
} keys[] = {
    {"preset", NULL},
    {"command", apply_command},
    {"env", apply_env},
    {"output", apply_output},
    {"plugin_path", NULL},
    {"plugin_timeout", apply_plugin_timeout},
    {"wait_for_children", apply_wait_for_children},
    {"flush_interval", apply_flush_interval},
    {"ranks", apply_ranks},
    {"regions", apply_selection},
    {"region_scope", apply_selection},
    {"start_paused", apply_selection},
    {"delay", apply_selection},
    {"duration", apply_selection},
    {"collectors", apply_collectors},
    {"exporters", apply_exporters},
};

static bool apply_key(const struct layer *layer, struct node *node)
{
    struct suggestion suggestion = {.typed = node->key};
    for (size_t i = 0; i < SKOPA_COUNT_OF(keys); i++) {
        if (strcmp(node->key, keys[i].name) == 0)
            return !keys[i].apply || keys[i].apply(layer, node);
        suggest_consider(&suggestion, keys[i].name);
    }
    /* A place to keep anchors. */
    if (strncmp(node->key, "x-", 2) == 0)
        return true;
    place_fail(&node->key_place, layer->error, "there is no key '%.80s'", node->key);
    suggest_advise(&suggestion, "keys", layer->error);
    if (!suggestion.nearest[0])
        skopa_advise(layer->error, "A plugin and its options go under collectors or exporters.");
    return false;
}

static bool apply_keys(const struct layer *layer, const struct node *root)
{
    for (struct node *each = root->first; each; each = each->next) {
        if (!apply_key(layer, each))
            return false;
    }
    return true;
}

static size_t count_texts(const char *const *texts)
{
    size_t count = 0;
    while (texts && texts[count])
        count++;
    return count;
}

/* An empty or relative entry would mean the working directory, where anyone may have put a file. */
static bool add_folders_of_environment(const struct layer *layer)
{
    const char *variable = getenv(CONFIG_PLUGIN_PATH_VARIABLE);
    char *rest = pool_printf(layer->pool, layer->error, "%s", variable ? variable : "");
    size_t count = count_texts(layer->config->plugin_path);
    const char **folders =
        rest ? pool_allocate(layer->pool, count + strlen(rest) + 1, sizeof *folders, layer->error)
             : NULL;
    if (!folders)
        return false;
    for (size_t i = 0; i < count; i++)
        folders[i] = layer->config->plugin_path[i];
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        size_t at = 0;
        while (at < count && strcmp(folders[at], folder) != 0)
            at++;
        if (folder[0] == '/' && at == count)
            folders[count++] = folder;
    }
    layer->config->plugin_path = folders;
    return true;
}

/* Any layer may say where plugins are, and a preset needs to know that for its fragments. */
static bool settle_plugin_path(const struct layer *layer, const struct documents *documents)
{
    for (size_t i = 0; i < documents->count; i++) {
        struct node *node = node_find(documents->items[i].root, "plugin_path");
        if (node && !apply_plugin_path(layer, node))
            return false;
    }
    return add_folders_of_environment(layer);
}

static bool apply_fragments(const struct layer *layer, const char *preset)
{
    const char **folders = loader_folders(layer->config, layer->pool, layer->error);
    const struct node *fragments =
        folders ? source_read_fragments(layer->pool, preset, folders, layer->error) : NULL;
    bool good = fragments != NULL;
    for (const struct node *root = good ? fragments->first : NULL; good && root; root = root->next)
        good = apply_keys(layer, root);
    return good;
}

static bool apply_layers(struct layer layer, const struct config_request *request)
{
    struct documents documents = {0};
    bool good = documents_read(&documents, request, layer.pool, layer.error) &&
                settle_plugin_path(&layer, &documents);
    for (size_t i = 0; good && i < documents.count; i++) {
        const struct document *document = &documents.items[i];
        layer.from_preset = document->is_preset;
        good = apply_keys(&layer, document->root) &&
               (!document->installed_name || apply_fragments(&layer, document->installed_name));
    }
    SKOPA_ARRAY_FREE(&documents);
    return good;
}

static bool apply_flag(const struct layer *layer, const char *flag, const char *value,
                       bool (*apply)(const struct layer *layer, struct node *node))
{
    if (!value)
        return true;
    struct node node = {.kind = NODE_TEXT, .place.source = flag, .key = flag + strspn(flag, "-")};
    node.text = pool_printf(layer->pool, layer->error, "%s", value);
    return node.text && apply(layer, &node);
}

static bool copy_command(const struct layer *layer, const char *const *command)
{
    size_t count = count_texts(command);
    if (count == 0)
        return true;
    const char **words = pool_allocate(layer->pool, count + 1, sizeof *words, layer->error);
    for (size_t i = 0; words && i < count; i++) {
        words[i] = pool_keep(layer->pool, strdup(command[i]), layer->error);
        if (!words[i])
            return false;
    }
    layer->config->command = words;
    return words != NULL;
}

bool config_load(struct config *config, const struct config_request *request, skopa_error *error)
{
    *config = (struct config){.output = PATTERN_DEFAULT,
                              .plugin_path = request->plugin_path,
                              .plugin_timeout = DEFAULT_PLUGIN_TIMEOUT};
    const struct layer layer = {config, &config->pool, false, error};
    if (!apply_layers(layer, request))
        return false;
    if (request->exporters)
        plugins_drop_all(&config->exporters);
    if (!apply_flag(&layer, "-e", request->exporters, apply_exporters) ||
        !apply_flag(&layer, "-o", request->output, apply_output) ||
        !apply_flag(&layer, "--ranks", request->ranks, apply_ranks) ||
        !apply_flag(&layer, "--delay", request->delay, apply_selection) ||
        !apply_flag(&layer, "--duration", request->duration, apply_selection))
        return false;
    plugins_remove_dropped(&config->collectors);
    plugins_remove_dropped(&config->exporters);
    return copy_command(&layer, request->command);
}

void config_free(struct config *config)
{
    SKOPA_ARRAY_FREE(&config->env);
    SKOPA_ARRAY_FREE(&config->ranks);
    SKOPA_ARRAY_FREE(&config->collectors);
    SKOPA_ARRAY_FREE(&config->exporters);
    pool_free(&config->pool);
}

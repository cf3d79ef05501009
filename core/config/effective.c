/* It names no preset and only absolute paths, so that it means the same wherever it lies. The
 * program's arguments are beyond that: skopa cannot tell which of them are paths. */
#include "config/effective.h"

#include "base/units.h"
#include "config/option.h"
#include "config/path.h"
#include "config/pattern.h"
#include "config/scalar.h"
#include "config/selection.h"

#include <skopa/util/file.h>

static bool add_command(skopa_buffer *yaml, const char *const *command, skopa_error *error)
{
    struct pool pool = {0};
    const char *program = command[0];
    if (strchr(program, '/') && program[0] != '~')
        program = path_resolve(&pool, NULL, program, error);
    skopa_buffer_add_text(yaml, "command: [");
    for (size_t i = 0; program && command[i]; i++) {
        skopa_buffer_add_text(yaml, i ? ", " : "");
        scalar_add(yaml, i ? command[i] : program);
    }
    skopa_buffer_add_text(yaml, "]\n");
    pool_free(&pool);
    return program != NULL;
}

static void add_env(skopa_buffer *yaml, const struct config *config)
{
    skopa_buffer_add_text(yaml, config->env.count ? "env:\n" : "env: {}\n");
    for (size_t i = 0; i < config->env.count; i++) {
        skopa_buffer_add_text(yaml, "  ");
        scalar_add(yaml, config->env.items[i].name);
        skopa_buffer_add_text(yaml, config->env.items[i].value ? ": " : ": null");
        if (config->env.items[i].value)
            scalar_add(yaml, config->env.items[i].value);
        skopa_buffer_add_char(yaml, '\n');
    }
}

/* A pattern that gives the same folder again would be refused, or with --force destroy this run. */
static void add_output(skopa_buffer *yaml, const char *pattern)
{
    if (!pattern_uses(pattern, 't') && !pattern_uses(pattern, 'p'))
        skopa_buffer_add_text(yaml,
                              "# Left out, so that the next run does not replace this one:\n# ");
    skopa_buffer_add_text(yaml, "output: ");
    scalar_add(yaml, pattern);
    skopa_buffer_add_char(yaml, '\n');
}

static void add_job_keys(skopa_buffer *yaml, const struct config *config)
{
    skopa_buffer_add_text(yaml, "\nflush_interval: ");
    if (config->flush_interval)
        units_add_duration(yaml, config->flush_interval);
    else
        skopa_buffer_add_text(yaml, "auto");
    /* Unquoted, YAML 1.1 reads 1:30 as a number. */
    skopa_buffer_printf(yaml, "\nranks: '%s", config->ranks.count ? "" : "all");
    rank_set_add_text(yaml, &config->ranks, SIZE_MAX);
    skopa_buffer_add_char(yaml, '\'');
}

static void add_plugin(skopa_buffer *yaml, const struct config_plugin *entry,
                       const struct settings *settings)
{
    const skopa_plugin *plugin = settings_plugin(settings);
    skopa_buffer_add_text(yaml, "\n  ");
    scalar_add(yaml, entry->name);
    skopa_buffer_add_char(yaml, ':');
    if (entry->kind == PLUGIN_EXPORTER)
        skopa_buffer_printf(yaml, "\n    live: %s", entry->live ? "true" : "false");
    else if (entry->optional)
        skopa_buffer_add_text(yaml, "\n    optional: true");
    else if (plugin->option_count == 0)
        skopa_buffer_add_text(yaml, " {}");
    for (uint32_t i = 0; i < plugin->option_count; i++) {
        const skopa_option *option = &plugin->options[i];
        skopa_buffer_printf(yaml, "\n    %s: ", option->name);
        option_add_value(yaml, option, settings_find(settings, option->name));
    }
}

static void add_plugins(skopa_buffer *yaml, const char *key, const struct config_plugins *plugins,
                        const struct settings *const *used, size_t count)
{
    skopa_buffer_printf(yaml, "\n%s:", key);
    size_t start = yaml->size;
    for (size_t i = 0; i < plugins->count; i++) {
        for (size_t j = 0; j < count; j++) {
            if (used[j] && strcmp(settings_plugin(used[j])->name, plugins->items[i].name) == 0)
                add_plugin(yaml, &plugins->items[i], used[j]);
        }
    }
    skopa_buffer_add_text(yaml, yaml->size == start ? " {}" : "");
}

static bool save(const char *path, skopa_buffer *yaml, skopa_error *error)
{
    int descriptor = skopa_file_create(path, error);
    if (descriptor < 0)
        return false;
    bool written = skopa_file_drain(descriptor, path, yaml, error);
    if (written && skopa_file_close(descriptor, path, error))
        return true;
    if (!written)
        (void)close(descriptor);
    /* Part of a config is a different config. */
    (void)unlink(path);
    return false;
}

bool effective_write(const char *path, const struct config *config,
                     const struct settings *const *used, size_t count, skopa_error *error)
{
    skopa_buffer yaml = {0};
    skopa_buffer_printf(&yaml,
                        "# What skopa " SKOPA_VERSION " ran. To run it again: "
                        "skopa run -c FOLDER/" EFFECTIVE_FILE_NAME "%s\n",
                        config->attached_pid ? " --pid PID" : "");
    bool good = !config->command || add_command(&yaml, config->command, error);
    add_env(&yaml, config);
    add_output(&yaml, config->output);
    skopa_buffer_add_text(&yaml, "plugin_path: ");
    scalar_add_all(&yaml, NULL, config->plugin_path);
    skopa_buffer_add_text(&yaml, "\nplugin_timeout: ");
    units_add_duration(&yaml, config->plugin_timeout);
    skopa_buffer_printf(&yaml, "\nwait_for_children: %s",
                        config->wait_for_children ? "true" : "false");
    add_job_keys(&yaml, config);
    selection_add_keys(&yaml, &config->selection);
    add_plugins(&yaml, "collectors", &config->collectors, used, count);
    add_plugins(&yaml, "exporters", &config->exporters, used, count);
    skopa_buffer_add_char(&yaml, '\n');
    good = good && save(path, &yaml, error);
    skopa_buffer_free(&yaml);
    return good;
}

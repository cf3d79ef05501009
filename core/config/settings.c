/* A value equal to its default does not count as chosen, so that the effective config, which spells
 * the defaults out, gives a plugin just what it had the first time. */
#include "config/settings.h"

#include "base/suggest.h"
#include "config/option.h"
#include "config/parse.h"

#include <ctype.h>

struct settings {
    const skopa_plugin *plugin;
    const struct node *given; /* a map, or NULL */
    struct pool pool;
    skopa_setting values[]; /* one for each option */
};

static bool read_default(struct settings *settings, uint32_t index, skopa_error *error)
{
    const skopa_option *option = &settings->plugin->options[index];
    settings->values[index].size = sizeof(skopa_setting);
    if (!option->default_value)
        return true;
    const struct place place = {.source = "the default of an option"};
    struct node *node = parse_value(&settings->pool, option->default_value, &place, error);
    if (!node)
        return false;
    node->key = option->name;
    return option_read(option, node, &settings->pool, &settings->values[index], error);
}

static bool read_given(struct settings *settings, uint32_t index, struct node *node,
                       skopa_error *error)
{
    const skopa_option *option = &settings->plugin->options[index];
    skopa_setting *setting = &settings->values[index];
    skopa_buffer before = {0};
    skopa_buffer after = {0};
    option_add_value(&before, option, setting);
    bool good = option_read(option, node, &settings->pool, setting, error);
    if (good) {
        option_add_value(&after, option, setting);
        setting->chosen = strcmp(skopa_buffer_text(&before), skopa_buffer_text(&after)) != 0;
        good = (!before.failed && !after.failed) || skopa_fail_memory(error);
    }
    skopa_buffer_free(&before);
    skopa_buffer_free(&after);
    return good;
}

static bool read_member(struct settings *settings, struct node *member, skopa_error *error)
{
    const skopa_plugin *plugin = settings->plugin;
    struct suggestion suggestion = {.typed = member->key};
    for (uint32_t i = 0; i < plugin->option_count; i++) {
        if (strcmp(member->key, plugin->options[i].name) == 0)
            return member->kind == NODE_NULL || read_given(settings, i, member, error);
        suggest_consider(&suggestion, plugin->options[i].name);
    }
    if (option_is_reserved(member->key))
        return true;
    suggest_consider(&suggestion, "enabled");
    suggest_consider(&suggestion, plugin->exporter ? "live" : "optional");
    place_fail(&member->key_place, error, "%s has no option '%.80s'", plugin->name, member->key);
    if (strpbrk(member->key, ":="))
        return skopa_advise(error, "After each key put a colon and a space.");
    return suggest_advise(&suggestion, "options", error);
}

struct settings *settings_bind(const skopa_plugin *plugin, const struct config_plugin *entry,
                               skopa_error *error)
{
    struct settings *settings =
        calloc(1, sizeof *settings + plugin->option_count * sizeof(skopa_setting));
    if (!settings) {
        skopa_fail_memory(error);
        return NULL;
    }
    settings->plugin = plugin;
    bool good = true;
    for (uint32_t i = 0; good && i < plugin->option_count; i++)
        good = read_default(settings, i, error);
    settings->given = entry ? entry->options : NULL;
    struct node *member = settings->given ? settings->given->first : NULL;
    for (; good && member; member = member->next)
        good = read_member(settings, member, error);
    if (good)
        return settings;
    settings_free(settings);
    return NULL;
}

void settings_free(struct settings *settings)
{
    if (settings)
        pool_free(&settings->pool);
    free(settings);
}

const skopa_plugin *settings_plugin(const struct settings *settings)
{
    return settings->plugin;
}

const skopa_setting *settings_find(const struct settings *settings, const char *name)
{
    for (uint32_t i = 0; i < settings->plugin->option_count; i++) {
        if (strcmp(settings->plugin->options[i].name, name) == 0)
            return &settings->values[i];
    }
    return NULL;
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || (character && strchr("_-.:", character));
}

static bool has_word(const char *text, const char *word, size_t length)
{
    for (const char *at = text; at && (at = memmem(at, strlen(at), word, length)); at++) {
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[length]))
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): PARSE_MAX_DEPTH bounds it. */
static const struct node *find_word(const struct node *node, const char *word, size_t length)
{
    const struct node *found = has_word(node->text, word, length) ? node : NULL;
    for (const struct node *each = node->first; each && !found; each = each->next)
        found = find_word(each, word, length);
    return found;
}

bool settings_blame(const struct settings *settings, skopa_error *error)
{
    const char *quote = strstr(error->what, " '");
    size_t length = quote ? strcspn(quote + 2, "'") : 0;
    if (error->code != SKOPA_ERROR_INVALID || length == 0 || !settings || !settings->given)
        return false;
    const struct node *node = find_word(settings->given, quote + 2, length);
    return node && node->place.line > 0 && place_blame(&node->place, NULL, error);
}

/* They are read as a plugin's options are, so they have the same spellings and the same messages.
 */
#include "config/selection.h"

#include "agent/switchboard.h"
#include "base/units.h"
#include "config/option.h"
#include "config/scalar.h"

#define MAX_REGION_NAME 1024

static const char *const scopes[] = {
    [SCOPE_THREAD] = "thread", [SCOPE_PROCESS] = "process", [SCOPE_RUN] = "run", NULL};

/* A null gives the default, which is zero. */
static bool read_key(struct config *config, struct node *node, uint32_t type,
                     skopa_setting *setting, skopa_error *error)
{
    const skopa_option option = {.name = node->key, .type = type, .choices = scopes};
    *setting = (skopa_setting){0};
    return node->kind == NODE_NULL || option_read(&option, node, &config->pool, setting, error);
}

static bool check_regions(const struct node *node, const skopa_setting *setting, skopa_error *error)
{
    if (setting->count > SELECTION_MAX_REGIONS)
        return place_fail(&node->place, error, "at most %d regions can be selected",
                          SELECTION_MAX_REGIONS);
    for (size_t i = 0; i < setting->count; i++) {
        if (!*setting->items[i] || strlen(setting->items[i]) > MAX_REGION_NAME)
            return place_fail(&node->place, error, "a region's name must have 1 to %d bytes",
                              MAX_REGION_NAME);
        for (size_t j = 0; j < i; j++) {
            if (strcmp(setting->items[i], setting->items[j]) == 0)
                return place_fail(&node->place, error, "the region '%.80s' is named twice",
                                  setting->items[i]);
        }
    }
    return true;
}

bool selection_apply(struct config *config, struct node *node, skopa_error *error)
{
    struct config_selection *selection = &config->selection;
    skopa_setting setting;
    bool good;
    if (strcmp(node->key, "regions") == 0) {
        good = read_key(config, node, SKOPA_OPTION_LIST, &setting, error) &&
               check_regions(node, &setting, error);
        selection->regions = setting.items;
        selection->region_count = setting.count;
    } else if (strcmp(node->key, "region_scope") == 0) {
        good = read_key(config, node, SKOPA_OPTION_CHOICE, &setting, error);
        selection->scope = (uint32_t)setting.integer;
    } else if (strcmp(node->key, "start_paused") == 0) {
        good = read_key(config, node, SKOPA_OPTION_BOOL, &setting, error);
        selection->start_paused = setting.integer;
    } else {
        good = read_key(config, node, SKOPA_OPTION_DURATION, &setting, error);
        *(strcmp(node->key, "delay") == 0 ? &selection->delay : &selection->duration) =
            (uint64_t)setting.integer;
    }
    return good;
}

void selection_add_keys(skopa_buffer *yaml, const struct config_selection *selection)
{
    skopa_buffer_add_text(yaml, "\nregions: ");
    scalar_add_all(yaml, NULL, selection->regions ? selection->regions : (const char *[]){NULL});
    skopa_buffer_printf(yaml,
                        "\nregion_scope: %s\nstart_paused: %s\ndelay: ", scopes[selection->scope],
                        selection->start_paused ? "true" : "false");
    units_add_duration(yaml, selection->delay);
    skopa_buffer_add_text(yaml, "\nduration: ");
    units_add_duration(yaml, selection->duration);
}

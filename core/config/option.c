/* Numbers are decimal, whatever zeros lead them, unless they start with 0x. */
#include "config/option.h"

#include "base/suggest.h"
#include "base/units.h"
#include "config/path.h"
#include "config/scalar.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

const char *option_type_name(uint32_t type)
{
    static const char *const names[] = {NULL,   "bool", "integer", "real", "duration", "size",
                                        "text", "path", "choice",  "list", "map"};
    return type <= SKOPA_OPTION_MAP ? names[type] : NULL;
}

bool option_is_reserved(const char *name)
{
    return strcmp(name, "enabled") == 0 || strcmp(name, "live") == 0 ||
           strcmp(name, "optional") == 0;
}

static void add_number(skopa_buffer *text, const skopa_option *option, int64_t number)
{
    if (option->type == SKOPA_OPTION_DURATION && number >= 0)
        units_add_duration(text, (uint64_t)number);
    else if (option->type == SKOPA_OPTION_SIZE && number >= 0)
        units_add_size(text, (uint64_t)number);
    else
        skopa_buffer_printf(text, "%" PRId64, number);
}

static bool has_range(const skopa_option *option)
{
    return option->type >= SKOPA_OPTION_INTEGER && option->type <= SKOPA_OPTION_SIZE &&
           (option->minimum != 0 || option->maximum != 0);
}

void option_add_range(skopa_buffer *text, const skopa_option *option)
{
    for (size_t i = 0; option->type == SKOPA_OPTION_CHOICE && option->choices[i]; i++)
        skopa_buffer_printf(text, "%s%s", i ? ", " : "", option->choices[i]);
    if (!has_range(option))
        return;
    add_number(text, option, option->minimum);
    skopa_buffer_add_text(text, option->maximum == INT64_MAX ? " or more" : " to ");
    if (option->maximum != INT64_MAX)
        add_number(text, option, option->maximum);
}

/* A long double holds every int64_t on the machines that skopa runs on, so 1e6 may be an integer.
 */
static bool read_number(const skopa_option *option, const char *text, skopa_setting *setting,
                        skopa_error *error)
{
    char digits[64] = "";
    size_t length = 0;
    const char *at = text;
    for (; *at && length + 1 < sizeof digits; at++) {
        if (*at != '_')
            digits[length++] = *at;
    }
    char *end;
    long double number = strtold(digits, &end);
    setting->real = strtod(digits, NULL);
    if (*at || end == digits || *end || !isfinite(setting->real)) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "'%.80s' is not a number", text);
        return skopa_advise(error, "Write digits with no unit and no comma, as in 4000.");
    }
    if (option->type == SKOPA_OPTION_REAL)
        return true;
    if (number < INT64_MIN || number > INT64_MAX)
        return skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is too large", text);
    setting->integer = (int64_t)number;
    return setting->integer == number ||
           skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is not a whole number", text);
}

static bool check_range(const skopa_option *option, const char *text, const skopa_setting *setting,
                        skopa_error *error)
{
    long double value = option->type == SKOPA_OPTION_REAL ? (long double)setting->real
                                                          : (long double)setting->integer;
    if (!has_range(option) || (value >= option->minimum && value <= option->maximum))
        return true;
    skopa_buffer range = {0};
    option_add_range(&range, option);
    skopa_fail(error, SKOPA_ERROR_INVALID, "%.80s is out of range", text);
    skopa_advise(error, "It must be %s.", skopa_buffer_text(&range));
    skopa_buffer_free(&range);
    return false;
}

/* A tool that rewrites YAML turns the choice `off` into `false`. */
static bool read_choice(const skopa_option *option, const char *text, skopa_setting *setting,
                        skopa_error *error)
{
    bool typed, offered;
    for (int64_t i = 0; option->choices[i]; i++) {
        bool same = strcasecmp(text, option->choices[i]) == 0;
        if (same || (!setting->text && text_to_bool(text, &typed) &&
                     text_to_bool(option->choices[i], &offered) && typed == offered)) {
            setting->integer = i;
            setting->text = option->choices[i];
        }
    }
    if (setting->text)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "there is no choice '%.80s'", text);
    return suggest_among(text, option->choices, "choices", error);
}

static bool read_single(const skopa_option *option, const struct node *node, struct pool *pool,
                        skopa_setting *setting, skopa_error *error)
{
    bool truth = false;
    switch (option->type) {
    case SKOPA_OPTION_BOOL:
        if (!text_to_bool(node->text, &truth))
            return skopa_fail(error, SKOPA_ERROR_INVALID, "'%.80s' is not true or false",
                              node->text);
        setting->integer = truth;
        return true;
    case SKOPA_OPTION_DURATION:
        return units_parse_duration(node->text, (uint64_t *)&setting->integer, error);
    case SKOPA_OPTION_SIZE:
        return units_parse_size(node->text, (uint64_t *)&setting->integer, error);
    case SKOPA_OPTION_TEXT:
        setting->text = node->text;
        return true;
    case SKOPA_OPTION_PATH:
        if (!*node->text)
            return skopa_fail(error, SKOPA_ERROR_INVALID, "the path is empty");
        setting->text = path_resolve(pool, node->place.folder, node->text, error);
        return setting->text != NULL;
    case SKOPA_OPTION_CHOICE:
        return read_choice(option, node->text, setting, error);
    default:
        return read_number(option, node->text, setting, error);
    }
}

static bool read_several(const skopa_option *option, struct node *node, struct pool *pool,
                         skopa_setting *setting, skopa_error *error)
{
    bool is_map = option->type == SKOPA_OPTION_MAP;
    if (is_map ? !node_expect(node, NODE_MAP, option->name, error)
               : !(node = node_to_list(pool, node, error)))
        return false;
    setting->count = node->count;
    setting->items = node_to_texts(pool, node, "an item", error);
    if (!setting->items || !is_map)
        return setting->items != NULL;
    const char **keys = pool_allocate(pool, node->count + 1, sizeof *keys, error);
    setting->keys = keys;
    for (const struct node *each = node->first; keys && each; each = each->next)
        *keys++ = each->key;
    return keys != NULL;
}

bool option_read(const skopa_option *option, struct node *node, struct pool *pool,
                 skopa_setting *setting, skopa_error *error)
{
    *setting = (skopa_setting){.size = sizeof *setting, .present = true};
    if (option->type == SKOPA_OPTION_LIST || option->type == SKOPA_OPTION_MAP)
        return read_several(option, node, pool, setting, error);
    if (!node_expect(node, NODE_TEXT, option->name, error))
        return false;
    return (read_single(option, node, pool, setting, error) &&
            check_range(option, node->text, setting, error)) ||
           place_blame(&node->place, option->name, error);
}

static void add_real(skopa_buffer *yaml, double real)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", real);
    if (strtod(text, NULL) != real)
        (void)snprintf(text, sizeof text, "%.17g", real);
    skopa_buffer_add_text(yaml, text);
}

void option_add_value(skopa_buffer *yaml, const skopa_option *option, const skopa_setting *setting)
{
    if (!setting->present) {
        skopa_buffer_add_text(yaml, "null");
    } else if (setting->items) {
        scalar_add_all(yaml, setting->keys, setting->items);
    } else if (setting->text) {
        scalar_add(yaml, setting->text);
    } else if (option->type == SKOPA_OPTION_BOOL) {
        skopa_buffer_add_text(yaml, setting->integer ? "true" : "false");
    } else if (option->type == SKOPA_OPTION_REAL) {
        add_real(yaml, setting->real);
    } else {
        add_number(yaml, option, setting->integer);
    }
}

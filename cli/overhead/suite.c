/* Reads and checks the file. A key with an empty value counts as absent. */
#include "suite.h"

#include "base/suggest.h"
#include "base/units.h"
#include "config/path.h"
#include "config/source.h"
#include "facts.h"

#include <skopa/util/clock.h>

#define MAX_ROUNDS 100000
#define MAX_LABEL 64

static struct node *value_of(const struct node *map, const char *key)
{
    struct node *value = node_find(map, key);
    return value && value->kind != NODE_NULL ? value : NULL;
}

static bool take_text(const struct node *map, const char *key, const struct node **value,
                      skopa_error *error)
{
    *value = value_of(map, key);
    return !*value || node_expect(*value, NODE_TEXT, key, error);
}

static bool take_script(const struct node *map, const char *key, const struct node **value,
                        skopa_error *error)
{
    return take_text(map, key, value, error) ||
           skopa_advise(error, "This key holds a shell script: one text, of one line or several.");
}

/* A key that begins with "x-" is a place to keep anchors. */
static bool check_keys(const struct node *map, const char *const *known, skopa_error *error)
{
    for (const struct node *each = map->first; each; each = each->next) {
        const char *const *key = known;
        while (*key && strcmp(*key, each->key) != 0)
            key++;
        if (!*key && strncmp(each->key, "x-", 2) != 0) {
            place_fail(&each->key_place, error, "there is no key '%.80s' here", each->key);
            return suggest_among(each->key, known, "keys", error);
        }
    }
    return true;
}

/* A label names a folder under --keep. */
static bool check_label(const struct node *node, skopa_error *error)
{
    const char *label = node->key;
    bool good = *label && *label != '.' && strlen(label) <= MAX_LABEL;
    for (const char *each = label; good && *each; each++)
        good = *each != '/' && (unsigned char)*each >= ' ';
    if (good)
        return true;
    place_fail(&node->key_place, error, "'%.80s' cannot be a label", label);
    return skopa_advise(error, "Give 1 to %d bytes on one line, with no '/' and no '.' first.",
                        MAX_LABEL);
}

static bool read_variables(struct pool *pool, const struct node *map, struct entry *entry,
                           skopa_error *error)
{
    entry->env = value_of(map, "env");
    struct node *unset = value_of(map, "unset");
    entry->unset = unset ? node_to_list(pool, unset, error) : NULL;
    return (!unset || entry->unset) && (!entry->env || entry->env->kind == NODE_LIST ||
                                        node_expect(entry->env, NODE_MAP, "env", error));
}

static bool read_program(struct pool *pool, const struct node *node, struct entry *program,
                         skopa_error *error)
{
    static const char *const keys[] = {"command", "launcher", "stdin", "env", "unset", NULL};
    if (node->kind == NODE_TEXT || node->kind == NODE_LIST) {
        program->command = node;
        return true;
    }
    if (!check_keys(node, keys, error))
        return false;
    program->command = value_of(node, "command");
    program->launcher = value_of(node, "launcher");
    if (!program->command)
        return place_fail(&node->key_place, error, "the program '%s' has no command", node->key);
    return take_text(node, "stdin", &program->input, error) &&
           read_variables(pool, node, program, error);
}

static bool check_mode(const struct node *node, const struct entry *mode, skopa_error *error)
{
    if (node->first && strcmp(mode->label, SUITE_BARE) == 0) {
        place_fail(&node->key_place, error, "the mode bare is the program alone, and has no keys");
        return skopa_advise(error, "Give this one another label. --against compares with it.");
    }
    if (node->kind == NODE_NULL && strcmp(mode->label, SUITE_BARE) != 0) {
        place_fail(&node->key_place, error, "the mode '%s' is empty", mode->label);
        return skopa_advise(error,
                            "Write {skopa: PRESET} or {command: TOOL ARGUMENT...}; or {} for "
                            "a second bare mode.");
    }
    if (mode->skopa && mode->command)
        return place_fail(&mode->command->key_place, error,
                          "a mode has either skopa or another tool's command, not both");
    if (mode->options && !mode->skopa)
        return place_fail(&mode->options->key_place, error,
                          "options are those of `skopa run`, and go with the key skopa");
    return true;
}

static bool read_mode(struct pool *pool, const struct node *node, struct entry *mode,
                      skopa_error *error)
{
    static const char *const keys[] = {"skopa",   "options", "command", "split", "after",
                                       "samples", "lost",    "env",     "unset", NULL};
    if (!node_expect(node, NODE_MAP, "a mode", error))
        return skopa_advise(error, "Write {skopa: PRESET}, or {command: TOOL ARGUMENT...}.");
    const struct node *split = value_of(node, "split");
    mode->command = value_of(node, "command");
    mode->options = value_of(node, "options");
    mode->splits = true;
    /* Taken as absent, these would measure a bare run under a tool's label. */
    for (const struct node *each = node->first; each; each = each->next) {
        if (each->kind == NODE_NULL &&
            (!strcmp(each->key, "skopa") || !strcmp(each->key, "command")))
            return place_fail(&each->key_place, error, "%s is empty", each->key);
    }
    return check_keys(node, keys, error) && take_text(node, "skopa", &mode->skopa, error) &&
           take_script(node, "after", &mode->after, error) &&
           take_script(node, "samples", &mode->samples, error) &&
           take_script(node, "lost", &mode->lost, error) &&
           (!split || node_to_bool(split, &mode->splits, error)) &&
           read_variables(pool, node, mode, error) && check_mode(node, mode, error);
}

static bool read_entries(struct suite *suite, const struct node *root, bool of_modes,
                         skopa_error *error)
{
    const char *key = of_modes ? "modes" : "programs";
    const struct node *map = value_of(root, key);
    bool good = map ? node_expect(map, NODE_MAP, key, error) : true;
    if (good && (!map || !map->first))
        good = place_fail(map ? &map->place : &root->place, error, "the file names no %s", key);
    if (!good)
        return skopa_advise(error, "Give each a label: %s",
                            of_modes ? "modes: {hot: {skopa: hotspots}}"
                                     : "programs: {solver: ./solver --size 4096}");
    struct entries *entries = of_modes ? &suite->modes : &suite->programs;
    entries->items = pool_allocate(&suite->pool, map->count + 1, sizeof *entries->items, error);
    if (!entries->items)
        return false;
    if (of_modes)
        entries->items[entries->count++].label = SUITE_BARE;
    for (const struct node *each = map->first; each; each = each->next) {
        struct entry entry = {.label = each->key};
        if (!check_label(each, error) ||
            !(of_modes ? read_mode : read_program)(&suite->pool, each, &entry, error))
            return false;
        if (!suite_find(entries, entry.label))
            entries->items[entries->count++] = entry;
    }
    return true;
}

bool suite_parse_rounds(const char *text, unsigned least, unsigned *rounds, skopa_error *error)
{
    uint64_t number;
    if (!facts_parse_number(text, &number) || number < least || number > MAX_ROUNDS)
        return skopa_fail(error, SKOPA_ERROR_INVALID, "'%.80s' is not a whole number from %u to %d",
                          text, least, MAX_ROUNDS);
    *rounds = (unsigned)number;
    return true;
}

static bool read_rounds(const struct node *root, const char *key, unsigned least, unsigned *rounds,
                        skopa_error *error)
{
    const struct node *value;
    return take_text(root, key, &value, error) &&
           (!value || suite_parse_rounds(value->text, least, rounds, error) ||
            place_blame(&value->place, key, error));
}

static bool read_timeout(const struct node *root, uint64_t *timeout, skopa_error *error)
{
    const struct node *value;
    return take_text(root, "timeout", &value, error) &&
           (!value || units_parse_duration(value->text, timeout, error) ||
            place_blame(&value->place, "timeout", error));
}

/* Every other command's -c takes such a file. */
static bool check_not_config(const struct node *root, const char *path, skopa_error *error)
{
    if (node_find(root, "programs") ||
        !(node_find(root, "collectors") || node_find(root, "preset")))
        return true;
    place_fail(&root->place, error, "this is a config for `skopa run`");
    return skopa_advise(error,
                        "Name it in a file of programs and modes:\n"
                        "programs: {solver: ./solver --size 4096}\nmodes: {mine: {skopa: %.400s}}",
                        path);
}

bool suite_load(struct suite *suite, const char *path, skopa_error *error)
{
    static const char *const keys[] = {"programs", "modes",    "warmups", "repeats",
                                       "timeout",  "database", "scratch", NULL};
    *suite = (struct suite){.warmups = 1, .repeats = 10, .timeout = 3600 * SKOPA_SECOND};
    const struct node *root = source_read_file(&suite->pool, path, error);
    if (!root || !node_expect(root, NODE_MAP, "the file", error) ||
        !check_not_config(root, path, error) || !check_keys(root, keys, error))
        return false;
    suite->folder = path_resolve(&suite->pool, root->place.folder, ".", error);
    return suite->folder && read_entries(suite, root, false, error) &&
           read_entries(suite, root, true, error) &&
           read_rounds(root, "warmups", 0, &suite->warmups, error) &&
           read_rounds(root, "repeats", 1, &suite->repeats, error) &&
           read_timeout(root, &suite->timeout, error) &&
           take_text(root, "database", &suite->database, error) &&
           take_text(root, "scratch", &suite->scratch, error);
}

void suite_free(struct suite *suite)
{
    pool_free(&suite->pool);
}

const struct entry *suite_find(const struct entries *entries, const char *label)
{
    for (size_t i = 0; i < entries->count; i++) {
        if (strcmp(entries->items[i].label, label) == 0)
            return &entries->items[i];
    }
    return NULL;
}

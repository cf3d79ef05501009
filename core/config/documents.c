/* Each file is read once, since it may be a pipe. */
#include "config/documents.h"

#include "config/source.h"

#define MAX_PRESET_DEPTH 8

struct reading {
    struct documents *documents;
    struct pool *pool;
    skopa_error *error;
};

static bool add(const struct reading *reading, struct document document)
{
    struct document *slot = SKOPA_ARRAY_PUSH(reading->documents);
    if (!slot)
        return skopa_fail_memory(reading->error);
    *slot = document;
    return true;
}

/* `preset` is the value of that key, or NULL. */
static bool add_preset(const struct reading *reading, const struct node *preset, int depth)
{
    if (!preset || preset->kind == NODE_NULL)
        return true;
    if (!node_expect(preset, NODE_TEXT, "preset", reading->error))
        return false;
    if (depth == MAX_PRESET_DEPTH)
        return place_fail(&preset->place, reading->error,
                          "presets name each other in a circle, or more than %d deep", depth);
    bool is_installed;
    const struct node *root =
        source_read(reading->pool, preset->text, &preset->place, &is_installed, reading->error);
    return root && add_preset(reading, node_find(root, "preset"), depth + 1) &&
           add(reading, (struct document){root, true, is_installed ? preset->text : NULL});
}

/* `preset`, from --set, takes the place of the preset that -c or the file names. */
static bool add_source(const struct reading *reading, const char *name, const struct node *preset)
{
    const struct place place = {.source = "-c"};
    bool is_installed;
    const struct node *root =
        source_read(reading->pool, name, &place, &is_installed, reading->error);
    if (!root || !add_preset(reading, preset ? preset : node_find(root, "preset"), 0))
        return false;
    return (preset && is_installed) ||
           add(reading, (struct document){root, is_installed, is_installed ? name : NULL});
}

bool documents_read(struct documents *documents, const struct config_request *request,
                    struct pool *pool, skopa_error *error)
{
    const struct reading reading = {documents, pool, error};
    struct node assignments = {.kind = NODE_LIST};
    const struct node *preset = NULL;
    for (const char *const *each = request->assignments; each && *each; each++) {
        struct node *root = source_read_assignment(pool, *each, error);
        if (!root)
            return false;
        node_append(&assignments, root);
        if (node_find(root, "preset"))
            preset = root->first;
    }
    bool good =
        add_source(&reading, request->source ? request->source : SOURCE_DEFAULT_PRESET, preset);
    for (const struct node *root = assignments.first; good && root; root = root->next)
        good = add(&reading, (struct document){.root = root});
    return good;
}

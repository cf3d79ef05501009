/* A preset wins over a file of the same name, which may well be the program; "./name" is a file. */
#include "config/source.h"

#include "base/suggest.h"
#include "base/trust.h"
#include "config/parse.h"
#include "config/path.h"
#include "config/syntax.h"
#include "loader/install.h"

#include <skopa/util/file.h>

#include <sys/stat.h>

static const char *preset_folder(struct pool *pool, skopa_error *error)
{
    char *folder = install_path(INSTALL_PRESETS, error);
    return folder ? pool_keep(pool, folder, error) : NULL;
}

const char **source_list_presets(struct pool *pool, skopa_error *error)
{
    const char *folder = preset_folder(pool, error);
    return folder ? path_list_names(pool, folder, ".yaml", error) : NULL;
}

const char *source_preset_path(struct pool *pool, const char *name, skopa_error *error)
{
    const char *folder = preset_folder(pool, error);
    return folder ? pool_printf(pool, error, "%s/%s.yaml", folder, name) : NULL;
}

const char *source_describe(struct pool *pool, const char *path, skopa_error *error)
{
    skopa_buffer content = {0};
    const char *description = NULL;
    if (skopa_file_read(path, PARSE_MAX_BYTES, &content, error)) {
        const char *line = strchrnul(skopa_buffer_text(&content), '#');
        line += strspn(line, "# ");
        description = pool_keep(pool, strndup(line, strcspn(line, "\r\n")), error);
    }
    skopa_buffer_free(&content);
    return description;
}

/* A pipe, or a descriptor's name such as /dev/stdin, has no folder of its own. */
static bool find_folder(struct pool *pool, const char *path, struct place *place,
                        skopa_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || strcmp(path, "/dev/stdin") == 0 ||
        strncmp(path, "/dev/fd/", 8) == 0)
        return true;
    size_t length = (size_t)(strrchr(path, '/') - path);
    place->folder = pool_keep(pool, strndup(path, length ? length : 1), error);
    return place->folder != NULL;
}

static struct node *parse_file(struct pool *pool, const char *path, const char *shown,
                               skopa_buffer *content, skopa_error *error)
{
    struct place start = {pool_printf(pool, error, "%s", shown), NULL, 1, 1};
    if (!start.source || !find_folder(pool, path, &start, error))
        return NULL;
    const char *text = skopa_buffer_text(content);
    if (content->size > 0)
        content->size = syntax_drop_idle_tabs(content->data, content->size);
    return parse_document(pool, text, content->size, &start, error);
}

struct node *source_read_file(struct pool *pool, const char *name, skopa_error *error)
{
    const char *path = path_resolve(pool, NULL, name, error);
    skopa_buffer content = {0};
    struct node *root = path && skopa_file_read(path, PARSE_MAX_BYTES, &content, error)
                            ? parse_file(pool, path, name, &content, error)
                            : NULL;
    skopa_buffer_free(&content);
    return root;
}

static struct node *expect_config(struct node *root, skopa_error *error)
{
    if (root && root->kind == NODE_NULL) {
        place_fail(&(struct place){root->place.source, NULL, 1, 1}, error, "this config is empty");
        skopa_advise(error, "To begin, write: preset: " SOURCE_DEFAULT_PRESET);
        return NULL;
    }
    return root && node_expect(root, NODE_MAP, "a config", error) ? root : NULL;
}

static void refuse_name(struct pool *pool, const char *name, skopa_error *error)
{
    const char **presets = source_list_presets(pool, error);
    if (!presets)
        return;
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "there is no preset or file '%.200s'", name);
    suggest_among(name, presets, "presets", error);
}

struct node *source_read(struct pool *pool, const char *name, const struct place *named_at,
                         bool *is_preset, skopa_error *error)
{
    bool is_word = !strchr(name, '/');
    const char *path = is_word ? source_preset_path(pool, name, error) : name;
    *is_preset = is_word && path && access(path, F_OK) == 0;
    if (path && !*is_preset)
        path = path_resolve(pool, named_at->folder, name, error);
    if (!path)
        return NULL;
    skopa_buffer content = {0};
    struct node *root = NULL;
    if (*name && skopa_file_read(path, PARSE_MAX_BYTES, &content, error)) {
        const char *shown = *is_preset || named_at->folder ? path : name;
        root = expect_config(parse_file(pool, path, shown, &content, error), error);
    } else {
        if (!*name || (is_word && error->code == SKOPA_ERROR_NOT_FOUND))
            refuse_name(pool, name, error);
        place_blame(named_at, NULL, error);
    }
    skopa_buffer_free(&content);
    return root;
}

static bool check_fragment(const struct node *root, skopa_error *error)
{
    for (const struct node *each = root->first; each; each = each->next) {
        if (strcmp(each->key, "collectors") != 0 && strcmp(each->key, "exporters") != 0)
            return place_fail(&each->key_place, error,
                              "a preset's fragment may have collectors and exporters, not '%.80s'",
                              each->key);
    }
    return true;
}

static struct node *read_fragment(struct pool *pool, const char *path, skopa_error *error)
{
    struct node *root = source_read_file(pool, path, error);
    if (root && node_expect(root, NODE_MAP, "a preset's fragment", error) &&
        check_fragment(root, error))
        return root;
    skopa_advise(error, "A plugin brought that file. Mend it, or remove it.");
    return NULL;
}

struct node *source_read_fragments(struct pool *pool, const char *preset, const char **folders,
                                   skopa_error *error)
{
    struct node *fragments =
        node_create(pool, NODE_MAP, NULL, &(struct place){.source = preset}, error);
    for (; fragments && *folders; folders++) {
        const char *folder = pool_printf(pool, error, "%s/presets/%s", *folders, preset);
        const char **names = folder ? path_list_names(pool, folder, ".yaml", error) : NULL;
        if (!names)
            return NULL;
        for (; *names; names++) {
            if (node_find(fragments, *names))
                continue;
            const char *path = pool_printf(pool, error, "%s/%s.yaml", folder, *names);
            struct node *root = path && trust_below(*folders, path, error)
                                    ? read_fragment(pool, path, error)
                                    : NULL;
            if (!root)
                return NULL;
            root->key = *names;
            node_append(fragments, root);
        }
    }
    return fragments;
}

/* A variable's name, or a key within a plugin's option, may have dots of its own. */
static struct node *nest(struct pool *pool, char *key, int dots_left, struct node *value,
                         skopa_error *error)
{
    char *dot = dots_left > 0 ? strchr(key, '.') : NULL;
    if (dot) {
        *dot = '\0';
        value = nest(pool, dot + 1, dots_left - 1, value, error);
    }
    struct node *map = value ? node_create(pool, NODE_MAP, NULL, &value->place, error) : NULL;
    if (map) {
        value->key = key;
        node_append(map, value);
    }
    return map;
}

struct node *source_read_assignment(struct pool *pool, const char *assignment, skopa_error *error)
{
    struct place place = {.source = pool_printf(pool, error, "--set %.200s", assignment)};
    char *key = place.source ? pool_printf(pool, error, "%s", assignment) : NULL;
    if (!key)
        return NULL;
    char *equals = strchr(key, '=');
    if (!equals) {
        place_fail(&place, error, "the value is missing");
        skopa_advise(error, "Write KEY=VALUE, as in --set collectors.PLUGIN.OPTION=VALUE");
        return NULL;
    }
    *equals = '\0';
    struct node *value = parse_value(pool, equals + 1, &place, error);
    return value ? nest(pool, key, strncmp(key, "env.", 4) == 0 ? 1 : 3, value, error) : NULL;
}

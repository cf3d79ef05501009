/* Building, merging and reading trees. */
#include "config/node.h"

#include <strings.h>

const char *place_describe(const struct place *place, struct pool *pool, skopa_error *error)
{
    if (place->line == 0)
        return place->source;
    return pool_printf(pool, error, "%s:%u:%u", place->source, place->line, place->column);
}

bool place_blame(const struct place *place, const char *subject, skopa_error *error)
{
    char position[32] = "";
    if (place->line > 0)
        (void)snprintf(position, sizeof position, ":%u:%u", place->line, place->column);
    skopa_error cause = *error;
    skopa_fail(error, cause.code, "%.400s%s: %.80s%s%s", place->source, position,
               subject ? subject : "", subject ? ": " : "", cause.what);
    /* The cause may quote a value of several lines. */
    for (char *each = error->what; *each; each++) {
        if ((unsigned char)*each < ' ')
            *each = ' ';
    }
    return skopa_advise(error, "%s", cause.remedy);
}

bool place_fail(const struct place *place, skopa_error *error, const char *format, ...)
{
    *error = (skopa_error){.code = SKOPA_ERROR_INVALID};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->what, sizeof error->what, format, arguments);
    va_end(arguments);
    return place_blame(place, NULL, error);
}

struct node *node_create(struct pool *pool, enum node_kind kind, const char *text,
                         const struct place *place, skopa_error *error)
{
    struct node *node = pool_allocate(pool, 1, sizeof *node, error);
    if (node)
        *node = (struct node){.kind = kind, .text = text, .place = *place, .key_place = *place};
    return node;
}

void node_append(struct node *parent, struct node *child)
{
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
}

struct node *node_find(const struct node *map, const char *key)
{
    struct node *member = map && map->kind == NODE_MAP ? map->first : NULL;
    while (member && strcmp(member->key, key) != 0)
        member = member->next;
    return member;
}

void node_merge(struct node *into, struct node *from)
{
    for (struct node *member = from->first, *next; member; member = next) {
        next = member->next;
        struct node *earlier = node_find(into, member->key);
        if (!earlier) {
            node_append(into, member);
        } else if (earlier->kind == NODE_MAP && member->kind == NODE_MAP && member->count > 0) {
            node_merge(earlier, member);
        } else {
            member->next = earlier->next;
            *earlier = *member;
        }
    }
}

bool node_expect(const struct node *node, enum node_kind kind, const char *subject,
                 skopa_error *error)
{
    static const char *const kinds[] = {[NODE_NULL] = "empty",
                                        [NODE_TEXT] = "a single value",
                                        [NODE_LIST] = "a list",
                                        [NODE_MAP] = "a map of 'key: value'"};
    if (node->kind == kind || node->kind == NODE_NULL)
        return true;
    place_fail(&node->place, error, "%.80s must be %s, not %s", subject, kinds[kind],
               kinds[node->kind]);
    if (kind == NODE_TEXT)
        return skopa_advise(error, "Put text in quotes if it holds ': ' or starts with [ or {.");
    if (node->text && strpbrk(node->text, ":="))
        skopa_advise(error, "After each key put a colon and a space.");
    return false;
}

bool text_to_bool(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off",
                                        "on",    "n",    "y",  "0",   "1"};
    for (size_t i = 0; text && i < sizeof words / sizeof words[0]; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

bool node_to_bool(const struct node *node, bool *value, skopa_error *error)
{
    return text_to_bool(node->text, value) ||
           place_fail(&node->place, error, "%s must be true or false", node->key);
}

struct node *node_add_part(struct pool *pool, struct node *list, const char *text,
                           skopa_error *error)
{
    if (list->count == NODE_MAX_PARTS) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "a list may have at most %d values", NODE_MAX_PARTS);
        place_blame(&list->place, NULL, error);
        return NULL;
    }
    struct node *part = node_create(pool, NODE_TEXT, text, &list->place, error);
    if (part)
        node_append(list, part);
    return part;
}

/* To YAML `- a, b` is one item, though `a, b` and `[a, b]` are two. */
static bool check_items(const struct node *list, skopa_error *error)
{
    for (const struct node *item = list->first; item; item = item->next) {
        if (!item->text || item->quoted || !strchr(item->text, ','))
            continue;
        place_fail(&item->place, error, "YAML makes one item of '%.80s'", item->text);
        return skopa_advise(error,
                            "Give each item a line and a dash of its own; or if the comma is "
                            "part of the item, put that in quotes.");
    }
    return true;
}

struct node *node_to_list(struct pool *pool, struct node *node, skopa_error *error)
{
    if (!node->text)
        return node_expect(node, NODE_LIST, node->key, error) && check_items(node, error) ? node
                                                                                          : NULL;
    struct node *list = node_create(pool, NODE_LIST, NULL, &node->place, error);
    for (const char *at = node->kind == NODE_TEXT ? node->text : ""; list;) {
        at += strspn(at, ", \t\n");
        size_t length = strcspn(at, ",\n");
        if (length == 0)
            break;
        while (at[length - 1] == ' ' || at[length - 1] == '\t')
            length--;
        const char *text = pool_keep(pool, strndup(at, length), error);
        if (!text || !node_add_part(pool, list, text, error))
            return NULL;
        if (node->folded && strchr(text, ' ')) {
            place_fail(&node->place, error, "YAML joins these lines, and makes one item of '%.80s'",
                       text);
            skopa_advise(error, "Start each item's line with a dash and a space.");
            return NULL;
        }
        at += length;
    }
    return list;
}

const char **node_to_texts(struct pool *pool, const struct node *node, const char *subject,
                           skopa_error *error)
{
    const char **texts = pool_allocate(pool, node->count + 1, sizeof *texts, error);
    size_t count = 0;
    for (const struct node *item = node->first; texts && item; item = item->next) {
        if (!node_expect(item, NODE_TEXT, subject, error))
            return NULL;
        texts[count++] = item->text;
    }
    return texts;
}

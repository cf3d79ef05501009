/* Builds the tree from libyaml's events. Its document API would read all of a file before any limit
 * could be applied, and lets an alias hold itself. */
#include "config/parse.h"

#include "config/scalar.h"
#include "config/syntax.h"

#include <skopa/util/map.h>

struct parser {
    yaml_parser_t yaml;
    yaml_event_t event;
    struct place place; /* of `event` */
    const char *bytes;
    size_t size;
    skopa_map anchors; /* names to finished nodes */
    size_t value_count;
    size_t text_size;
    struct pool *pool;
    skopa_error *error;
};

static bool advance(struct parser *parser)
{
    yaml_event_delete(&parser->event);
    if (!yaml_parser_parse(&parser->yaml, &parser->event))
        return syntax_explain(&parser->yaml, parser->bytes, parser->size, parser->place,
                              parser->error);
    if (parser->place.line > 0) {
        parser->place.line = (unsigned)parser->event.start_mark.line + 1;
        parser->place.column = (unsigned)parser->event.start_mark.column + 1;
    }
    return true;
}

static bool within(struct parser *parser, size_t amount, size_t limit, const char *things)
{
    if (amount <= limit)
        return true;
    skopa_fail(parser->error, SKOPA_ERROR_LIMIT, "a config may have at most %zu %s", limit, things);
    return place_blame(&parser->place, NULL, parser->error);
}

/* Those that node_to_list may split a text into, at most. */
static size_t count_values(const char *text)
{
    size_t count = 1;
    for (; text && (text = strpbrk(text, ",\n")); text++)
        count++;
    return count;
}

static struct node *create(struct parser *parser, enum node_kind kind, const char *text,
                           size_t depth)
{
    parser->text_size += text ? strlen(text) : 0;
    parser->value_count += count_values(text);
    if (!within(parser, depth, PARSE_MAX_DEPTH, "levels of nesting") ||
        !within(parser, parser->value_count, PARSE_MAX_VALUES, "values, with aliases expanded") ||
        !within(parser, parser->text_size, PARSE_MAX_BYTES, "bytes, with aliases expanded"))
        return NULL;
    return node_create(parser->pool, kind, text, &parser->place, parser->error);
}

static struct node *copy(struct parser *parser, const struct node *original, size_t depth)
{
    parser->text_size += original->key ? strlen(original->key) : 0;
    struct node *node = create(parser, original->kind, original->text, depth);
    if (!node)
        return NULL;
    *node = *original;
    node->first = node->last = NULL;
    node->count = 0;
    for (const struct node *each = original->first; each; each = each->next) {
        struct node *child = copy(parser, each, depth + 1);
        if (!child)
            return NULL;
        node_append(node, child);
    }
    return node;
}

static struct node *read_alias(struct parser *parser, size_t depth)
{
    const char *name = (const char *)parser->event.data.alias.anchor;
    struct node **anchored = skopa_map_get(&parser->anchors, name, strlen(name));
    if (anchored)
        return copy(parser, *anchored, depth);
    place_fail(&parser->place, parser->error, "no anchor &%s is complete before this alias", name);
    skopa_advise(parser->error, "If the value is text, put it in quotes.");
    return NULL;
}

static struct node *read_scalar(struct parser *parser, size_t depth)
{
    const char *tag = (const char *)parser->event.data.scalar.tag;
    size_t length = parser->event.data.scalar.length;
    char *text = pool_printf(parser->pool, parser->error, "%s", parser->event.data.scalar.value);
    if (!text)
        return NULL;
    if (tag && tag[0] == '!') {
        place_fail(&parser->place, parser->error, "YAML takes '%s' for a tag", tag);
        skopa_advise(parser->error, "If the value is text, put it in quotes.");
        return NULL;
    }
    if (strlen(text) != length ||
        (tag && strcmp(tag, SCALAR_BINARY) == 0 && !scalar_decode(text))) {
        place_fail(&parser->place, parser->error, "this value holds a zero byte, or bad base64");
        return NULL;
    }
    bool quoted = tag ? strcmp(tag, YAML_NULL_TAG) != 0
                      : parser->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (!quoted && !syntax_check_plain(text, &parser->place, parser->error))
        return NULL;
    struct node *node =
        create(parser, !quoted && scalar_is_null(text) ? NODE_NULL : NODE_TEXT, text, depth);
    if (node) {
        node->quoted = quoted;
        node->folded = !quoted && parser->event.end_mark.line > parser->event.start_mark.line;
    }
    return node;
}

static struct node *read_node(struct parser *parser, size_t depth);

static bool read_items(struct parser *parser, struct node *list, size_t depth)
{
    while (advance(parser)) {
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        struct node *item = read_node(parser, depth + 1);
        if (!item)
            return false;
        node_append(list, item);
    }
    return false;
}

/* `<<`: the map's own keys win, and then those of earlier maps in a list. */
static bool inherit(struct parser *parser, struct node *map, const struct node *from, size_t depth)
{
    if (from->kind != NODE_LIST && !node_expect(from, NODE_MAP, "the value of <<", parser->error))
        return false;
    for (const struct node *each = from->first; each; each = each->next) {
        if (from->kind == NODE_LIST) {
            if (!inherit(parser, map, each, depth))
                return false;
        } else if (!node_find(map, each->key)) {
            struct node *member = copy(parser, each, depth + 1);
            if (!member || !within(parser, map->count + 1, PARSE_MAX_KEYS, "keys in a map"))
                return false;
            node_append(map, member);
        }
    }
    return true;
}

static bool read_members(struct parser *parser, struct node *map, size_t depth)
{
    const struct node *inherited = NULL;
    while (advance(parser)) {
        if (parser->event.type == YAML_MAPPING_END_EVENT)
            return !inherited || inherit(parser, map, inherited, depth);
        const struct node *key = read_node(parser, depth + 1);
        if (!key || !node_expect(key, NODE_TEXT, "a key", parser->error) ||
            !within(parser, map->count + 1, PARSE_MAX_KEYS, "keys in a map"))
            return false;
        bool merges = !key->quoted && strcmp(key->text, "<<") == 0;
        const struct node *earlier = merges ? inherited : node_find(map, key->text);
        if (earlier) {
            place_fail(&key->place, parser->error, "the key '%.80s' is given twice", key->text);
            if (earlier->key_place.line > 0)
                skopa_advise(parser->error, "The first is on line %u.", earlier->key_place.line);
            return skopa_advise(parser->error, "Join the two, or remove one.");
        }
        struct node *value = advance(parser) ? read_node(parser, depth + 1) : NULL;
        if (!value)
            return false;
        value->key = key->text;
        value->key_place = key->place;
        if (merges)
            inherited = value;
        else
            node_append(map, value);
    }
    return false;
}

static bool remember(struct parser *parser, const char *anchor, struct node *node)
{
    struct node **slot = skopa_map_put(&parser->anchors, anchor, strlen(anchor), NULL);
    if (!slot)
        return skopa_fail_memory(parser->error);
    *slot = node;
    return true;
}

/* From the event that starts a node to the one that ends it. */
static struct node *read_node(struct parser *parser, size_t depth)
{
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(parser, depth);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
                              : is_list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
    const char *anchor = name ? pool_printf(parser->pool, parser->error, "%s", name) : NULL;
    if (name && !anchor)
        return NULL;
    struct node *node = is_scalar ? read_scalar(parser, depth)
                                  : create(parser, is_list ? NODE_LIST : NODE_MAP, NULL, depth);
    if (!node || (!is_scalar && !(is_list ? read_items : read_members)(parser, node, depth)))
        return NULL;
    return !anchor || remember(parser, anchor, node) ? node : NULL;
}

/* A stray `---` makes an empty document, which does no harm. */
static struct node *read_stream(struct parser *parser)
{
    struct node *root = create(parser, NODE_NULL, "", 0);
    while (root && advance(parser)) {
        if (parser->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct place start = parser->place;
        struct node *document = advance(parser) ? read_node(parser, 0) : NULL;
        if (!document || root->kind == NODE_NULL) {
            root = document;
        } else if (document->kind != NODE_NULL) {
            place_fail(&start, parser->error, "a second YAML document starts here");
            skopa_advise(parser->error, "A config is one document. Remove the '---' line.");
            break;
        }
    }
    return NULL;
}

struct node *parse_document(struct pool *pool, const char *bytes, size_t size,
                            const struct place *start, skopa_error *error)
{
    struct parser parser = {.place = *start,
                            .bytes = bytes,
                            .size = size,
                            .anchors.value_size = sizeof(struct node *),
                            .pool = pool,
                            .error = error};
    if (!syntax_check_directives(bytes, size, *start, error))
        return NULL;
    if (!yaml_parser_initialize(&parser.yaml)) {
        skopa_fail_memory(error);
        return NULL;
    }
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)bytes, size);
    struct node *root = read_stream(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    skopa_map_free(&parser.anchors);
    return root;
}

struct node *parse_value(struct pool *pool, const char *text, const struct place *place,
                         skopa_error *error)
{
    if (text[0] && strchr("[{\"'", text[0]))
        return parse_document(pool, text, strlen(text), place, error);
    const char *kept = pool_printf(pool, error, "%s", text);
    enum node_kind kind = text[0] && scalar_is_null(text) ? NODE_NULL : NODE_TEXT;
    return kept ? node_create(pool, kind, kept, place, error) : NULL;
}

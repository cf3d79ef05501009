/* A tree of values as a person wrote them, each knowing its place. A scalar is only ever its text:
 * whoever reads it decides whether `no` or `1.10` is a word, a truth or a number. */
#ifndef CONFIG_NODE_H
#define CONFIG_NODE_H

#include "base/pool.h"

struct place {
    const char *source; /* a file's name, or an argument: "--set a=b" */
    const char *folder; /* where relative paths start; NULL for the working directory */
    unsigned line;      /* from 1; 0 in an argument */
    unsigned column;
};

#define NODE_MAX_PARTS 200000 /* that one text may be split into */

enum node_kind { NODE_NULL, NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    bool quoted;
    bool folded;      /* unquoted and on several lines, which YAML has joined with spaces */
    const char *text; /* NULL in a list or map; a null has the text that spelt it */
    struct place place;
    const char *key; /* of a map's member */
    struct place key_place;
    size_t count;
    struct node *first;
    struct node *last;
    struct node *next;
};

/* "profile.yaml:3:5" */
const char *place_describe(const struct place *place, struct pool *pool, skopa_error *error);

/* Puts the place, and `subject` unless it is NULL, before the error's cause. Returns false. */
bool place_blame(const struct place *place, const char *subject, skopa_error *error);

/* skopa_fail for wrong input at a place. */
SKOPA_PRINTF(3, 4)
bool place_fail(const struct place *place, skopa_error *error, const char *format, ...);

/* Borrows `text`. */
struct node *node_create(struct pool *pool, enum node_kind kind, const char *text,
                         const struct place *place, skopa_error *error);
void node_append(struct node *parent, struct node *child);
struct node *node_find(const struct node *map, const char *key);

/* Moves the members of `from` into `into`. Maps merge; any other value replaces the earlier one. */
void node_merge(struct node *into, struct node *from);

/* Fails, saying what `subject` must be instead, unless the node is of that kind. A null passes for
 * an empty map, or for its own text. */
bool node_expect(const struct node *node, enum node_kind kind, const char *subject,
                 skopa_error *error);

/* Whether `text` is one of true, yes, on, 1 and their opposites, in any letter case. */
bool text_to_bool(const char *text, bool *value);
bool node_to_bool(const struct node *node, bool *value, skopa_error *error);

/* Adds `text`, which it borrows, to the list that another text is being split into. */
struct node *node_add_part(struct pool *pool, struct node *list, const char *text,
                           skopa_error *error);

/* The node itself if it is a list, or else a list of its text's parts between commas. */
struct node *node_to_list(struct pool *pool, struct node *node, skopa_error *error);

/* The texts of a list's items or of a map's values, ending with NULL. */
const char **node_to_texts(struct pool *pool, const struct node *node, const char *subject,
                           skopa_error *error);

#endif

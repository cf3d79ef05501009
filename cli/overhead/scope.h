/* An environment, and the texts of the file with its variables put in: $NAME, ${NAME} and
 * ${NAME:-DEFAULT}. $$ is one $, and any other $ stays. What these give lives as long as the scope.
 */
#ifndef OVERHEAD_SCOPE_H
#define OVERHEAD_SCOPE_H

#include "launch/environment.h"
#include "suite.h"

typedef SKOPA_ARRAY(const char *) word_list;

struct scope {
    struct environment environment;
    word_list changes; /* by scope_apply, in order: "NAME=value", or "NAME" for a removal */
    struct pool pool;
    skopa_error *error; /* which every failure fills */
};

/* skopa's own environment, with SKOPA_HERE. Free the scope even when this fails. */
bool scope_init(struct scope *scope, const struct suite *suite, skopa_error *error);
void scope_free(struct scope *scope);

const char *scope_get(const struct scope *scope, const char *name);
bool scope_set(struct scope *scope, const char *name, const char *value);

/* The entry's `env` in order, and then its `unset`. */
bool scope_apply(struct scope *scope, const struct entry *entry);

const char *scope_text(struct scope *scope, const struct node *node);
/* Absolute; a relative one starts at the file's folder. */
const char *scope_path(struct scope *scope, const struct node *node);

/* `word` is NULL after a failure, which this passes on. */
bool scope_add_word(struct scope *scope, word_list *words, const char *word);
/* A variable's value is never split into words. `command` may be NULL. */
bool scope_add_command(struct scope *scope, word_list *words, const struct node *command);

#endif

/* The file of `skopa overhead`: programs, and the modes to run them in. Reading it checks its shape
 * alone. Variables are substituted, and files looked for, by plan.c. */
#ifndef OVERHEAD_SUITE_H
#define OVERHEAD_SUITE_H

#include "config/node.h"

#define SUITE_BARE "bare"
#define SUITE_DEFAULT_DATABASE "overhead.sqlite"

/* A program or a mode. Each node is the value of the key of that name, or NULL. */
struct entry {
    const char *label;
    const struct node *command;
    const struct node *env;
    const struct node *unset; /* a list */
    /* A program's. */
    const struct node *launcher;
    const struct node *input; /* stdin */
    /* A mode's. */
    const struct node *skopa;
    const struct node *options;
    const struct node *after;
    const struct node *samples;
    const struct node *lost;
    bool splits;
};

struct entries {
    struct entry *items;
    size_t count;
};

struct suite {
    struct entries programs;
    struct entries modes; /* the first is bare */
    const char *folder;   /* the file's, or else the working directory */
    const struct node *database;
    const struct node *scratch;
    unsigned warmups;
    unsigned repeats;
    uint64_t timeout; /* nanoseconds; 0 for none */
    struct pool pool;
};

/* Free the suite even when this fails. */
bool suite_load(struct suite *suite, const char *path, skopa_error *error);
void suite_free(struct suite *suite);

/* A number of rounds, which is at least `least`. */
bool suite_parse_rounds(const char *text, unsigned least, unsigned *rounds, skopa_error *error);

const struct entry *suite_find(const struct entries *entries, const char *label);

#endif

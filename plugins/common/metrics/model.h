/* What skopa knows of one kind of core: the events, metrics and sets that its file defines, with
 * those of the files that it includes. docs/collectors/metrics.md has the format. */
#ifndef METRICS_MODEL_H
#define METRICS_MODEL_H

#include "common/counting/order.h"

enum definition_kind {
    DEFINITION_EVENT,
    DEFINITION_METRIC,
    DEFINITION_TERM, /* a constant, or a part that formulas share */
    DEFINITION_SET
};

/* Any text but the name may be NULL. */
struct definition {
    enum definition_kind kind;
    const char *name;
    const char *description;
    const char *file; /* where the formula stands; NULL for the config */
    unsigned line;

    uint64_t code; /* of an event */
    enum event_proof proof;

    const char *formula; /* of a metric or a term */
    const char *reason;  /* why a metric has none */
    const char *unit;
    const char *section;
    const char *parent;
    double minimum, maximum; /* or NaN */
};

struct membership {
    size_t set, metric; /* indexes of definitions */
};

/* All zero is an empty one. */
struct model {
    SKOPA_ARRAY(struct definition) definitions; /* in the order of first mention */
    SKOPA_ARRAY(struct membership) memberships;
    SKOPA_ARRAY(char *) paths; /* of the files that have been read */
    SKOPA_ARRAY(char *) texts; /* their contents, into which the definitions point */
};

/* Each adds to the model, and a later definition of a name replaces the earlier. `folder` holds the
 * installed files; the one that names every metric is always read first. */
bool model_read_core(struct model *model, const char *folder, const char *core, skopa_error *error);
bool model_read_file(struct model *model, const char *folder, const char *path, skopa_error *error);

void model_free(struct model *model);

/* The folder of the installed files, to free(). */
char *model_find_folder(skopa_error *error);

/* In any letter case. NULL if there is none. Defining another moves it. */
struct definition *model_find(const struct model *model, const char *name);

/* Makes `name` a blank definition, in its old place if it has one. It borrows the name. */
struct definition *model_define(struct model *model, enum definition_kind kind, const char *name,
                                skopa_error *error);

bool model_set_has(const struct model *model, const struct definition *set,
                   const struct definition *metric);

/* The nearest of the names that it is shown, for "did you mean". */
struct nearest {
    const char *typed;
    char name[80]; /* empty while none is near */
    size_t distance;
};

/* `nearest` is a struct nearest, so that this can be a visitor. */
void nearest_consider(void *nearest, const char *known);
/* `kinds` has a bit for each definition_kind. */
void nearest_consider_model(struct nearest *nearest, const struct model *model, unsigned kinds);
/* Returns false. */
bool nearest_advise(const struct nearest *nearest, skopa_error *error);

/* Puts "PLACE: " before the cause. Returns false. */
SKOPA_PRINTF(2, 3)
bool fail_at(skopa_error *error, const char *format, ...);

#endif

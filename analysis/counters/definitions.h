/* The groups and metrics that a run declared, from counter_groups and metric_formulas.
 *
 * All text belongs to the catalog, and is NULL where the record has none. Records of different
 * streams come in any order, so counts may arrive before their group is known. */
#ifndef ANALYSIS_DEFINITIONS_H
#define ANALYSIS_DEFINITIONS_H

#include "compare.h"

#include <skopa/catalog.h>
#include <skopa/metrics.h>
#include <skopa/util/formula.h>
#include <skopa/util/map.h>

/* Each event and metric is looked for in every group, so the time that estimates take is bounded by
 * leaving out those past the limits. That of the groups holds for their ids. */
#define MOST_COUNTER_GROUPS 2048
#define MOST_COUNTER_EVENTS 4096
#define MOST_COUNTER_METRICS 4096

struct group_definition {
    uint64_t id;
    const char *core;
    uint64_t round_ns;
    const char *names[SKOPA_MAX_GROUP]; /* by position */
};

struct metric_definition {
    const char *name; /* never NULL */
    const char *core;
    const char *formula;
    const char *unit;
    double minimum; /* NaN if there is none */
    double maximum;
    const char *section;
    const char *parent;
    const char *description;
    const char *reason; /* why this machine cannot give it */
};

struct definitions {
    const skopa_catalog *catalog;
    skopa_map groups;  /* by id */
    skopa_map metrics; /* by name and core, in the order of reports */
    bool is_job;
    bool groups_differ; /* two ranks mean different groups by one id */
    bool is_cut;        /* a limit left something out */
};

struct definitions definitions_make(const skopa_catalog *catalog);
void definitions_free(struct definitions *definitions);

/* False when out of memory. */
bool definitions_add_member(struct definitions *definitions, const skopa_record *record);
bool definitions_add_metric(struct definitions *definitions, const skopa_record *record);

/* The results are valid until the next record is added. */
size_t definitions_group_count(const struct definitions *definitions);
const struct group_definition *definitions_group(const struct definitions *definitions,
                                                 size_t index);
/* NULL if it was not declared. */
const struct group_definition *definitions_find_group(const struct definitions *definitions,
                                                      uint64_t id);
size_t definitions_metric_count(const struct definitions *definitions);
const struct metric_definition *definitions_metric(const struct definitions *definitions,
                                                   size_t index);

/* The position of the event with that name in any letter case, or -1. */
int group_position(const struct group_definition *group, skopa_formula_name name);

/* A string field of a record; NULL if it is empty. */
const char *definitions_text(const skopa_catalog *catalog, skopa_value value);

static inline skopa_formula_name formula_name_of(const char *text)
{
    return (skopa_formula_name){text, strlen(text)};
}

#endif

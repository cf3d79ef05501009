/* The hardware counters and metrics that are defined for each architecture, and the passes in which
 * those that were asked for are read. */
#ifndef AMD_GPU_COUNTER_PLAN_H
#define AMD_GPU_COUNTER_PLAN_H

#include "common/metrics/model.h"
#include "protocol.h"

#include <skopa/collector.h>
#include <skopa/util/buffer.h>

enum { ARCHITECTURE_COUNT = 3 };

/* Ends with NULL. */
extern const char *const counter_architectures[ARCHITECTURE_COUNT + 1];

struct planned_pass {
    struct pass_plan plan;
    const char *names[PASS_CAPACITY];
};

/* All zero is an empty one. */
struct counter_plans {
    struct model models[ARCHITECTURE_COUNT];
    SKOPA_ARRAY(const char *) names; /* those asked for, each once, spelt as they are defined */
    SKOPA_ARRAY(struct planned_pass) passes;
};

/* Reads the definitions. */
bool plans_open(struct counter_plans *plans, skopa_error *error);
void plans_free(struct counter_plans *plans);

/* Fails for a name that no architecture has. */
bool plans_request(struct counter_plans *plans, const skopa_setting *counters, skopa_error *error);

/* NULL, with the reason, for an architecture that has no definitions. */
const struct model *plans_model(const struct counter_plans *plans, const char *architecture,
                                skopa_error *why);

/* A counter or a metric, in any letter case. NULL if there is none. */
const struct definition *plans_find(const struct model *model, const char *name);

/* The counters that a definition needs: a counter itself, or those in a metric's formula. */
struct needs {
    const struct definition *items[PASS_CAPACITY];
    size_t count;
};

/* False, with the reason, if this architecture cannot have it. `definition` may be NULL. */
bool plans_needs(const struct model *model, const struct definition *definition,
                 struct needs *needs, skopa_error *why);

/* Appends a metric's formula with that number for `compute_units`. */
void plans_write_formula(const struct definition *metric, uint32_t compute_units,
                         skopa_buffer *text);

#endif

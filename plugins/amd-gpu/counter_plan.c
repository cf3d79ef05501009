/* The definitions are files in the format of the CPUs' metrics. A counter's block is the start of
 * its name, and what is known of a block is in terms called BLOCK.FACT. */
#include "counter_plan.h"

#include <skopa/util/formula.h>

#include <inttypes.h>

#define COMPUTE_UNITS "compute_units"

const char *const counter_architectures[] = {"gfx908", "gfx90a", "gfx942", NULL};

bool plans_open(struct counter_plans *plans, skopa_error *error)
{
    char *parent = model_find_folder(error);
    if (!parent)
        return false;
    skopa_buffer folder = {0};
    skopa_buffer_printf(&folder, "%s/amd-gpu", parent);
    bool good = !folder.failed || skopa_fail_memory(error);
    for (size_t i = 0; good && i < ARCHITECTURE_COUNT; i++)
        good = model_read_core(&plans->models[i], skopa_buffer_text(&folder),
                               counter_architectures[i], error);
    skopa_buffer_free(&folder);
    free(parent);
    return good;
}

void plans_free(struct counter_plans *plans)
{
    for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
        model_free(&plans->models[i]);
    SKOPA_ARRAY_FREE(&plans->names);
    SKOPA_ARRAY_FREE(&plans->passes);
}

const struct model *plans_model(const struct counter_plans *plans, const char *architecture,
                                skopa_error *why)
{
    for (size_t i = 0; i < ARCHITECTURE_COUNT; i++) {
        if (strcmp(architecture, counter_architectures[i]) == 0)
            return &plans->models[i];
    }
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "skopa knows no hardware counters of %s",
               architecture);
    skopa_advise(why, "It knows those of gfx908 (MI100), gfx90a (MI200) and gfx942 (MI300).");
    return NULL;
}

const struct definition *plans_find(const struct model *model, const char *name)
{
    const struct definition *found = model_find(model, name);
    return found && (found->kind == DEFINITION_EVENT || found->kind == DEFINITION_METRIC) ? found
                                                                                          : NULL;
}

bool plans_needs(const struct model *model, const struct definition *definition,
                 struct needs *needs, skopa_error *why)
{
    needs->count = 0;
    if (definition && definition->kind == DEFINITION_EVENT) {
        needs->items[needs->count++] = definition;
        return true;
    }
    if (!definition || !definition->formula)
        return skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s",
                          definition && definition->reason ? definition->reason
                                                           : "it is not defined for this GPU");
    skopa_formula formula;
    if (!skopa_formula_parse(definition->formula, &formula, why))
        return false;
    for (size_t i = 0; i < formula.name_count; i++) {
        char name[80];
        (void)snprintf(name, sizeof name, "%.*s", (int)formula.names[i].length,
                       formula.names[i].text);
        if (strcmp(name, COMPUTE_UNITS) == 0)
            continue;
        const struct definition *counter = model_find(model, name);
        if (!counter || counter->kind != DEFINITION_EVENT || needs->count == PASS_CAPACITY)
            return skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "this GPU has no counter %s", name);
        needs->items[needs->count++] = counter;
    }
    return true;
}

void plans_write_formula(const struct definition *metric, uint32_t compute_units,
                         skopa_buffer *text)
{
    const char *rest = metric->formula;
    for (const char *at; (at = strstr(rest, COMPUTE_UNITS)); rest = at + strlen(COMPUTE_UNITS))
        skopa_buffer_printf(text, "%.*s%" PRIu32, (int)(at - rest), rest, compute_units);
    skopa_buffer_add_text(text, rest);
}

static unsigned long block_fact(const struct model *model, const char *block, const char *fact)
{
    char name[80];
    (void)snprintf(name, sizeof name, "%s.%s", block, fact);
    const struct definition *term = model_find(model, name);
    return term && term->formula ? strtoul(term->formula, NULL, 10) : 0;
}

/* False if its block has no register left. */
static bool place_counter(struct planned_pass *pass, const struct model *model,
                          const struct definition *counter)
{
    struct counter_plan added = {.event = (uint32_t)counter->code};
    (void)snprintf(added.block, sizeof added.block, "%.*s", (int)strcspn(counter->name, "_"),
                   counter->name);
    added.takes_maximum = block_fact(model, added.block, "takes_maximum") != 0;
    size_t used = 0;
    for (size_t i = 0; i < pass->plan.count; i++) {
        if (pass->names[i] == counter->name)
            return true;
        used += strcmp(pass->plan.counters[i].block, added.block) == 0;
    }
    if (pass->plan.count == PASS_CAPACITY || used >= block_fact(model, added.block, "registers"))
        return false;
    pass->names[pass->plan.count] = counter->name;
    pass->plan.counters[pass->plan.count++] = added;
    return true;
}

/* All of them, or none. */
static bool place(struct planned_pass *pass, const struct model *model, const struct needs *needs)
{
    struct planned_pass tried = *pass;
    for (size_t i = 0; i < needs->count; i++) {
        if (!place_counter(&tried, model, needs->items[i]))
            return false;
    }
    *pass = tried;
    return true;
}

/* In the first pass of this architecture that has room. */
static bool plan(struct counter_plans *plans, size_t architecture, const char *name,
                 enum definition_kind kind, skopa_error *error)
{
    const struct model *model = &plans->models[architecture];
    const char *known_as = counter_architectures[architecture];
    const struct definition *definition = plans_find(model, name);
    struct needs needs;
    skopa_error told_later;
    if (!definition || definition->kind != kind ||
        !plans_needs(model, definition, &needs, &told_later))
        return true;
    for (size_t i = 0; i < plans->passes.count; i++) {
        struct planned_pass *pass = &plans->passes.items[i];
        if (strcmp(pass->plan.architecture, known_as) == 0 && place(pass, model, &needs))
            return true;
    }
    struct planned_pass *pass = SKOPA_ARRAY_PUSH(&plans->passes);
    if (!pass)
        return skopa_fail_memory(error);
    (void)snprintf(pass->plan.architecture, sizeof pass->plan.architecture, "%s", known_as);
    return place(pass, model, &needs) ||
           skopa_fail(error, SKOPA_ERROR_LIMIT, "counters: %s does not fit in one pass on %s", name,
                      known_as);
}

/* What rocprofiler calls `typed`: a metric, or COUNTER_sum. NULL if it is neither. */
static const struct definition *find_by_amds_name(const struct model *model, const char *typed)
{
    char name[80];
    (void)snprintf(name, sizeof name, "(%s)", typed);
    for (size_t i = 0; i < model->definitions.count; i++) {
        const struct definition *metric = &model->definitions.items[i];
        if (metric->description && strcasestr(metric->description, name))
            return metric;
    }
    const char *suffix = strcasestr(typed, "_sum");
    (void)snprintf(name, sizeof name, "%.*s", suffix ? (int)(suffix - typed) : 0, typed);
    return plans_find(model, name);
}

static bool refuse_name(const struct counter_plans *plans, const char *typed, skopa_error *error)
{
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < ARCHITECTURE_COUNT; i++)
        nearest_consider_model(&nearest, &plans->models[i],
                               1U << DEFINITION_EVENT | 1U << DEFINITION_METRIC);
    for (size_t i = 0; i < ARCHITECTURE_COUNT; i++) {
        const struct definition *meant = find_by_amds_name(&plans->models[i], typed);
        if (meant)
            (void)snprintf(nearest.name, sizeof nearest.name, "%s", meant->name);
    }
    skopa_fail(error, SKOPA_ERROR_INVALID, "counters: unknown counter or metric '%.200s'", typed);
    nearest_advise(&nearest, error);
    return skopa_advise(error, "`skopa list events` and `skopa list metrics` show them all.");
}

static bool add_name(struct counter_plans *plans, const char *typed, skopa_error *error)
{
    const struct definition *found = NULL;
    for (size_t i = 0; !found && i < ARCHITECTURE_COUNT; i++)
        found = plans_find(&plans->models[i], typed);
    if (!found)
        return refuse_name(plans, typed, error);
    for (size_t i = 0; i < plans->names.count; i++) {
        if (plans->names.items[i] == found->name)
            return true;
    }
    const char **name = SKOPA_ARRAY_PUSH(&plans->names);
    if (!name)
        return skopa_fail_memory(error);
    *name = found->name;
    return true;
}

/* Metrics come first, since their counters must stay together. */
bool plans_request(struct counter_plans *plans, const skopa_setting *counters, skopa_error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < counters->count; i++)
        good = add_name(plans, counters->items[i], error);
    for (size_t architecture = 0; architecture < ARCHITECTURE_COUNT; architecture++) {
        for (size_t i = 0; good && i < plans->names.count; i++)
            good = plan(plans, architecture, plans->names.items[i], DEFINITION_METRIC, error);
        for (size_t i = 0; good && i < plans->names.count; i++)
            good = plan(plans, architecture, plans->names.items[i], DEFINITION_EVENT, error);
    }
    return good;
}

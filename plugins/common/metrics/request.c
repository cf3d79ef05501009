/* From a collector's options to what it counts. */
#include "common/metrics/request.h"

#include "common/event.h"

#include <skopa/util/formula.h>

#include <strings.h>

#define MAX_NAMES 256
#define BY_FUNCTION_SET "by_function"

static bool is_unknown(const struct kind *kind)
{
    return strcmp(kind->core, plugin_family.cores[0]) == 0;
}

/* Kinds that would share a name are told apart by their PMUs. */
static void name_core(struct request *request, size_t index)
{
    struct vocabulary *vocabulary = &request->parts[index].vocabulary;
    const char *file = vocabulary->file;
    const char *name = file ? strrchr(file, '/') + 1 : vocabulary->kind->core;
    bool is_shared = false;
    for (size_t i = 0; i < request->kinds.count; i++) {
        const struct vocabulary *other = &request->parts[i].vocabulary;
        is_shared |=
            i != index && other->file == file && (file || strcmp(other->kind->core, name) == 0);
    }
    int length = *name == '.' ? (int)strlen(name) : (int)strcspn(name, ".");
    (void)snprintf(vocabulary->core, sizeof vocabulary->core, "%.*s%s%.30s",
                   length < 32 ? length : 32, name, is_shared ? "/" : "",
                   is_shared ? vocabulary->kind->pmu : "");
}

bool request_open(struct request *request, const skopa_host *host, const char *core,
                  skopa_error *error)
{
    struct kinds *kinds = &request->kinds;
    if (core)
        *kinds = (struct kinds){.count = 1, .items[0] = {.core = core, .type = PERF_TYPE_RAW}};
    else if (!kinds_find(kinds, error) || !plugin_family.identify(kinds, error))
        return false;
    const skopa_setting *file = host->setting(host, "core_file");
    bool knows_all = true;
    for (size_t i = 0; i < kinds->count; i++)
        knows_all &= !is_unknown(&kinds->items[i]);
    for (size_t i = 0; i < kinds->count; i++) {
        bool takes_file = !core && file->present && (knows_all || is_unknown(&kinds->items[i]));
        request->parts[i].vocabulary = (struct vocabulary){&plugin_family, kinds, &kinds->items[i],
                                                           .file = takes_file ? file->text : NULL};
    }
    for (size_t i = 0; i < kinds->count; i++)
        name_core(request, i);
    return true;
}

void request_free(struct request *request)
{
    for (size_t i = 0; i < request->kinds.count; i++) {
        struct request_part *part = &request->parts[i];
        for (size_t text = 0; text < part->texts.count; text++)
            free(part->texts.items[text]);
        SKOPA_ARRAY_FREE(&part->texts);
        SKOPA_ARRAY_FREE(&part->metrics);
        SKOPA_ARRAY_FREE(&part->order_events);
        SKOPA_ARRAY_FREE(&part->events);
        vocabulary_free(&part->vocabulary);
    }
    SKOPA_ARRAY_FREE(&request->software);
    kinds_free(&request->kinds);
}

static bool add_event(struct request *request, struct request_part *part,
                      const struct encoding *event, skopa_error *error)
{
    return encodings_add(event_is_hardware(&event->attributes) ? &part->events : &request->software,
                         event, error);
}

static bool add_named_events(struct request *request, struct request_part *part,
                             const skopa_setting *names, skopa_error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        struct encoding event;
        if (!vocabulary_encode(&part->vocabulary, names->items[i], 0, &event, error) ||
            !add_event(request, part, &event, error))
            return false;
    }
    return true;
}

static const char *keep(struct request_part *part, const char *text)
{
    char **slot = SKOPA_ARRAY_PUSH(&part->texts);
    return slot ? *slot = strdup(text) : NULL;
}

static bool add_expansion(struct request *request, struct request_part *part,
                          struct expansion *expansion, struct order_metric metric,
                          skopa_error *error)
{
    if (expansion->reason[0])
        metric.reason = keep(part, expansion->reason);
    else
        metric.formula = keep(part, skopa_buffer_text(&expansion->formula));
    struct order_metric *slot = SKOPA_ARRAY_PUSH(&part->metrics);
    if (!slot || (!metric.reason && !metric.formula))
        return skopa_fail_memory(error);
    *slot = metric;
    for (size_t i = 0; metric.formula && i < expansion->events.count; i++) {
        if (!add_event(request, part, &expansion->events.items[i], error))
            return false;
    }
    return true;
}

static bool add_metric(struct request *request, struct request_part *part,
                       const struct definition *metric, bool is_by_function, skopa_error *error)
{
    for (size_t i = 0; i < part->metrics.count; i++) {
        if (part->metrics.items[i].name == metric->name) {
            part->metrics.items[i].is_by_function |= is_by_function;
            return true;
        }
    }
    const struct order_metric ordered = {.name = metric->name,
                                         .unit = metric->unit,
                                         .minimum = metric->minimum,
                                         .maximum = metric->maximum,
                                         .section = metric->section,
                                         .parent = metric->parent,
                                         .description = metric->description,
                                         .is_by_function = is_by_function};
    struct expansion expansion = {0};
    bool good = expansion_make(&expansion, &part->vocabulary, metric, &part->events, error) &&
                add_expansion(request, part, &expansion, ordered, error);
    expansion_free(&expansion);
    return good;
}

static bool refuse_metric(struct vocabulary *vocabulary, const char *name, skopa_error *error)
{
    struct encoding event;
    bool is_event = vocabulary_encode(vocabulary, name, 0, &event, error);
    struct nearest nearest = {.typed = name};
    nearest_consider_model(&nearest, &vocabulary->model,
                           1U << DEFINITION_METRIC | 1U << DEFINITION_SET);
    skopa_fail(error, SKOPA_ERROR_INVALID, "unknown metric '%.200s'", name);
    if (is_event)
        skopa_advise(error, "It is an event: name it under `events`.");
    else if (strpbrk(name, ", "))
        skopa_advise(error, "Give each as an item of its own: metrics: [ipc, branch_mpki]");
    else
        nearest_advise(&nearest, error);
    return skopa_advise(error, "See the metrics and their sets with: skopa list metrics");
}

/* Few groups can be sampled: those of a set's chief metrics, and of any that the user names. */
static bool add_named_metric(struct request *request, struct request_part *part, const char *name,
                             skopa_error *error)
{
    if (!vocabulary_load(&part->vocabulary, error))
        return false;
    const struct model *model = &part->vocabulary.model;
    const struct definition *named = model_find(model, name);
    if (named && named->kind == DEFINITION_METRIC)
        return add_metric(request, part, named, true, error);
    if (!named || named->kind != DEFINITION_SET)
        return refuse_metric(&part->vocabulary, name, error);
    const struct definition *chief = model_find(model, BY_FUNCTION_SET);
    for (size_t i = 0; i < model->definitions.count; i++) {
        const struct definition *metric = &model->definitions.items[i];
        if (metric->kind == DEFINITION_METRIC && model_set_has(model, named, metric) &&
            !add_metric(request, part, metric, model_set_has(model, chief, metric), error))
            return false;
    }
    return true;
}

static bool define_formula(struct model *model, const char *name, const char *text,
                           skopa_error *error)
{
    skopa_formula formula;
    struct encoding event;
    if (!skopa_formula_parse(text, &formula, error))
        return false;
    if (strlen(name) <= ENCODING_MAX_NAME && encoding_from_alias(name, &event)) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is already the name of an event", name);
        return skopa_advise(error, "Choose another name.");
    }
    struct definition *metric = model_define(model, DEFINITION_METRIC, name, error);
    if (metric)
        metric->formula = text;
    return metric != NULL;
}

/* To YAML they are two keys, and the later would silently replace the earlier. */
static bool check_unique(const char *const *names, size_t index, skopa_error *error)
{
    for (size_t i = 0; i < index; i++) {
        if (strcasecmp(names[i], names[index]) != 0)
            continue;
        skopa_fail(error, SKOPA_ERROR_INVALID,
                   "'%.80s' has one too, and letter case does not tell metrics apart", names[i]);
        return skopa_advise(error, "Rename one of the two.");
    }
    return true;
}

bool request_define_formulas(struct request_part *part, const skopa_host *host, skopa_error *error)
{
    const skopa_setting *formulas = host->setting(host, "formulas");
    if (formulas->count > 0 && !vocabulary_load(&part->vocabulary, error))
        return false;
    for (size_t i = 0; i < formulas->count; i++) {
        if (!check_unique(formulas->keys, i, error) ||
            !define_formula(&part->vocabulary.model, formulas->keys[i], formulas->items[i], error))
            return fail_at(error, "the formula of %s", formulas->keys[i]);
    }
    return true;
}

/* Every group begins with the cycles, so they are counted whether or not they were asked for. */
static bool put_cycles_first(struct request_part *part, skopa_error *error)
{
    encoding_list *events = &part->events;
    if (events->count == 0)
        return true;
    const struct definition *term = model_find(&part->vocabulary.model, "cycles");
    struct encoding cycles;
    if (!vocabulary_encode(&part->vocabulary,
                           term && term->kind == DEFINITION_TERM ? term->formula : "cycles", 0,
                           &cycles, error))
        return false;
    size_t index = 0;
    while (index < events->count && !encoding_is_same(&events->items[index], &cycles))
        index++;
    if (index < events->count)
        cycles = events->items[index];
    else if (!SKOPA_ARRAY_RESIZE(events, index + 1))
        return skopa_fail_memory(error);
    memmove(&events->items[1], &events->items[0], index * sizeof cycles);
    events->items[0] = cycles;
    return true;
}

struct order_event request_order_event(const struct encoding *event)
{
    return (struct order_event){.name = event->name,
                                .attributes = event->attributes,
                                .modes_chosen = event->modes_chosen,
                                .proof = event->proof,
                                .obstacle = event->obstacle[0] ? event->obstacle : NULL};
}

static bool write_order(const struct request *request, struct request_part *part,
                        struct order *order, skopa_error *error)
{
    if (part->events.count > ORDER_MAX_EVENTS) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "that takes %zu hardware events, and the most is %d",
                   part->events.count, ORDER_MAX_EVENTS);
        return skopa_advise(error, "Ask for fewer events and metrics.");
    }
    if (!SKOPA_ARRAY_RESIZE(&part->order_events, part->events.count))
        return skopa_fail_memory(error);
    for (size_t i = 0; i < part->events.count; i++)
        part->order_events.items[i] = request_order_event(&part->events.items[i]);
    *order = (struct order){.core = part->vocabulary.core,
                            .cpus = request->kinds.is_mixed ? &part->vocabulary.kind->cpus : NULL,
                            .events = part->order_events.items,
                            .event_count = part->order_events.count,
                            .metrics = part->metrics.items,
                            .metric_count = part->metrics.count};
    return true;
}

/* Gives how many names the config has. */
static bool count_names(const skopa_host *host, size_t *total, skopa_error *error)
{
    static const char *const options[] = {"events", "metrics", "formulas"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(options); i++) {
        size_t count = host->setting(host, options[i])->count;
        *total += count;
        if (count > MAX_NAMES) {
            skopa_fail(error, SKOPA_ERROR_INVALID, "%s has %zu names", options[i], count);
            return skopa_advise(error, "Name at most %d.", MAX_NAMES);
        }
    }
    if (*total > 0 || plugin_family.default_set)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "events has 0 names, and there are no metrics");
    return skopa_advise(error, "Name from 1 to %d of those in: skopa list events", MAX_NAMES);
}

bool request_read(struct request *request, const skopa_host *host, skopa_error *error)
{
    const skopa_setting *metrics = host->setting(host, "metrics");
    const skopa_setting *formulas = host->setting(host, "formulas");
    size_t total = 0;
    bool good = count_names(host, &total, error);
    for (size_t kind = 0; good && kind < request->kinds.count; kind++) {
        struct request_part *part = &request->parts[kind];
        good = request_define_formulas(part, host, error) &&
               add_named_events(request, part, host->setting(host, "events"), error) &&
               (total > 0 || add_named_metric(request, part, plugin_family.default_set, error));
        for (size_t i = 0; good && i < metrics->count; i++)
            good = add_named_metric(request, part, metrics->items[i], error);
        for (size_t i = 0; good && i < formulas->count; i++)
            good = add_named_metric(request, part, formulas->keys[i], error);
        good = good && put_cycles_first(part, error) &&
               write_order(request, part, &request->orders[kind], error);
    }
    return good;
}

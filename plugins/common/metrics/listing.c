/* Each event is really tried, as a run would try it; but not for a core that is only named. */
#include "common/metrics/listing.h"

#include "common/counting/trial.h"
#include "common/metrics/aliases.h"
#include "common/metrics/counter.h"
#include "common/metrics/request.h"

#include <inttypes.h>

struct listing {
    struct request request;
    struct request_part *part; /* that is being listed */
    bool is_here;
    skopa_event_visitor *visit_event;
    skopa_metric_visitor *visit_metric;
    skopa_core_visitor *visit_core;
    void *context;
};

/* Tries `count` copies of an event beside the cycles. `order` and `events` are its storage. */
static bool hold(const struct listing *listing, const struct encoding *event, size_t count,
                 struct order_event *events, struct order *order, struct trial *trial,
                 skopa_error *error)
{
    struct vocabulary *vocabulary = &listing->part->vocabulary;
    struct encoding cycles;
    if (!vocabulary_encode(vocabulary, "cycles", 0, &cycles, error))
        return false;
    events[0] = request_order_event(&cycles);
    events[0].name = "cycles";
    events[0].obstacle = NULL;
    for (size_t i = 1; i <= count; i++)
        events[i] = request_order_event(event);
    *order = (struct order){.core = vocabulary->core,
                            .cpus = vocabulary->kinds->is_mixed ? &vocabulary->kind->cpus : NULL,
                            .events = events,
                            .event_count = encoding_is_same(event, &cycles) ? 1 : count + 1};
    return trial_hold(trial, order) || skopa_fail_memory(error);
}

static bool counts(const struct listing *listing, const struct encoding *event, skopa_error *why)
{
    if (!listing->is_here)
        return true;
    if (!event_is_hardware(&event->attributes)) {
        struct counter counter;
        bool opens = counter_open(&counter, event, 0, why);
        counter_close(&counter);
        return opens;
    }
    struct order_event events[2];
    struct order order;
    struct trial trial;
    if (!hold(listing, event, 1, events, &order, &trial, why))
        return false;
    const struct trial_event *tried = &trial.events[order.event_count - 1];
    bool good = tried->verdict == VERDICT_COUNTS ||
                skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s", tried->reason);
    trial_free(&trial);
    return good;
}

static void list_event(void *context, const char *name, const char *description)
{
    const struct listing *listing = context;
    struct vocabulary *vocabulary = &listing->part->vocabulary;
    struct encoding event;
    skopa_error why;
    /* Some of the library's unit masks are valid only together with others. */
    if (!vocabulary_encode(vocabulary, name, 0, &event, &why))
        return;
    uint32_t type = event.attributes.type;
    bool is_hardware = event_is_hardware(&event.attributes);
    if (!is_hardware && listing->part != listing->request.parts)
        return;
    char code[24];
    (void)snprintf(code, sizeof code, "0x%" PRIx64, (uint64_t)event.attributes.config);
    const skopa_event_info info = {.size = sizeof info,
                                   .name = name,
                                   .description = description ? description : "",
                                   .reason = counts(listing, &event, &why) ? NULL : why.what,
                                   .core = is_hardware ? vocabulary->core : NULL,
                                   .code = type == vocabulary->kind->type ? code : NULL};
    listing->visit_event(listing->context, &info);
}

/* The family with a library is also the one that lists perf's aliases. */
static bool list_events_of_part(struct listing *listing, skopa_error *error)
{
    const struct library *library = listing->is_here ? plugin_family.library : NULL;
    const struct model *model = &listing->part->vocabulary.model;
    struct alias alias;
    for (size_t i = 0; plugin_family.library && aliases_get(i, &alias); i++)
        list_event(listing, alias.name, alias.description);
    for (size_t i = 0; i < model->definitions.count; i++) {
        const struct definition *event = &model->definitions.items[i];
        if (event->kind == DEFINITION_EVENT)
            list_event(listing, event->name, event->description);
    }
    return !library || library->visit_events(list_event, listing, error);
}

static void add_sets(skopa_buffer *text, const struct model *model, const struct definition *metric)
{
    for (size_t i = 0; i < model->definitions.count; i++) {
        const struct definition *set = &model->definitions.items[i];
        if (set->kind == DEFINITION_SET && model_set_has(model, set, metric))
            skopa_buffer_printf(text, "%s%s", text->size ? ", " : "", set->name);
    }
}

static bool list_metric(struct listing *listing, const struct definition *metric,
                        struct expansion *expansion, skopa_error *error)
{
    struct vocabulary *vocabulary = &listing->part->vocabulary;
    if (!expansion_make(expansion, vocabulary, metric, &(encoding_list){0}, error))
        return false;
    skopa_error why;
    const char *reason = expansion->reason[0] ? expansion->reason : NULL;
    skopa_buffer events = {0};
    skopa_buffer sets = {0};
    for (size_t i = 0; i < expansion->events.count; i++) {
        skopa_buffer_printf(&events, "%s%s", i ? ", " : "", expansion->events.items[i].name);
        if (!reason && !counts(listing, &expansion->events.items[i], &why))
            reason = why.what;
    }
    add_sets(&sets, &vocabulary->model, metric);
    const skopa_metric_info info = {
        .size = sizeof info,
        .name = metric->name,
        .description = metric->description,
        .reason = reason,
        .core = vocabulary->core,
        .events = skopa_buffer_text(&events),
        .formula = expansion->reason[0] ? NULL : skopa_buffer_text(&expansion->formula),
        .unit = metric->unit,
        .sets = skopa_buffer_text(&sets)};
    listing->visit_metric(listing->context, &info);
    bool good = (!events.failed && !sets.failed) || skopa_fail_memory(error);
    skopa_buffer_free(&events);
    skopa_buffer_free(&sets);
    return good;
}

static bool list_metrics_of_part(struct listing *listing, skopa_error *error)
{
    const struct model *model = &listing->part->vocabulary.model;
    bool good = true;
    for (size_t i = 0; good && i < model->definitions.count; i++) {
        struct expansion expansion = {0};
        good = model->definitions.items[i].kind != DEFINITION_METRIC ||
               list_metric(listing, &model->definitions.items[i], &expansion, error);
        expansion_free(&expansion);
    }
    return good;
}

/* The first group that the packer makes of many events is as large as any that runs. Instructions
 * would not do: some cores have a counter that counts only those. */
static bool list_core_of_part(struct listing *listing, skopa_error *error)
{
    struct vocabulary *vocabulary = &listing->part->vocabulary;
    struct encoding event;
    struct order_event events[SKOPA_MAX_GROUP];
    struct order order;
    struct trial trial;
    if (!vocabulary_encode(vocabulary, "branch-misses", 0, &event, error) ||
        !hold(listing, &event, SKOPA_MAX_GROUP - 1, events, &order, &trial, error))
        return false;
    struct packing packing;
    bool good = trial_pack(&trial, &packing) || skopa_fail_memory(error);
    size_t largest = 1;
    for (size_t i = 0; i < packing.groups.count; i++)
        largest = packing.groups.items[i].count > largest ? packing.groups.items[i].count : largest;
    const skopa_core_info info = {.size = sizeof info,
                                  .name = vocabulary->core,
                                  .counters = (uint32_t)largest - 1,
                                  .reason = trial.events[0].reason};
    if (good)
        listing->visit_core(listing->context, &info);
    SKOPA_ARRAY_FREE(&packing.groups);
    trial_free(&trial);
    return good;
}

/* On a processor of another family there is nothing to list. */
static bool list(struct listing *listing, const skopa_host *host, const char *core,
                 bool (*list_part)(struct listing *listing, skopa_error *error), skopa_error *error)
{
    struct request *request = &listing->request;
    listing->is_here = !core;
    bool is_open = request_open(request, host, core, error);
    bool good = is_open || error->code == SKOPA_ERROR_UNSUPPORTED;
    for (size_t i = 0; is_open && good && i < request->kinds.count; i++) {
        listing->part = &request->parts[i];
        good = vocabulary_load(&listing->part->vocabulary, error) &&
               request_define_formulas(listing->part, host, error) && list_part(listing, error);
    }
    request_free(request);
    return good;
}

static bool list_events(const skopa_host *host, const char *core, skopa_event_visitor *visit,
                        void *context, skopa_error *error)
{
    struct listing listing = {.visit_event = visit, .context = context};
    return list(&listing, host, core, list_events_of_part, error);
}

static bool list_metrics(const skopa_host *host, const char *core, skopa_metric_visitor *visit,
                         void *context, skopa_error *error)
{
    struct listing listing = {.visit_metric = visit, .context = context};
    return list(&listing, host, core, list_metrics_of_part, error);
}

static bool list_cores(const skopa_host *host, skopa_core_visitor *visit, void *context,
                       skopa_error *error)
{
    struct listing listing = {.visit_core = visit, .context = context};
    return list(&listing, host, NULL, list_core_of_part, error);
}

static const char *const *known_cores(void)
{
    return plugin_family.cores;
}

const skopa_events listing_extension = {sizeof(skopa_events), list_events, list_metrics, list_cores,
                                        known_cores};

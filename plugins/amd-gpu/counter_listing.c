/* Nothing is tried, since that would open the GPU. The run shows how it turned out. */
#include "counter_listing.h"

#include "counter_plan.h"
#include "devices.h"
#include "installation.h"

#include <inttypes.h>

struct listing {
    const struct model *model;
    const char *architecture;
    const char *obstacle; /* to all of them, or NULL */
    skopa_event_visitor *visit_event;
    skopa_metric_visitor *visit_metric;
    void *context;
};

static void list_event(const struct listing *listing, const struct definition *event)
{
    char code[24];
    (void)snprintf(code, sizeof code, "0x%" PRIx64, event->code);
    const skopa_event_info info = {.size = sizeof info,
                                   .name = event->name,
                                   .description = event->description,
                                   .reason = listing->obstacle,
                                   .core = listing->architecture,
                                   .code = code};
    listing->visit_event(listing->context, &info);
}

static void list_metric(const struct listing *listing, const struct definition *metric)
{
    struct needs needs;
    skopa_error why;
    bool is_defined = plans_needs(listing->model, metric, &needs, &why);
    skopa_buffer events = {0};
    for (size_t i = 0; i < needs.count; i++)
        skopa_buffer_printf(&events, "%s%s", i ? ", " : "", needs.items[i]->name);
    const skopa_metric_info info = {.size = sizeof info,
                                    .name = metric->name,
                                    .description = metric->description,
                                    .reason = is_defined ? listing->obstacle : why.what,
                                    .core = listing->architecture,
                                    .events = skopa_buffer_text(&events),
                                    .formula = metric->formula,
                                    .unit = metric->unit};
    listing->visit_metric(listing->context, &info);
    skopa_buffer_free(&events);
}

static bool list_architecture(struct listing *listing, const struct counter_plans *plans,
                              const char *architecture, skopa_error *why)
{
    listing->architecture = architecture;
    listing->model = plans_model(plans, architecture, why);
    for (size_t i = 0; listing->model && i < listing->model->definitions.count; i++) {
        const struct definition *definition = &listing->model->definitions.items[i];
        if (definition->kind == DEFINITION_EVENT && listing->visit_event)
            list_event(listing, definition);
        else if (definition->kind == DEFINITION_METRIC && listing->visit_metric)
            list_metric(listing, definition);
    }
    return listing->model != NULL;
}

static bool is_first_of_its_kind(const struct topology *gpus, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(gpus->gpus[i].architecture, gpus->gpus[index].architecture) == 0)
            return false;
    }
    return true;
}

/* False if no GPU here has any. */
static bool list_here(struct listing listing, const struct counter_plans *plans,
                      const skopa_host *host, skopa_error *why)
{
    skopa_error missing;
    char obstacle[sizeof missing.what + sizeof missing.remedy + 2];
    if (!installation_check_aqlprofile(host, &missing)) {
        (void)snprintf(obstacle, sizeof obstacle, "%s. %s", missing.what, missing.remedy);
        listing.obstacle = obstacle;
    }
    struct topology gpus;
    bool has_gpus = devices_find(&gpus, why) != SKOPA_UNAVAILABLE;
    bool has_any = false;
    for (size_t i = 0; has_gpus && i < gpus.count; i++) {
        if (is_first_of_its_kind(&gpus, i))
            has_any |= list_architecture(&listing, plans, gpus.gpus[i].architecture, why);
    }
    topology_free(&gpus);
    return has_any;
}

static bool list(struct listing listing, const skopa_host *host, const char *architecture,
                 skopa_error *error)
{
    struct counter_plans plans = {0};
    bool good = plans_open(&plans, error) &&
                (architecture ? list_architecture(&listing, &plans, architecture, error)
                              : list_here(listing, &plans, host, error));
    plans_free(&plans);
    return good;
}

static bool list_events(const skopa_host *host, const char *core, skopa_event_visitor *visit,
                        void *context, skopa_error *error)
{
    return list((struct listing){.visit_event = visit, .context = context}, host, core, error);
}

static bool list_metrics(const skopa_host *host, const char *core, skopa_metric_visitor *visit,
                         void *context, skopa_error *error)
{
    return list((struct listing){.visit_metric = visit, .context = context}, host, core, error);
}

static const char *const *known_cores(void)
{
    return counter_architectures;
}

const skopa_events counter_listing = {sizeof counter_listing, list_events, list_metrics, NULL,
                                      known_cores};

uint32_t counter_listing_probe(const skopa_host *host, skopa_error *why)
{
    const skopa_setting *counters = host->setting(host, "counters");
    if (counters->count == 0)
        return SKOPA_AVAILABLE;
    struct counter_plans plans = {0};
    uint32_t availability = SKOPA_AVAILABLE;
    if (!plans_open(&plans, why) || !plans_request(&plans, counters, why))
        availability = SKOPA_UNAVAILABLE;
    else if (!list_here((struct listing){0}, &plans, host, why) ||
             !installation_check_aqlprofile(host, why))
        availability = SKOPA_DEGRADED;
    plans_free(&plans);
    return availability;
}

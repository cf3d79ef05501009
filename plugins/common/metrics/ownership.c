/* Sharing a run with other collectors of counters. */
#include "common/metrics/ownership.h"

#include <skopa/ext/claims.h>
#include <skopa/util/formula.h>

static bool is_asked_for(const skopa_host *host)
{
    return host->setting(host, "events")->chosen || host->setting(host, "metrics")->count > 0 ||
           plugin_family.default_set;
}

/* A metric that no event of this core gives counts too, so that one collector reports it. */
static bool wants_pmu(const struct request *request)
{
    for (size_t i = 0; i < request->kinds.count; i++) {
        const struct order *order = &request->orders[i];
        for (size_t metric = 0; metric < order->metric_count; metric++) {
            if (order->metrics[metric].reason)
                return true;
        }
        if (order->event_count > 0)
            return true;
    }
    return false;
}

static uint32_t weigh(const struct request *request, const skopa_host *host, const char *resource)
{
    size_t prefix = strlen(SKOPA_RESOURCE_EVENT);
    if (strncmp(resource, SKOPA_RESOURCE_EVENT, prefix) == 0)
        return encodings_find(&request->software, resource + prefix) ? SKOPA_CLAIM_ESSENTIAL
                                                                     : SKOPA_CLAIM_NONE;
    if (strcmp(resource, SKOPA_RESOURCE_PMU) != 0 || !wants_pmu(request))
        return SKOPA_CLAIM_NONE;
    if (is_asked_for(host) || host->setting(host, "formulas")->count > 0)
        return SKOPA_CLAIM_ESSENTIAL;
    return request->kinds.has_pmu ? SKOPA_CLAIM_DEFAULT : SKOPA_CLAIM_NONE;
}

uint32_t ownership_claim(const skopa_host *host, const char *resource)
{
    struct request request = {0};
    skopa_error ignored; /* the probe tells it */
    uint32_t claim =
        request_open(&request, host, NULL, &ignored) && request_read(&request, host, &ignored)
            ? weigh(&request, host, resource)
            : SKOPA_CLAIM_NONE;
    request_free(&request);
    return claim;
}

static void yield_software(encoding_list *events, const skopa_host *host)
{
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++) {
        char resource[sizeof SKOPA_RESOURCE_EVENT + ENCODING_MAX_NAME];
        (void)snprintf(resource, sizeof resource, SKOPA_RESOURCE_EVENT "%s", events->items[i].name);
        if (!skopa_find_rival(host, resource))
            events->items[kept++] = events->items[i];
    }
    events->count = kept;
}

/* Formulas of software events need no PMU, and stay. */
static void yield_order(struct request_part *part, struct order *order)
{
    size_t kept = 0;
    for (size_t i = 0; i < part->metrics.count; i++) {
        const char *text = part->metrics.items[i].formula;
        skopa_formula formula;
        skopa_error ignored;
        bool stays = text && skopa_formula_parse(text, &formula, &ignored);
        for (size_t event = 0; stays && event < part->events.count; event++) {
            const char *name = part->events.items[event].name;
            for (size_t used = 0; used < formula.name_count; used++)
                stays &= !skopa_formula_name_is(formula.names[used], name, strlen(name));
        }
        if (stays)
            part->metrics.items[kept++] = part->metrics.items[i];
    }
    order->metric_count = part->metrics.count = kept;
    order->event_count = 0;
}

bool ownership_yield(struct request *request, const skopa_host *host, skopa_error *why)
{
    yield_software(&request->software, host);
    const char *rival = wants_pmu(request) ? skopa_find_rival(host, SKOPA_RESOURCE_PMU) : NULL;
    if (!rival)
        return true;
    for (size_t i = 0; i < request->kinds.count; i++)
        yield_order(&request->parts[i], &request->orders[i]);
    if (host->is_optional || (!is_asked_for(host) && host->setting(host, "formulas")->count == 0))
        return true;
    skopa_fail(
        why, SKOPA_ERROR_LIMIT,
        "its hardware events and metrics are left out: %s has the hardware counters in this run",
        rival);
    return skopa_advise(why, "Name them under %s, or drop that one: --set collectors.%s=off", rival,
                        rival);
}

/* Software events are read as they are, and hardware events go through the multiplexer. */
#include "common/metrics/collector.h"

#include "common/event.h"
#include "common/metrics/diagnosis.h"
#include "common/metrics/listing.h"
#include "common/metrics/ownership.h"
#include "common/metrics/readings.h"

#include <skopa/ext/claims.h>
#include <skopa/ext/selection.h>

struct collector {
    const skopa_host *host;
    struct request request;
    struct readings *readings;
    struct multiplexer *multiplexer;
};

/* What the probe of an optional collector says is not shown in a run. Once the processor is known
 * to be its own, it leaves the rest to `create`, whose failures and notices are. */
static uint32_t examine(struct request *request, const skopa_host *host, skopa_error *why)
{
    /* What serves in their place, wait4, tells nothing of a process that is no child. */
    if ((host->attached_pid && !event_check_access(why)) || !request_open(request, host, NULL, why))
        return SKOPA_UNAVAILABLE;
    if (host->is_optional && host->is_for_run)
        return SKOPA_AVAILABLE;
    if (!request_read(request, host, why))
        return SKOPA_UNAVAILABLE;
    skopa_error ignored; /* `create` tells it */
    (void)ownership_yield(request, host, &ignored);
    return diagnosis_make(request, why);
}

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    struct request request = {0};
    uint32_t answer = examine(&request, host, why);
    request_free(&request);
    return answer;
}

static void destroy(void *self)
{
    struct collector *collector = self;
    multiplexer_destroy(collector->multiplexer);
    readings_destroy(collector->readings);
    request_free(&collector->request);
    free(collector);
}

static bool set_up(struct collector *collector, const skopa_host *host, skopa_error *error)
{
    struct request *request = &collector->request;
    collector->host = host;
    if (!request_open(request, host, NULL, error) || !request_read(request, host, error))
        return false;
    skopa_error why;
    if (!ownership_yield(request, host, &why))
        host->notice(host, &why);
    if (host->is_optional && !diagnosis_check_cycles(request, &why)) {
        fail_at(&why, "the hardware events and metrics are missing");
        host->notice(host, &why);
    }
    collector->readings = readings_create(host, &request->software, error);
    if (collector->readings)
        collector->multiplexer =
            multiplexer_create(host, request->orders, request->kinds.count, error);
    return collector->multiplexer != NULL;
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct collector *collector = calloc(1, sizeof *collector);
    if (!collector) {
        skopa_fail_memory(error);
    } else if (!set_up(collector, host, error)) {
        destroy(collector);
        return NULL;
    }
    return collector;
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    struct collector *collector = self;
    readings_attach(collector->readings, target->pid);
    return multiplexer_attach(collector->multiplexer, target, error);
}

static bool start(void *self, skopa_error *error)
{
    struct collector *collector = self;
    readings_start(collector->readings);
    return multiplexer_start(collector->multiplexer, error);
}

static bool poll(void *self, skopa_error *error)
{
    struct collector *collector = self;
    return readings_poll(collector->readings, error) &&
           multiplexer_poll(collector->multiplexer, error);
}

static bool stop(void *self, skopa_error *error)
{
    struct collector *collector = self;
    bool good = readings_write(collector->readings, collector->host->now(collector->host), error);
    return multiplexer_stop(collector->multiplexer, error) && good;
}

static bool cut(void *self, uint64_t time, skopa_error *error)
{
    struct collector *collector = self;
    return multiplexer_cut(collector->multiplexer, time, error) &&
           readings_write(collector->readings, time, error);
}

const void *metrics_extension(const char *name)
{
    static const skopa_edges edges = {sizeof edges, cut};
    static const skopa_claims claims = {sizeof claims, ownership_claim};
    if (strcmp(name, SKOPA_EXT_EDGES) == 0)
        return &edges;
    if (strcmp(name, SKOPA_EXT_CLAIMS) == 0)
        return &claims;
    return strcmp(name, SKOPA_EXT_EVENTS) == 0 ? &listing_extension : NULL;
}

const skopa_collector metrics_collector = {
    .size = sizeof metrics_collector,
    .probe = probe,
    .create = create,
    .attach = attach,
    .start = start,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
    .flags = SKOPA_COLLECTOR_ATTACHES,
};

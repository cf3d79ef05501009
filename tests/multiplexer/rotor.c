/* A collector that has the multiplexer rotate software events, which every kernel has. The CPU
 * clock stands for the cycles, and the others all count page faults. They make three groups. */
#include "common/counting/multiplexer.h"
#include "common/event.h"

#include <skopa/ext/selection.h>
#include <skopa/metrics.h>

#define EVENT_COUNT (1 + 3 * (SKOPA_MAX_GROUP - 1))

static const skopa_option options[] = {MULTIPLEXER_OPTIONS};

static void *create(const skopa_host *host, skopa_error *error)
{
    static char names[EVENT_COUNT][24];
    static struct order_event events[EVENT_COUNT];
    static const struct order order = {"software", NULL, events, EVENT_COUNT, NULL, 0};
    for (int i = 0; i < EVENT_COUNT; i++) {
        (void)snprintf(names[i], sizeof names[i], i ? "faults_%d" : "clock_%d", i);
        events[i] = (struct order_event){
            .name = names[i],
            .attributes = event_attributes(PERF_TYPE_SOFTWARE, i ? PERF_COUNT_SW_PAGE_FAULTS
                                                                 : PERF_COUNT_SW_TASK_CLOCK),
            .proof = i == 1 ? PROOF_OCCURS : PROOF_NONE};
    }
    /* The kernel accepts this one, and never counts it on x86-64 or AArch64. */
    events[2].attributes.config = PERF_COUNT_SW_EMULATION_FAULTS;
    events[2].proof = PROOF_OCCURS;
    return multiplexer_create(host, &order, 1, error);
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    return multiplexer_attach(self, target, error);
}

static bool start(void *self, skopa_error *error)
{
    return multiplexer_start(self, error);
}

static bool poll(void *self, skopa_error *error)
{
    return multiplexer_poll(self, error);
}

static bool cut(void *self, uint64_t time, skopa_error *error)
{
    return multiplexer_cut(self, time, error);
}

static bool stop(void *self, skopa_error *error)
{
    return multiplexer_stop(self, error);
}

static void destroy(void *self)
{
    multiplexer_destroy(self);
}

static const void *extension(const char *name)
{
    static const skopa_edges edges = {sizeof edges, cut};
    return strcmp(name, SKOPA_EXT_EDGES) == 0 ? &edges : NULL;
}

static const skopa_collector collector = {.size = sizeof collector,
                                          .create = create,
                                          .attach = attach,
                                          .start = start,
                                          .poll = poll,
                                          .stop = stop,
                                          .destroy = destroy,
                                          .flags = SKOPA_COLLECTOR_ATTACHES};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = "rotor",
                                         .version = "1",
                                         .description = "Rotates software events",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         .collector = &collector,
                                         .extension = extension};

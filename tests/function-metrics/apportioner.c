/* A collector that has the multiplexer sample software events, which every kernel has. The CPU
 * clock stands for the cycles. */
#include "common/counting/multiplexer.h"
#include "common/event.h"

#include <math.h>

static const skopa_option options[] = {MULTIPLEXER_OPTIONS};

static void *create(const skopa_host *host, skopa_error *error)
{
    static struct order_event events[] = {{.name = "clock"}, {.name = "faults"}};
    static const struct order_metric metric = {.name = "fault_rate",
                                               .formula = "1e6 * faults / clock",
                                               .unit = "per ms",
                                               .maximum = NAN,
                                               .is_by_function = true};
    static const struct order order = {"software", NULL, events, 2, &metric, 1};
    events[0].attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    events[1].attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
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

static bool stop(void *self, skopa_error *error)
{
    return multiplexer_stop(self, error);
}

static void destroy(void *self)
{
    multiplexer_destroy(self);
}

static const skopa_collector collector = {.size = sizeof collector,
                                          .create = create,
                                          .attach = attach,
                                          .start = start,
                                          .poll = poll,
                                          .stop = stop,
                                          .destroy = destroy};

const skopa_plugin skopa_plugin_entry = {.size = sizeof(skopa_plugin),
                                         .abi_version = SKOPA_ABI_VERSION,
                                         .name = "apportioner",
                                         .version = "1",
                                         .description = "Samples software events",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         .collector = &collector};

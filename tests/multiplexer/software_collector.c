/* A collector that is the multiplexer and no more. Its events are software ones, which every kernel
 * has. The build names it, and links it with the file that makes its order. */
#include "software_collector.h"

#include <skopa/ext/selection.h>

static const skopa_option options[] = {MULTIPLEXER_OPTIONS};

static void *create(const skopa_host *host, skopa_error *error)
{
    return multiplexer_create(host, software_order(), 1, error);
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
                                         .name = COLLECTOR_NAME,
                                         .version = "1",
                                         .description = "Counts software events",
                                         .options = options,
                                         .option_count = SKOPA_COUNT_OF(options),
                                         .option_size = sizeof(skopa_option),
                                         .collector = &collector,
                                         .extension = extension};

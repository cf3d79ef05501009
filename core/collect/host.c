/* The skopa_host that one collector sees. */
#include "collect/host.h"

#include "base/clock.h"

static const struct host *host_of(const skopa_host *api)
{
    return (const struct host *)api;
}

static const void *find_extension(const skopa_host *api, const char *name)
{
    for (const struct host_extension *each = host_of(api)->extensions; each && each->name; each++) {
        if (strcmp(each->name, name) == 0)
            return each->table;
    }
    return NULL;
}

static const skopa_setting *find_setting(const skopa_host *api, const char *name)
{
    return settings_find(host_of(api)->settings, name);
}

static uint64_t now(const skopa_host *api)
{
    (void)api;
    return clock_now();
}

void host_init(struct host *host, const struct plugin *plugin, const struct settings *settings,
               const struct host_extension *extensions)
{
    *host = (struct host){.api = {.size = sizeof host->api,
                                  .extension = find_extension,
                                  .setting = find_setting,
                                  .now = now},
                          .plugin = plugin,
                          .settings = settings,
                          .extensions = extensions};
}

enum skopa_availability host_probe(const struct host *host, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_PLUGIN, "its probe gave no reason");
    const skopa_collector *collector = &host->plugin->collector;
    uint32_t answer = collector->probe ? collector->probe(&host->api, why) : SKOPA_AVAILABLE;
    return answer < SKOPA_UNAVAILABLE ? (enum skopa_availability)answer : SKOPA_UNAVAILABLE;
}

/* The skopa_host that one collector sees. */
#include "collect/host.h"

#include "base/clock.h"
#include "base/sized.h"
#include "collect/rivals.h"
#include "pipeline/pipeline.h"

#include <sys/epoll.h>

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
    if (strcmp(name, SKOPA_EXT_RIVALS) == 0)
        return host_of(api)->peers ? &rivals_extension : NULL;
    return strcmp(name, SKOPA_EXT_CHANNELS) == 0 ? &channels_extension : NULL;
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

static bool is_recording(const skopa_host *api, const char *function, skopa_error *error)
{
    return host_of(api)->services ||
           skopa_fail(error, SKOPA_ERROR_PLUGIN, "it called %s before its create", function);
}

static skopa_schema_id define_schema(const skopa_host *api, const skopa_schema *schema,
                                     skopa_error *error)
{
    if (!is_recording(api, "define_schema", error))
        return 0;
    return pipeline_define_schema(host_of(api)->services->pipeline, schema, error);
}

static skopa_stream *open_stream(const skopa_host *api, const skopa_stream_info *info,
                                 skopa_error *error)
{
    const struct host *host = host_of(api);
    if (!is_recording(api, "open_stream", error))
        return NULL;
    skopa_stream_info copy = {0};
    if (info)
        sized_copy(&copy, sizeof copy, info);
    return pipeline_open_stream(host->services->pipeline, host->plugin->descriptor.name, &copy,
                                error);
}

static bool watch(const skopa_host *api, int descriptor, skopa_error *error)
{
    if (!is_recording(api, "watch", error))
        return false;
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    return epoll_ctl(host_of(api)->services->epoll, EPOLL_CTL_ADD, descriptor, &event) == 0 ||
           skopa_fail_errno(error, errno, "cannot watch descriptor %d", descriptor);
}

static void poll_at(const skopa_host *api, uint64_t time)
{
    struct host_services *services = host_of(api)->services;
    if (services && time < services->next_poll)
        services->next_poll = time;
}

static void add_notice_about(const skopa_host *api, const char *subject, const skopa_error *notice)
{
    const struct host *host = host_of(api);
    if (host->services)
        pipeline_notice_about(host->services->pipeline, host->plugin->descriptor.name, subject,
                              notice);
}

static void add_notice(const skopa_host *api, const skopa_error *notice)
{
    add_notice_about(api, host_of(api)->plugin->collector.subject, notice);
}

static const char *find_variable(const skopa_host *api, const char *name)
{
    const struct config *config = host_of(api)->config;
    for (size_t i = 0; config && i < config->env.count; i++) {
        if (strcmp(config->env.items[i].name, name) == 0)
            return config->env.items[i].value;
    }
    return getenv(name);
}

void host_init(struct host *host, const struct plugin *plugin, const struct settings *settings,
               const struct host_extension *extensions)
{
    *host = (struct host){.api = {.size = sizeof host->api,
                                  .extension = find_extension,
                                  .setting = find_setting,
                                  .now = now,
                                  .define_schema = define_schema,
                                  .open_stream = open_stream,
                                  .watch = watch,
                                  .poll_at = poll_at,
                                  .notice = add_notice,
                                  .variable = find_variable,
                                  .notice_about = add_notice_about},
                          .plugin = plugin,
                          .settings = settings,
                          .extensions = extensions};
}

void host_configure(struct host *host, const struct config *config,
                    const struct config_plugin *entry)
{
    bool from_preset = entry && entry->from_preset;
    bool is_auxiliary = host->plugin->collector.flags & SKOPA_COLLECTOR_AUXILIARY;
    host->config = config;
    host->api.attached_pid = config ? config->attached_pid : 0;
    host->api.is_optional = entry && entry->optional;
    host->is_chosen = !from_preset;
    host->is_incidental = host->api.is_optional || (from_preset && is_auxiliary);
}

enum skopa_availability host_probe(const struct host *host, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_PLUGIN, "its probe gave no reason");
    const skopa_collector *collector = &host->plugin->collector;
    uint32_t answer = collector->probe ? collector->probe(&host->api, why) : SKOPA_AVAILABLE;
    if (answer >= SKOPA_UNAVAILABLE)
        settings_blame(host->settings, why);
    return answer < SKOPA_UNAVAILABLE ? (enum skopa_availability)answer : SKOPA_UNAVAILABLE;
}

bool host_may_stand_in(const char *subject, const char *absent_subject, const skopa_error *why)
{
    bool is_lacking = why->code == SKOPA_ERROR_UNSUPPORTED || why->code == SKOPA_ERROR_NOT_FOUND;
    return is_lacking && subject && *subject && absent_subject &&
           strcmp(subject, absent_subject) == 0;
}

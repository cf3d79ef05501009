/* Opening a channel, and its clock. */
#include "arena/channel.h"

#include "arena/alias.h"
#include "base/clock.h"
#include "base/sized.h"
#include "pipeline/pipeline.h"

#include <skopa/agent.h>
#include <skopa/util/file.h>

#define SMALLEST_BUFFER ((size_t)4 << 10)
#define LARGEST_BUFFER ((size_t)1 << 30)
#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* The kernel keeps time by the counter only when it is steady and the same on every CPU. */
static bool counter_is_sound(void)
{
    skopa_buffer source = {0};
    skopa_error ignored;
    (void)skopa_file_read(CLOCK_SOURCE, 64, &source, &ignored);
    const char *name = skopa_buffer_text(&source);
    bool sound = strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0;
    skopa_buffer_free(&source);
    return sound && skopa_counter_read() != 0;
}

uint64_t channel_time(const struct channel *channel)
{
    return channel->entry.uses_counter ? skopa_counter_read() : clock_now();
}

void channel_synchronize(struct channel *channel)
{
    if (!channel->entry.uses_counter)
        return;
    /* The tightest of a few tries, since an interrupt can come between the readings. */
    uint64_t least = UINT64_MAX;
    uint64_t ticks = 0;
    uint64_t time = 0;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = skopa_counter_read();
        uint64_t now = clock_now();
        uint64_t spread = skopa_counter_read() - before;
        if (spread <= least) {
            least = spread;
            ticks = before + spread / 2;
            time = now;
        }
    }
    channel->api.stream->synchronize(channel->api.stream, ticks, time);
}

void channel_lose(struct channel *channel, uint64_t count, const char *reason)
{
    skopa_stream *stream = channel->api.stream;
    stream->lose(stream, count, channel->drained_before, channel->drained, reason);
}

static bool append_to_variable(const skopa_launch *launch, const char *name, const char *item,
                               skopa_error *error)
{
    const char *old = launch->get_variable(launch, name);
    if (old && strstr(old, item))
        return true;
    skopa_buffer value = {0};
    skopa_buffer_printf(&value, "%s%s%s", old ? old : "", old && *old ? ":" : "", item);
    bool good = value.failed ? skopa_fail_memory(error)
                             : launch->set_variable(launch, name, skopa_buffer_text(&value), error);
    skopa_buffer_free(&value);
    return good;
}

static bool check_module(const skopa_channel *api, skopa_error *error)
{
    if (access(api->module_path, R_OK) == 0)
        return true;
    skopa_fail_errno(error, errno, "cannot open %s", api->module_path);
    return skopa_advise(error,
                        "It is part of the plugin. Install that again, with its folder agents.");
}

static bool preload(skopa_channel *api, const skopa_launch *launch, skopa_error *error)
{
    struct channel *channel = (struct channel *)api;
    char *path = channel->entry.preload_path;
    if (!check_module(api, error) || !alias_for_preload(api->module_path, path, error))
        return false;
    channel->is_preloaded = true;
    /* A program built with AddressSanitizer would otherwise refuse to start behind a preload. */
    return append_to_variable(launch, "LD_PRELOAD", path, error) &&
           append_to_variable(launch, "ASAN_OPTIONS", "verify_asan_link_order=0", error);
}

static bool check_info(const struct arena *arena, const skopa_channel_info *info,
                       skopa_error *error)
{
    if (arena->memory)
        return skopa_fail(error, SKOPA_ERROR_PLUGIN, "it opened a channel after its prepare");
    if (arena->channel_count == ARENA_MAX_CHANNELS)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "a run can have at most %d channels",
                          ARENA_MAX_CHANNELS);
    if (!info->name || strlen(info->name) > SKOPA_MAX_NAME || info->setup_size > ARENA_MAX_SETUP ||
        (info->kind != SKOPA_CHANNEL_RINGS && info->kind != SKOPA_CHANNEL_DOUBLE_BUFFERS))
        return skopa_fail(
            error, SKOPA_ERROR_PLUGIN,
            "a channel needs a kind, a name of up to %d bytes and a setup of up to 1 MiB",
            SKOPA_MAX_NAME);
    for (size_t i = 0; i < arena->channel_count; i++) {
        if (strcmp(arena->channels[i]->entry.name, info->name) == 0)
            return skopa_fail(error, SKOPA_ERROR_PLUGIN, "there already is a channel %s",
                              info->name);
    }
    return true;
}

static void describe(struct channel *channel, const struct plugin *plugin)
{
    const skopa_channel_info *info = &channel->info;
    struct channel_entry *entry = &channel->entry;
    (void)snprintf(entry->name, sizeof entry->name, "%s", info->name);
    channel->why_full =
        info->why_full
            ? info->why_full
            : "the program wrote faster than skopa read; try a larger buffer or on_full: block";
    /* skopa's own channel has no module. */
    if (plugin->path)
        (void)snprintf(entry->module_path, sizeof entry->module_path, "%.*s/agents/%s.so",
                       (int)(strrchr(plugin->path, '/') - plugin->path), plugin->path,
                       info->module ? info->module : plugin->descriptor.name);
    channel->has_device_clock = info->stream && info->stream->clock;
    entry->kind = info->kind;
    entry->blocks = (info->flags & SKOPA_CHANNEL_BLOCK) != 0;
    entry->uses_counter = (info->flags & SKOPA_CHANNEL_FAST_CLOCK) && !channel->has_device_clock &&
                          counter_is_sound();
    entry->setup_size = info->setup_size;
    entry->buffer_size = SMALLEST_BUFFER;
    while (entry->buffer_size < info->buffer_size && entry->buffer_size < LARGEST_BUFFER)
        entry->buffer_size *= 2;
}

static bool open_stream(struct channel *channel, skopa_error *error)
{
    const skopa_host *host = &channel->owner->api;
    skopa_stream_info info = {0};
    if (channel->info.stream)
        sized_copy(&info, sizeof info, channel->info.stream);
    info.size = sizeof info;
    info.flags &= ~(uint32_t)SKOPA_STREAM_OWN_THREAD;
    if (channel->entry.uses_counter)
        info.clock = PIPELINE_COUNTER_CLOCK;
    channel->api.stream = host->open_stream(host, &info, error);
    if (channel->api.stream)
        channel_synchronize(channel);
    return channel->api.stream != NULL;
}

static skopa_channel *open_channel(const skopa_host *api, const skopa_channel_info *given,
                                   skopa_error *error)
{
    const struct host *host = (const struct host *)api;
    if (!host->services) {
        skopa_fail(error, SKOPA_ERROR_PLUGIN, "it opened a channel before its create");
        return NULL;
    }
    struct arena *arena = &host->services->arena;
    skopa_channel_info info;
    sized_copy(&info, sizeof info, given);
    if (!check_info(arena, &info, error))
        return NULL;
    struct channel *channel = calloc(1, sizeof *channel);
    if (!channel || !(channel->setup = malloc(info.setup_size + 1))) {
        free(channel);
        skopa_fail_memory(error);
        return NULL;
    }
    if (info.setup_size > 0)
        memcpy(channel->setup, info.setup, info.setup_size);
    channel->api = (skopa_channel){.size = sizeof channel->api,
                                   .module_path = channel->entry.module_path,
                                   .text = names_text,
                                   .string = names_string,
                                   .preload = preload,
                                   .thread_id = sources_thread_id};
    channel->arena = arena;
    channel->owner = host;
    channel->info = info;
    describe(channel, host->plugin);
    if ((info.module && !check_module(&channel->api, error)) || !open_stream(channel, error)) {
        channel_free(channel);
        return NULL;
    }
    arena->channels[arena->channel_count++] = channel;
    return &channel->api;
}

void channel_free(struct channel *channel)
{
    for (size_t i = 0; i < channel->sources.count; i++)
        free(channel->sources.items[i]);
    SKOPA_ARRAY_FREE(&channel->sources);
    for (size_t i = 0; i < TRANSLATIONS; i++)
        free(channel->translations[i]);
    skopa_buffer_free(&channel->text);
    census_free(&channel->census);
    free(channel->setup);
    free(channel);
}

const skopa_channels channels_extension = {sizeof channels_extension, open_channel};

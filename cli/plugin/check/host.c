/* Guards before what skopa offers a collector. Each checks the thread, the state and the arguments
 * of a call, and passes it on. They go into skopa's own structs, since those are known by their
 * addresses. skopa calls some of them too: on the collector thread, outside the callbacks. */
#include "check.h"

#include "base/clock.h"
#include "base/schema.h"
#include "base/sized.h"
#include "base/suggest.h"
#include "pipeline/pipeline.h"
#include "pipeline/stream.h"
#include "published.h"

#include <sys/mman.h>
#include <unistd.h>

/* How far a time may lie outside the check before it is taken for another clock's. */
#define CLOCK_SLACK (60 * SKOPA_SECOND)

/* The callbacks in which a function may be called. */
struct span {
    const char *callbacks;
    const char *in_words;
};

static const struct span to_poll = {"create prepare attach start poll cut",
                                    "from `create` to `poll`"};
static const struct span to_stop = {"create prepare attach start poll cut stop",
                                    "from `create` to `stop`"};

struct stream_state {
    bool has_own_thread;
    bool has_own_clock;
    bool is_synchronized;
};

static skopa_host real_host;
static skopa_launch real_launch;
static skopa_stream real_stream;
static struct stream_state streams[UINT16_MAX + 1];
static atomic_bool has_stopped;
static unsigned fallible_calls;

static void expect_state(const char *function, struct span span)
{
    const char *callback = process_callback();
    char remedy[128];
    (void)snprintf(remedy, sizeof remedy, "Call it on the collector thread, %s.", span.in_words);
    if (gettid() != getpid())
        BROKEN(remedy, "it called %s from a thread of its own", function);
    else if (callback && !strstr(span.callbacks, callback))
        BROKEN(remedy, "it called %s in %s", function, callback);
}

static bool refuses(skopa_error *error)
{
    if (!process_callback() || ++fallible_calls != check->trial.refuse_call)
        return false;
    check->trial.has_refused = true;
    return !skopa_fail_memory(error);
}

static struct stream_state *expect_stream(skopa_stream *api)
{
    struct stream_state *state = &streams[((struct stream *)api)->index];
    bool is_collector_thread = gettid() == getpid();
    if (!is_collector_thread && !state->has_own_thread)
        BROKEN("Open a stream for that thread alone, with SKOPA_STREAM_OWN_THREAD.",
               "a thread of its own wrote to a stream of the collector thread");
    if (has_stopped && (!is_collector_thread || process_callback()))
        BROKEN("Write all that is left in `stop`, and end your threads there.",
               "it used a stream after its stop");
    return state;
}

static bool is_on_our_clock(uint64_t time)
{
    return time <= clock_now() + CLOCK_SLACK && time + CLOCK_SLACK >= check->began;
}

static void expect_id(const char *kind, uint64_t id, uint64_t highest)
{
    if (id > highest)
        BROKEN("An id belongs to the stream that gave it.",
               "it used the id of a %s that the stream never gave", kind);
}

/* Room for `count` values, after which a read or write crashes. Nothing reads what is put there. */
static skopa_value *fence_values(uint32_t count)
{
    _Static_assert(SKOPA_MAX_FIELDS * sizeof(skopa_value) <= 4096, "a record fits in a page");
    static _Thread_local skopa_value *fence;
    if (!fence) {
        size_t page = (size_t)getpagesize();
        skopa_value *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages, page, PROT_READ | PROT_WRITE) != 0)
            return NULL;
        fence = pages + page / sizeof *pages;
    }
    return memset(fence - count, 0, count * sizeof *fence);
}

static skopa_value *add(skopa_stream *api, skopa_schema_id id, skopa_track_id track, uint64_t time)
{
    const struct stream_state *state = expect_stream(api);
    const struct registry_entry *entry = registry_find(((struct stream *)api)->registry, id);
    bool is_timed = entry && entry->schema->shape != SKOPA_SHAPE_METADATA;
    if (!entry)
        BROKEN("Use the id that `define_schema` returned.",
               "it added a record of a schema that it never defined");
    else if (is_timed && state->has_own_clock && !state->is_synchronized)
        BROKEN("Call the stream's `synchronize` before the first record.",
               "it added a record of %s before it synchronized its clock", entry->schema->name);
    else if (is_timed && !state->has_own_clock && !is_on_our_clock(time))
        BROKEN("Take the time from the host's `now`, or name the stream's own clock.",
               "the time of a record of %s is not on skopa's clock", entry->schema->name);
    if (check->trial.is_fenced && entry)
        return fence_values(entry->schema->field_count);
    return check->trial.is_full ? NULL : real_stream.add(api, id, track, time);
}

static skopa_string_id intern_string(skopa_stream *api, const char *bytes, size_t length)
{
    (void)expect_stream(api);
    return real_stream.string(api, bytes, length);
}

static skopa_track_id intern_track(skopa_stream *api, const skopa_track_info *given)
{
    (void)expect_stream(api);
    skopa_track_info info;
    sized_copy(&info, sizeof info, given);
    expect_id("track", info.parent, ((struct stream *)api)->track_count);
    if (info.kind < SKOPA_TRACK_PROCESS || info.kind > SKOPA_TRACK_GROUP)
        BROKEN("Set its `size`, and its `kind` to a skopa_track_kind.", "a track has no kind");
    else if (info.kind == SKOPA_TRACK_PROCESS && info.parent)
        BROKEN("Name the parent in `parent_pid`.", "the track of a process has a parent track");
    else if (info.kind == SKOPA_TRACK_THREAD && !info.parent)
        BROKEN("Make it with skopa_stream_thread.", "the track of a thread has no process");
    return real_stream.track(api, given);
}

static skopa_stack_id intern_stack(skopa_stream *api, skopa_stack_id caller,
                                   const skopa_frame_info *given)
{
    (void)expect_stream(api);
    skopa_frame_info frame;
    sized_copy(&frame, sizeof frame, given);
    expect_id("stack", caller, skopa_map_count(&((struct stream *)api)->stacks));
    if (!frame.function)
        BROKEN("Set its `size` and its `function`.", "a frame has no function");
    return real_stream.stack(api, caller, given);
}

static void lose(skopa_stream *api, uint64_t count, uint64_t from, uint64_t to, const char *reason)
{
    (void)expect_stream(api);
    if (count && (!reason || !*reason))
        BROKEN("Users see the reason: say what happened, and what helps.",
               "it reported a loss with no reason");
    real_stream.lose(api, count, from, to, reason);
}

static void set_fact(skopa_stream *api, const char *key, const char *value)
{
    (void)expect_stream(api);
    if (!key || !*key)
        BROKEN("A fact is a row of the `run` table.", "it set a fact with no key");
    real_stream.fact(api, key, value);
}

static void synchronize(skopa_stream *api, uint64_t ticks, uint64_t time)
{
    expect_stream(api)->is_synchronized = true;
    if (!is_on_our_clock(time))
        BROKEN("Its arguments are the stream's ticks, then the host's `now`.",
               "it synchronized with a time that is not on skopa's clock");
    real_stream.synchronize(api, ticks, time);
}

static void flush(skopa_stream *api)
{
    (void)expect_stream(api);
    real_stream.flush(api);
}

static skopa_stream *open_stream(const skopa_host *host, const skopa_stream_info *given,
                                 skopa_error *error)
{
    expect_state("open_stream", to_stop);
    skopa_stream_info info = {0};
    if (given)
        sized_copy(&info, sizeof info, given);
    if (given && given->size == 0)
        BROKEN("Set it to sizeof(skopa_stream_info).", "a stream's info has no size");
    skopa_stream *api = refuses(error) ? NULL : real_host.open_stream(host, given, error);
    if (!api)
        return NULL;
    streams[((struct stream *)api)->index] =
        (struct stream_state){.has_own_thread = info.flags & SKOPA_STREAM_OWN_THREAD,
                              .has_own_clock = info.clock != NULL};
    if (!real_stream.size)
        real_stream = *api;
    api->add = add;
    api->string = intern_string;
    api->track = intern_track;
    api->stack = intern_stack;
    api->lose = lose;
    api->fact = set_fact;
    api->synchronize = synchronize;
    api->flush = flush;
    return api;
}

static void check_schema_name(const skopa_schema *schema)
{
    for (enum published kind = 0; kind < PUBLISHED_NONE; kind++) {
        const skopa_schema *standard = published_schema(kind);
        if (strcmp(standard->name, schema->name) != 0)
            continue;
        if (!schema_is_compatible(standard, schema))
            BROKEN("Use the SDK's, or start the name with your plugin's.",
                   "its schema %s has the name of one of skopa's, and other fields", schema->name);
        else if (schema->field_count > standard->field_count)
            ADVISE("Unless they are a newer SDK's, move them to a schema of its own.",
                   "it adds fields to skopa's schema %s", schema->name);
        return;
    }
    for (size_t i = 0; check->name[i]; i++) {
        if (schema->name[i] != (check->name[i] == '-' ? '_' : check->name[i])) {
            ADVISE("It may meet another plugin's table of that name.",
                   "the name of its schema %s does not start with the plugin's", schema->name);
            return;
        }
    }
}

static skopa_schema_id define_schema(const skopa_host *host, const skopa_schema *schema,
                                     skopa_error *error)
{
    expect_state("define_schema", to_stop);
    skopa_error fault;
    if (schema_check(schema, &fault))
        check_schema_name(schema);
    else
        BROKEN(*fault.remedy ? fault.remedy : "The rules are in <skopa/record.h>.", "%s",
               fault.what);
    return refuses(error) ? 0 : real_host.define_schema(host, schema, error);
}

static bool watch(const skopa_host *host, int descriptor, skopa_error *error)
{
    expect_state("watch", to_poll);
    return !refuses(error) && real_host.watch(host, descriptor, error);
}

static void poll_at(const skopa_host *host, uint64_t time)
{
    expect_state("poll_at", (struct span){"start poll cut", "in `start` or `poll`"});
    real_host.poll_at(host, time);
}

static void add_notice_about(const skopa_host *host, const char *subject, const skopa_error *notice)
{
    expect_state("notice", to_stop);
    check_message(notice, "a notice");
    real_host.notice_about(host, subject, notice);
}

static void add_notice(const skopa_host *host, const skopa_error *notice)
{
    add_notice_about(host, ((const struct host *)host)->plugin->collector.subject, notice);
}

static skopa_channel *open_channel(const skopa_host *host, const skopa_channel_info *info,
                                   skopa_error *error)
{
    expect_state("a channel's open", (struct span){"create prepare", "in `create` or `prepare`"});
    if (refuses(error))
        return NULL;
    skopa_channel *channel = channels_extension.open(host, info, error);
    if (!channel && error->code != SKOPA_ERROR_LIMIT)
        BROKEN(*error->remedy ? error->remedy : "The rules are in <skopa/ext/channels.h>.",
               "its channel was refused: %s", error->what);
    if (!channel)
        return NULL;
    check_add_module(channel->module_path);
    if (strncmp(info->name, check->name, strlen(check->name)) != 0)
        ADVISE("It may meet another plugin's channel of that name.",
               "the name of its channel %s does not start with the plugin's", info->name);
    return channel;
}

void guard_note_unknown_setting(const skopa_plugin *descriptor, const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < descriptor->option_count; i++)
        suggest_consider(&suggestion, descriptor->options[i].name);
    skopa_error advice = {0};
    if (descriptor->option_count)
        suggest_advise(&suggestion, "options", &advice);
    ADVISE(advice.remedy, "it asked for '%s', which is not among its options", name);
    (void)snprintf(check->trial.unknown_setting, sizeof check->trial.unknown_setting, "%s", name);
}

static const skopa_setting *find_setting(const skopa_host *host, const char *name)
{
    const skopa_setting *setting = real_host.setting(host, name);
    if (!setting)
        guard_note_unknown_setting(&((const struct host *)host)->plugin->descriptor, name);
    return setting;
}

static const void *find_extension(const skopa_host *host, const char *name)
{
    static const skopa_channels channels = {sizeof channels, open_channel};
    return strcmp(name, SKOPA_EXT_CHANNELS) == 0 ? &channels : real_host.extension(host, name);
}

void *guard_unlock(const void *pointer)
{
    void *writable;
    memcpy((void *)&writable, (const void *)&pointer, sizeof writable);
    return writable;
}

void guard_host(const skopa_host *host)
{
    if (host->extension == find_extension)
        return;
    real_host = *host;
    skopa_host *api = guard_unlock(host);
    api->extension = find_extension;
    api->setting = find_setting;
    api->define_schema = define_schema;
    api->open_stream = open_stream;
    api->watch = watch;
    api->poll_at = poll_at;
    api->notice = add_notice;
    api->notice_about = add_notice_about;
}

static bool set_variable(const skopa_launch *launch, const char *name, const char *value,
                         skopa_error *error)
{
    expect_state("set_variable", (struct span){"prepare", "in `prepare`"});
    return real_launch.set_variable(launch, name, value, error);
}

void guard_launch(const skopa_launch *launch)
{
    real_launch = *launch;
    ((skopa_launch *)guard_unlock(launch))->set_variable = set_variable;
}

void guard_note_stop(void)
{
    has_stopped = true;
}

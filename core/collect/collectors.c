/* The life cycle of collectors. Every call into a plugin is made under the watch. */
#include "collect/collectors.h"

#include "arena/census.h"
#include "base/clock.h"
#include "pipeline/pipeline.h"

#include <skopa/ext/selection.h>

static const skopa_collector *functions(const struct collector *collector)
{
    return &collector->host.plugin->collector;
}

/* Clears `error` to what stands if the plugin fails without filling it. */
static void enter(struct collectors *collectors, const struct collector *collector,
                  const char *callback, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_PLUGIN, "its %s failed and gave no reason", callback);
    watch_enter(collectors->watch, collector->entry->name, callback);
}

static bool leave(struct collectors *collectors, bool succeeded)
{
    watch_leave(collectors->watch);
    return succeeded;
}

/* Calls `start`, `poll` or `stop`. */
static bool call(struct collectors *collectors, struct collector *collector, const char *callback,
                 bool (*function)(void *, skopa_error *), skopa_error *error)
{
    if (!function)
        return true;
    enter(collectors, collector, callback, error);
    return leave(collectors, function(collector->self, error));
}

/* The collector's own callbacks take the messages, so this too is under the watch. */
static void drain_channels(struct collectors *collectors, struct collector *collector, bool last)
{
    watch_enter(collectors->watch, collector->entry->name, "message");
    arena_drain(&collectors->services.arena, &collector->host, last);
    watch_leave(collectors->watch);
}

static bool stop(struct collectors *collectors, struct collector *collector, skopa_error *error)
{
    if (!collector->started)
        return true;
    collector->started = false;
    drain_channels(collectors, collector, true);
    return call(collectors, collector, "stop", functions(collector)->stop, error);
}

static void destroy(struct collectors *collectors, struct collector *collector)
{
    skopa_error ignored;
    (void)stop(collectors, collector, &ignored);
    if (collector->self && functions(collector)->destroy) {
        enter(collectors, collector, "destroy", &ignored);
        functions(collector)->destroy(collector->self);
        (void)leave(collectors, true);
    }
    collector->self = NULL;
    arena_forget(&collectors->services.arena, &collector->host);
}

bool collectors_add(struct collectors *collectors, const struct config_plugin *entry,
                    const struct plugin *plugin, struct settings *settings,
                    const struct host_extension *extensions, skopa_error *error)
{
    struct collector *collector = calloc(1, sizeof *collector);
    struct collector **slot = collector ? SKOPA_ARRAY_PUSH(&collectors->all) : NULL;
    if (!slot) {
        free(collector);
        settings_free(settings);
        return skopa_fail_memory(error);
    }
    *collector = (struct collector){.entry = entry, .settings = settings};
    host_init(&collector->host, plugin, settings, extensions);
    host_configure(&collector->host, collectors->config, entry);
    collector->host.api.is_for_run = true;
    collector->host.peers = collectors;
    *slot = collector;
    return true;
}

static const char *subject_of(const struct collector *collector)
{
    return collector->host.plugin->collector.subject;
}

static void report(struct collectors *collectors, const char *name, const char *subject,
                   const char *outcome, const skopa_error *cause)
{
    skopa_error message;
    skopa_fail(&message, cause->code, "%s: %.900s", outcome, cause->what);
    collectors->tell(name, &message);
    skopa_advise(&message, "%s", cause->remedy);
    pipeline_notice_about(collectors->services.pipeline, name, subject, &message);
}

void collectors_report_skipped(struct collectors *collectors, const char *name,
                               const skopa_error *why)
{
    report(collectors, name, NULL, "skipped", why);
}

bool collectors_suffice(const struct collectors *collectors)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        const struct collector *collector = collectors->all.items[i];
        if (!collector->left_out && !collector->host.is_incidental)
            return true;
    }
    return false;
}

static bool has_stand_in(const struct collectors *collectors, const struct collector *absent)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        const struct collector *other = collectors->all.items[i];
        if (!other->left_out &&
            host_may_stand_in(subject_of(other), subject_of(absent), &absent->absence))
            return true;
    }
    return false;
}

/* A stand-in may itself fail later, so each failure looks at all again. */
static void explain_absences(struct collectors *collectors)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        if (!collector->is_unexplained || has_stand_in(collectors, collector))
            continue;
        collector->is_unexplained = false;
        report(collectors, collector->entry->name, subject_of(collector), "skipped",
               &collector->absence);
    }
}

/* After a failure before the program starts: whether the run can go on. */
static bool do_without(struct collectors *collectors, struct collector *collector,
                       const skopa_error *error)
{
    destroy(collectors, collector);
    collector->left_out = true;
    collector->absence = *error;
    bool goes_on = collector->entry->from_preset && collectors_suffice(collectors);
    collector->is_unexplained = goes_on;
    explain_absences(collectors);
    if (!goes_on)
        collectors->culprit = collector->entry->name;
    return goes_on;
}

/* One that a preset has only in case it is of use is left out in silence. */
static bool refuse_to_attach(struct collectors *collectors, struct collector *collector,
                             skopa_error *error)
{
    collector->left_out = collector->host.is_incidental;
    explain_absences(collectors);
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "it cannot attach to a running process");
    skopa_advise(error, "Start the program under skopa, or do without it: --set collectors.%s=off",
                 collector->entry->name);
    return collector->left_out;
}

static bool prepare(struct collectors *collectors, struct collector *collector,
                    const skopa_launch *launch, skopa_error *error)
{
    if (!launch && !(functions(collector)->flags & SKOPA_COLLECTOR_ATTACHES))
        return refuse_to_attach(collectors, collector, error);
    enter(collectors, collector, "probe", error);
    enum skopa_availability availability = host_probe(&collector->host, error);
    bool is_optional = collector->entry->optional;
    if (!leave(collectors, availability != SKOPA_UNAVAILABLE)) {
        collector->left_out = is_optional;
        explain_absences(collectors);
        return is_optional;
    }
    if (availability == SKOPA_DEGRADED && !is_optional)
        pipeline_notice_about(collectors->services.pipeline, collector->entry->name,
                              subject_of(collector), error);

    collector->host.services = &collectors->services;
    enter(collectors, collector, "create", error);
    collector->self = functions(collector)->create(&collector->host.api, error);
    if (!leave(collectors, collector->self != NULL))
        return settings_blame(collector->settings, error);

    if (!launch || !functions(collector)->prepare)
        return true;
    enter(collectors, collector, "prepare", error);
    return leave(collectors, functions(collector)->prepare(collector->self, launch, error));
}

bool collectors_open_arena(struct collectors *collectors, const skopa_launch *launch,
                           skopa_error *error)
{
    struct host_services *services = &collectors->services;
    if (arena_open(&services->arena, services->pipeline, services->epoll, launch, error))
        return true;
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        if (arena_serves(&services->arena, &collector->host) &&
            !do_without(collectors, collector, error))
            return false;
    }
    return true;
}

bool collectors_prepare(struct collectors *collectors, const skopa_launch *launch,
                        skopa_error *error)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        if (!prepare(collectors, collector, launch, error) &&
            !do_without(collectors, collector, error))
            return false;
    }
    return true;
}

bool collectors_start(struct collectors *collectors, pid_t pid, skopa_error *error)
{
    skopa_target target = {.size = sizeof target, .pid = pid};
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        if (collector->left_out || !functions(collector)->attach)
            continue;
        enter(collectors, collector, "attach", error);
        if (!leave(collectors, functions(collector)->attach(collector->self, &target, error)) &&
            !do_without(collectors, collector, error))
            return false;
    }
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        if (collector->left_out)
            continue;
        collector->started =
            call(collectors, collector, "start", functions(collector)->start, error);
        if (!collector->started && !do_without(collectors, collector, error))
            return false;
    }
    return true;
}

void collectors_list(const struct collectors *collectors, skopa_buffer *names)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        if (collectors->all.items[i]->started)
            skopa_buffer_printf(names, "%s%s", names->size ? "," : "",
                                collectors->all.items[i]->entry->name);
    }
}

static void give_up(struct collectors *collectors, struct collector *collector,
                    const skopa_error *error)
{
    collectors->any_failed = true;
    report(collectors, collector->entry->name, subject_of(collector), "stopped early", error);
    destroy(collectors, collector);
}

void collectors_poll(struct collectors *collectors)
{
    arena_answer(&collectors->services.arena);
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        skopa_error error;
        if (!collector->started)
            continue;
        drain_channels(collectors, collector, false);
        if (!call(collectors, collector, "poll", functions(collector)->poll, &error))
            give_up(collectors, collector, &error);
    }
    census_look(&collectors->services.arena);
}

void collectors_cut(struct collectors *collectors, uint64_t time)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        const skopa_plugin *plugin = &collector->host.plugin->descriptor;
        skopa_error error;
        if (!collector->started || !plugin->extension)
            continue;
        enter(collectors, collector, "cut", &error);
        const skopa_edges *edges = plugin->extension(SKOPA_EXT_EDGES);
        if (!leave(collectors, !edges || edges->cut(collector->self, time, &error)))
            give_up(collectors, collector, &error);
    }
}

void collectors_stop(struct collectors *collectors, uint64_t patience)
{
    for (size_t i = 0; i < collectors->all.count; i++) {
        struct collector *collector = collectors->all.items[i];
        skopa_error error;
        pipeline_wait_until(collectors->services.pipeline, clock_now() + patience);
        if (!stop(collectors, collector, &error)) {
            collectors->any_failed = true;
            report(collectors, collector->entry->name, subject_of(collector), "could not finish",
                   &error);
        }
        pipeline_flush(collectors->services.pipeline);
    }
}

void collectors_free(struct collectors *collectors)
{
    for (size_t i = collectors->all.count; i-- > 0;) {
        destroy(collectors, collectors->all.items[i]);
        settings_free(collectors->all.items[i]->settings);
        free(collectors->all.items[i]);
    }
    SKOPA_ARRAY_FREE(&collectors->all);
    arena_free(&collectors->services.arena);
}

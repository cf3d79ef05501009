/* threads: when each thread runs, wants a CPU or waits, and where it waits. This file holds the
 * options, chooses the method and sets the pace. */
#include "census.h"
#include "gauges.h"
#include "switches.h"

#include "common/event.h"
#include "common/system.h"

#include <skopa/ext/selection.h>
#include <skopa/util/clock.h>
#include <skopa/util/random.h>

#define GAUGE_INTERVAL (100 * SKOPA_MILLISECOND)
/* Reading /proc takes no more than about this part of a CPU for visits, and again for gauges. */
#define VISIT_SHARE 10
#define GAUGE_SHARE 100
#define LONGEST_REST (500 * SKOPA_MILLISECOND) /* after a census, unless that took half as long */
/* The part of the locked memory that is ours where it is scarce. Samples need it more. */
#define RING_SHARE 4

enum method { METHOD_AUTO, METHOD_PERF, METHOD_PROC };

static const char *const methods[] = {
    [METHOD_AUTO] = "auto", [METHOD_PERF] = "perf", [METHOD_PROC] = "proc", NULL};

static const skopa_option option_table[] = {
    {"method", SKOPA_OPTION_CHOICE, "auto",
     "How to follow threads; auto is perf where it is allowed", 0, 0, methods},
    {"interval", SKOPA_OPTION_DURATION, "10ms", "Between looks at the threads that wait",
     SKOPA_MILLISECOND, SKOPA_SECOND, NULL},
    {"stack_size", SKOPA_OPTION_SIZE, "1MiB", "How much of a waiting stack is copied, at most", 8,
     SKOPA_MAX_SNAPSHOT, NULL},
    {"ring_size", SKOPA_OPTION_SIZE, "256KiB", "The buffer for each CPU's context switches",
     RING_LEAST_SIZE, 1 << 30, NULL},
};

struct threads {
    const skopa_host *host;
    enum method method;
    uint64_t interval;
    uint64_t visit_count;
    uint64_t visit_at;
    uint64_t gauge_at;
    struct lives lives;
    struct switches switches;
    struct census census;
    struct gauges gauges;
};

static uint64_t setting(const skopa_host *host, const char *name)
{
    return (uint64_t)host->setting(host, name)->integer;
}

/* `why` holds the reason that perf events cannot be used. */
static void explain_fallback(skopa_error *why)
{
    skopa_error cause = *why;
    (void)snprintf(why->what, sizeof why->what,
                   "threads' times are sampled from /proc, since it %.900s", cause.what);
}

static uint32_t probe(const skopa_host *host, skopa_error *why)
{
    uint64_t method = setting(host, "method");
    bool has_perf = method != METHOD_PROC && event_check_access(why);
    if (!has_perf && method == METHOD_PERF)
        return SKOPA_UNAVAILABLE;
    if (!skopa_proc_is_ours()) {
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s: /proc does not show this pid namespace",
                   has_perf ? "where and why threads wait is not recorded" : "cannot see threads");
        skopa_advise(why, "Mount it, as with: unshare --pid --fork --mount-proc");
        return has_perf ? SKOPA_DEGRADED : SKOPA_UNAVAILABLE;
    }
    skopa_error blindness;
    bool sees = look_foresee(&blindness);
    if (has_perf || method == METHOD_PROC) {
        if (!sees)
            *why = blindness;
        return sees ? SKOPA_AVAILABLE : SKOPA_DEGRADED;
    }
    explain_fallback(why);
    if (!sees)
        skopa_advise(why, "Also, %.400s. %.400s", blindness.what, blindness.remedy);
    return SKOPA_DEGRADED;
}

static void destroy(void *self)
{
    struct threads *threads = self;
    gauges_free(&threads->gauges);
    census_free(&threads->census);
    switches_close(&threads->switches);
    lives_free(&threads->lives);
    free(threads);
}

static void *create(const skopa_host *host, skopa_error *error)
{
    struct threads *threads = calloc(1, sizeof *threads);
    if (!threads) {
        skopa_fail_memory(error);
        return NULL;
    }
    threads->host = host;
    threads->interval = setting(host, "interval");
    threads->method = (enum method)setting(host, "method");
    if (threads->method == METHOD_AUTO && !event_check_access(error))
        threads->method = METHOD_PROC;
    if (!lives_init(&threads->lives, host, setting(host, "stack_size"), error) ||
        !gauges_init(&threads->gauges, &threads->lives, error)) {
        destroy(threads);
        return NULL;
    }
    threads->lives.told_of_denial = system_number(LOOK_YAMA_SCOPE, 0) > 1; /* `probe` did */
    return threads;
}

static uint64_t ring_size(const skopa_host *host)
{
    uint64_t size = setting(host, "ring_size");
    uint64_t share = system_ring_allowance() / RING_SHARE / system_cpu_count();
    return host->setting(host, "ring_size")->chosen || size < share ? size : share;
}

static bool attach(void *self, const skopa_target *target, skopa_error *error)
{
    struct threads *threads = self;
    struct lives *lives = &threads->lives;
    (void)system_raise_limits();
    if (threads->method != METHOD_PROC &&
        !switches_attach(&threads->switches, lives, target, ring_size(threads->host), error)) {
        if (threads->method == METHOD_PERF || !lives->tasks.has_procfs)
            return false;
        switches_close(&threads->switches);
        explain_fallback(error);
        threads->host->notice(threads->host, error);
        threads->method = METHOD_PROC;
    }
    if (threads->method == METHOD_PROC)
        census_attach(&threads->census, lives, target);
    else
        threads->method = METHOD_PERF;
    lives->stream->fact(lives->stream, "method", methods[threads->method]);
    return true;
}

static bool start(void *self, skopa_error *error)
{
    struct threads *threads = self;
    if (threads->method == METHOD_PROC)
        census_take(&threads->census);
    else if (!switches_start(&threads->switches, error))
        return false;
    uint64_t now = threads->host->now(threads->host);
    if (threads->lives.tasks.has_procfs)
        gauges_read(&threads->gauges, now);
    threads->visit_at = threads->gauge_at = now + threads->interval;
    threads->host->poll_at(threads->host, threads->visit_at);
    return true;
}

static uint64_t cpu_time(void)
{
    return skopa_clock_read(CLOCK_THREAD_CPUTIME_ID);
}

static uint64_t later_of(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

/* The pauses vary by a quarter either way, so as not to fall in step with the program. */
static void visit(struct threads *threads, uint64_t now)
{
    uint64_t pause = threads->interval * 3 / 4 +
                     skopa_random_at(0, threads->visit_count++) % (threads->interval / 2);
    if (threads->method == METHOD_PERF) {
        switches_visit(&threads->switches, threads->interval / VISIT_SHARE);
    } else {
        uint64_t before = cpu_time();
        census_take(&threads->census);
        uint64_t cost = cpu_time() - before;
        uint64_t rest = cost * VISIT_SHARE < LONGEST_REST ? cost * VISIT_SHARE : LONGEST_REST;
        pause = later_of(pause, later_of(rest, 2 * cost));
    }
    threads->visit_at = now + pause;
}

static void gauge(struct threads *threads, uint64_t now)
{
    uint64_t before = cpu_time();
    if (threads->lives.tasks.has_procfs)
        gauges_read(&threads->gauges, now);
    threads->gauge_at = now + later_of(GAUGE_INTERVAL, (cpu_time() - before) * GAUGE_SHARE);
}

static bool poll(void *self, skopa_error *error)
{
    struct threads *threads = self;
    uint64_t now = threads->host->now(threads->host);
    if (now >= threads->visit_at) {
        visit(threads, now);
        if (now >= threads->gauge_at)
            gauge(threads, now);
    } else if (threads->method == METHOD_PERF) {
        switches_drain(&threads->switches);
    }
    threads->host->poll_at(threads->host, threads->visit_at);
    return !threads->lives.tasks.out_of_memory || skopa_fail_memory(error);
}

static bool stop(void *self, skopa_error *error)
{
    struct threads *threads = self;
    gauge(threads, threads->host->now(threads->host));
    if (threads->method == METHOD_PERF)
        switches_finish(&threads->switches);
    else
        census_finish(&threads->census);
    return !threads->lives.tasks.out_of_memory || skopa_fail_memory(error);
}

static bool cut(void *self, uint64_t time, skopa_error *error)
{
    (void)error;
    struct threads *threads = self;
    lives_add_edge(&threads->lives, time);
    return true;
}

static const void *extension(const char *name)
{
    static const skopa_edges edges = {sizeof edges, cut};
    return strcmp(name, SKOPA_EXT_EDGES) == 0 ? &edges : NULL;
}

static const skopa_collector collector = {
    .size = sizeof collector,
    .probe = probe,
    .create = create,
    .attach = attach,
    .start = start,
    .poll = poll,
    .stop = stop,
    .destroy = destroy,
    .flags = SKOPA_COLLECTOR_ATTACHES,
    .subject = SKOPA_SUBJECT_THREADS,
};

const skopa_plugin skopa_plugin_entry = SKOPA_EXTENDED_COLLECTOR_PLUGIN(
    "threads", SKOPA_VERSION,
    "Records when threads run and wait, where they wait, and memory and I/O",
    SKOPA_OPTIONS(option_table), &collector, extension);

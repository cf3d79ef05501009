/* One software event, counted over a process and all its threads and children. */
#include "common/metrics/counter.h"

#include "common/refusal.h"

#include <unistd.h>

#define SOFTWARE_CGROUP_SWITCHES 11 /* newer than some kernels' headers */

static bool is_software(const struct perf_event_attr *attributes, uint64_t config)
{
    return attributes->type == PERF_TYPE_SOFTWARE && attributes->config == config;
}

/* These take in the kernel's time whatever the modes say. */
static bool is_clock(const struct perf_event_attr *attributes)
{
    return is_software(attributes, PERF_COUNT_SW_TASK_CLOCK) ||
           is_software(attributes, PERF_COUNT_SW_CPU_CLOCK);
}

/* With exclude_kernel these open, and read 0. */
static bool is_of_the_kernel(const struct perf_event_attr *attributes)
{
    return attributes->type == PERF_TYPE_TRACEPOINT ||
           is_software(attributes, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           is_software(attributes, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           is_software(attributes, SOFTWARE_CGROUP_SWITCHES);
}

/* Sets errno on failure. */
static bool open_one(struct counter *counter, const struct perf_event_attr *attributes, pid_t pid)
{
    counter->descriptor = event_open(attributes, pid, -1);
    counter->has_descriptor = counter->descriptor >= 0;
    return counter->has_descriptor;
}

/* The kernel keeps these for every process anyway, in both modes together. */
static bool open_from_usage(struct counter *counter, const struct encoding *encoding)
{
    static const struct {
        uint64_t config;
        enum usage_kind kind;
    } kept[] = {{PERF_COUNT_SW_TASK_CLOCK, USAGE_CPU_TIME},
                {PERF_COUNT_SW_CPU_CLOCK, USAGE_CPU_TIME},
                {PERF_COUNT_SW_PAGE_FAULTS, USAGE_FAULTS},
                {PERF_COUNT_SW_PAGE_FAULTS_MIN, USAGE_MINOR_FAULTS},
                {PERF_COUNT_SW_PAGE_FAULTS_MAJ, USAGE_MAJOR_FAULTS},
                {PERF_COUNT_SW_CONTEXT_SWITCHES, USAGE_SWITCHES}};
    skopa_error ignored;
    for (size_t i = 0; !encoding->modes_chosen && i < sizeof kept / sizeof kept[0]; i++) {
        if (is_software(&encoding->attributes, kept[i].config) && !event_check_access(&ignored)) {
            counter->is_from_usage = true;
            counter->usage_kind = kept[i].kind;
            counter->note = "from /proc and wait4";
        }
    }
    return counter->is_from_usage;
}

/* `used` becomes the attributes that the kernel took. */
static bool open_on(struct counter *counter, const struct encoding *encoding, pid_t pid,
                    struct perf_event_attr *used, skopa_error *why)
{
    struct perf_event_attr attributes = encoding->attributes;
    *counter = (struct counter){.unit = is_clock(&attributes) ? "ns" : NULL};
    if (encoding->obstacle[0])
        return skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "%s", encoding->obstacle);
    if (is_of_the_kernel(&attributes) && attributes.exclude_kernel) {
        skopa_fail(why, SKOPA_ERROR_INVALID, "it happens only in the kernel, which :u leaves out");
        return skopa_advise(why, "Name it without :u.");
    }
    bool opened = open_one(counter, &attributes, pid);
    if (!opened && (errno == EACCES || errno == EPERM) && !encoding->modes_chosen &&
        !is_of_the_kernel(&attributes)) {
        attributes.exclude_kernel = 1;
        attributes.exclude_hv = 1;
        opened = open_one(counter, &attributes, pid);
    }
    int failure = errno;
    *used = attributes;
    if (!opened)
        return (failure != EMFILE && open_from_usage(counter, encoding)) ||
               refusal_report(REFUSED_OPEN, failure, &attributes, NULL, why);
    if (!is_clock(&attributes))
        counter->note = attributes.exclude_kernel ? "user mode only" : NULL;
    else if (encoding->modes_chosen)
        counter->note = "user mode and kernel";
    return true;
}

bool counter_open(struct counter *counter, const struct encoding *encoding, pid_t pid,
                  skopa_error *why)
{
    struct perf_event_attr used;
    return open_on(counter, encoding, pid, &used, why);
}

/* A trial on ourselves settles the modes. */
bool counter_attach(struct counter *counter, const struct encoding *encoding, pid_t pid,
                    skopa_error *why)
{
    struct spread_event event = {.cpu = -1};
    bool good = open_on(counter, encoding, 0, &event.attributes, why);
    counter_close(counter);
    return good && spread_open(&counter->spread, &event, 1, pid, why);
}

bool counter_read(const struct counter *counter, const struct usage *usage,
                  struct event_count *count, skopa_error *error)
{
    *count = (struct event_count){0};
    if (counter->is_from_usage) {
        count->value = usage->totals[counter->usage_kind];
        count->enabled = count->running = usage->totals[USAGE_CPU_TIME];
    }
    if (counter->spread.descriptors.count > 0)
        return spread_read(&counter->spread, count, error);
    return !counter->has_descriptor || event_read(counter->descriptor, count, error);
}

void counter_close(struct counter *counter)
{
    if (counter->has_descriptor)
        (void)close(counter->descriptor);
    counter->has_descriptor = false;
    spread_close(&counter->spread);
}

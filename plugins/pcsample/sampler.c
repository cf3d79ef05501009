/* Sampling through perf events: what to open, and when to read it. */
#include "sampler.h"

#include "cpu_time.h"
#include "cycles.h"
#include "drain.h"
#include "standby.h"

#include "common/event.h"
#include "common/fact.h"
#include "common/following.h"
#include "common/merge.h"
#include "common/records.h"
#include "common/refusal.h"
#include "common/seccomp.h"
#include "common/system.h"

#include <skopa/util/clock.h>

#include <inttypes.h>

/* On a busy machine the recorder often waits this long for a CPU. */
#define LEAST_RING_TIME (10 * SKOPA_MILLISECOND)
/* A wake costs as much as five samples, so a ring that holds this twice over fills to half. */
#define HEADROOM_TIME (30 * SKOPA_MILLISECOND)
/* But it is emptied at a quarter at first, and after the recorder has come late. */
#define FIRST_WARY_TIME SKOPA_SECOND
#define WARY_TIME (5 * SKOPA_SECOND)
#define RETRY_TIME (2 * SKOPA_MILLISECOND)
/* A child's command line can be read only while it lives. */
#define CHILD_POLL_TIME (10 * SKOPA_MILLISECOND)
#define CHILD_WATCH_TIME SKOPA_SECOND
/* The sooner a deep stack is read on, the likelier it is to be the same. */
#define JOIN_POLL_TIME (2 * SKOPA_MILLISECOND)
#define JOIN_WATCH_TIME (100 * SKOPA_MILLISECOND)
#define CALIBRATION_INTERVAL SKOPA_SECOND
#define SMALL_RINGS "locked memory (ulimit -l) allows rings of only %" PRIu64 " KiB for each CPU"

struct sampler {
    const skopa_host *host;
    skopa_stream *stream;
    struct options options;
    uint64_t cycles_period; /* 0 when sampling on the CPU clock */
    uint64_t calibrated_at;
    uint64_t polled_at;
    uint64_t wary_interval; /* 0 where the kernel wakes us at a quarter */
    uint64_t wary_until;
    bool advised_on_rings;
    uint64_t lost_time; /* as last told */
    struct drain drain;
    struct standby standby;
    struct cpu_time cpu_time;
};

/* The kernel lowers its limit by itself where samples take long, so the default gives way. */
static enum skopa_availability limit_frequency(struct options *options, skopa_error *why)
{
    int64_t most = system_number("/proc/sys/kernel/perf_event_max_sample_rate", INT64_MAX);
    if (most <= 0 || options->frequency <= (uint64_t)most)
        return SKOPA_AVAILABLE;
    skopa_fail(why, SKOPA_ERROR_LIMIT,
               "a frequency of %" PRIu64 " is above kernel.perf_event_max_sample_rate, %" PRId64,
               options->frequency, most);
    /* The kernel throttles whoever reaches its limit within one tick. */
    uint64_t safe = ((uint64_t)most + 1) / 2;
    if (options->frequency_chosen)
        skopa_advise(why, "Lower it: --set collectors.pcsample.frequency=%" PRIu64, safe);
    else
        skopa_advise(why, "skopa takes %" PRIu64 " samples a second instead.", safe);
    skopa_advise(why,
                 "An administrator can raise the limit with: "
                 "sysctl kernel.perf_event_max_sample_rate=%" PRIu64,
                 2 * options->frequency);
    options->frequency = safe;
    return options->frequency_chosen ? SKOPA_UNAVAILABLE : SKOPA_DEGRADED;
}

/* For how long a ring takes one busy CPU's samples. */
static uint64_t ring_time(const struct options *options, uint64_t size)
{
    uint32_t stack_size = ring_plan_stack_size(size, options->stack_size);
    return size / records_sample_size(stack_size) * SKOPA_SECOND / options->frequency;
}

static uint32_t headroom(const struct options *options)
{
    uint64_t samples = options->frequency * HEADROOM_TIME / SKOPA_SECOND + 1;
    return (uint32_t)(samples * records_sample_size(options->stack_size));
}

/* Whether locked memory has made the rings so small that the profile will suffer. */
static bool rings_are_tight(const struct options *options, const struct ring_plan *plan,
                            skopa_error *why)
{
    uint32_t stack_size = ring_plan_stack_size(plan->home_size, options->stack_size);
    bool cuts = stack_size + sizeof(uint64_t) <= options->stack_size;
    if (!plan->limited || (!cuts && ring_time(options, plan->home_size) >= LEAST_RING_TIME))
        return false;
    skopa_fail(why, SKOPA_ERROR_LIMIT, SMALL_RINGS ", so samples may be lost%s",
               plan->home_size / 1024, cuts ? " and deep stacks will be cut" : "");
    refusal_advise_locked_memory(why);
    skopa_advise(why, "Or sample less often: --set collectors.pcsample.frequency=%" PRIu64,
                 options->frequency / 4 + 1);
    return true;
}

/* The period is fixed, since in frequency mode the kernel starts each task at a period of 1 and
 * then tunes it by time that includes the kernel's. */
static struct perf_event_attr attributes_for(const struct options *options, uint64_t cycles_period)
{
    struct perf_event_attr attributes =
        cycles_period ? cycles_attributes()
                      : event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
    attributes.sample_period = cycles_period ? cycles_period : SKOPA_SECOND / options->frequency;
    records_request(&attributes, options->stack_size);
    attributes.watermark = 1;
    attributes.wakeup_watermark = headroom(options);
    return attributes;
}

/* Opens everything on ourselves, with rings too small to cost time. */
static bool try_rings(const struct options *options, struct ring_plan *plan, skopa_error *why)
{
    struct system_limits limits = system_raise_limits();
    struct perf_event_attr attributes = attributes_for(options, 0);
    struct rings rings = {0};
    bool good = rings_open(&rings, &attributes, 0, RING_LEAST_SIZE, why);
    rings_close(&rings);
    good = good && rings_foresee(options->ring_size, plan, why);
    system_restore_limits(&limits);
    return good;
}

enum skopa_availability sampler_probe(const struct options *options, skopa_error *why)
{
    struct ring_plan plan;
    double rate;
    if (!event_check_access(why) || !try_rings(options, &plan, why) ||
        (options->event == EVENT_CYCLES && !cycles_check(&rate, why)))
        return SKOPA_UNAVAILABLE;
    struct options limited = *options;
    enum skopa_availability answer = limit_frequency(&limited, why);
    return answer == SKOPA_AVAILABLE && rings_are_tight(options, &plan, why) ? SKOPA_DEGRADED
                                                                             : answer;
}

static bool choose_event(struct sampler *sampler, skopa_error *error)
{
    struct options *options = &sampler->options;
    if (limit_frequency(options, error) == SKOPA_UNAVAILABLE)
        return false;
    uint64_t period = SKOPA_SECOND / options->frequency;
    double rate;
    if (options->event != EVENT_CPU_CLOCK && cycles_check(&rate, error))
        sampler->cycles_period = (uint64_t)(rate * (double)period);
    else if (options->event == EVENT_CYCLES)
        return false;
    sampler->drain.weights = (struct weights){.ceiling = period, .varies = sampler->cycles_period};

    fact_set_number(sampler->stream, "frequency", options->frequency);
    sampler->stream->fact(sampler->stream, "event",
                          sampler->cycles_period ? "cycles" : "cpu-clock");
    return true;
}

struct sampler *sampler_create(const skopa_host *host, skopa_stream *stream,
                               const struct options *options, skopa_error *error)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler) {
        skopa_fail_memory(error);
        return NULL;
    }
    *sampler = (struct sampler){.host = host, .stream = stream, .options = *options};
    if (cpu_time_init(&sampler->cpu_time, host, stream, error) &&
        drain_init(&sampler->drain, host, stream, error) && choose_event(sampler, error))
        return sampler;
    sampler_destroy(sampler);
    return NULL;
}

/* The probe has spoken for what the limits promise, but could not see what others have taken. */
static void advise_on_refusal(struct sampler *sampler)
{
    const struct rings *rings = &sampler->drain.rings;
    struct ring_plan promised;
    skopa_error notice;
    if (!rings_are_tight(&sampler->options, &rings->plan, &notice))
        return;
    sampler->advised_on_rings = true;
    skopa_error said;
    if (rings->refused && rings_foresee(sampler->options.ring_size, &promised, &said) &&
        promised.home_size > rings->plan.home_size)
        sampler->host->notice(sampler->host, &notice);
}

bool sampler_attach(struct sampler *sampler, int32_t pid, skopa_error *error)
{
    (void)system_raise_limits();
    struct perf_event_attr attributes = attributes_for(&sampler->options, sampler->cycles_period);
    sampler->drain.joins_stacks = sampler->options.joins_stacks && !seccomp_blocks_memory_reads();
    if (!cpu_time_attach(&sampler->cpu_time, pid, error) ||
        !drain_attach(&sampler->drain, &attributes, pid, sampler->options.ring_size, error))
        return false;
    const struct rings *rings = &sampler->drain.rings;
    for (size_t i = 0; i < rings->count; i++) {
        if (!sampler->host->watch(sampler->host, rings->items[i].descriptor, error))
            return false;
    }
    uint64_t size = rings->plan.home_size;
    if (ring_plan_watermark(size, attributes.wakeup_watermark) > size / 4)
        sampler->wary_interval = ring_time(&sampler->options, size) / 4;
    if (sampler->options.sheds_load && !sampler->host->attached_pid)
        standby_open(&sampler->standby, &sampler->drain, attributes, pid,
                     sampler->options.frequency);
    advise_on_refusal(sampler);
    return true;
}

bool sampler_start(struct sampler *sampler, skopa_error *error)
{
    struct drain *drain = &sampler->drain;
    if (!following_start(sampler->host, &drain->tasks, &drain->rings, drain->timebase.offset,
                         error))
        return false;
    uint64_t now = sampler->host->now(sampler->host);
    sampler->polled_at = sampler->calibrated_at = now;
    sampler->wary_until = now + FIRST_WARY_TIME;
    cpu_time_start(&sampler->cpu_time, now);
    sampler->host->poll_at(sampler->host, cpu_time_due(&sampler->cpu_time));
    return true;
}

/* Rings that seemed large enough may still turn out to matter. */
static void advise_on_loss(struct sampler *sampler)
{
    const struct ring_plan *plan = &sampler->drain.rings.plan;
    if (!sampler->drain.overflowed || !plan->limited || sampler->advised_on_rings)
        return;
    sampler->advised_on_rings = true;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_ERROR_LIMIT, SMALL_RINGS ", and one filled up",
               plan->home_size / 1024);
    refusal_advise_locked_memory(&notice);
    sampler->host->notice(sampler->host, &notice);
}

static void tell_lost_time(struct sampler *sampler)
{
    if (sampler->lost_time == sampler->drain.lost_time)
        return;
    sampler->lost_time = sampler->drain.lost_time;
    fact_set_number(sampler->stream, "lost_ns", sampler->lost_time);
}

/* Gaps longer than the ceiling mean time in the kernel, or that the cores have slowed down since
 * the calibration. Only another one can tell. */
static void recalibrate(struct sampler *sampler, uint64_t now)
{
    struct weights *weights = &sampler->drain.weights;
    if (!weights->capped || now - sampler->calibrated_at < CALIBRATION_INTERVAL)
        return;
    sampler->calibrated_at = now;
    weights->capped = false;
    double rate;
    skopa_error ignored;
    if (cycles_measure(&rate, &ignored))
        weights->ceiling = (uint64_t)((double)sampler->cycles_period / rate);
}

/* Late is an eighth of a ring after the recorder was to be woken. */
static void note_lateness(struct sampler *sampler)
{
    uint64_t now = sampler->host->now(sampler->host);
    if (sampler->wary_interval &&
        merge_is_fuller_than(&sampler->drain.rings, now < sampler->wary_until ? 3 : 5))
        sampler->wary_until = now + WARY_TIME;
}

static void plan_next_round(struct sampler *sampler, bool emptied, uint64_t now)
{
    const skopa_host *host = sampler->host;
    host->poll_at(host, cpu_time_due(&sampler->cpu_time));
    if (!emptied)
        host->poll_at(host, now + RETRY_TIME);
    if (now < sampler->drain.tasks.last_fork + CHILD_WATCH_TIME)
        host->poll_at(host, now + CHILD_POLL_TIME);
    if (sampler->wary_interval && now < sampler->wary_until)
        host->poll_at(host, now + sampler->wary_interval);
    if (now < sampler->drain.last_partial + JOIN_WATCH_TIME) {
        sampler->stream->flush(sampler->stream);
        host->poll_at(host, now + JOIN_POLL_TIME);
    }
}

bool sampler_poll(struct sampler *sampler, skopa_error *error)
{
    /* First, since a starved recorder may not get to the end of the round for seconds. */
    standby_review(&sampler->standby, &sampler->drain);
    note_lateness(sampler);
    bool emptied;
    if (!drain_round(&sampler->drain, &emptied, error))
        return false;
    tell_lost_time(sampler);
    advise_on_loss(sampler);
    uint64_t now = sampler->host->now(sampler->host);
    /* If the next round is likely to come too late, it is written now, which saves a wake. */
    uint64_t next_round = now + (now - sampler->polled_at);
    sampler->polled_at = now;
    if (next_round >= cpu_time_due(&sampler->cpu_time) &&
        !cpu_time_write(&sampler->cpu_time, now, error))
        return false;
    recalibrate(sampler, now);
    plan_next_round(sampler, emptied, now);
    return true;
}

bool sampler_cut(struct sampler *sampler, uint64_t time, skopa_error *error)
{
    return cpu_time_cut(&sampler->cpu_time, time, error);
}

bool sampler_stop(struct sampler *sampler, skopa_error *error)
{
    rings_disable(&sampler->drain.rings);
    standby_stop(&sampler->standby, &sampler->drain);
    bool timed = cpu_time_write(&sampler->cpu_time, sampler->host->now(sampler->host), error);
    bool drained = drain_finish(&sampler->drain, error);
    tell_lost_time(sampler);
    advise_on_loss(sampler);
    return timed && drained;
}

void sampler_destroy(struct sampler *sampler)
{
    if (!sampler)
        return;
    standby_close(&sampler->standby);
    drain_free(&sampler->drain);
    cpu_time_close(&sampler->cpu_time);
    free(sampler);
}

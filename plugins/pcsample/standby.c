/* Shedding load while the recorder cannot keep up. */
#include "standby.h"

#include "crowding.h"

#include "common/event.h"
#include "common/fact.h"

#include <skopa/util/clock.h>

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* The standby takes no more than this part of the descriptors, which others cannot do without. */
#define DESCRIPTOR_DIVISOR 8
#define SHALLOW_STACK_SIZE 1024
#define SLOW_STACK_SIZE 32768
/* A task that is being forked copies an event's state before it joins that event's list, and so can
 * miss a change. The change is made once more, after this long. */
#define FORK_TIME (100 * SKOPA_MILLISECOND)
/* Rounds may come far more often than /proc is worth reading. */
#define LEAST_ROUND (5 * SKOPA_MILLISECOND)
/* In full gear and with no loss, the recorder's waits decide nothing. */
#define CALM_READING (100 * SKOPA_MILLISECOND)

_Static_assert(GEAR_COUNT - 1 <= RECORDS_MAX_TAG, "each gear needs a tag");

static bool open_gear(struct standby *standby, const struct drain *drain, enum gear gear,
                      struct perf_event_attr attributes, int32_t pid)
{
    uint32_t most = gear == GEAR_SHALLOW ? SHALLOW_STACK_SIZE : SLOW_STACK_SIZE;
    uint32_t wanted = attributes.sample_stack_user < most ? attributes.sample_stack_user : most;
    records_request_tag(&attributes, gear);
    rings_set_layout(&attributes);
    attributes.disabled = 1;
    attributes.enable_on_exec = 0;
    attributes.sample_period *= gear_periods(gear);
    for (size_t i = 0; i < drain->rings.count; i++) {
        const struct ring *ring = &drain->rings.items[i];
        attributes.sample_stack_user = ring_plan_stack_size(ring->size, wanted);
        int *descriptor = SKOPA_ARRAY_PUSH(&standby->descriptors[gear]);
        if (!descriptor)
            return false;
        *descriptor = event_open_compatibly(&attributes, pid, ring->cpu);
        if (*descriptor < 0 || ioctl(*descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
            return false;
    }
    return true;
}

void standby_open(struct standby *standby, const struct drain *drain,
                  struct perf_event_attr attributes, int32_t pid, uint64_t frequency)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        (GEAR_COUNT - 1) * drain->rings.count > limit.rlim_cur / DESCRIPTOR_DIVISOR)
        return;
    uint64_t size = drain->rings.plan.home_size;
    uint64_t samples =
        size / records_sample_size(ring_plan_stack_size(size, attributes.sample_stack_user));
    *standby = (struct standby){.is_open = true,
                                .frequency = frequency,
                                .pressure.ring_time = samples * SKOPA_SECOND / frequency,
                                .judged_at = drain->host->now(drain->host),
                                .waits = crowding_open_waits()};
    standby->waited = crowding_waited(standby->waits);
    if (!open_gear(standby, drain, GEAR_SHALLOW, attributes, pid) ||
        !open_gear(standby, drain, GEAR_SLOW, attributes, pid))
        standby_close(standby);
}

static void set_gear(const struct standby *standby, const struct rings *rings, enum gear gear,
                     unsigned long request)
{
    for (size_t i = 0; gear == GEAR_FULL && i < rings->count; i++)
        (void)ioctl(rings->items[i].descriptor, request, 0);
    for (size_t i = 0; i < standby->descriptors[gear].count; i++)
        (void)ioctl(standby->descriptors[gear].items[i], request, 0);
}

static void tell(const struct standby *standby, const skopa_host *host, enum gear gear)
{
    skopa_error notice;
    if (gear == GEAR_SHALLOW)
        skopa_fail(&notice, SKOPA_ERROR_LIMIT,
                   "skopa was short of CPU time, and for a while lowered its stack size to 1 KiB");
    else
        skopa_fail(&notice, SKOPA_ERROR_LIMIT,
                   "skopa could not keep up, and for a while lowered its rate to %.3g samples a "
                   "second; each of those weighs %d times as much",
                   (double)standby->frequency / SLOW_PERIODS, SLOW_PERIODS);
    skopa_advise(&notice, "Leave skopa a CPU of its own, or lower collectors.pcsample.frequency.");
    host->notice(host, &notice);
}

static void change(struct standby *standby, struct drain *drain, enum gear gear)
{
    const skopa_host *host = drain->host;
    struct pace *pace = &drain->pace;
    set_gear(standby, &drain->rings, gear, PERF_EVENT_IOC_ENABLE);
    uint64_t now = host->now(host);
    set_gear(standby, &drain->rings, pace->gear, PERF_EVENT_IOC_DISABLE);
    standby->times[pace->gear] += now - pace->changed_at;
    *pace = (struct pace){.gear = gear, .before = pace->gear, .changed_at = now};
    standby->repeat_at = host->now(host) + FORK_TIME;
    if (gear != GEAR_FULL && standby->times[gear] == 0)
        tell(standby, host, gear);
}

static bool any_is_full(const struct rings *rings)
{
    for (size_t i = 0; i < rings->count; i++) {
        if (ring_is_full(&rings->items[i]))
            return true;
    }
    return false;
}

/* The drain knows of the latest change alone, so what came before it must have been read. */
static bool may_change(const struct drain *drain)
{
    return drain->read_until >= drain->pace.changed_at;
}

/* Since the last reading, which may be a few rounds ago. */
static uint64_t read_waits(struct standby *standby, bool matter, uint64_t now)
{
    if (!matter && now - standby->waited_at < CALM_READING)
        return 0;
    uint64_t before = standby->waited;
    standby->waited = crowding_waited(standby->waits);
    standby->waited_at = now;
    return standby->waited > before ? standby->waited - before : 0;
}

void standby_review(struct standby *standby, struct drain *drain)
{
    uint64_t now = drain->host->now(drain->host);
    if (!standby->is_open || now - standby->judged_at < LEAST_ROUND)
        return;
    struct round round = {.length = now - standby->judged_at,
                          .queue = crowding_queue(drain->task_count, drain->tick),
                          .lost = drain->dropped || any_is_full(&drain->rings)};
    round.waited = read_waits(standby, round.lost || standby->pressure.gear != GEAR_FULL, now);
    standby->judged_at = now;
    drain->dropped = false;
    enum gear gear = pressure_judge(&standby->pressure, round);
    if (gear != drain->pace.gear && may_change(drain)) {
        change(standby, drain, gear);
    } else if (standby->repeat_at && now >= standby->repeat_at) {
        standby->repeat_at = 0;
        set_gear(standby, &drain->rings, drain->pace.gear, PERF_EVENT_IOC_ENABLE);
        set_gear(standby, &drain->rings, drain->pace.before, PERF_EVENT_IOC_DISABLE);
    }
}

void standby_stop(struct standby *standby, const struct drain *drain)
{
    static const char *const keys[] = {[GEAR_SHALLOW] = "shallow_ns", [GEAR_SLOW] = "slow_ns"};
    if (drain->pace.changed_at == 0)
        return;
    standby->times[drain->pace.gear] += drain->host->now(drain->host) - drain->pace.changed_at;
    for (enum gear gear = GEAR_SHALLOW; gear < GEAR_COUNT; gear++) {
        set_gear(standby, &drain->rings, gear, PERF_EVENT_IOC_DISABLE);
        if (standby->times[gear] > 0)
            fact_set_number(drain->stream, keys[gear], standby->times[gear]);
    }
}

void standby_close(struct standby *standby)
{
    for (enum gear gear = GEAR_SHALLOW; gear < GEAR_COUNT; gear++) {
        for (size_t i = 0; i < standby->descriptors[gear].count; i++) {
            if (standby->descriptors[gear].items[i] >= 0)
                (void)close(standby->descriptors[gear].items[i]);
        }
        SKOPA_ARRAY_FREE(&standby->descriptors[gear]);
    }
    if (standby->is_open && standby->waits >= 0)
        (void)close(standby->waits);
    standby->is_open = false;
}

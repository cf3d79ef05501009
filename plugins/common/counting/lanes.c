/* Opening the sampled groups within the limits on descriptors and locked memory. */
#include "common/counting/lanes.h"

#include "common/event.h"
#include "common/records.h"
#include "common/refusal.h"
#include "common/system.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Some 100 ms of samples of a group of three. */
#define RING_SIZE (UINT64_C(64) << 10)
/* The parts of the limits that are ours. Counting and other collectors need the rest. */
#define MEMORY_DIVISOR 8 /* for the CPUs' rings, and as much again for the threads' */
#define DESCRIPTOR_DIVISOR 4
/* The kernel copies every inherited event for each new thread, at some 2 us apiece. */
#define MAX_INHERITED_EVENTS 1024

#define SUBJECT "the counters for metrics by function"

static uint64_t ring_size(void)
{
    uint64_t share = system_ring_allowance() / MEMORY_DIVISOR / system_cpu_count();
    return share < RING_SIZE ? share : RING_SIZE;
}

static void reserve(struct rings *rings)
{
    struct system_limits limits = system_raise_limits();
    struct perf_event_attr idle = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    skopa_error ignored;
    idle.inherit = idle.enable_on_exec = 0;
    (void)rings_open(rings, &idle, 0, ring_size(), &ignored);
    system_restore_limits(&limits);
}

void lanes_init(struct lanes *lanes, const struct attribution_group *groups, size_t count,
                uint64_t period)
{
    *lanes =
        (struct lanes){.group_count = count, .period = period, .lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(lanes->groups, groups, count * sizeof *groups);
    reserve(&lanes->cpus_reserve);
    reserve(&lanes->threads_reserve);
}

static bool counts_on(const struct attribution_group *group, int cpu)
{
    for (size_t i = 0; group->cpus && i < group->cpus->count; i++) {
        if (group->cpus->items[i].number == cpu)
            return true;
    }
    return !group->cpus;
}

/* The first group of the same kind of core. */
static size_t first_of_kind(const struct lanes *lanes, size_t index)
{
    while (index > 0 && lanes->groups[index - 1].cpus == lanes->groups[index].cpus)
        index--;
    return index;
}

/* Those of every group that counts on `cpu`, or with -1 anywhere. */
static size_t count_events(const struct lanes *lanes, int cpu)
{
    size_t count = 0;
    for (size_t i = 0; i < lanes->group_count; i++)
        count += cpu < 0 || counts_on(&lanes->groups[i], cpu) ? lanes->groups[i].count : 0;
    return count;
}

static void close_groups(struct lane *lane)
{
    for (size_t i = 0; i < LANES_MAX_GROUPS; i++)
        group_close(&lane->groups[i].group);
}

static bool open_on_cpu(struct lanes *lanes, size_t index, pid_t pid, bool has_counts)
{
    const struct ring *ring = &lanes->rings.items[index];
    const struct sampled_place place = {pid, ring->cpu,     ring->descriptor,
                                        0,   lanes->period, has_counts};
    struct lane *lane = &lanes->items[index];
    lane->has_counts = has_counts;
    for (size_t i = 0; i < lanes->group_count; i++) {
        const struct attribution_group *group = &lanes->groups[i];
        if (counts_on(group, ring->cpu) && (has_counts || first_of_kind(lanes, i) == i) &&
            !sampled_group_open(&lane->groups[i], group->members, has_counts ? group->count : 1,
                                &place))
            return false;
    }
    return true;
}

static bool open_on_cpus(struct lanes *lanes, pid_t pid, bool has_counts, skopa_error *error)
{
    size_t opened = 0;
    while (opened < lanes->cpu_count && open_on_cpu(lanes, opened, pid, has_counts))
        opened++;
    if (opened == lanes->cpu_count)
        return true;
    int failure = errno;
    for (size_t i = 0; i <= opened; i++)
        close_groups(&lanes->items[i]);
    if (!has_counts || failure != EINVAL)
        return refusal_report(REFUSED_OPEN, failure, lanes->groups[0].members, SUBJECT, error);
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
               "this kernel does not let threads inherit a sampled group, as Linux 6.12 does");
    return skopa_advise(error, "Leave by_function_method at auto.");
}

static bool has_descriptors(size_t count, skopa_error *error)
{
    if (count <= system_limit(RLIMIT_NOFILE) / DESCRIPTOR_DIVISOR)
        return true;
    skopa_fail(error, SKOPA_ERROR_LIMIT,
               "there are no metrics by function: they need %zu descriptors, more than a quarter "
               "of the limit of %" PRIu64,
               count, system_limit(RLIMIT_NOFILE));
    return skopa_advise(error, "Raise the hard limit (ulimit -Hn) to %zu or more.",
                        count * DESCRIPTOR_DIVISOR);
}

/* Each CPU has a descriptor for its ring, and one for its cycles. */
static bool open_for_threads(struct lanes *lanes, pid_t pid, skopa_error *error)
{
    size_t each = count_events(lanes, -1);
    if (!has_descriptors(2 * lanes->cpu_count + each, error) ||
        !open_on_cpus(lanes, pid, false, error))
        return false;
    uint64_t spare = system_limit(RLIMIT_NOFILE) / DESCRIPTOR_DIVISOR - 2 * lanes->cpu_count;
    lanes->is_by_threads = true;
    lanes->thread_room = 1;
    while (lanes->thread_room < LANES_MAX_THREADS && (lanes->thread_room + 1) * each <= spare)
        lanes->thread_room++;
    return true;
}

bool lanes_open(struct lanes *lanes, pid_t pid, enum attribution_method method, skopa_error *error)
{
    struct perf_event_attr watcher = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    records_request_tasks(&watcher);
    rings_close(&lanes->cpus_reserve);
    if (!rings_open(&lanes->rings, &watcher, pid, ring_size(), error))
        return false;
    lanes->items = calloc(lanes->rings.count + LANES_MAX_THREADS, sizeof *lanes->items);
    if (!lanes->items)
        return skopa_fail_memory(error);
    lanes->cpu_count = lanes->rings.count;

    size_t events = 0;
    for (size_t i = 0; i < lanes->cpu_count; i++)
        events += count_events(lanes, lanes->rings.items[i].cpu);
    bool tries = method == ATTRIBUTION_INHERITED ||
                 (method == ATTRIBUTION_AUTO && events <= MAX_INHERITED_EVENTS);
    if (tries && has_descriptors(lanes->cpu_count + events, error) &&
        open_on_cpus(lanes, pid, true, error)) {
        rings_close(&lanes->threads_reserve);
        return true;
    }
    return method != ATTRIBUTION_INHERITED && open_for_threads(lanes, pid, error);
}

void lanes_close(struct lanes *lanes)
{
    while (lanes->items && lanes->rings.count > lanes->cpu_count)
        lanes_remove_thread(lanes, lanes->rings.count - 1);
    for (size_t i = 0; lanes->items && i < lanes->cpu_count; i++)
        close_groups(&lanes->items[i]);
    rings_close(&lanes->rings);
    rings_close(&lanes->cpus_reserve);
    rings_close(&lanes->threads_reserve);
    free(lanes->items);
    lanes->items = NULL;
}

/* The lanes that have a group's latest turn, and which of their groups stands for it. */
struct turn_holders {
    struct lane *first, *end;
    size_t group;
};

static struct turn_holders find_holders(const struct lanes *lanes, size_t index)
{
    struct lane *threads = lanes->items + lanes->cpu_count;
    if (lanes->is_threads_turn[index])
        return (struct turn_holders){threads, lanes->items + lanes->rings.count, index};
    return (struct turn_holders){lanes->items, threads,
                                 lanes->is_by_threads ? first_of_kind(lanes, index) : index};
}

void lanes_switch(struct lanes *lanes, size_t index, bool on)
{
    (void)pthread_mutex_lock(&lanes->lock);
    lanes->is_threads_turn[index] ^= on && lanes->is_by_threads && lanes->has_had_turn[index];
    lanes->has_had_turn[index] = true;
    const struct turn_holders holders = find_holders(lanes, index);
    for (struct lane *lane = holders.first; lane < holders.end; lane++)
        group_switch(&lane->groups[holders.group].group, on);
    (void)pthread_mutex_unlock(&lanes->lock);
}

struct group_counts lanes_take_cycles(struct lanes *lanes, size_t index)
{
    struct group_counts sum = {0};
    (void)pthread_mutex_lock(&lanes->lock);
    const struct turn_holders holders = find_holders(lanes, index);
    for (struct lane *lane = holders.first; lane < holders.end; lane++)
        sampled_group_add_cycles(&lane->groups[holders.group], &sum);
    (void)pthread_mutex_unlock(&lanes->lock);
    return sum;
}

size_t lanes_find_group(const struct lanes *lanes, const struct lane *lane, uint64_t id)
{
    size_t index = 0;
    while (index < lanes->group_count && (lane->groups[index].group.count == 0 ||
                                          (lane->has_counts && lane->groups[index].id != id)))
        index++;
    return index;
}

/* The first group owns the ring, which has to be mapped before the others are sent to it. */
static bool open_on_thread(struct lanes *lanes, struct lane *lane)
{
    uint64_t size = lanes->rings.plan.home_size;
    struct sampled_place place = {lane->tid, -1, -1, size, lanes->period, true};
    for (size_t i = 0; i < lanes->group_count; i++) {
        const struct attribution_group *group = &lanes->groups[i];
        if (!sampled_group_open(&lane->groups[i], group->members, group->count, &place))
            return false;
        place.ring = lane->groups[0].group.descriptors[0];
        if (i == 0 && !rings_add(&lanes->rings, place.ring, size))
            return false;
    }
    return true;
}

bool lanes_add_thread(struct lanes *lanes, int32_t pid, int32_t tid)
{
    size_t index = lanes->rings.count;
    struct lane *lane = &lanes->items[index];
    rings_close(&lanes->threads_reserve);
    (void)pthread_mutex_lock(&lanes->lock);
    *lane = (struct lane){.tid = tid, .has_counts = true};
    /* No signal is sent. It shows that the number has not passed to a stranger meanwhile. */
    bool good = open_on_thread(lanes, lane) && syscall(SYS_tgkill, (long)pid, (long)tid, 0L) == 0;
    int failure = errno;
    if (!good && lanes->rings.count > index)
        rings_remove(&lanes->rings, index);
    if (!good)
        close_groups(lane);
    (void)pthread_mutex_unlock(&lanes->lock);
    errno = failure;
    return good;
}

void lanes_remove_thread(struct lanes *lanes, size_t index)
{
    (void)pthread_mutex_lock(&lanes->lock);
    struct lane lane = lanes->items[index];
    rings_remove(&lanes->rings, index);
    lanes->items[index] = lanes->items[lanes->rings.count];
    (void)pthread_mutex_unlock(&lanes->lock);
    close_groups(&lane);
}

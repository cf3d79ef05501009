/* One event on every CPU that the program can use, each with its ring. */
#include "common/rings.h"

#include "common/event.h"
#include "common/refusal.h"
#include "common/system.h"
#include "common/timebase.h"

#include <limits.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Enough for the rest of a record, and for the notice of a loss that may go before it. */
#define RECORD_OVERHEAD 512

enum attempt { ATTEMPT_OPENED, ATTEMPT_TOO_LARGE, ATTEMPT_FAILED };

static uint64_t page_size(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static struct ring_demand demand_of(const cpu_list *cpus, uint64_t size)
{
    struct ring_demand demand = {.size = size, .page_size = page_size()};
    for (size_t i = 0; i < cpus->count; i++)
        demand.home_count += cpus->items[i].at_home;
    demand.away_count = cpus->count - demand.home_count;
    return demand;
}

bool rings_foresee(uint64_t size, struct ring_plan *plan, skopa_error *error)
{
    cpu_list cpus = {0};
    bool good = cpus_find(&cpus, error);
    struct ring_demand demand = demand_of(&cpus, size);
    (void)ring_plan_make(&demand, system_ring_allowance(), plan);
    SKOPA_ARRAY_FREE(&cpus);
    return good;
}

void rings_set_layout(struct perf_event_attr *attributes)
{
    attributes->sample_type |= RING_SAMPLE_TYPE;
    attributes->sample_id_all = 1;
    attributes->use_clockid = 1;
    attributes->clockid = TIMEBASE_RING_CLOCK;
}

void rings_set_watermark(struct perf_event_attr *attributes, uint64_t size)
{
    attributes->watermark = 1;
    attributes->wakeup_watermark =
        (uint32_t)ring_plan_watermark(size, attributes->wakeup_watermark);
}

/* `ring` has its descriptor and size. */
static bool map_ring(struct ring *ring)
{
    void *memory = mmap(NULL, page_size() + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                        ring->descriptor, 0);
    if (memory == MAP_FAILED)
        return false;
    ring->control = memory;
    ring->data = (const char *)memory + page_size();
    return true;
}

/* `ring` has its CPU and size. */
static enum attempt open_ring(struct ring *ring, struct perf_event_attr attributes, pid_t pid,
                              skopa_error *error)
{
    rings_set_layout(&attributes);
    attributes.sample_stack_user = ring_plan_stack_size(ring->size, attributes.sample_stack_user);
    rings_set_watermark(&attributes, ring->size);
    ring->largest =
        RECORD_OVERHEAD +
        (attributes.sample_stack_user > PATH_MAX ? attributes.sample_stack_user : PATH_MAX);
    ring->descriptor = event_open_compatibly(&attributes, pid, ring->cpu);
    if (ring->descriptor < 0) {
        refusal_report(REFUSED_OPEN, errno, &attributes, "a perf event on each CPU", error);
        return ATTEMPT_FAILED;
    }
    if (!map_ring(ring)) {
        int number = errno;
        (void)close(ring->descriptor);
        refusal_report(REFUSED_MAP, number, &attributes, "perf events", error);
        return number == EPERM || number == ENOMEM ? ATTEMPT_TOO_LARGE : ATTEMPT_FAILED;
    }
    return ATTEMPT_OPENED;
}

static void close_all(struct rings *rings)
{
    for (size_t i = 0; i < rings->count; i++) {
        (void)munmap(rings->items[i].control, page_size() + rings->items[i].size);
        (void)close(rings->items[i].descriptor);
    }
    rings->count = 0;
}

/* `asked` becomes the bytes asked of the kernel, with the ring that it refused. */
static enum attempt open_all(struct rings *rings, const cpu_list *cpus,
                             const struct perf_event_attr *attributes, pid_t pid, uint64_t *asked,
                             skopa_error *error)
{
    *asked = 0;
    for (size_t i = 0; i < cpus->count; i++) {
        const struct cpu *cpu = &cpus->items[i];
        struct ring *ring = &rings->items[i];
        *ring = (struct ring){.cpu = cpu->number,
                              .size = cpu->at_home ? rings->plan.home_size : rings->plan.away_size};
        *asked += page_size() + ring->size;
        enum attempt attempt = open_ring(ring, *attributes, pid, error);
        if (attempt != ATTEMPT_OPENED) {
            close_all(rings);
            return attempt;
        }
        rings->count++;
    }
    return ATTEMPT_OPENED;
}

/* The kernel would not refuse a rank whose collectors together take more than its share. */
static uint64_t allowance_left(void)
{
    uint64_t allowance = system_ring_allowance();
    uint64_t used = system_local_ranks() > 1 ? system_rings_mapped() : 0;
    return allowance > used ? allowance - used : 0;
}

/* Others' rings use up the allowance unseen, so only a refusal shows what is left. */
static bool open_largest(struct rings *rings, const cpu_list *cpus,
                         const struct perf_event_attr *attributes, pid_t pid, uint64_t size,
                         skopa_error *error)
{
    struct ring_demand demand = demand_of(cpus, size);
    for (uint64_t allowance = allowance_left();; allowance--) {
        bool fits = ring_plan_make(&demand, allowance, &rings->plan);
        enum attempt attempt = open_all(rings, cpus, attributes, pid, &allowance, error);
        if (attempt != ATTEMPT_TOO_LARGE || !fits)
            return attempt == ATTEMPT_OPENED;
        rings->refused = true;
    }
}

/* `running` is the process whose CPUs need rings, or 0 for a child of ours. */
static bool open_for(struct rings *rings, const struct perf_event_attr *attributes, pid_t pid,
                     pid_t running, uint64_t size, skopa_error *error)
{
    cpu_list cpus = {0};
    bool good = running ? cpus_find_of(running, &cpus, error) : cpus_find(&cpus, error);
    if (good) {
        *rings = (struct rings){.items = calloc(cpus.count + 1, sizeof *rings->items)};
        good = rings->items ? open_largest(rings, &cpus, attributes, pid, size, error)
                            : skopa_fail_memory(error);
    }
    if (!good)
        rings_close(rings);
    SKOPA_ARRAY_FREE(&cpus);
    return good;
}

bool rings_open(struct rings *rings, const struct perf_event_attr *attributes, pid_t pid,
                uint64_t size, skopa_error *error)
{
    return open_for(rings, attributes, pid, 0, size, error);
}

bool rings_open_idle(struct rings *rings, const struct perf_event_attr *attributes, pid_t running,
                     uint64_t size, skopa_error *error)
{
    struct perf_event_attr idle = *attributes;
    idle.disabled = 1;
    idle.enable_on_exec = 0;
    idle.inherit = 0;
    return open_for(rings, &idle, 0, running, size, error);
}

bool rings_add(struct rings *rings, int descriptor, uint64_t size)
{
    struct ring *items = realloc(rings->items, (rings->count + 1) * sizeof *items);
    if (!items)
        return false;
    rings->items = items;
    items[rings->count] = (struct ring){
        .descriptor = descriptor, .cpu = -1, .size = size, .largest = RECORD_OVERHEAD};
    if (!map_ring(&items[rings->count]))
        return false;
    rings->count++;
    return true;
}

void rings_remove(struct rings *rings, size_t index)
{
    (void)munmap(rings->items[index].control, page_size() + rings->items[index].size);
    rings->items[index] = rings->items[--rings->count];
}

void rings_disable(const struct rings *rings)
{
    for (size_t i = 0; i < rings->feeders.descriptors.count; i++)
        (void)ioctl(rings->feeders.descriptors.items[i], PERF_EVENT_IOC_DISABLE, 0);
    for (size_t i = 0; i < rings->count; i++)
        (void)ioctl(rings->items[i].descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

/* Runs on the ring's CPU. PERF_FORMAT_LOST would be simpler, but came only with Linux 6.0. */
static bool write_a_record(void *context)
{
    const struct ring *ring = context;
    struct perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    rings_set_layout(&attributes);
    attributes.disabled = 0;
    attributes.comm = 1;
    int descriptor = event_open(&attributes, 0, ring->cpu);
    if (descriptor < 0)
        return false;
    bool good = ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) == 0 &&
                prctl(PR_SET_NAME, "skopa") == 0;
    (void)close(descriptor);
    return good;
}

bool rings_settle_losses(const struct rings *rings)
{
    bool good = true;
    for (size_t i = 0; i < rings->count; i++) {
        struct ring *ring = &rings->items[i];
        if (ring->was_full && !cpus_run_on(ring->cpu, write_a_record, ring))
            good = false;
    }
    return good;
}

void rings_close(struct rings *rings)
{
    spread_close(&rings->feeders);
    close_all(rings);
    free(rings->items);
    *rings = (struct rings){0};
}

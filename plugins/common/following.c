/* The feeders are enabled from the first, and get their rings only at the start. Enabling them then
 * instead could miss a task that is being born. */
#include "common/following.h"

#include "common/inspect.h"

#include <skopa/util/proc.h>

#include <sys/ioctl.h>

typedef SKOPA_ARRAY(const struct thread *) thread_list;

static bool open_feeders(struct rings *rings, const struct perf_event_attr *attributes, int32_t pid,
                         skopa_error *error)
{
    struct spread_event *events = calloc(rings->count, sizeof *events);
    if (!events)
        return skopa_fail_memory(error);
    for (size_t i = 0; i < rings->count; i++) {
        events[i] = (struct spread_event){.attributes = *attributes, .cpu = rings->items[i].cpu};
        rings_set_layout(&events[i].attributes);
        events[i].attributes.sample_stack_user =
            ring_plan_stack_size(rings->items[i].size, attributes->sample_stack_user);
    }
    bool good = spread_open(&rings->feeders, events, rings->count, pid, error);
    free(events);
    return good;
}

bool following_attach(const skopa_host *host, struct tasks *tasks, struct rings *rings,
                      const struct perf_event_attr *attributes, int32_t pid, uint64_t size,
                      skopa_error *error)
{
    if (!host->attached_pid) {
        tasks_begin(tasks, pid);
        return rings_open(rings, attributes, pid, size, error);
    }
    if (!rings_open_idle(rings, attributes, pid, size, error) ||
        !open_feeders(rings, attributes, pid, error))
        return false;
    spread_report(&rings->feeders, host);
    return true;
}

/* Returns one of its living threads, or NULL. */
static const struct thread *adopt_process(struct tasks *tasks, int32_t pid)
{
    const struct thread *any = NULL;
    skopa_proc_ids threads = {0};
    skopa_proc_list_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        skopa_proc_stat stat;
        if (skopa_proc_read_stat(pid, threads.items[i], &stat) && !skopa_proc_has_ended(&stat)) {
            const struct thread *thread = tasks_thread(tasks, pid, threads.items[i]);
            any = any ? any : thread;
        }
    }
    SKOPA_ARRAY_FREE(&threads);
    return any;
}

static void adopt_family(struct tasks *tasks, int32_t pid, thread_list *members)
{
    skopa_proc_ids processes = {0};
    skopa_proc_list_family(pid, &processes);
    for (size_t i = 0; i < processes.count; i++) {
        const struct thread *thread = adopt_process(tasks, processes.items[i]);
        const struct thread **slot = thread ? SKOPA_ARRAY_PUSH(members) : NULL;
        if (slot)
            *slot = thread;
    }
    SKOPA_ARRAY_FREE(&processes);
}

/* Tasks are listed before the records flow, so that none is told of twice, and mappings are read
 * after, so that none is missed. */
bool following_start(const skopa_host *host, struct tasks *tasks, const struct rings *rings,
                     uint64_t offset, skopa_error *error)
{
    if (!host->attached_pid)
        return true;
    thread_list members = {0};
    adopt_family(tasks, host->attached_pid, &members);
    uint64_t now = host->now(host);
    bool good = true;
    for (size_t i = 0; good && i < rings->feeders.descriptors.count; i++)
        good = ioctl(rings->feeders.descriptors.items[i], PERF_EVENT_IOC_SET_OUTPUT,
                     rings->items[i % rings->count].descriptor) == 0 ||
               skopa_fail_errno(error, errno, "cannot join a perf event to its ring");
    for (size_t i = 0; good && i < members.count; i++)
        inspect_mappings(tasks, rings, members.items[i], now, offset);
    inspect_commands(tasks, rings);
    SKOPA_ARRAY_FREE(&members);
    return good;
}

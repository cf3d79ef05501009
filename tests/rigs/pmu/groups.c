/* The rates follow the program's task time, which a hidden software event tells. A group counts
 * what they give between the moments at which it is switched on and off. */
#include "simulator.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_DESCRIPTORS 65536
#define SLUGGISH_SHARE 0.5

struct group {
    struct group *next; /* in the order of opening */
    const struct pmu *pmu;
    struct perf_event_attr attributes; /* the leader's */
    uint64_t id;                       /* the leader's, if samples have its counts */
    pid_t pid;
    int cpu;
    size_t count;
    size_t open_count;
    int descriptors[GROUP_MAX_MEMBERS];
    const struct pmu_event *events[GROUP_MAX_MEMBERS];

    bool is_on;
    double task_time; /* the program's, when the rest was brought up to date */
    double real_running, running;
    double values[GROUP_MAX_MEMBERS];
};

static struct group *groups;
static struct group *_Atomic by_descriptor[MAX_DESCRIPTORS];

static struct {
    pid_t pid; /* 0 while none is counted */
    int clock;
} program;

bool groups_has(int descriptor)
{
    return descriptor >= 0 && descriptor < MAX_DESCRIPTORS && by_descriptor[descriptor];
}

static bool follow_program(pid_t pid)
{
    const struct perf_event_attr attributes = {.size = sizeof attributes,
                                               .type = PERF_TYPE_SOFTWARE,
                                               .config = PERF_COUNT_SW_DUMMY,
                                               .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
                                               .disabled = 1,
                                               .enable_on_exec = 1,
                                               .inherit = 1,
                                               .exclude_kernel = 1};
    if (pid == 0 || program.pid != 0)
        return true;
    program.clock = kernel_open(&(struct request){&attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC});
    program.pid = program.clock < 0 ? 0 : pid;
    return program.clock >= 0;
}

static double read_task_time(void)
{
    uint64_t words[2] = {0};
    (void)kernel_read(program.clock, words, sizeof words);
    return (double)words[1];
}

static void leave_program(void)
{
    double task_time = read_task_time();
    (void)kernel_close(program.clock);
    program.pid = 0;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/" TASK_TIME_FILE, getenv(MACHINE_VARIABLE));
    FILE *file = fopen(path, "we");
    if (file) {
        (void)fprintf(file, "%.0f\n", task_time);
        (void)fclose(file);
    }
}

/* Groups do not take turns by themselves here: the one that was opened first keeps its counters. */
static bool has_counters(const struct group *group)
{
    uint64_t available = group->pmu->counters & ~group->pmu->held;
    for (const struct group *rival = groups; rival != group; rival = rival->next) {
        if (rival->is_on && rival->pmu == group->pmu && rival->pid == group->pid &&
            (rival->cpu <= 0 || rival->cpu == group->cpu))
            (void)hardware_assign(rival->events, rival->count, &available);
    }
    return hardware_assign(group->events, group->count, &available);
}

/* The part of its time in which a group that is on counts. */
static double running_share(const struct group *group)
{
    if (!has_counters(group))
        return 0;
    if (group->pid == 0)
        return CPU_ISSET((size_t)sched_getcpu(), &group->pmu->cpus) ? 1 : 0;
    return group->cpu < 0 ? group->pmu->share : 1;
}

/* Where a read's words lie, by its format. */
struct layout {
    size_t running; /* 0 if it is not there */
    size_t values, stride;
};

static struct layout layout_of(uint64_t format)
{
    struct layout layout = {.stride = 1};
    size_t next = 1;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        next++;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        layout.running = next++;
    if (format & PERF_FORMAT_GROUP)
        layout.values = next;
    layout.stride += (size_t)__builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
    return layout;
}

/* `words` are the kernel's, and its time is exact. The task time only says which phases it was. */
static void advance(struct group *group, const uint64_t *words)
{
    double real_running = (double)words[layout_of(group->attributes.read_format).running];
    double running = fmax(real_running - group->real_running, 0) * running_share(group);
    bool is_set_up = !group->pmu->is_sluggish || group->pid || group->running > 0;
    double counting = is_set_up ? running : running * SLUGGISH_SHARE;
    double from = group->task_time;
    double to = group->pid ? read_task_time() : from;
    group->task_time = to;
    to = to > from ? to : from + 1;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        double part = (work_time_in(phase, to) - work_time_in(phase, from)) / (to - from);
        for (size_t i = 0; i < group->count; i++)
            group->values[i] += counting * part * group->events[i]->rates[phase];
    }
    group->real_running = fmax(real_running, group->real_running);
    group->running += running;
}

void groups_switch(int descriptor, bool on)
{
    struct group *group = by_descriptor[descriptor];
    uint64_t words[3 + 3 * GROUP_MAX_MEMBERS];
    if (descriptor != group->descriptors[0] || on == group->is_on)
        return;
    if (on && group->pid)
        group->task_time = read_task_time();
    else if (!on && kernel_read(descriptor, words, sizeof words) > 0)
        advance(group, words);
    group->is_on = on;
}

void groups_read(int descriptor, uint64_t *words)
{
    struct group *group = by_descriptor[descriptor];
    struct layout layout = layout_of(group->attributes.read_format);
    if (group->is_on || (double)words[layout.running] > group->real_running)
        advance(group, words);
    if (layout.running)
        words[layout.running] = (uint64_t)group->running;
    for (size_t i = 0; i < group->count; i++) {
        if (layout.values)
            words[layout.values + i * layout.stride] = (uint64_t)group->values[i];
        else if (group->descriptors[i] == descriptor)
            words[0] = (uint64_t)group->values[i];
    }
}

static bool samples(const struct perf_event_attr *attributes)
{
    return attributes->sample_period != 0;
}

static bool samples_counts(const struct perf_event_attr *attributes)
{
    return samples(attributes) && (attributes->sample_type & PERF_SAMPLE_READ);
}

/* The leader is the CPU clock, of that one thread. It knows nothing of the program's phases. */
void groups_sample(uint64_t *words)
{
    for (const struct group *group = groups; group; group = group->next) {
        struct layout layout = layout_of(group->attributes.read_format);
        if (group->id == 0 || group->count != words[0] || group->id != words[layout.values + 1])
            continue;
        double time = (double)words[layout.values];
        for (size_t i = 0; i < group->count; i++)
            words[layout.values + i * layout.stride] =
                (uint64_t)(time * group->events[i]->rates[0]);
        return;
    }
}

void groups_redirect(int descriptor, int owner)
{
    struct group *group = by_descriptor[descriptor];
    if (samples_counts(&group->attributes)) {
        group->id = kernel_id(group->descriptors[0]);
        rings_replace(owner, group->attributes.sample_type);
    }
}

/* Returns the errno with which a driver would refuse `event` as the group's next member, or 0. */
static int judge(struct group *group, const struct pmu_event *event)
{
    if (group->count == GROUP_MAX_MEMBERS)
        return EINVAL;
    group->events[group->count] = event;
    uint64_t available = group->pmu->counters;
    if (!hardware_assign(group->events, group->count + 1, &available) ||
        (event->leader && group->events[0]->config != event->leader))
        return EINVAL;
    if (samples(&group->attributes) && !group->pmu->has_interrupt)
        return EOPNOTSUPP;
    /* What the simulation itself cannot do without. */
    uint64_t needed = samples_counts(&group->attributes) ? PERF_FORMAT_GROUP | PERF_FORMAT_ID
                      : samples(&group->attributes)      ? 0
                                                         : PERF_FORMAT_TOTAL_TIME_RUNNING;
    return (group->attributes.read_format & needed) == needed ? 0 : EOPNOTSUPP;
}

static int open_disguised(const struct request *request, const struct pmu_event *event)
{
    struct perf_event_attr attributes = *request->attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = samples(&attributes) ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_DUMMY;
    if (samples(&attributes) && !attributes.freq && event->rates[0] > 0)
        attributes.sample_period =
            (uint64_t)((double)attributes.sample_period / event->rates[0]) + 1;
    struct request disguised = *request;
    disguised.attributes = &attributes;
    int descriptor = kernel_open(&disguised);
    if (descriptor < MAX_DESCRIPTORS)
        return descriptor;
    (void)kernel_close(descriptor);
    errno = EMFILE;
    return -1;
}

static int refuse(int error)
{
    errno = error;
    return -1;
}

static int add_member(struct group *group, const struct request *request)
{
    const struct pmu_event *event = hardware_find_event(group->pmu, request->attributes);
    int refusal = event ? judge(group, event) : ENOENT;
    if (refusal)
        return refuse(refusal);
    int descriptor = follow_program(request->pid) ? open_disguised(request, event) : -1;
    if (descriptor >= 0) {
        group->descriptors[group->count++] = descriptor;
        group->open_count++;
        by_descriptor[descriptor] = group;
    }
    return descriptor;
}

static struct group **link_to(const struct group *group)
{
    struct group **link = &groups;
    while (*link != group)
        link = &(*link)->next;
    return link;
}

int groups_open(const struct request *request)
{
    const struct perf_event_attr *attributes = request->attributes;
    const struct pmu *pmu = hardware_find_pmu(attributes, request->cpu);
    if (!pmu)
        return refuse(ENOENT);
    if (request->leader >= 0) {
        struct group *group = groups_has(request->leader) ? by_descriptor[request->leader] : NULL;
        return group && group->pmu == pmu ? add_member(group, request) : refuse(EINVAL);
    }
    struct group *group = malloc(sizeof *group);
    if (!group)
        return -1;
    *group = (struct group){.pmu = pmu,
                            .attributes = *attributes,
                            .pid = request->pid,
                            .cpu = request->cpu,
                            .is_on = !attributes->disabled || attributes->enable_on_exec};
    int descriptor = add_member(group, request);
    if (descriptor < 0)
        free(group);
    else
        *link_to(NULL) = group;
    return descriptor;
}

void groups_close(int descriptor)
{
    struct group *group = atomic_exchange(&by_descriptor[descriptor], NULL);
    if (--group->open_count > 0)
        return;
    *link_to(group) = group->next;
    free(group);
    bool is_counted = false;
    for (group = groups; group; group = group->next)
        is_counted |= group->pid != 0;
    if (program.pid && !is_counted)
        leave_program();
}

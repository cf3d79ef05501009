/* Each event is run beside the cycles, as it will be counted. On a machine with several kinds of
 * core that happens on a CPU of the order's kind. */
#include "common/counting/trial.h"

#include "common/counting/group.h"
#include "common/counting/loop.h"
#include "common/refusal.h"

#include <skopa/util/clock.h>

/* Where others' events share the PMU, the kernel gives ours a turn within a tick or two. */
#define LONGEST_WAIT (20 * SKOPA_MILLISECOND)
#define LEAST_PLENTY (LOOP_STEPS / 20)
/* The search for the largest group ends after so many events in a row that did not fit. */
#define MISFITS 3
/* Some 100 us or more, beside which a reading is short even in a virtual machine. */
#define RATE_SPINS 8
#define RATE_READINGS 4
#define USUAL_CYCLE_RATE 3.0

#define NEVER_RAN "it never gets a counter: something else holds them all"
#define NOT_COUNTED "this machine accepts the event but does not count it"

struct errand {
    const struct trial *trial;
    struct packing *packing;
};

void trial_describe(const struct trial *trial, const struct members *members,
                    struct perf_event_attr *attributes)
{
    for (size_t i = 0; i < members->count; i++)
        attributes[i] = trial->events[members->events[i]].attributes;
}

/* Repeats the work until the group has run for the whole of it, and gives the time in which it ran
 * longest. False, with errno set, if it does not open. */
static bool run(const struct trial *trial, const struct members *members, void (*work)(void),
                uint64_t patience, struct group_counts *counts)
{
    struct perf_event_attr attributes[SKOPA_MAX_GROUP];
    trial_describe(trial, members, attributes);
    struct group group;
    if (!group_open(&group, attributes, members->count, 0, GROUP_OFF))
        return false;
    uint64_t deadline = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) + patience;
    group_switch(&group, true);
    *counts = (struct group_counts){0};
    bool is_done;
    do {
        work();
        struct group_counts latest;
        bool has_read = group_take(&group, &latest);
        bool is_whole = latest.running > 0 && latest.running >= latest.enabled;
        if (is_whole || latest.running > counts->running)
            *counts = latest;
        is_done = is_whole || !has_read;
    } while (!is_done && skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) < deadline);
    group_close(&group);
    return true;
}

/* On x86 the machine's first hardware event makes the kernel set up buffers for every CPU, and the
 * last one's closing frees them. Cycles that stay open, and off, spare each trial that. */
static void open_cycles(const struct trial *trial, struct group *group)
{
    (void)group_open(group, &trial->events[0].attributes, 1, 0, GROUP_OFF);
}

static void convict(struct trial_event *event, enum verdict verdict, const char *reason,
                    const char *remedy)
{
    event->verdict = verdict;
    event->reason = strdup(reason);
    event->remedy = remedy && *remedy ? strdup(remedy) : NULL;
}

/* Counts the kernel's work too, unless that is refused. */
static bool run_as_allowed(struct trial *trial, uint16_t index, struct group_counts *counts)
{
    const struct order_event *asked = &trial->order->events[index];
    struct perf_event_attr *attributes = &trial->events[index].attributes;
    const struct members members = {index ? 2 : 1, {0, index}};
    void (*work)(void) = asked->proof == PROOF_OCCURS ? loop_exercise : loop_spin;
    uint64_t patience = index ? LONGEST_WAIT / 4 : LONGEST_WAIT;
    if (!asked->modes_chosen) {
        attributes->exclude_user = 0;
        attributes->exclude_kernel = index && trial->events[0].attributes.exclude_kernel;
        attributes->exclude_hv = attributes->exclude_kernel;
    }
    if (run(trial, &members, work, patience, counts))
        return true;
    if (asked->modes_chosen || attributes->exclude_kernel || (errno != EACCES && errno != EPERM))
        return false;
    attributes->exclude_kernel = attributes->exclude_hv = 1;
    return run(trial, &members, work, patience, counts);
}

static void judge(struct trial *trial, uint16_t index)
{
    const struct order_event *asked = &trial->order->events[index];
    struct trial_event *event = &trial->events[index];
    struct group_counts counts;
    skopa_error why;
    if (!run_as_allowed(trial, index, &counts)) {
        refusal_report(REFUSED_OPEN, errno, &event->attributes, NULL, &why);
        convict(event, VERDICT_UNUSABLE, why.what, why.remedy);
        return;
    }
    /* The loop runs in user mode. */
    enum event_proof proof = event->attributes.exclude_user ? PROOF_NONE : asked->proof;
    uint64_t value = counts.values[index ? 1 : 0];
    if (counts.running == 0)
        convict(event, VERDICT_UNUSABLE, NEVER_RAN,
                "End the other profiler. A virtual machine may have been given no counters.");
    else if (proof == PROOF_PLENTY && value < LEAST_PLENTY && counts.running >= counts.enabled)
        convict(event, VERDICT_UNUSABLE, NOT_COUNTED, NULL);
    else if (proof != PROOF_NONE && value == 0)
        convict(event, index ? VERDICT_SILENT : VERDICT_UNUSABLE, NOT_COUNTED, NULL);
}

static bool judge_all(void *context)
{
    struct trial *trial = context;
    const struct trial_event *cycles = &trial->events[0];
    struct group held = {0};
    for (size_t i = 0; i < trial->order->event_count; i++) {
        const char *obstacle = trial->order->events[i].obstacle;
        if (obstacle)
            convict(&trial->events[i], VERDICT_UNUSABLE, obstacle, NULL);
        else if (i > 0 && cycles->verdict == VERDICT_UNUSABLE)
            convict(&trial->events[i], VERDICT_UNUSABLE, cycles->reason ? cycles->reason : "",
                    cycles->remedy);
        else
            judge(trial, (uint16_t)i);
        if (i == 0 && cycles->verdict != VERDICT_UNUSABLE && trial->order->event_count > 1)
            open_cycles(trial, &held);
    }
    group_close(&held);
    return true;
}

static bool run_on_its_kind(const struct order *order, bool (*work)(void *context), void *context)
{
    if (!order->cpus)
        return work(context);
    return order->cpus->count > 0 && cpus_run_on(order->cpus->items[0].number, work, context);
}

bool trial_hold(struct trial *trial, const struct order *order)
{
    *trial = (struct trial){order, calloc(order->event_count + 1, sizeof *trial->events)};
    if (!trial->events)
        return false;
    for (size_t i = 0; i < order->event_count; i++)
        trial->events[i].attributes = order->events[i].attributes;
    bool was_held = run_on_its_kind(order, judge_all, trial);
    bool is_whole = true;
    for (size_t i = 0; i < order->event_count; i++) {
        struct trial_event *event = &trial->events[i];
        if (!was_held)
            convict(event, VERDICT_UNUSABLE, "the program may not run on this kind of core", NULL);
        is_whole &= event->verdict == VERDICT_COUNTS || event->reason;
    }
    if (!is_whole)
        trial_free(trial);
    return is_whole;
}

void trial_free(struct trial *trial)
{
    for (size_t i = 0; trial->events && i < trial->order->event_count; i++) {
        free(trial->events[i].reason);
        free(trial->events[i].remedy);
    }
    free(trial->events);
    trial->events = NULL;
}

static void do_nothing(void)
{
}

/* A group that fits is put on the PMU as soon as it is enabled. */
static bool runs(void *context, const struct members *members)
{
    const struct errand *errand = context;
    struct group_counts counts;
    return run(errand->trial, members, do_nothing, 0, &counts) && counts.running > 0;
}

/* Some events have a counter of their own, and some can use only a few. So this is the size of one
 * group that runs, and each that the packer makes is run too. */
static size_t find_capacity(struct errand *errand, const bool *is_usable)
{
    struct members members = {1, {0}};
    size_t misfits = 0;
    for (size_t i = 1; i < errand->trial->order->event_count && misfits < MISFITS &&
                       members.count < SKOPA_MAX_GROUP;
         i++) {
        if (!is_usable[i])
            continue;
        members.events[members.count++] = (uint16_t)i;
        bool fits = members.count == 2 || runs(errand, &members);
        members.count -= !fits;
        misfits = fits ? 0 : misfits + 1;
    }
    return members.count;
}

static bool pack(void *context)
{
    struct errand *errand = context;
    const struct trial *trial = errand->trial;
    bool is_usable[ORDER_MAX_EVENTS] = {false};
    for (size_t i = 0; i < trial->order->event_count; i++)
        is_usable[i] = trial->events[i].verdict != VERDICT_UNUSABLE;
    struct group held;
    open_cycles(trial, &held);
    const struct packer_pmu pmu = {is_usable, find_capacity(errand, is_usable), runs, errand};
    bool good = packer_pack(trial->order, &pmu, errand->packing);
    group_close(&held);
    return good;
}

bool trial_pack(const struct trial *trial, struct packing *packing)
{
    *packing = (struct packing){0};
    return trial->order->event_count == 0 || trial->events[0].verdict == VERDICT_UNUSABLE ||
           run_on_its_kind(trial->order, pack, &(struct errand){trial, packing});
}

struct pace {
    const struct trial *trial;
    double rate;
};

/* A reading can only be too low: its time takes in the kernel's and the hypervisor's, whose cycles
 * may not count. The first has the setting up of the counter, which can dwarf the loop. */
static bool measure_pace(void *context)
{
    struct pace *pace = context;
    struct group group;
    open_cycles(pace->trial, &group);
    uint64_t deadline = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) + LONGEST_WAIT;
    group_switch(&group, true);
    for (int readings = 0; readings < RATE_READINGS;) {
        for (int i = 0; i < RATE_SPINS; i++)
            loop_spin();
        struct group_counts counts;
        (void)group_take(&group, &counts);
        double rate = counts.running ? (double)counts.values[0] / (double)counts.running : 0;
        pace->rate = rate > pace->rate ? rate : pace->rate;
        readings += counts.running > 0 || skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) >= deadline;
    }
    group_close(&group);
    return true;
}

double trial_measure_cycle_rate(const struct trial *trial)
{
    struct pace pace = {trial, 0};
    (void)run_on_its_kind(trial->order, measure_pace, &pace);
    return pace.rate > 0 ? pace.rate : USUAL_CYCLE_RATE;
}

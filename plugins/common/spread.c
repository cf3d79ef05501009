/* The threads are listed, given the events, and listed again. Most processes have no new ones by
 * then. For the others it begins anew with a lineage, which tells which newcomers lack the events.
 * Where that fails too, newcomers keep what they inherited: too little, perhaps, but never more. */
#include "common/spread.h"

#include "common/lineage.h"
#include "common/refusal.h"
#include "common/system.h"

#include <skopa/util/clock.h>
#include <skopa/util/proc.h>

#include <inttypes.h>

/* For the recorder's own files. */
#define SPARE_DESCRIPTORS 32
#define GROUP_TRIES 8
#define PATIENCE SKOPA_SECOND
/* A collector may spread dozens of groups in one callback, which must not time out. */
#define PLUGIN_PATIENCE (3 * SKOPA_SECOND)
/* A task inherits at the start of its birth, and is listed only at the end. */
#define BIRTH_MICROSECONDS 2000

enum outcome { OUTCOME_SETTLED, OUTCOME_UNSETTLED, OUTCOME_UNCLEAR, OUTCOME_FAILED };

struct task {
    int32_t pid;
    int32_t tid;
};

struct sweep {
    struct spread *spread;
    const struct spread_event *events;
    size_t count;
    int32_t pid;
    uint64_t descriptor_limit;
    uint64_t deadline;
    struct lineage *lineage; /* or NULL */
    SKOPA_ARRAY(struct task) tasks;
    skopa_map known; /* the tids that need nothing more */
    int failure;     /* an errno */
};

static bool list_tasks(struct sweep *sweep)
{
    skopa_proc_ids processes = {0};
    skopa_proc_ids threads = {0};
    bool good = true;
    sweep->tasks.count = 0;
    skopa_proc_list_family(sweep->pid, &processes);
    for (size_t i = 0; good && i < processes.count; i++) {
        skopa_proc_list_threads(processes.items[i], &threads);
        for (size_t j = 0; good && j < threads.count; j++) {
            struct task *task = SKOPA_ARRAY_PUSH(&sweep->tasks);
            if ((good = task != NULL))
                *task = (struct task){processes.items[i], threads.items[j]};
        }
    }
    SKOPA_ARRAY_FREE(&threads);
    SKOPA_ARRAY_FREE(&processes);
    return good;
}

static void close_from(struct spread *spread, size_t first)
{
    while (spread->descriptors.count > first)
        (void)close(spread->descriptors.items[--spread->descriptors.count]);
}

/* 0, or an errno. */
static int open_events(struct sweep *sweep, int32_t tid)
{
    int leader = -1;
    for (size_t i = 0; i < sweep->count; i++) {
        const struct spread_event *event = &sweep->events[i];
        struct perf_event_attr attributes = event->attributes;
        attributes.disabled = event->is_off;
        attributes.enable_on_exec = 0;
        int descriptor = event->is_member
                             ? event_open_in_group(&attributes, tid, event->cpu, leader)
                             : event_open_compatibly(&attributes, tid, event->cpu);
        if (descriptor < 0)
            return errno;
        leader = i == 0 ? descriptor : leader;
        int *slot = SKOPA_ARRAY_PUSH(&sweep->spread->descriptors);
        if (!slot) {
            (void)close(descriptor);
            return ENOMEM;
        }
        *slot = descriptor;
        if ((uint64_t)descriptor + SPARE_DESCRIPTORS >= sweep->descriptor_limit)
            return EMFILE;
    }
    return 0;
}

/* A thread may trade its events for the copies of a child that it has just started, and the kernel
 * then takes the group's leader for another task's. */
static int open_events_anew(struct sweep *sweep, int32_t tid)
{
    size_t first = sweep->spread->descriptors.count;
    int failure = EINVAL;
    for (int tries = 0; failure == EINVAL && tries < GROUP_TRIES; tries++) {
        close_from(sweep->spread, first);
        failure = open_events(sweep, tid);
    }
    return failure;
}

static int mark(const struct sweep *sweep, enum lineage_side side, int32_t tid)
{
    return !sweep->lineage || lineage_mark(sweep->lineage, side, tid) ? 0 : errno;
}

static bool remember(struct sweep *sweep, struct task task)
{
    sweep->failure = ENOMEM;
    return skopa_map_put(&sweep->known, &task.tid, sizeof task.tid, NULL) != NULL;
}

/* A thread that has ended is no failure, and nor is a descendant that may not be watched. */
static bool cover(struct sweep *sweep, struct task task)
{
    size_t first = sweep->spread->descriptors.count;
    int failure = mark(sweep, LINEAGE_BEFORE, task.tid);
    failure = failure ? failure : open_events_anew(sweep, task.tid);
    failure = failure ? failure : mark(sweep, LINEAGE_AFTER, task.tid);
    if (failure)
        close_from(sweep->spread, first);
    skopa_proc_stat stat;
    if ((failure == EACCES || failure == EPERM) &&
        (!skopa_proc_read_stat(task.pid, task.tid, &stat) || skopa_proc_has_ended(&stat)))
        failure = ESRCH;
    bool is_barred = (failure == EACCES || failure == EPERM) && task.pid != sweep->pid;
    sweep->spread->barred += is_barred;
    sweep->failure = failure;
    return (!failure || failure == ESRCH || is_barred) && remember(sweep, task);
}

/* Settled once no newcomer lacked the events, so that all later ones inherit them. */
static enum outcome cover_newcomers(struct sweep *sweep)
{
    enum outcome outcome = OUTCOME_SETTLED;
    sweep->failure = ENOMEM;
    if (!list_tasks(sweep))
        return OUTCOME_FAILED;
    for (size_t i = 0; i < sweep->tasks.count; i++) {
        struct task task = sweep->tasks.items[i];
        if (skopa_map_get(&sweep->known, &task.tid, sizeof task.tid))
            continue;
        enum heritage heritage =
            sweep->lineage ? lineage_ask(sweep->lineage, task.pid, task.tid) : HERITAGE_UNCLEAR;
        if (heritage == HERITAGE_UNCLEAR)
            return OUTCOME_UNCLEAR;
        if (heritage != HERITAGE_NOT_YET &&
            !(heritage == HERITAGE_NONE ? cover(sweep, task) : remember(sweep, task)))
            return OUTCOME_FAILED;
        outcome = heritage == HERITAGE_ALL ? outcome : OUTCOME_UNSETTLED;
    }
    return outcome;
}

static bool has_time(const struct sweep *sweep)
{
    return skopa_clock_read(CLOCK_MONOTONIC) < sweep->deadline;
}

static enum outcome attempt(struct sweep *sweep)
{
    close_from(sweep->spread, 0);
    sweep->spread->barred = 0;
    skopa_map_free(&sweep->known);
    sweep->known = (skopa_map){.value_size = sizeof(bool)};
    sweep->failure = ENOMEM;
    bool good = list_tasks(sweep);
    for (size_t i = 0; good && i < sweep->tasks.count; i++)
        good = cover(sweep, sweep->tasks.items[i]);
    if (!good)
        return OUTCOME_FAILED;
    enum outcome outcome;
    do {
        (void)usleep(BIRTH_MICROSECONDS);
        outcome = cover_newcomers(sweep);
    } while (outcome == OUTCOME_UNSETTLED && has_time(sweep));
    return outcome;
}

static enum outcome attempt_with_lineage(struct sweep *sweep)
{
    struct lineage lineage;
    sweep->lineage = &lineage;
    enum outcome outcome = lineage_open(&lineage, sweep->pid) ? attempt(sweep) : OUTCOME_FAILED;
    sweep->lineage = NULL;
    lineage_close(&lineage);
    return outcome;
}

static enum outcome insist(struct sweep *sweep)
{
    static uint64_t time_spent;
    uint64_t start = skopa_clock_read(CLOCK_MONOTONIC);
    sweep->deadline = time_spent < PLUGIN_PATIENCE ? start + PATIENCE : start;
    enum outcome outcome = OUTCOME_UNCLEAR;
    while (outcome == OUTCOME_UNCLEAR && has_time(sweep))
        outcome = attempt_with_lineage(sweep);
    time_spent += skopa_clock_read(CLOCK_MONOTONIC) - start;
    /* The witnesses take descriptors and locked memory, which may be lacking. */
    return outcome == OUTCOME_FAILED ? attempt(sweep) : outcome;
}

static bool explain(const struct sweep *sweep, skopa_error *error)
{
    if (sweep->failure != EMFILE)
        return refusal_report(REFUSED_OPEN, sweep->failure, &sweep->events[0].attributes,
                              "perf events on the process", error);
    skopa_fail(error, SKOPA_ERROR_LIMIT,
               "out of file descriptors: attaching takes %zu more for each of %zu threads, and "
               "ulimit -Hn is %" PRIu64,
               sweep->count, sweep->tasks.count, sweep->descriptor_limit);
    uint64_t enough = sweep->descriptor_limit + 8 * sweep->count * sweep->tasks.count;
    return skopa_advise(error,
                        "Have the hard limit raised to %" PRIu64 " (in Docker add: --ulimit "
                        "nofile=%" PRIu64 "),\nor start the program under skopa, which takes none "
                        "for each thread.",
                        enough, enough);
}

bool spread_open(struct spread *spread, const struct spread_event *events, size_t count,
                 int32_t pid, skopa_error *error)
{
    *spread = (struct spread){0};
    (void)system_raise_limits();
    struct sweep sweep = {.spread = spread,
                          .events = events,
                          .count = count,
                          .pid = pid,
                          .descriptor_limit = system_limit(RLIMIT_NOFILE)};
    enum outcome outcome = attempt(&sweep);
    if (outcome == OUTCOME_UNCLEAR)
        outcome = insist(&sweep);
    spread->is_doubtful = outcome != OUTCOME_SETTLED;
    if (outcome == OUTCOME_FAILED) {
        spread_close(spread);
        (void)explain(&sweep, error);
    }
    skopa_map_free(&sweep.known);
    SKOPA_ARRAY_FREE(&sweep.tasks);
    return outcome != OUTCOME_FAILED;
}

bool spread_read(const struct spread *spread, struct event_count *count, skopa_error *error)
{
    *count = (struct event_count){0};
    for (size_t i = 0; i < spread->descriptors.count; i++) {
        struct event_count part;
        if (!event_read(spread->descriptors.items[i], &part, error))
            return false;
        count->value += part.value;
        count->enabled += part.enabled;
        count->running += part.running;
    }
    return true;
}

void spread_report(const struct spread *spread, const skopa_host *host)
{
    skopa_error notice;
    if (spread->barred > 0) {
        skopa_fail(&notice, SKOPA_ERROR_DENIED,
                   "child processes that are another user's or not dumpable are left out "
                   "(threads: %zu)",
                   spread->barred);
        host->notice(host, &notice);
    }
    if (spread->is_doubtful) {
        skopa_fail(&notice, SKOPA_ERROR_LIMIT,
                   "threads that started while skopa was attaching may be missing");
        skopa_advise(&notice, "Attach again, or start the program under skopa.");
        host->notice(host, &notice);
    }
}

void spread_close(struct spread *spread)
{
    close_from(spread, 0);
    SKOPA_ARRAY_FREE(&spread->descriptors);
}

/* A group's own clocks stand still while it is off, so the program's task time comes from a
 * software event that is always on. The lock is held whenever the thread is not waiting. */
#include "common/counting/rotation.h"

#include "common/counting/schedule.h"
#include "common/counting/share.h"
#include "common/event.h"
#include "common/pmu.h"
#include "common/refusal.h"

#include <skopa/util/clock.h>

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SPARE_DESCRIPTORS 24

struct rotation {
    struct plan *plans;
    size_t plan_count;
    struct attribution *attribution;
    size_t counting_turns;

    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock;
    pthread_cond_t stopping;
    bool is_stopping;

    struct schedule schedule;
    size_t turn;
    uint64_t round;
    uint64_t slice_start;
    bool is_attached;
    int clock;            /* the software event */
    struct spread clocks; /* in its place, on a running process */
    uint64_t clock_read_at;
    uint64_t task_time;
    uint64_t task_time_given;     /* to slices so far */
    double shares[PMU_MAX_KINDS]; /* of the task time, as last seen on each kind of core */
    slice_list slices;
    bool lacks_memory;
    struct rotation_account account;
};

static uint64_t now(void)
{
    return skopa_clock_read(SKOPA_CLOCK_ID);
}

static bool is_sampling(const struct rotation *rotation, size_t turn)
{
    return turn >= rotation->counting_turns;
}

/* Which of a plan's groups has that turn. A plan with none sampled has its first, which stays off.
 */
static size_t group_at(const struct rotation *rotation, const struct plan *plan, size_t turn)
{
    size_t count = is_sampling(rotation, turn) ? plan->sampled_count : plan_group_count(plan);
    return count ? (turn - (is_sampling(rotation, turn) ? rotation->counting_turns : 0)) % count
                 : 0;
}

static void switch_turn(const struct rotation *rotation, size_t turn, bool on)
{
    for (size_t i = 0; i < rotation->plan_count; i++) {
        const struct plan *plan = &rotation->plans[i];
        size_t group = group_at(rotation, plan, turn);
        if (!is_sampling(rotation, turn))
            group_switch(&plan->groups[group], on);
        else if (plan->sampled_count > 0)
            attribution_switch(rotation->attribution, plan->first_sampled + group, on);
    }
}

static bool read_clock(const struct rotation *rotation, struct event_count *count)
{
    skopa_error ignored;
    return rotation->is_attached ? spread_read(&rotation->clocks, count, &ignored)
                                 : event_read(rotation->clock, count, &ignored);
}

static void read_task_time(struct rotation *rotation)
{
    struct event_count count;
    if (read_clock(rotation, &count) &&
        (!event_must_read_again(&rotation->clock_read_at, rotation->task_time, count.enabled) ||
         read_clock(rotation, &count)))
        (void)event_advance_total(&rotation->task_time, count.enabled);
}

/* The task time of the slices that end now, of which the groups counted for `running`. The clock
 * and the groups are read at different moments, and what one slice gets too much the next gets
 * less. */
static uint64_t take_task_time(struct rotation *rotation, const struct slice *slices,
                               uint64_t running)
{
    uint64_t due = rotation->task_time > rotation->task_time_given
                       ? rotation->task_time - rotation->task_time_given
                       : 0;
    /* With one turn the groups are never off, and their own clock is the surest. */
    if (rotation->schedule.count == 1) {
        due = 0;
        for (size_t i = 0; i < rotation->plan_count; i++)
            due = slices[i].counts.enabled > due ? slices[i].counts.enabled : due;
    }
    due = due > running ? due : running;
    rotation->task_time_given += due;
    return due;
}

static void keep(struct rotation *rotation, const struct slice *slice)
{
    struct slice *kept = SKOPA_ARRAY_PUSH(&rotation->slices);
    if (kept)
        *kept = *slice;
    rotation->lacks_memory |= !kept;
}

/* Every total is scaled by the cycles, so those of a sampling turn are wanted too. */
static void take_counts(struct rotation *rotation, size_t turn, struct slice *slice)
{
    struct plan *plan = &rotation->plans[slice->plan];
    size_t group = group_at(rotation, plan, turn);
    slice->group = (uint32_t)group;
    if (!is_sampling(rotation, turn)) {
        (void)group_take(&plan->groups[group], &slice->counts);
    } else if (plan->sampled_count > 0) {
        slice->group = (uint32_t)plan_group_count(plan);
        slice->counts = attribution_take_cycles(rotation->attribution, plan->first_sampled + group);
    }
    slice->has_counted = slice->counts.running > 0;
}

/* A group runs only while a task is on its kind of core, which tells how the time divides. */
static void end_slices(struct rotation *rotation, size_t turn, uint64_t end)
{
    struct slice slices[PMU_MAX_KINDS];
    uint64_t running = 0;
    end = end > rotation->slice_start ? end : rotation->slice_start;
    for (uint32_t i = 0; i < rotation->plan_count; i++) {
        slices[i] = (struct slice){rotation->slice_start, end, rotation->round, .plan = i};
        take_counts(rotation, turn, &slices[i]);
        running += slices[i].counts.running;
    }
    uint64_t task_time = take_task_time(rotation, slices, running);
    for (size_t i = 0; i < rotation->plan_count; i++) {
        struct group_counts *counts = &slices[i].counts;
        if (running > 0)
            rotation->shares[i] = (double)counts->running / (double)running;
        counts->enabled =
            counts->running + (uint64_t)((double)(task_time - running) * rotation->shares[i]);
        if (counts->enabled > 0 && plan_group_count(&rotation->plans[i]) > 0)
            keep(rotation, &slices[i]);
    }
    rotation->slice_start = end;
}

static void change_turn(struct rotation *rotation)
{
    read_task_time(rotation);
    /* The first group is switched on by the exec, and nothing may be before that. */
    if (rotation->task_time == 0)
        return;
    size_t ending = rotation->turn;
    rotation->turn = schedule_next(&rotation->schedule);
    uint64_t time = now();
    if (rotation->turn != ending) {
        switch_turn(rotation, ending, false);
        switch_turn(rotation, rotation->turn, true);
    } else if (rotation->is_attached && rotation->account.turns == 0) {
        /* A task that was being born at the start has missed that, and may get no other change. */
        switch_turn(rotation, ending, true);
    }
    end_slices(rotation, ending, time);
    rotation->round = rotation->schedule.round;
    rotation->account.turns++;
}

static uint64_t draw_length(struct rotation *rotation)
{
    if (rotation->schedule.count == 1)
        return rotation->schedule.wanted;
    bool samples = is_sampling(rotation, rotation->turn);
    return schedule_draw(&rotation->schedule,
                         samples ? 2 * attribution_least_turn(rotation->attribution) : 0);
}

static void wait_for(struct rotation *rotation, uint64_t length)
{
    uint64_t end = skopa_clock_read(CLOCK_MONOTONIC) + length;
    const struct timespec deadline = {(time_t)(end / SKOPA_SECOND), (long)(end % SKOPA_SECOND)};
    while (!rotation->is_stopping &&
           pthread_cond_timedwait(&rotation->stopping, &rotation->lock, &deadline) == 0)
        ;
}

static void *rotate(void *context)
{
    struct rotation *rotation = context;
    (void)pthread_setname_np(pthread_self(), "skopa-counters");
    (void)prctl(PR_SET_TIMERSLACK, 1000UL);
    uint64_t share = share_fit(0, 0);
    (void)pthread_mutex_lock(&rotation->lock);
    uint64_t spent = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID);
    for (;;) {
        wait_for(rotation, draw_length(rotation));
        if (rotation->is_stopping)
            break;
        change_turn(rotation);
        uint64_t cost = event_advance_total(&spent, skopa_clock_read(CLOCK_THREAD_CPUTIME_ID));
        schedule_charge(&rotation->schedule, cost);
        rotation->account.cost += cost;
        share = share_fit(share, (uint64_t)rotation->schedule.cost);
    }
    (void)pthread_mutex_unlock(&rotation->lock);
    return NULL;
}

/* Groups that find no descriptor are merely missing, but the run needs some for its files. */
static bool open_plan(struct rotation *rotation, struct plan *plan, pid_t pid)
{
    int spares[SPARE_DESCRIPTORS];
    size_t count = 0;
    while (!rotation->is_attached && count < SPARE_DESCRIPTORS &&
           (spares[count] = fcntl(rotation->clock, F_DUPFD_CLOEXEC, 0)) >= 0)
        count++;
    bool good =
        plan_open(plan, pid, rotation->is_attached, group_at(rotation, plan, rotation->turn));
    while (count > 0)
        (void)close(spares[--count]);
    return good;
}

static bool open_clock(struct rotation *rotation, pid_t pid, skopa_error *error)
{
    const struct perf_event_attr clock = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    if (rotation->is_attached)
        return spread_open(&rotation->clocks,
                           &(struct spread_event){.attributes = clock, .cpu = -1}, 1, pid, error);
    rotation->clock = event_open(&clock, pid, -1);
    return rotation->clock >= 0 ||
           refusal_report(REFUSED_OPEN, errno, &clock, "the program's clock", error);
}

static bool open_all(struct rotation *rotation, pid_t pid, skopa_error *error)
{
    if (!open_clock(rotation, pid, error))
        return false;
    rotation->turn = schedule_next(&rotation->schedule);
    for (size_t i = 0; i < rotation->plan_count; i++) {
        struct plan *plan = &rotation->plans[i];
        rotation->shares[i] = 1.0 / (double)rotation->plan_count;
        if (!open_plan(rotation, plan, pid))
            return skopa_fail_memory(error);
    }
    return true;
}

static bool plan_turns(struct rotation *rotation, struct rotation_settings settings, pid_t pid)
{
    size_t sampling_turns = 0;
    for (size_t i = 0; i < rotation->plan_count; i++) {
        const struct plan *plan = &rotation->plans[i];
        if (plan_group_count(plan) > rotation->counting_turns)
            rotation->counting_turns = plan_group_count(plan);
        if (plan->sampled_count > sampling_turns)
            sampling_turns = plan->sampled_count;
    }
    size_t count = rotation->counting_turns + sampling_turns;
    return schedule_open(&rotation->schedule, count, rotation->counting_turns,
                         count == 1 ? settings.interval : settings.slice,
                         now() ^ (uint64_t)pid << 40);
}

struct rotation *rotation_create(struct plan *plans, size_t plan_count,
                                 struct attribution *attribution, struct rotation_settings settings,
                                 pid_t pid, skopa_error *error)
{
    struct rotation *rotation = malloc(sizeof *rotation);
    if (!rotation) {
        skopa_fail_memory(error);
        return NULL;
    }
    *rotation = (struct rotation){.plans = plans,
                                  .plan_count = plan_count,
                                  .attribution = attribution,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .is_attached = settings.is_attached,
                                  .clock = -1};
    pthread_condattr_t monotonic;
    (void)pthread_condattr_init(&monotonic);
    (void)pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    (void)pthread_cond_init(&rotation->stopping, &monotonic);
    (void)pthread_condattr_destroy(&monotonic);
    if ((plan_turns(rotation, settings, pid) || skopa_fail_memory(error)) &&
        open_all(rotation, pid, error))
        return rotation;
    rotation_destroy(rotation);
    return NULL;
}

static void end_thread(struct rotation *rotation)
{
    if (!rotation->has_thread)
        return;
    (void)pthread_mutex_lock(&rotation->lock);
    rotation->is_stopping = true;
    (void)pthread_cond_signal(&rotation->stopping);
    (void)pthread_mutex_unlock(&rotation->lock);
    (void)pthread_join(rotation->thread, NULL);
    rotation->has_thread = false;
}

void rotation_destroy(struct rotation *rotation)
{
    if (!rotation)
        return;
    end_thread(rotation);
    if (rotation->clock >= 0)
        (void)close(rotation->clock);
    spread_close(&rotation->clocks);
    (void)pthread_cond_destroy(&rotation->stopping);
    schedule_close(&rotation->schedule);
    SKOPA_ARRAY_FREE(&rotation->slices);
    free(rotation);
}

uint64_t rotation_round_length(const struct rotation *rotation)
{
    const struct schedule *schedule = &rotation->schedule;
    size_t sampling_turns = schedule->count - rotation->counting_turns;
    uint64_t least = sampling_turns ? 2 * attribution_least_turn(rotation->attribution) : 0;
    return rotation->counting_turns * schedule->wanted +
           sampling_turns * (least > schedule->wanted ? least : schedule->wanted);
}

bool rotation_start(struct rotation *rotation, skopa_error *error)
{
    if (rotation->is_attached) {
        read_task_time(rotation);
        rotation->task_time_given = rotation->task_time;
        switch_turn(rotation, rotation->turn, true);
    }
    rotation->account.duration = rotation->slice_start = now();
    int failure = pthread_create(&rotation->thread, NULL, rotate, rotation);
    rotation->has_thread = failure == 0;
    return !failure || skopa_fail_errno(error, failure, "cannot start the thread for the counters");
}

void rotation_cut(struct rotation *rotation, uint64_t time)
{
    (void)pthread_mutex_lock(&rotation->lock);
    read_task_time(rotation);
    end_slices(rotation, rotation->turn, time);
    (void)pthread_mutex_unlock(&rotation->lock);
}

struct rotation_account rotation_stop(struct rotation *rotation)
{
    end_thread(rotation);
    switch_turn(rotation, rotation->turn, false);
    rotation_cut(rotation, now());
    rotation->account.turns++;
    rotation->account.duration = rotation->slice_start - rotation->account.duration;
    return rotation->account;
}

bool rotation_take(struct rotation *rotation, slice_list *slices)
{
    (void)pthread_mutex_lock(&rotation->lock);
    slice_list ended = rotation->slices;
    rotation->slices = *slices;
    *slices = ended;
    bool is_whole = !rotation->lacks_memory;
    (void)pthread_mutex_unlock(&rotation->lock);
    return is_whole;
}

/* Threads' states from perf's records of context switches.
 *
 * /proc is always read ahead of the rings. What it says is kept with its time, and used once the
 * records up to that time have shown that the thread did not switch meanwhile. */
#include "switches.h"

#include "common/event.h"
#include "common/following.h"
#include "common/inspect.h"
#include "common/merge.h"

#include <skopa/util/clock.h>

#define REASON_FULL "the kernel's ring was full"
#define MOST_HELD 8192
/* A thread that is gone with no record of its end lost that record. */
#define LEAST_SILENCE (5 * SKOPA_MILLISECOND)

static uint64_t present(const struct switches *switches)
{
    return switches->lives->host->now(switches->lives->host);
}

bool switches_attach(struct switches *switches, struct lives *lives, const skopa_target *target,
                     uint64_t ring_size, skopa_error *error)
{
    *switches = (struct switches){.lives = lives};
    switches->has_schedstat = lives->tasks.has_procfs && schedstat_exists();
    timebase_init(&switches->timebase);
    struct perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    records_request_tasks(&attributes);
    attributes.context_switch = 1;
    if (!following_attach(lives->host, &lives->tasks, &switches->rings, &attributes, target->pid,
                          ring_size, error))
        return false;
    for (size_t i = 0; i < switches->rings.count; i++) {
        if (!lives->host->watch(lives->host, switches->rings.items[i].descriptor, error))
            return false;
    }
    switches->spots = calloc(switches->rings.count + 1, sizeof *switches->spots);
    return switches->spots || skopa_fail_memory(error);
}

bool switches_start(struct switches *switches, skopa_error *error)
{
    struct lives *lives = switches->lives;
    if (!following_start(lives->host, &lives->tasks, &switches->rings, switches->timebase.offset,
                         error))
        return false;
    switches->blind_until = present(switches);
    lives->has_true_waits = true;
    const skopa_map *threads = &lives->tasks.threads;
    for (uint32_t id = 1; lives->host->attached_pid && id <= skopa_map_count(threads); id++) {
        const struct thread *thread = skopa_map_value(threads, id);
        if (thread->era == thread->process->era)
            (void)lives_begin(lives, thread->process->pid, thread->tid, switches->blind_until);
    }
    return true;
}

/* A thread has been in `state` for as long as no record of it can have been lost. */
static void resolve(const struct switches *switches, struct life *life, enum state state,
                    uint32_t cpu)
{
    lives_enter(switches->lives, life, state, cpu, switches->blind_until);
}

static void take_switch(struct switches *switches, const struct ring_record *record, uint64_t time)
{
    struct lives *lives = switches->lives;
    int32_t task[2];
    if (!ring_copy(record, 0, sizeof task, task) || task[0] <= 0 || task[1] <= 0)
        return;
    struct life *life = lives_find(lives, task[1]);
    if ((!life || life->pid != task[0]) && !(life = lives_meet(lives, task[0], task[1], time)))
        return;
    life->seems_gone = false;
    life->seen = STATE_UNKNOWN;
    if (time < switches->blind_until)
        return;
    uint32_t cpu = (uint32_t)record->ring->cpu;
    enum state state = STATE_RUNNING;
    if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT) {
        bool is_preempted = record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        state = is_preempted ? STATE_RUNNABLE : STATE_WAITING;
        if (life->current.state == STATE_UNKNOWN)
            resolve(switches, life, STATE_RUNNING, cpu);
    } else if (life->current.state == STATE_RUNNABLE) {
        life->totals.delay += time - life->entered_at;
    }
    lives_enter(lives, life, state, cpu, time);
    if (life->held.count >= MOST_HELD) {
        lives_flush(lives, life, life->held.count);
        life->has_totals = false;
    }
}

static void take_birth(struct switches *switches, const struct task_record *task, uint64_t time)
{
    struct life *life = lives_begin(switches->lives, task->pid, task->tid, time);
    if (life && time >= switches->blind_until) {
        lives_enter(switches->lives, life, STATE_RUNNABLE, 0, time);
        life->has_totals = true;
    }
}

/* A thread that calls exec takes the process's number, and its own never ends. */
static void take_exec(struct switches *switches, const struct ring_record *record, uint64_t time)
{
    struct lives *lives = switches->lives;
    struct name_record name;
    if (!records_read_name(record, &name))
        return;
    for (size_t i = lives->living.count; i > 0; i--) {
        struct life *other = lives->living.items[i - 1];
        if (other->pid == name.pid && other->tid != name.tid)
            lives_end(lives, other, time);
    }
    struct life *life = lives_find(lives, name.tid);
    life = life ? life : lives_meet(lives, name.pid, name.tid, time);
    if (life && life->current.state == STATE_UNKNOWN && time >= switches->blind_until)
        lives_enter(lives, life, STATE_RUNNING, (uint32_t)record->ring->cpu, time);
}

static void go_blind(struct switches *switches, uint64_t from, uint64_t until)
{
    struct lives *lives = switches->lives;
    lives->tasks.gap_count++;
    switches->blind_until = until > switches->blind_until ? until : switches->blind_until;
    for (size_t i = 0; i < lives->living.count; i++) {
        struct life *life = lives->living.items[i];
        if (life->current.state != STATE_UNKNOWN)
            lives_enter(lives, life, STATE_UNKNOWN, 0, from);
        life->has_totals = false;
        life->seen = STATE_UNKNOWN;
    }
}

/* Any thread may have run on that CPU, until the ring's next record or else until now. */
static void note_gap(void *context)
{
    struct switches *switches = context;
    const struct ring *ring = switches->last_ring;
    uint64_t until = present(switches);
    struct ring_record next;
    if (ring_peek(ring, ring->tail, ring_head(ring), &next))
        until = next.time + switches->timebase.offset;
    switches->spots[ring - switches->rings.items] = (struct blind_spot){switches->last_time, until};
    go_blind(switches, switches->last_time, until);
}

static void take_loss(struct switches *switches, const struct ring_record *record, uint64_t time)
{
    skopa_stream *stream = switches->lives->stream;
    uint64_t count;
    if (!records_read_loss(record, &count))
        return;
    struct blind_spot *spot = &switches->spots[record->ring - switches->rings.items];
    if (spot->from == 0) {
        *spot = (struct blind_spot){switches->last_time < time ? switches->last_time : time, time};
        go_blind(switches, spot->from, spot->to);
    }
    stream->lose(stream, count, spot->from, spot->to, REASON_FULL);
    spot->from = 0;
}

static void take_task(struct switches *switches, const struct ring_record *record, uint64_t time)
{
    struct lives *lives = switches->lives;
    struct task_record task;
    bool is_task =
        record->header.type == PERF_RECORD_FORK || record->header.type == PERF_RECORD_EXIT;
    is_task = is_task && records_read_task(record, &task) && task.pid != lives->tasks.own_pid;
    struct life *before = is_task ? lives_find(lives, task.tid) : NULL;
    if (before)
        lives_end(lives, before, time);
    tasks_follow(&lives->tasks, record, time);
    if (is_task && record->header.type == PERF_RECORD_FORK)
        take_birth(switches, &task, time);
    else if (records_is_exec(record))
        take_exec(switches, record, time);
}

static bool take(void *context, const struct ring_record *record)
{
    struct switches *switches = context;
    uint64_t time = record->time + switches->timebase.offset;
    if (record->header.type == PERF_RECORD_SWITCH)
        take_switch(switches, record, time);
    else if (record->header.type == PERF_RECORD_LOST)
        take_loss(switches, record, time);
    else
        take_task(switches, record, time);
    switches->last_ring = record->ring;
    switches->last_time = time;
    return true;
}

static void read_until(struct switches *switches, uint64_t horizon)
{
    struct merge_reader reader = {switches, take, note_gap};
    (void)merge_round(&switches->rings, horizon, &reader);
}

void switches_drain(struct switches *switches)
{
    uint64_t horizon = timebase_now(&switches->timebase);
    read_until(switches, horizon);
    switches->known_to = horizon + switches->timebase.offset;
}

static bool holds_a_wait(const struct life *life)
{
    for (size_t i = 0; i < life->held.count; i++) {
        if (life->held.items[i].state == STATE_WAITING)
            return true;
    }
    return false;
}

/* No record tells of a wake-up. But the scheduler's delay, less the preemptions, is the time from
 * wake-ups to a CPU, and it belongs to the waits that ended since the last reading. */
static void settle(struct switches *switches, struct life *life)
{
    struct schedstat reading;
    bool is_read = schedstat_read(life->pid, life->tid, &reading);
    uint64_t read_at = present(switches);
    /* Preemptions that end after the reading are not in it. */
    switches_drain(switches);
    if (!life->thread)
        return;
    size_t count = life->held.count;
    uint64_t later = 0;
    for (; count > 0 && life->held.items[count - 1].to > read_at; count--) {
        const struct stretch *stretch = &life->held.items[count - 1];
        later += stretch->state == STATE_RUNNABLE ? stretch->to - stretch->from : 0;
    }
    if (is_read && life->has_totals && reading.delay + later > life->totals.delay)
        life_spread_delay(life, count, reading.delay + later - life->totals.delay);
    life->has_totals = is_read;
    life->totals.delay = is_read ? reading.delay + later : 0;
    lives_flush(switches->lives, life, count);
}

static void look_at(struct switches *switches, struct life *life)
{
    struct lives *lives = switches->lives;
    struct look *look = NULL;
    if (life->thread->process->gaps_seen != lives->tasks.gap_count) {
        inspect_mappings(&lives->tasks, &switches->rings, life->thread, switches->known_to,
                         switches->timebase.offset);
    }
    enum look_outcome outcome = look_take(&lives->looker, life->pid, life->tid, &look);
    life->seems_gone = outcome == LOOK_GONE;
    lives->tasks.out_of_memory |= outcome == LOOK_TAKEN && !look;
    if (look)
        look->time = look->mapped_at = present(switches);
    life->current.look = look;
    /* The next thread is chosen by its state now, not by what it was before this look. */
    switches_drain(switches);
}

/* A thread that does not switch gives no record to end its unknown state. One that /proc calls
 * running may only be runnable, and then gives one soon. */
static void identify(struct switches *switches, struct life *life)
{
    uint64_t run_time = life->reading.run_time;
    char letter = schedstat_read_state(life->pid, life->tid, &life->seen_cpu);
    bool is_read = letter == 'R' && schedstat_read(life->pid, life->tid, &life->reading);
    bool has_run = is_read && life->seen == STATE_RUNNABLE && life->reading.run_time > run_time;
    life->seems_gone = letter == 0;
    if (letter == 'R')
        life->seen = has_run ? STATE_RUNNING : is_read ? STATE_RUNNABLE : STATE_UNKNOWN;
    else
        life->seen = letter ? STATE_WAITING : STATE_UNKNOWN;
    switches_drain(switches);
    if (life->thread && life->current.state == STATE_UNKNOWN &&
        (life->seen == STATE_RUNNING || life->seen == STATE_WAITING))
        resolve(switches, life, life->seen, life->seen_cpu);
}

/* Returns whether it read /proc. Any step may end the life, or another. */
static bool visit(struct switches *switches, struct life *life)
{
    uint64_t gap = switches->known_to - life->visited_at;
    life->visited_at = switches->known_to;
    if (life->seems_gone && gap >= LEAST_SILENCE) {
        struct task_record task = {.pid = life->pid, .tid = life->tid};
        lives_enter(switches->lives, life, STATE_UNKNOWN, 0, switches->known_to - gap);
        lives_end(switches->lives, life, 0);
        tasks_exit(&switches->lives->tasks, switches->known_to, &task);
        return false;
    }
    bool is_unknown = life->current.state == STATE_UNKNOWN;
    if (is_unknown)
        identify(switches, life);
    bool wants_look = life->thread && life->current.state == STATE_WAITING && !life->current.look;
    if (wants_look)
        look_at(switches, life);
    bool wants_reading =
        life->thread && switches->has_schedstat && (holds_a_wait(life) || !life->has_totals);
    if (wants_reading)
        settle(switches, life);
    else if (life->thread)
        lives_flush(switches->lives, life, life->held.count);
    return is_unknown || wants_look || wants_reading;
}

/* Threads take turns, so that each is visited at times that have nothing to do with its waits. */
void switches_visit(struct switches *switches, uint64_t budget)
{
    struct lives *lives = switches->lives;
    switches_drain(switches);
    inspect_commands(&lives->tasks, &switches->rings);
    uint64_t limit = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) + budget;
    for (size_t left = lives->living.count; left > 0 && lives->living.count > 0; left--) {
        struct life *life = lives->living.items[switches->next_visit++ % lives->living.count];
        if (!lives->tasks.has_procfs)
            lives_flush(lives, life, life->held.count);
        else if (visit(switches, life) && skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) > limit)
            break;
    }
    lives_write_pieces(lives, switches->known_to);
}

void switches_finish(struct switches *switches)
{
    struct lives *lives = switches->lives;
    uint64_t end = present(switches);
    rings_disable(&switches->rings);
    lives->tasks.has_procfs = false;
    read_until(switches, UINT64_MAX);
    lives_end_all(lives, end);
    (void)rings_settle_losses(&switches->rings);
    read_until(switches, UINT64_MAX);
    tasks_report(&lives->tasks, lives->host);
}

void switches_close(struct switches *switches)
{
    rings_close(&switches->rings);
    free(switches->spots);
    switches->spots = NULL;
}

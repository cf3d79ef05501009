/* Threads' states without perf events.
 *
 * The scheduler's totals say how long a thread ran and was runnable between two visits, and the
 * rest was waiting. The order within that interval is not known, and is made up. The totals lag, so
 * for a thread that stays awake the rest is left open until they have caught up. */
#include "census.h"

#include "common/inspect.h"
#include "common/procfs.h"

#include <skopa/util/clock.h>

/* A CPU with no tick brings the totals up to date once a second. */
#define LONGEST_LAG SKOPA_SECOND

struct code_mark {
    uint64_t value;
    uint64_t census; /* in which it was read, as census.taken_at then stood */
};

static const struct rings no_rings;

static uint64_t present(const struct census *census)
{
    return census->lives->host->now(census->lives->host);
}

void census_attach(struct census *census, struct lives *lives, const skopa_target *target)
{
    *census = (struct census){.lives = lives,
                              .first_pid = target->pid,
                              .has_schedstat = schedstat_exists(),
                              .code_marks.value_size = sizeof(struct code_mark)};
    tasks_begin(&lives->tasks, target->pid);
}

void census_free(struct census *census)
{
    SKOPA_ARRAY_FREE(&census->processes);
    SKOPA_ARRAY_FREE(&census->threads);
    skopa_map_free(&census->code_marks);
}

/* The sizes of a process's code and its place, which an exec or a new library changes. */
static uint64_t read_code_mark(const struct life *life)
{
    char status[4096];
    skopa_proc_stat stat = {0};
    (void)procfs_read_start(life->pid, life->tid, "status", status, sizeof status);
    (void)skopa_proc_read_stat(life->pid, life->tid, &stat);
    const char *from = strstr(status, "VmExe:");
    const char *to = from ? strstr(from, "VmPTE:") : NULL;
    return stat.code_start + (to ? skopa_map_hash(from, (size_t)(to - from)) : 0);
}

static void refresh_mappings(struct census *census, const struct life *life)
{
    struct tasks *tasks = &census->lives->tasks;
    struct process *process = life->thread->process;
    struct code_mark *mark = skopa_map_put(&census->code_marks, &life->pid, sizeof life->pid, NULL);
    tasks->out_of_memory |= !mark;
    bool is_mapped = process->gaps_seen == tasks->gap_count;
    if (!mark || (is_mapped && mark->census == census->taken_at))
        return;
    uint64_t old = mark->value;
    *mark = (struct code_mark){read_code_mark(life), census->taken_at};
    if (is_mapped && mark->value == old)
        return;
    process->refresh_at = 0;
    inspect_mappings(tasks, &no_rings, life->thread, present(census), 0);
}

/* The look counts as done when the wait began, since the totals vouch for it. */
static void look_at(struct census *census, struct life *life)
{
    struct lives *lives = census->lives;
    struct look *look = NULL;
    refresh_mappings(census, life);
    if (look_take(&lives->looker, life->pid, life->tid, &look) != LOOK_TAKEN)
        return;
    lives->tasks.out_of_memory |= !look;
    struct schedstat after;
    if (look && (!census->has_schedstat || (schedstat_read(life->pid, life->tid, &after) &&
                                            after.arrivals == life->reading.arrivals))) {
        look->mapped_at = present(census);
        life->current.look = look;
    } else {
        free(look);
    }
}

/* Takes what `total` is ahead of `accounted` out of `room`, as far as that goes. */
static uint64_t draw(uint64_t *accounted, uint64_t total, uint64_t *room)
{
    uint64_t part = total > *accounted ? total - *accounted : 0;
    part = part < *room ? part : *room;
    *accounted += part;
    *room -= part;
    return part;
}

/* For a thread that has been awake since the last visit, at least for a moment. */
static void account(struct census *census, struct life *life, bool sleeps, uint64_t now)
{
    struct lives *lives = census->lives;
    bool slept = life->current.state == STATE_WAITING;
    uint64_t time = slept ? life->visited_at : life->current.from;
    uint64_t rest = now - time;
    /* What was written in pieces meanwhile was written as runnable. */
    if (life->current.state == STATE_RUNNABLE)
        life->totals.delay += life->current.from - life->entered_at;
    uint64_t running = draw(&life->totals.run_time, life->reading.run_time, &rest);
    uint64_t runnable = draw(&life->totals.delay, life->reading.delay, &rest);
    uint64_t lag = now - life->visited_at;
    if (slept)
        time += sleeps ? rest / 2 : rest;
    else if (!sleeps && running > 0 && rest > 2 * lag) {
        lives_enter(lives, life, STATE_WAITING, 0, time);
        time += rest - lag;
    }
    lives_enter(lives, life, STATE_RUNNABLE, 0, time);
    lives_enter(lives, life, STATE_RUNNING, life->seen_cpu, time + runnable);
    lives_enter(lives, life, sleeps ? STATE_WAITING : STATE_RUNNABLE, 0, time + runnable + running);
}

static void follow_name(struct census *census, const struct life *life)
{
    struct name_record name = {.pid = life->pid, .tid = life->tid};
    if (life->tid != census->first_pid && procfs_read_name(name.pid, name.tid, name.name))
        tasks_rename(&census->lives->tasks, &name);
}

/* The first thread's life, also if it has ended. */
static struct life *find_first(const struct census *census, int32_t pid)
{
    return skopa_map_get(&census->lives->all, &pid, sizeof pid);
}

/* A thread that calls exec takes the number of the first one, which is dead for a while before. */
static bool is_heir(const struct census *census, int32_t pid, int32_t tid)
{
    const struct life *first = pid == tid ? find_first(census, pid) : NULL;
    return first && first->listed_at == census->taken_at;
}

/* A newcomer was born since the last census, and no later than its totals allow. */
static struct life *welcome(struct census *census, int32_t pid, int32_t tid,
                            const struct schedstat *totals, uint64_t now)
{
    uint64_t age = totals->run_time + totals->delay;
    uint64_t most = census->taken_at ? now - census->taken_at : 0;
    uint64_t birth = now - (age < most ? (age + most) / 2 : most);
    struct life *life = is_heir(census, pid, tid) ? lives_meet(census->lives, pid, tid, birth)
                                                  : lives_begin(census->lives, pid, tid, birth);
    if (!life)
        return NULL;
    life->visited_at = life->current.from;
    if (pid == tid)
        tasks_want_command(&census->lives->tasks, life->thread->process);
    if (age > 2 * most)
        life->totals = *totals;
    return life;
}

/* Totals that fall or outrun the clock are another thread's, such as one that called exec. */
static bool has_changed_hands(const struct life *life, const struct schedstat *reading,
                              uint64_t now)
{
    const struct schedstat *last = &life->reading;
    return reading->arrivals < last->arrivals || reading->run_time < last->run_time ||
           reading->run_time - last->run_time > now - life->visited_at + LONGEST_LAG;
}

static void visit(struct census *census, int32_t pid, int32_t tid)
{
    struct lives *lives = census->lives;
    struct life *life = lives_find(lives, tid);
    struct schedstat reading = {0};
    if (census->has_schedstat && !schedstat_read(pid, tid, &reading))
        return;
    uint64_t now = present(census);
    if (life && life->current.look && census->has_schedstat &&
        reading.arrivals == life->reading.arrivals) {
        life->visited_at = now;
        return;
    }
    if (life && has_changed_hands(life, &reading, now))
        life->totals = reading;
    uint32_t cpu;
    char letter = schedstat_read_state(pid, tid, &cpu);
    if (!letter || (!life && !(life = welcome(census, pid, tid, &reading, now))))
        return;
    life->reading = reading;
    life->seen_cpu = cpu;
    if (census->has_schedstat)
        account(census, life, letter != 'R', now);
    else
        lives_enter(lives, life, letter == 'R' ? STATE_RUNNING : STATE_WAITING, cpu,
                    life->visited_at);
    life->visited_at = now;
    bool is_program = census->taken_at != 0 || lives->host->attached_pid; /* not before the exec */
    if (letter != 'R' && is_program)
        look_at(census, life);
    follow_name(census, life);
    lives_flush(lives, life, life->held.count);
}

/* Those not seen since `time` ended after their last visit, and a sleeper, on average,
 * halfway to this one. */
static void bury(struct census *census, uint64_t time)
{
    struct lives *lives = census->lives;
    for (size_t i = lives->living.count; i > 0; i--) {
        struct life *life = lives->living.items[i - 1];
        struct task_record task = {.pid = life->pid, .tid = life->tid};
        if (life->visited_at >= time)
            continue;
        bool sleeps = life->current.state == STATE_WAITING;
        lives_end(lives, life, life->visited_at + (sleeps ? (time - life->visited_at) / 2 : 0));
        tasks_exit(&lives->tasks, time, &task);
    }
}

void census_take(struct census *census)
{
    uint64_t began = present(census);
    if (census->lives->host->attached_pid)
        skopa_proc_list_family(census->first_pid, &census->processes);
    else
        skopa_proc_list_descendants(&census->processes);
    for (size_t i = 0; i < census->processes.count; i++) {
        int32_t pid = census->processes.items[i];
        skopa_proc_list_threads(pid, &census->threads);
        for (size_t j = 0; j < census->threads.count; j++)
            visit(census, pid, census->threads.items[j]);
        struct life *first = find_first(census, pid);
        if (first)
            first->listed_at = began;
    }
    bury(census, began);
    inspect_commands(&census->lives->tasks, &no_rings);
    census->taken_at = began;
    lives_write_pieces(census->lives, began);
}

void census_finish(struct census *census)
{
    census_take(census);
    lives_end_all(census->lives, present(census));
}

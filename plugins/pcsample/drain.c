/* Moves the rings' records into the stream. Times are on skopa's clock from `take` on. */
#include "drain.h"

#include "common/following.h"
#include "common/inspect.h"
#include "common/merge.h"
#include "common/system.h"

#include <skopa/schemas.h>

#define REASON_FULL "the kernel's ring was full"
#define REASON_THROTTLED                                                                           \
    "the kernel throttled sampling at kernel.perf_event_max_sample_rate (an estimate)"
#define REASON_NO_STATE "the kernel gave a sample no user registers"

bool drain_init(struct drain *drain, const skopa_host *host, skopa_stream *stream,
                skopa_error *error)
{
    *drain = (struct drain){.host = host, .stream = stream, .tick = system_tick()};
    if (!tasks_init(&drain->tasks, host, stream, error))
        return false;
    timebase_init(&drain->timebase);
    drain->schema = host->define_schema(host, skopa_schema_samples(), error);
    return drain->schema != 0;
}

bool drain_attach(struct drain *drain, const struct perf_event_attr *attributes, int32_t pid,
                  uint64_t ring_size, skopa_error *error)
{
    if (!following_attach(drain->host, &drain->tasks, &drain->rings, attributes, pid, ring_size,
                          error))
        return false;
    drain->lanes = calloc(drain->rings.count, sizeof *drain->lanes);
    return (drain->lanes && !drain->tasks.out_of_memory) || skopa_fail_memory(error);
}

static void take_sample(struct drain *drain, struct lane *lane, const struct ring_record *record,
                        uint64_t time)
{
    skopa_snapshot snapshot;
    if (!records_read_sample(record, &snapshot)) {
        drain->lost_time += drain->weights.ceiling * gear_periods(drain->pace.gear);
        drain->stream->lose(drain->stream, 1, time, time, REASON_NO_STATE);
        return;
    }
    enum gear gear = (enum gear)records_read_tag(record);
    uint64_t periods = pace_of_sample(&drain->pace, gear, time);
    if (periods == 0)
        return;
    snapshot.time = time;
    struct tasks *tasks = &drain->tasks;
    struct thread *thread = tasks_thread(tasks, snapshot.pid, snapshot.tid);
    if (!thread)
        return;
    if (thread->process->gaps_seen != tasks->gap_count)
        inspect_mappings(tasks, &drain->rings, thread, time, drain->timebase.offset);
    uint64_t stack_start = inspect_stack_start(tasks, &drain->rings, thread);
    if (stack_start)
        records_trim_stack(&snapshot, stack_start);
    if (!drain->joins_stacks)
        snapshot.flags &= ~(uint32_t)SKOPA_SNAPSHOT_PARTIAL;
    if ((snapshot.flags & SKOPA_SNAPSHOT_PARTIAL) && gear == GEAR_FULL)
        drain->last_partial = time;
    uint64_t weight = weights_weigh(&drain->weights, &lane->gaps, snapshot.tid, time, periods);
    skopa_value *values =
        tasks->stacks->add(drain->stream, drain->schema, thread->track, time, &snapshot);
    if (values) {
        values[SKOPA_SAMPLE_WEIGHT].u = weight;
        values[SKOPA_SAMPLE_CPU].u = (uint64_t)record->ring->cpu;
    } else {
        drain->lost_time += weight;
        drain->dropped = true;
    }
}

static void take_loss(struct drain *drain, const struct lane *lane,
                      const struct ring_record *record, uint64_t time)
{
    uint64_t count;
    if (!records_read_loss(record, &count))
        return;
    uint64_t from = lane->time ? lane->time : time;
    drain->stream->lose(drain->stream, count, from, time, REASON_FULL);
    /* The count includes records that are not samples, but a CPU has no more time than passed. */
    uint64_t worth = (uint64_t)((double)(count * drain->weights.ceiling) *
                                pace_of_loss(&drain->pace, from, time));
    uint64_t passed = time > from ? time - from : 0;
    drain->lost_time += worth < passed ? worth : passed;
    drain->overflowed = true;
}

/* A running task is let go at the next tick. Any longer, and it was not running. */
static void end_throttling(struct drain *drain, struct lane *lane, uint64_t time)
{
    uint64_t from = lane->throttled_at;
    lane->throttled_at = 0;
    if (from == 0 || time <= from)
        return;
    uint64_t length = time - from < drain->tick ? time - from : drain->tick;
    lane->throttled_time += length;
    drain->lost_time += length;
    drain->stream->lose(drain->stream, lane->throttled_time / drain->weights.ceiling, from,
                        from + length, REASON_THROTTLED);
    lane->throttled_time %= drain->weights.ceiling;
}

/* A ring is a buffer too. But when it fills, mappings are lost along with the samples, whereas the
 * pipeline drops samples alone. */
static bool should_wait(const struct drain *drain)
{
    return !drain->finishing && drain->stream->congested(drain->stream) &&
           !merge_is_pressing(&drain->rings);
}

/* While two events run, each tells of every task, one right after the other. */
static void take_news(struct drain *drain, struct lane *lane, const struct ring_record *record,
                      uint64_t time)
{
    struct task_record task;
    int32_t before = lane->born;
    bool is_birth = record->header.type == PERF_RECORD_FORK && records_read_task(record, &task);
    lane->born = is_birth ? task.tid : 0;
    if (is_birth && lane->born == before)
        return;
    drain->task_count += is_birth;
    drain->task_count -= record->header.type == PERF_RECORD_EXIT && drain->task_count > 0;
    tasks_follow(&drain->tasks, record, time);
}

static bool take(void *context, const struct ring_record *record)
{
    struct drain *drain = context;
    struct lane *lane = &drain->lanes[record->ring - drain->rings.items];
    uint64_t time = record->time + drain->timebase.offset;
    switch (record->header.type) {
    case PERF_RECORD_SAMPLE:
        if (should_wait(drain))
            return false;
        take_sample(drain, lane, record, time);
        break;
    case PERF_RECORD_LOST:
        take_loss(drain, lane, record, time);
        break;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        end_throttling(drain, lane, time);
        lane->throttled_at = record->header.type == PERF_RECORD_THROTTLE ? time : 0;
        break;
    default:
        take_news(drain, lane, record, time);
        break;
    }
    lane->time = drain->read_until = time;
    return true;
}

static void note_gap(void *context)
{
    struct drain *drain = context;
    drain->tasks.gap_count++;
}

static bool read_until(struct drain *drain, uint64_t horizon)
{
    struct merge_reader reader = {drain, take, note_gap};
    bool emptied = merge_round(&drain->rings, horizon, &reader);
    if (emptied)
        inspect_commands(&drain->tasks, &drain->rings);
    return emptied;
}

bool drain_round(struct drain *drain, bool *emptied, skopa_error *error)
{
    uint64_t now = drain->host->now(drain->host);
    *emptied = read_until(drain, timebase_now(&drain->timebase));
    if (*emptied)
        drain->read_until = now;
    return !drain->tasks.out_of_memory || skopa_fail_memory(error);
}

bool drain_finish(struct drain *drain, skopa_error *error)
{
    drain->finishing = true;
    /* With the events disabled, no record would warn of a task that changes under our eyes. */
    drain->tasks.has_procfs = false;
    drain->tasks.newcomers.count = 0;
    (void)read_until(drain, UINT64_MAX);
    if (!rings_settle_losses(&drain->rings)) {
        skopa_error notice;
        skopa_fail(&notice, SKOPA_ERROR_SYSTEM,
                   "a ring was full near the end, and what it lost then could not be counted");
        drain->host->notice(drain->host, &notice);
    }
    (void)read_until(drain, UINT64_MAX);
    tasks_report(&drain->tasks, drain->host);
    uint64_t now = drain->host->now(drain->host);
    for (size_t i = 0; i < drain->rings.count; i++)
        end_throttling(drain, &drain->lanes[i], now);
    return !drain->tasks.out_of_memory || skopa_fail_memory(error);
}

void drain_free(struct drain *drain)
{
    rings_close(&drain->rings);
    tasks_free(&drain->tasks);
    free(drain->lanes);
}

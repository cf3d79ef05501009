/* Moves the lanes' samples into a stream. It reports tasks' mappings itself, from the same rings
 * and in the same order as its samples, so its names depend on no other collector. */
#include "common/counting/attribution.h"

#include "common/counting/seats.h"
#include "common/fact.h"
#include "common/inspect.h"
#include "common/merge.h"
#include "common/refusal.h"
#include "common/system.h"
#include "common/timebase.h"

#include <skopa/util/clock.h>

/* Nine in ten deltas of a function that runs for 2 ms at a time lie within it. It is not a round
 * number, which a program's own rhythm might be. */
#define PERIOD_NS UINT64_C(199000)
/* The kernel throttles by the tick, and a core may run faster than when its rate was measured. */
#define RATE_MARGIN 4
#define LEAST_TURN_PERIODS 12
/* A delta may miss so small a part of a period, which covers the kernel's timekeeping. */
#define SLACK_DIVISOR 4
/* Until it has a seat, nothing is counted on a thread. */
#define SEAT_POLL_TIME (10 * SKOPA_MILLISECOND)

#define REASON_FULL "the kernel's ring for counter samples was full"
#define REASON_THROTTLED                                                                           \
    "the kernel throttled counter samples at kernel.perf_event_max_sample_rate (at least so many)"

const char *const attribution_methods[] = {[ATTRIBUTION_AUTO] = "auto",
                                           [ATTRIBUTION_INHERITED] = "inherited",
                                           [ATTRIBUTION_THREADS] = "threads",
                                           NULL};

/* When groups were switched on, by the rings' clock. A sample shows no trace of that. */
struct turn_starts {
    pthread_mutex_t lock;
    struct timebase timebase;
    SKOPA_ARRAY(uint64_t) times;
    bool lacks_memory;
};

struct attribution {
    const skopa_host *host;
    skopa_stream *stream;
    skopa_schema_id schema;
    uint64_t period_ns;
    struct lanes lanes;
    struct seats seats;
    struct tasks tasks;
    struct timebase timebase;
    struct turn_starts starts;
    uint64_t turn; /* of the record being read */
};

static uint64_t choose_period(void)
{
    int64_t rate = system_number("/proc/sys/kernel/perf_event_max_sample_rate", 0);
    uint64_t least = rate > 0 ? RATE_MARGIN * SKOPA_SECOND / (uint64_t)rate : 0;
    return least > PERIOD_NS ? least : PERIOD_NS;
}

struct attribution *attribution_create(const skopa_host *host,
                                       const struct attribution_group *groups, size_t count,
                                       double cycle_rate, skopa_error *error)
{
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_COUNTER_SAMPLES);
    struct attribution *attribution = calloc(1, sizeof *attribution);
    if (!attribution) {
        skopa_fail_memory(error);
        return NULL;
    }
    attribution->host = host;
    attribution->period_ns = choose_period();
    timebase_init(&attribution->timebase);
    attribution->starts =
        (struct turn_starts){.lock = PTHREAD_MUTEX_INITIALIZER, .timebase = attribution->timebase};
    lanes_init(&attribution->lanes, groups, count,
               (uint64_t)(cycle_rate * (double)attribution->period_ns) + 1);
    if ((attribution->stream = host->open_stream(host, &about, error)) &&
        (attribution->schema = host->define_schema(host, skopa_schema_counter_samples(), error)) &&
        tasks_init(&attribution->tasks, host, attribution->stream, error)) {
        attribution->tasks.is_quiet = true;
        return attribution;
    }
    attribution_destroy(attribution);
    return NULL;
}

void attribution_destroy(struct attribution *attribution)
{
    if (!attribution)
        return;
    lanes_close(&attribution->lanes);
    tasks_free(&attribution->tasks);
    SKOPA_ARRAY_FREE(&attribution->starts.times);
    free(attribution);
}

bool attribution_attach(struct attribution *attribution, pid_t pid, skopa_error *error)
{
    const skopa_host *host = attribution->host;
    struct lanes *lanes = &attribution->lanes;
    int64_t method = host->setting(host, "by_function_method")->integer;
    if (!lanes_open(lanes, pid, (enum attribution_method)method, error))
        return false;
    for (size_t i = 0; i < lanes->cpu_count; i++) {
        if (!host->watch(host, lanes->rings.items[i].descriptor, error))
            return false;
    }
    tasks_begin(&attribution->tasks, pid);
    attribution->stream->fact(
        attribution->stream, "function_method",
        attribution_methods[lanes->is_by_threads ? ATTRIBUTION_THREADS : ATTRIBUTION_INHERITED]);
    fact_set_number(attribution->stream, "function_period_ns", attribution->period_ns);
    return true;
}

uint64_t attribution_least_turn(const struct attribution *attribution)
{
    return LEAST_TURN_PERIODS * attribution->period_ns;
}

void attribution_switch(struct attribution *attribution, size_t index, bool on)
{
    struct turn_starts *starts = &attribution->starts;
    if (on) {
        (void)pthread_mutex_lock(&starts->lock);
        uint64_t *time = SKOPA_ARRAY_PUSH(&starts->times);
        if (time)
            *time = timebase_now(&starts->timebase);
        starts->lacks_memory |= !time;
        (void)pthread_mutex_unlock(&starts->lock);
    }
    lanes_switch(&attribution->lanes, index, on);
}

struct group_counts attribution_take_cycles(struct attribution *attribution, size_t index)
{
    return lanes_take_cycles(&attribution->lanes, index);
}

/* A start is noted before its group is on, and so before any sample of its turn exists. */
static void advance_turn(struct attribution *attribution, uint64_t time)
{
    struct turn_starts *starts = &attribution->starts;
    size_t passed = 0;
    (void)pthread_mutex_lock(&starts->lock);
    while (passed < starts->times.count && starts->times.items[passed] <= time)
        passed++;
    if (passed > 0) {
        starts->times.count -= passed;
        memmove(starts->times.items, starts->times.items + passed,
                starts->times.count * sizeof *starts->times.items);
    }
    attribution->tasks.out_of_memory |= starts->lacks_memory;
    (void)pthread_mutex_unlock(&starts->lock);
    attribution->turn += passed;
}

static void write_sample(struct attribution *attribution, struct lane *lane,
                         const struct delta_end *last, const struct group_sample *sample,
                         uint64_t group)
{
    const skopa_snapshot *snapshot = &sample->snapshot;
    const struct delta_end end = {snapshot->tid, group, attribution->turn, snapshot->time,
                                  sample->counts};
    uint64_t counts[SKOPA_MAX_GROUP];
    bool has_delta = delta_between(last, &end, attribution->period_ns / SLACK_DIVISOR, counts);
    struct lanes *lanes = &attribution->lanes;
    uint64_t periods =
        lanes->is_by_threads ? seats_note_sample(&attribution->seats, lanes, lane, snapshot) : 1;
    skopa_track_id track = skopa_stream_thread(attribution->stream, snapshot->pid, snapshot->tid);
    skopa_value *values = attribution->tasks.stacks->add(attribution->stream, attribution->schema,
                                                         track, end.time, snapshot);
    if (!values)
        return;
    values[SKOPA_COUNTED_WEIGHT].u = periods ? periods * lanes->period : SKOPA_MISSING_UNSIGNED;
    values[SKOPA_COUNTED_GROUP].u = group;
    values[SKOPA_COUNTED_TURN].u = end.turn;
    values[SKOPA_COUNTED_SINCE].u = has_delta ? end.time - last->time : SKOPA_MISSING_UNSIGNED;
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++)
        values[SKOPA_COUNTED_COUNTS + i].u =
            has_delta && i < sample->count ? counts[i] : SKOPA_MISSING_UNSIGNED;
    lane->last = end;
}

static void take_sample(struct attribution *attribution, struct lane *lane,
                        const struct ring_record *record, uint64_t time)
{
    struct lanes *lanes = &attribution->lanes;
    struct tasks *tasks = &attribution->tasks;
    const struct delta_end last = lane->last;
    lane->last = (struct delta_end){0};
    struct group_sample sample;
    if (!sampled_group_read(record, lane->has_counts, &sample))
        return;
    sample.snapshot.time = time;
    size_t index = lanes_find_group(lanes, lane, sample.id);
    const struct thread *thread = tasks_thread(tasks, sample.snapshot.pid, sample.snapshot.tid);
    if (!thread || index == lanes->group_count)
        return;
    if (thread->process->gaps_seen != tasks->gap_count)
        inspect_mappings(tasks, &lanes->rings, thread, time, attribution->timebase.offset);
    advance_turn(attribution, record->time);
    lane->busy_turn = attribution->turn;
    write_sample(attribution, lane, &last, &sample, lanes->groups[index].id);
}

/* A throttled group's first member stops, and on older kernels the others do not. */
static bool take(void *context, const struct ring_record *record)
{
    struct attribution *attribution = context;
    skopa_stream *stream = attribution->stream;
    struct lane *lane = &attribution->lanes.items[record->ring - attribution->lanes.rings.items];
    uint64_t time = record->time + attribution->timebase.offset;
    uint32_t type = record->header.type;
    uint64_t lost;
    struct task_record task;
    if (type == PERF_RECORD_SAMPLE)
        take_sample(attribution, lane, record, time);
    else if (type == PERF_RECORD_LOST && records_read_loss(record, &lost))
        stream->lose(stream, lost, time, time, REASON_FULL);
    else if (type == PERF_RECORD_THROTTLE)
        stream->lose(stream, 1, time, time, REASON_THROTTLED);
    else if (type == PERF_RECORD_EXIT && records_read_task(record, &task))
        seats_note_end(&attribution->lanes, task.tid);
    if (type == PERF_RECORD_LOST || type == PERF_RECORD_THROTTLE || type == PERF_RECORD_UNTHROTTLE)
        lane->last = (struct delta_end){0};
    tasks_follow(&attribution->tasks, record, time);
    return true;
}

static void note_gap(void *context)
{
    struct attribution *attribution = context;
    attribution->tasks.gap_count++;
}

static bool read_until(struct attribution *attribution, uint64_t horizon, skopa_error *error)
{
    const struct merge_reader reader = {attribution, take, note_gap};
    (void)merge_round(&attribution->lanes.rings, horizon, &reader);
    advance_turn(attribution, horizon);
    return !attribution->tasks.out_of_memory || skopa_fail_memory(error);
}

bool attribution_poll(struct attribution *attribution, skopa_error *error)
{
    const skopa_host *host = attribution->host;
    if (!read_until(attribution, timebase_now(&attribution->timebase), error))
        return false;
    if (attribution->lanes.is_by_threads) {
        seats_renew(&attribution->seats, &attribution->lanes, attribution->turn, host);
        host->poll_at(host, host->now(host) + SEAT_POLL_TIME);
    }
    return true;
}

static void account_for_seats(const struct attribution *attribution)
{
    const struct seats *seats = &attribution->seats;
    fact_set_number(attribution->stream, "function_thread_limit", attribution->lanes.thread_room);
    if (seats->samples > 0)
        fact_set_number(attribution->stream, "function_thread_coverage_percent",
                        100 * seats->seated_samples / seats->samples);
    if (seats->refusal == 0 || seats->seated_samples > 0)
        return;
    /* perf has worked for this program, so only the ring can have been forbidden. */
    skopa_error notice;
    refusal_report(seats->refusal == EPERM ? REFUSED_MAP : REFUSED_OPEN, seats->refusal,
                   attribution->lanes.groups[0].members,
                   "the counters for metrics by function on any thread", &notice);
    attribution->host->notice(attribution->host, &notice);
}

bool attribution_stop(struct attribution *attribution, skopa_error *error)
{
    struct lanes *lanes = &attribution->lanes;
    rings_disable(&lanes->rings);
    /* With the events disabled, no record would warn of a task that changes under our eyes. */
    attribution->tasks.has_procfs = false;
    if (!read_until(attribution, UINT64_MAX, error))
        return false;
    while (lanes->rings.count > lanes->cpu_count)
        lanes_remove_thread(lanes, lanes->rings.count - 1);
    if (lanes->is_by_threads)
        account_for_seats(attribution);
    (void)rings_settle_losses(&lanes->rings);
    return read_until(attribution, UINT64_MAX, error);
}

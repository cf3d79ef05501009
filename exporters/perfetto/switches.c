/* Turning stretches of states into switches and wakings. */
#include "switches.h"

#include "arguments.h"
#include "layout.h"

#include <threads/thread_times.h>

/* Perfetto refuses a whole trace for a CPU past its limit. */
#define MAX_CPUS 1024
#define USUAL_PRIORITY 120

/* With no word of the kernel's version, Perfetto reads states as Linux 4.4 numbered them. */
enum task_state { TASK_RUNNABLE = 0, TASK_SLEEPING = 1, TASK_DEAD = 16, TASK_PARKED = 512 };

void switches_free(struct switches *switches)
{
    SKOPA_ARRAY_FREE(&switches->threads);
    SKOPA_ARRAY_FREE(&switches->cpus);
    SKOPA_ARRAY_FREE(&switches->arrivals);
}

struct ftrace_event {
    struct packet packet;
    size_t event;
    size_t content;
};

static struct ftrace_event open_event(struct trace *trace, uint64_t time, uint32_t cpu, int32_t tid,
                                      uint32_t field)
{
    struct ftrace_event open = {.packet = trace_open_packet(trace, time, PACKET_FTRACE_EVENTS)};
    census_add(&trace->census, time);
    protobuf_add_varint(&trace->packets, BUNDLE_CPU, cpu);
    open.event = protobuf_open(&trace->packets, BUNDLE_EVENT);
    protobuf_add_varint(&trace->packets, FTRACE_TIME, time);
    protobuf_add_varint(&trace->packets, FTRACE_PID, (uint32_t)tid);
    open.content = protobuf_open(&trace->packets, field);
    return open;
}

static void close_event(struct trace *trace, struct ftrace_event open)
{
    protobuf_close(&trace->packets, open.content);
    protobuf_close(&trace->packets, open.event);
    trace_close_packet(trace, open.packet);
}

/* Track 0 is the idle task. */
static void add_task(struct switches *switches, uint32_t first, skopa_track_id id)
{
    struct trace *trace = switches->tracks->trace;
    const skopa_track *track = trace->catalog->track(trace->catalog, id);
    const char *name = track ? trace->catalog->string(trace->catalog, track->name) : "swapper";
    protobuf_add_text(&trace->packets, first, name ? name : "");
    protobuf_add_varint(&trace->packets, first + 1, (uint32_t)switches->tracks->all.items[id].tid);
    protobuf_add_varint(&trace->packets, first + 2, USUAL_PRIORITY);
}

static void write_switch(struct switches *switches, uint64_t time, uint32_t cpu,
                         enum task_state state, skopa_track_id next)
{
    struct trace *trace = switches->tracks->trace;
    skopa_track_id previous = switches->cpus.items[cpu];
    struct ftrace_event open =
        open_event(trace, time, cpu, switches->tracks->all.items[previous].tid, FTRACE_SWITCH);
    add_task(switches, SWITCH_PREVIOUS, previous);
    protobuf_add_varint(&trace->packets, SWITCH_PREVIOUS_STATE, state);
    add_task(switches, SWITCH_NEXT, next);
    close_event(trace, open);
    switches->cpus.items[cpu] = next;
}

static void write_waking(struct switches *switches, skopa_track_id id)
{
    struct trace *trace = switches->tracks->trace;
    struct ftrace_event open = open_event(trace, switches->now, 0, 0, FTRACE_WAKING);
    add_task(switches, WAKING_TASK, id);
    protobuf_add_varint(&trace->packets, WAKING_SUCCESS, 1);
    close_event(trace, open);
}

/* Takes a thread off its CPU. If its records ended before `time`, what followed is not known. */
static void leave(struct switches *switches, skopa_track_id id, uint64_t time,
                  enum task_state state)
{
    struct switches_thread *thread = &switches->threads.items[id];
    bool has_gap = thread->end < time && state != TASK_DEAD;
    write_switch(switches, thread->end < time ? thread->end : time, thread->cpu - 1,
                 has_gap ? TASK_PARKED : state, 0);
    thread->cpu = 0;
}

/* For a thread that has no record after its running. */
static void evict(struct switches *switches, skopa_track_id id, uint64_t time)
{
    const skopa_catalog *catalog = switches->tracks->trace->catalog;
    uint64_t end = switches->threads.items[id].end;
    uint64_t complete = 1;
    (void)facts_number(catalog, "complete", &complete);
    bool has_ended = complete && !facts_selection(catalog) && end < facts_window(catalog).to;
    leave(switches, id, time, end > time ? TASK_RUNNABLE : has_ended ? TASK_DEAD : TASK_PARKED);
}

static void admit_arrivals(struct switches *switches)
{
    for (size_t i = 0; i < switches->arrivals.count; i++) {
        const struct switches_arrival *arrival = &switches->arrivals.items[i];
        struct switches_thread *thread = &switches->threads.items[arrival->track];
        if (thread->cpu)
            continue;
        if (switches->cpus.items[arrival->cpu])
            evict(switches, switches->cpus.items[arrival->cpu], switches->now);
        write_switch(switches, switches->now, arrival->cpu, TASK_RUNNABLE, arrival->track);
        thread->cpu = arrival->cpu + 1;
        thread->end = arrival->end;
    }
    switches->arrivals.count = 0;
}

static void add_running(struct switches *switches, struct switches_arrival arrival)
{
    struct trace *trace = switches->tracks->trace;
    struct switches_thread *thread = &switches->threads.items[arrival.track];
    if (thread->cpu == arrival.cpu + 1 && thread->end >= switches->now) {
        thread->end = arrival.end;
        return;
    }
    /* Perfetto keeps no order between two CPUs' events of one moment. */
    if (thread->cpu)
        leave(switches, arrival.track, switches->now - 1, TASK_RUNNABLE);
    struct switches_arrival *held =
        trace_allocated(trace, SKOPA_ARRAY_REACH(&switches->cpus, arrival.cpu))
            ? trace_allocated(trace, SKOPA_ARRAY_PUSH(&switches->arrivals))
            : NULL;
    if (held)
        *held = arrival;
}

/* The scheduler's tracks would pass off sampled times as exact, and cannot show two threads on one
 * CPU. Two ranks may seem to be so: on two hosts, or on one by the least error in their starts. */
static void add_slice(struct switches *switches, const skopa_record *record, uint64_t end)
{
    struct trace *trace = switches->tracks->trace;
    struct switches_thread *thread = &switches->threads.items[record->track];
    if (!thread->row) {
        skopa_buffer name = {0};
        tracks_add_name(switches->tracks, record->track, &name);
        skopa_buffer_add_text(&name, thread_states_are_sampled(trace->catalog, record->track)
                                         ? " (sampled state)"
                                         : " (state)");
        thread->row =
            trace_add_track(trace, record->time, switches->tracks->all.items[record->track].uuid,
                            trace_text(trace, &name));
        skopa_buffer_free(&name);
    }
    skopa_string_id state = (skopa_string_id)skopa_record_values(record)[SKOPA_STATE_NAME].u;
    struct packet packet = trace_open_event(trace, record->time, TYPE_BEGIN, thread->row);
    protobuf_add_text(&trace->packets, EVENT_CATEGORY, skopa_schema_thread_states()->name);
    if (state)
        protobuf_add_varint(&trace->packets, EVENT_NAME_ID,
                            trace_intern_string(trace, INTERNED_EVENT_NAMES, state));
    uint64_t cpu = skopa_record_values(record)[SKOPA_STATE_CPU].u;
    if (cpu != SKOPA_MISSING_UNSIGNED)
        arguments_add_number(trace, "cpu", cpu);
    trace_close_packet(trace, packet);
    trace_close_packet(trace, trace_open_event(trace, end, TYPE_END, thread->row));
}

void switches_add(struct switches *switches, const skopa_record *record)
{
    struct trace *trace = switches->tracks->trace;
    const skopa_value *values = skopa_record_values(record);
    uint64_t end = layout_end(record, values[SKOPA_STATE_DURATION].u);
    if (end == record->time || end > TRACE_MAX_TIME)
        return;
    const struct track *track = tracks_use(switches->tracks, record->track, record->time);
    struct switches_thread *thread =
        trace_allocated(trace, SKOPA_ARRAY_REACH(&switches->threads, record->track));
    if (!track || !thread)
        return;
    if (record->time > switches->now) {
        admit_arrivals(switches);
        switches->now = record->time;
    }
    enum spent state = thread_state_of(trace->catalog, record);
    uint64_t cpu = values[SKOPA_STATE_CPU].u;
    if (track->kind != SKOPA_TRACK_THREAD || track->tid == 0 ||
        trace->catalog->count(trace->catalog, SKOPA_CATALOG_RANKS) > 1 ||
        (state == SPENT_RUNNING && cpu >= MAX_CPUS) ||
        thread_states_are_sampled(trace->catalog, record->track))
        add_slice(switches, record, end);
    else if (state == SPENT_RUNNING)
        add_running(switches, (struct switches_arrival){record->track, (uint32_t)cpu, end});
    else if (thread->cpu)
        leave(switches, record->track, switches->now,
              state == SPENT_RUNNABLE  ? TASK_RUNNABLE
              : state == SPENT_WAITING ? TASK_SLEEPING
                                       : TASK_PARKED);
    else if (state == SPENT_RUNNABLE && !thread->is_runnable)
        write_waking(switches, record->track);
    thread->is_runnable = state == SPENT_RUNNABLE;
}

void switches_finish(struct switches *switches)
{
    admit_arrivals(switches);
    for (size_t cpu = 0; cpu < switches->cpus.count; cpu++) {
        if (switches->cpus.items[cpu])
            evict(switches, switches->cpus.items[cpu], TRACE_MAX_TIME);
    }
}

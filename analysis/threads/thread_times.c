/* Adding up states, waits, memory and I/O. */
#include "threads/thread_times.h"

#include "compare.h"
#include "ranks/jobs.h"
#include "series.h"
#include "table/number.h"

/* Samples miss the kernel's part of sched_yield. This generous bound on it, as a multiple of the
 * sampled part, keeps one stray sample from claiming all of a thread's time in the kernel. */
#define YIELD_FACTOR 50

struct thread_times thread_times_make(const skopa_catalog *catalog)
{
    return (struct thread_times){.catalog = catalog,
                                 .window = facts_window(catalog),
                                 .runtimes.catalog = catalog,
                                 .processes.value_size = sizeof(struct process_use),
                                 .waits.value_size = sizeof(struct wait_total)};
}

void thread_times_free(struct thread_times *times)
{
    runtimes_free(&times->runtimes);
    SKOPA_ARRAY_FREE(&times->threads);
    skopa_map_free(&times->processes);
    skopa_map_free(&times->waits);
}

enum spent thread_state_of(const skopa_catalog *catalog, const skopa_record *record)
{
    static const char *const names[SPENT_UNKNOWN] = {[SPENT_RUNNING] = SKOPA_STATE_RUNNING,
                                                     [SPENT_RUNNABLE] = SKOPA_STATE_RUNNABLE,
                                                     [SPENT_WAITING] = SKOPA_STATE_WAITING};
    const char *name =
        catalog->string(catalog, (skopa_string_id)skopa_record_values(record)[SKOPA_STATE_NAME].u);
    enum spent state = 0;
    while (state < SPENT_UNKNOWN && !(name && strcmp(name, names[state]) == 0))
        state++;
    return state;
}

bool thread_states_are_sampled(const skopa_catalog *catalog, skopa_track_id thread)
{
    return is_same_text(jobs_fact(catalog, jobs_rank_of(catalog, thread), "threads.method"),
                        "proc");
}

static void add_to(uint64_t *sum, uint64_t amount)
{
    *sum = number_sum(*sum, amount);
}

static bool add_state(struct thread_times *times, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const struct window *window = &times->window;
    struct thread_time *thread = SKOPA_ARRAY_REACH(&times->threads, record->track);
    if (!thread)
        return false;
    struct span span = {window, record->time, values[SKOPA_STATE_DURATION].u,
                        values[SKOPA_STATE_UNSELECTED].u};
    uint64_t end = number_sum(span.time, span.duration);
    uint64_t from = span.time > window->from ? span.time : window->from;
    uint64_t to = end < window->to ? end : window->to;
    if (to <= from)
        return true;
    enum spent state = thread_state_of(times->catalog, record);
    uint64_t part = span_part(&span, span.duration);
    add_to(&thread->spent[state], part);
    parallelism_add(&times->parallelism, window, from, to, state, part);
    /* Where it ran in a gap is not known. */
    if (from > thread->to || state == SPENT_UNKNOWN)
        thread->last_cpu = 0;
    if (state == SPENT_RUNNING && values[SKOPA_STATE_CPU].u != SKOPA_MISSING_UNSIGNED) {
        thread->migrations += thread->last_cpu && thread->last_cpu != values[SKOPA_STATE_CPU].u + 1;
        thread->last_cpu = values[SKOPA_STATE_CPU].u + 1;
    }
    if (!thread->has_states || from < thread->from)
        thread->from = from;
    if (to > thread->to)
        thread->to = to;
    times->has_states = thread->has_states = true;
    return true;
}

/* Notes what a stack tells of its thread. NULL when out of memory. */
static const struct stack_role *see_stack(struct thread_times *times, skopa_track_id track,
                                          skopa_value stack)
{
    struct thread_time *thread = SKOPA_ARRAY_REACH(&times->threads, track);
    const struct stack_role *role = runtimes_judge(&times->runtimes, (skopa_stack_id)stack.u);
    if (!thread || !role)
        return NULL;
    thread->is_in_openmp |= role->is_in_openmp;
    if (!thread->start)
        thread->start = role->start;
    return role;
}

static bool add_sample(struct thread_times *times, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const struct stack_role *role = see_stack(times, record->track, values[SKOPA_SAMPLE_STACK]);
    if (!role)
        return false;
    struct thread_time *thread = &times->threads.items[record->track];
    uint64_t weight = values[SKOPA_SAMPLE_WEIGHT].u;
    add_to(&thread->sampled, weight);
    add_to(&thread->yielding, role->yields ? weight : 0);
    if (role->runtime != RUNTIME_NONE) {
        add_to(&thread->spent[SPENT_SPINNING], weight);
        parallelism_add(&times->parallelism, &times->window, record->time, record->time,
                        SPENT_SPINNING, weight);
    } else if (role->is_in_openmp) {
        add_to(&thread->parallel_work, weight);
    }
    return true;
}

static bool add_wait(struct thread_times *times, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct span span = {&times->window, record->time, values[SKOPA_WAIT_DURATION].u,
                        values[SKOPA_WAIT_UNSELECTED].u};
    struct wait_key key = {(skopa_string_id)values[SKOPA_WAIT_REASON].u,
                           (skopa_string_id)values[SKOPA_WAIT_CALL].u,
                           (skopa_stack_id)values[SKOPA_WAIT_STACK].u};
    struct wait_total *total = see_stack(times, record->track, values[SKOPA_WAIT_STACK])
                                   ? skopa_map_put(&times->waits, &key, sizeof key, NULL)
                                   : NULL;
    if (!total)
        return false;
    add_to(&total->weight, span_part(&span, values[SKOPA_WAIT_WEIGHT].u));
    total->is_estimated |= values[SKOPA_WAIT_WEIGHT].u != span.duration;
    return true;
}

static bool add_use(struct thread_times *times, enum published kind, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct process_use *use =
        skopa_map_put(&times->processes, &record->track, sizeof record->track, NULL);
    if (!use)
        return false;
    if (kind == PUBLISHED_PROCESS_MEMORY) {
        use->has_memory = true;
        if (values[SKOPA_RESIDENT_BYTES].u > use->peak_resident)
            use->peak_resident = values[SKOPA_RESIDENT_BYTES].u;
        return true;
    }
    struct span span = {&times->window, record->time, values[SKOPA_IO_DURATION].u,
                        values[SKOPA_IO_UNSELECTED].u};
    use->has_io = true;
    for (size_t i = 0; i < PROCESS_IO_AMOUNTS; i++)
        add_to(&use->io[i], span_part(&span, values[SKOPA_IO_READ + i].u));
    return true;
}

bool thread_times_add(struct thread_times *times, enum published kind, const skopa_record *record)
{
    return kind == PUBLISHED_SAMPLES         ? add_sample(times, record)
           : kind == PUBLISHED_THREAD_STATES ? add_state(times, record)
           : kind == PUBLISHED_WAITS         ? add_wait(times, record)
                                             : add_use(times, kind, record);
}

uint64_t thread_time_spinning(const struct thread_time *thread)
{
    uint64_t running = thread->spent[SPENT_RUNNING];
    uint64_t spinning = thread->spent[SPENT_SPINNING];
    if (thread->sampled > running)
        return number_scale(spinning, running, thread->sampled);
    uint64_t unsampled = running - thread->sampled;
    return spinning + (thread->yielding > unsampled / YIELD_FACTOR
                           ? unsampled
                           : thread->yielding * YIELD_FACTOR);
}

bool thread_times_yield_much(const struct thread_times *times, uint64_t kernel)
{
    uint64_t yielding = 0;
    for (size_t i = 0; i < times->threads.count; i++)
        add_to(&yielding, times->threads.items[i].yielding);
    return yielding > kernel / 2 / YIELD_FACTOR;
}

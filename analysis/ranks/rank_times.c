/* Adding up one rank at a time, and folding it into the job's figures. */
#include "ranks/rank_times.h"

#include "table/number.h"

#define SUBJECT_MASK ((UINT32_C(1) << 30) - 1)

struct rank_times rank_times_make(const skopa_catalog *catalog)
{
    return (struct rank_times){.catalog = catalog, .window = facts_window(catalog)};
}

void rank_sums_free(struct rank_sums *sums)
{
    SKOPA_ARRAY_FREE(&sums->subjects);
    SKOPA_ARRAY_FREE(&sums->met);
    SKOPA_ARRAY_FREE(&sums->visits);
    for (size_t i = 0; i < RANK_LOADS; i++)
        SKOPA_ARRAY_FREE(&sums->leaders[i].shares);
}

void rank_times_free(struct rank_times *times)
{
    skopa_map_free(&times->subjects);
    rank_sums_free(&times->sums);
    SKOPA_ARRAY_FREE(&times->ranks);
    SKOPA_ARRAY_FREE(&times->stacks);
    SKOPA_ARRAY_FREE(&times->thread_work);
}

enum rank_ending rank_ending_of(const skopa_catalog *catalog, uint32_t rank_id)
{
    return catalog->rank(catalog, rank_id)->state == SKOPA_RANK_COMPLETE &&
                   !catalog->find_rank_fact(catalog, rank_id, "signal")
               ? RANK_WHOLE
               : RANK_CUT_SHORT;
}

static void add_to(uint64_t *sum, uint64_t amount)
{
    *sum = number_sum(*sum, amount);
}

/* 0 when out of memory. It makes room for the subject in `met`, so that crediting cannot fail. */
static uint32_t find_subject(struct rank_times *times, struct rank_subject subject)
{
    uint32_t id = skopa_map_intern(&times->subjects, &subject, sizeof subject, NULL);
    size_t count = (size_t)skopa_map_count(&times->subjects) + 1;
    return SKOPA_ARRAY_RESIZE(&times->sums.subjects, count) &&
                   SKOPA_ARRAY_RESERVE(&times->sums.met, count)
               ? id
               : 0;
}

static void credit(struct rank_sums *sums, uint32_t subject, uint64_t time)
{
    if (subject == 0 || time == 0)
        return;
    if (sums->subjects.items[subject].current == 0)
        sums->met.items[sums->met.count++] = subject;
    add_to(&sums->subjects.items[subject].current, time);
}

/* From the leaves to the roots, so that each stack is met once however many share it. */
static void credit_stacks(struct rank_sums *sums)
{
    struct stack_visit *visits = sums->visits.items;
    for (size_t i = 0; i < sums->visits.count; i++) {
        const struct stack_subjects *stack = &visits[i].subjects;
        credit(sums, stack->own, stack->is_work || stack->is_in_mpi ? visits[i].weight : 0);
        if (!stack->is_work)
            visits[i].weight = 0;
    }
    for (size_t i = sums->visits.count; i-- > 0;) {
        credit(sums, visits[i].subjects.is_in_mpi ? 0 : visits[i].subjects.total, visits[i].weight);
        if (visits[i].caller)
            add_to(&visits[visits[i].caller - 1].weight, visits[i].weight);
    }
    sums->visits.count = 0;
}

static bool challenge_leader(const struct rank_times *times, struct rank_sums *sums,
                             enum rank_load load)
{
    struct rank_leader *leader = &sums->leaders[load];
    const struct rank_time *ranks = times->ranks.items;
    if (ranks[times->rank].loads[load] <= ranks[leader->rank].loads[load])
        return true;
    if (!SKOPA_ARRAY_RESIZE(&leader->shares, sums->met.count))
        return false;
    leader->rank = times->rank;
    for (size_t i = 0; i < sums->met.count; i++) {
        uint32_t subject = sums->met.items[i];
        leader->shares.items[i] =
            (struct subject_share){subject, sums->subjects.items[subject].current};
    }
    return true;
}

static bool fold_rank(const struct rank_times *times, struct rank_sums *sums)
{
    if (times->rank == 0)
        return true;
    credit_stacks(sums);
    if (!challenge_leader(times, sums, LOAD_WORK) || !challenge_leader(times, sums, LOAD_GPU))
        return false;
    enum rank_ending ending = rank_ending_of(times->catalog, times->rank);
    for (size_t i = 0; i < sums->met.count; i++) {
        struct subject_time *subject = &sums->subjects.items[sums->met.items[i]];
        uint64_t time = subject->current;
        if (time > subject->most) {
            subject->most = time;
            subject->slowest = times->rank;
        }
        if (subject->by_ending[ending].ranks++ == 0 || time < subject->by_ending[ending].least)
            subject->by_ending[ending].least = time;
        add_to(&subject->by_ending[ending].sum, time);
        subject->current = 0;
    }
    sums->met.count = 0;
    return true;
}

#define COPY_ARRAY(to, from)                                                                       \
    (SKOPA_ARRAY_RESIZE(to, (from)->count) &&                                                      \
     ((from)->count == 0 ||                                                                        \
      memcpy((to)->items, (from)->items, (from)->count * SKOPA_ARRAY_ITEM_SIZE(from))))

bool rank_times_settle(const struct rank_times *times, struct rank_sums *sums)
{
    const struct rank_sums *from = &times->sums;
    *sums = (struct rank_sums){0};
    bool good = COPY_ARRAY(&sums->subjects, &from->subjects) &&
                SKOPA_ARRAY_RESERVE(&sums->met, from->subjects.count) &&
                COPY_ARRAY(&sums->met, &from->met) && COPY_ARRAY(&sums->visits, &from->visits);
    for (size_t i = 0; good && i < RANK_LOADS; i++) {
        sums->leaders[i].rank = from->leaders[i].rank;
        good = COPY_ARRAY(&sums->leaders[i].shares, &from->leaders[i].shares);
    }
    return good && fold_rank(times, sums);
}

static const skopa_frame *leaf_of(const skopa_catalog *catalog, skopa_stack_id id)
{
    return catalog->frame(catalog, catalog->stack(catalog, id)->frame);
}

static bool recurs(const struct rank_times *times, skopa_stack_id id)
{
    uint32_t function = times->stacks.items[id].own;
    while ((id = times->stacks.items[id].caller) != 0) {
        if (times->stacks.items[id].own == function)
            return true;
    }
    return false;
}

/* Its caller has been classified. What MPI calls is MPI's, whichever library it is in, unless it is
 * a callback into the module that called MPI. */
static bool classify(struct rank_times *times, const struct runtimes *runtimes, skopa_stack_id id)
{
    const skopa_catalog *catalog = times->catalog;
    skopa_stack_id caller_id = catalog->stack(catalog, id)->caller;
    const struct stack_subjects *caller = &times->stacks.items[caller_id];
    struct stack_subjects *stack = &times->stacks.items[id];
    const struct stack_role *role = runtimes_role(runtimes, id);
    const skopa_frame *frame = leaf_of(catalog, id);
    struct rank_subject subject = {SUBJECT_FUNCTION, frame->function, frame->module};
    bool is_callback = role->place == id && frame->module == caller->caller_module;
    stack->caller = caller_id;
    if (caller->is_in_mpi && !is_callback) {
        stack->own = caller->own;
        stack->caller_module = caller->caller_module;
        stack->is_in_mpi = true;
        return true;
    }
    if (runtimes_owner(runtimes, id) == RUNTIME_MPI) {
        subject.kind = SUBJECT_MPI_CALL;
        stack->own = find_subject(times, subject) & SUBJECT_MASK;
        stack->caller_module = caller_id ? leaf_of(catalog, caller_id)->module : 0;
        stack->is_in_mpi = true;
        return stack->own != 0;
    }
    stack->is_work = role->runtime == RUNTIME_NONE;
    stack->own = find_subject(times, subject) & SUBJECT_MASK;
    if (!stack->own || recurs(times, id))
        return stack->own != 0;
    subject.kind = SUBJECT_FUNCTION_TOTAL;
    stack->total = find_subject(times, subject);
    return stack->total != 0;
}

/* Its index plus 1 among the current rank's visits, or 0. */
static uint32_t find_visit(const struct rank_times *times, skopa_stack_id id)
{
    uint32_t index = times->stacks.items[id].visit;
    return index < times->sums.visits.count && times->sums.visits.items[index].stack == id
               ? index + 1
               : 0;
}

static skopa_stack_id caller_of(const struct rank_times *times, skopa_stack_id id)
{
    const struct stack_subjects *stack = &times->stacks.items[id];
    return stack->own ? stack->caller : times->catalog->stack(times->catalog, id)->caller;
}

/* Lists a stack among the current rank's, after those of its callers that are not there yet. */
static bool visit(struct rank_times *times, struct runtimes *runtimes, skopa_stack_id leaf)
{
    size_t first = times->sums.visits.count;
    size_t end = first;
    uint32_t caller = 0;
    for (skopa_stack_id id = leaf; id && (caller = find_visit(times, id)) == 0; end++)
        id = caller_of(times, id);
    if (!SKOPA_ARRAY_RESERVE(&times->sums.visits, end))
        return false;
    struct stack_visit *visits = times->sums.visits.items;
    for (size_t i = end; i-- > first; leaf = caller_of(times, leaf))
        visits[i].stack = leaf;
    for (size_t i = first; i < end; caller = (uint32_t)++i) {
        skopa_stack_id id = visits[i].stack;
        struct stack_subjects *stack = &times->stacks.items[id];
        if (!stack->own && !(runtimes_judge(runtimes, id) && classify(times, runtimes, id)))
            return false;
        stack->visit = (uint32_t)i;
        visits[i] = (struct stack_visit){id, caller, *stack, 0};
    }
    times->sums.visits.count = end;
    return true;
}

static bool add_sample(struct rank_times *times, struct runtimes *runtimes,
                       const skopa_record *record)
{
    skopa_stack_id id = (skopa_stack_id)skopa_record_values(record)[SKOPA_SAMPLE_STACK].u;
    uint64_t weight = skopa_record_values(record)[SKOPA_SAMPLE_WEIGHT].u;
    struct rank_time *rank = &times->ranks.items[times->rank];
    uint64_t *thread = SKOPA_ARRAY_REACH(&times->thread_work, record->track);
    const struct stack_subjects *stack = SKOPA_ARRAY_REACH(&times->stacks, id);
    if (!thread || !stack || (id && !find_visit(times, id) && !visit(times, runtimes, id)))
        return false;
    if (id)
        add_to(&times->sums.visits.items[stack->visit].weight, weight);
    rank->samples++;
    add_to(&rank->sampled, weight);
    if (stack->is_in_mpi)
        add_to(&rank->loads[LOAD_MPI], weight);
    if (id && !stack->is_work)
        return true;
    add_to(&rank->loads[LOAD_WORK], weight);
    add_to(thread, weight);
    if (*thread > rank->busiest_thread)
        rank->busiest_thread = *thread;
    return true;
}

static bool add_slice(struct rank_times *times, struct rank_subject subject, uint64_t start,
                      uint64_t duration)
{
    if (duration == SKOPA_MISSING_UNSIGNED)
        return true;
    uint64_t time = window_part(&times->window, start, duration, duration);
    uint32_t id = find_subject(times, subject);
    credit(&times->sums, id, time);
    if (subject.kind == SUBJECT_KERNEL)
        add_to(&times->ranks.items[times->rank].loads[LOAD_GPU], time);
    return id != 0;
}

static void add_cpu_time(struct rank_times *times, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct rank_time *rank = &times->ranks.items[times->rank];
    uint64_t duration = values[SKOPA_CPU_TIME_DURATION].u;
    uint64_t used =
        window_part(&times->window, record->time, duration, values[SKOPA_CPU_TIME_USED].u);
    add_to(&rank->cpu_time, selected_part(duration, values[SKOPA_CPU_TIME_UNSELECTED].u, used));
    rank->has_cpu_time = true;
}

static bool follow_track(struct rank_times *times, skopa_track_id track)
{
    uint32_t rank = times->catalog->track(times->catalog, track)->rank;
    times->track = track;
    times->is_out_of_order = rank < times->rank;
    if (rank <= times->rank)
        return true;
    bool good =
        fold_rank(times, &times->sums) && SKOPA_ARRAY_RESIZE(&times->ranks, (size_t)rank + 1);
    times->rank = good ? rank : 0;
    return good;
}

bool rank_times_add(struct rank_times *times, struct runtimes *runtimes, enum published kind,
                    const skopa_record *record)
{
    if (times->is_out_of_order || (kind != PUBLISHED_SAMPLES && kind != PUBLISHED_CPU_TIME &&
                                   kind != PUBLISHED_KERNELS && kind != PUBLISHED_REGIONS))
        return true;
    if (record->track != times->track && !follow_track(times, record->track))
        return false;
    const skopa_value *values = skopa_record_values(record);
    if (kind == PUBLISHED_SAMPLES)
        return add_sample(times, runtimes, record);
    if (kind == PUBLISHED_KERNELS) {
        struct rank_subject kernel = {SUBJECT_KERNEL, (skopa_string_id)values[SKOPA_KERNEL_NAME].u,
                                      0};
        return add_slice(times, kernel, record->time, values[SKOPA_KERNEL_DURATION].u);
    }
    if (kind == PUBLISHED_REGIONS) {
        struct rank_subject region = {SUBJECT_REGION, (skopa_string_id)values[SKOPA_REGION_NAME].u,
                                      (skopa_string_id)values[SKOPA_REGION_CATEGORY].u};
        return add_slice(times, region, record->time, values[SKOPA_REGION_DURATION].u);
    }
    add_cpu_time(times, record);
    return true;
}

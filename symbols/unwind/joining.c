/* Samples arrive in batches, so one reading of a thread's memory serves all that were taken before
 * it. What it gave is kept as a spine: a list of frames, with no stack memory. A sample lies
 * between two readings, which shows whether the outer frames held still. */
#include "unwind/joining.h"

#include <sys/uio.h>

/* The more frames must match, the fewer joins are wrong, and the more stacks stay cut. */
#define OVERLAP 16
#define LEAST_OVERLAP 4
#define LEAST_SPINE_BYTES 4096
#define FIRST_READ (UINT64_C(64) << 10)
/* After a reading, a thread is left alone for so many nanoseconds a byte. */
#define REST 2
#define REST_AFTER_FAILURE 4

struct vertebra {
    uint64_t floor;
    struct site *site;
};

struct spine {
    SKOPA_ARRAY(struct vertebra) frames; /* the leaf first */
};

struct deep_thread {
    int32_t tid;
    uint64_t born;     /* its address space's start, since a tid is reused and outlives an exec */
    uint64_t read_at;  /* when its memory last gave a spine, or 0 */
    uint64_t rests_to; /* before which its memory is not read again */
    struct spine latest;
    struct spine earlier;
    bool has_changed; /* its outer frames, between those two */
    bool is_restless; /* they had changed before that too */
};

static void forget(struct deep_thread *thread)
{
    SKOPA_ARRAY_FREE(&thread->latest.frames);
    SKOPA_ARRAY_FREE(&thread->earlier.frames);
}

static struct deep_thread *reach_thread(struct joiner *joiner, const struct scene *scene,
                                        int32_t tid)
{
    struct deep_thread **place = &joiner->threads[(uint32_t)tid % JOINER_THREADS];
    if (!scene->space || (!*place && !(*place = calloc(1, sizeof **place))))
        return NULL;
    struct deep_thread *thread = *place;
    if (thread->tid != tid || thread->born != scene->space->from) {
        struct deep_thread old = *thread;
        *thread = (struct deep_thread){.tid = tid, .born = scene->space->from};
        forget(&old);
    }
    return thread;
}

static void keep(struct spine *spine, const struct walk *walk)
{
    uint32_t count = walk->trace->count;
    spine->frames.count = 0;
    if (!SKOPA_ARRAY_RESERVE(&spine->frames, count))
        return;
    for (uint32_t i = 0; i < count; i++)
        spine->frames.items[i] = (struct vertebra){walk->floors[i], walk->trace->sites[i]};
    spine->frames.count = count;
}

static bool is_the_same(const struct walk *walk, uint32_t index, const struct vertebra *vertebra)
{
    const struct site *site = walk->trace->sites[index];
    if (walk->floors[index] != vertebra->floor)
        return false;
    /* A leaf runs on within its frame. */
    return site == vertebra->site || (index == 0 && is_same_function(site, vertebra->site));
}

/* The index in the spine of the walk's last frame, or the spine's length if they do not overlap. */
static size_t find_overlap(const struct spine *spine, const struct walk *walk)
{
    const struct vertebra *frames = spine->frames.items;
    uint32_t last = walk->trace->count - 1;
    size_t at = 0;
    while (at < spine->frames.count && !is_the_same(walk, last, &frames[at]))
        at++;
    if (at == spine->frames.count)
        return at;
    uint32_t wanted = last / 2 < OVERLAP ? last / 2 : OVERLAP;
    uint32_t shared = 1;
    while (shared < wanted && shared < at && is_the_same(walk, last - shared, &frames[at - shared]))
        shared++;
    bool spine_ends = shared >= at && shared >= LEAST_OVERLAP;
    return shared >= wanted || spine_ends ? at : spine->frames.count;
}

static bool join_spine(const struct spine *spine, const struct walk *walk)
{
    struct trace *trace = walk->trace;
    size_t first = find_overlap(spine, walk) + 1;
    if (first >= spine->frames.count ||
        spine->frames.count - first > TRACE_MAX_DEPTH - trace->count)
        return false;
    for (size_t i = first; i < spine->frames.count; i++) {
        walk->floors[trace->count] = spine->frames.items[i].floor;
        trace->sites[trace->count++] = spine->frames.items[i].site;
    }
    return true;
}

/* Reads on from the end of `memory`, which begins at `start`. False at the end of the stack's
 * mapping, where the kernel gives less than was asked for. */
static bool read_more(skopa_buffer *memory, int32_t tid, uint64_t start, size_t size)
{
    struct iovec here = {skopa_buffer_reserve(memory, size), size};
    struct iovec there = {.iov_len = size};
    uint64_t address = start + memory->size;
    memcpy(&there.iov_base, &address, sizeof there.iov_base);
    ssize_t got = here.iov_base ? process_vm_readv(tid, &here, 1, &there, 1, 0) : -1;
    if (got > 0)
        memory->size += (size_t)got;
    return got == (ssize_t)size;
}

static bool begins_with(const struct walk *whole, const struct walk *part)
{
    uint32_t count = part->trace->count;
    return whole->trace->count >= count &&
           memcmp(whole->floors, part->floors, count * sizeof *part->floors) == 0 &&
           memcmp(whole->trace->sites, part->trace->sites, count * sizeof(struct site *)) == 0;
}

/* Walks the copy again, with its last frames and all beyond them as they are in the thread now. */
static bool walk_live(struct joiner *joiner, const struct cut_stack *cut)
{
    uint32_t count = cut->walk->trace->count;
    uint32_t overlap = count / 2 < OVERLAP ? count / 2 : OVERLAP;
    const struct frame *leaf = cut->leaf;
    /* With so few frames, only the copy has the leaf's own saved registers. */
    uint64_t kept =
        count < 3 ? leaf->stack_size : cut->walk->floors[count - 1 - overlap] - leaf->stack_start;
    skopa_buffer *memory = &joiner->memory;
    memory->size = 0;
    skopa_buffer_append(memory, leaf->stack, kept < leaf->stack_size ? kept : leaf->stack_size);
    size_t size = leaf->stack_size - memory->size + FIRST_READ;
    for (bool has_more = true; has_more && memory->size < SKOPA_MAX_SNAPSHOT; size = memory->size) {
        has_more = read_more(memory, cut->tid, leaf->stack_start, size);
        struct frame frame = *leaf;
        frame.stack = (const unsigned char *)memory->data;
        frame.stack_size = memory->size;
        joiner->trial.trace->count = 0;
        bool has_root = walk_from(cut->scene, &frame, &joiner->trial);
        if (!begins_with(&joiner->trial, cut->walk))
            return false;
        if (has_root)
            return clues_confirm(cut->clues, cut->scene, joiner->trial.trace, count);
        if (joiner->trial.trace->count == TRACE_MAX_DEPTH)
            return false;
    }
    return false;
}

static bool prepare_trial(struct walk *trial)
{
    if (!trial->trace)
        trial->trace = malloc(sizeof *trial->trace + TRACE_MAX_DEPTH * sizeof(struct site *));
    if (!trial->floors)
        trial->floors = malloc(TRACE_MAX_DEPTH * sizeof *trial->floors);
    return trial->trace && trial->floors;
}

/* Whether two spines have the same frames above `floor`. */
static bool agree(const struct spine *one, const struct spine *other, uint64_t floor)
{
    size_t left = one->frames.count;
    size_t right = other->frames.count;
    for (; left > 0 && right > 0 && one->frames.items[left - 1].floor > floor; left--, right--) {
        if (memcmp(&one->frames.items[left - 1], &other->frames.items[right - 1],
                   sizeof(struct vertebra)) != 0)
            return false;
    }
    return true;
}

static void read_spine(struct joiner *joiner, struct deep_thread *thread,
                       const struct cut_stack *cut)
{
    uint64_t now = clock_now();
    if (now < thread->rests_to || cut->scene->space->until != FOREVER ||
        !prepare_trial(&joiner->trial))
        return;
    bool is_whole = walk_live(joiner, cut);
    thread->rests_to = now + joiner->memory.size * (is_whole ? REST : REST_AFTER_FAILURE);
    if (!is_whole)
        return;
    struct spine spare = thread->earlier;
    thread->earlier = thread->latest;
    thread->latest = spare;
    keep(&thread->latest, &joiner->trial);
    if (thread->read_at == 0)
        thread->earlier.frames.count = 0;
    thread->read_at = now;
    bool had_changed = thread->has_changed;
    thread->has_changed =
        !agree(&thread->latest, &thread->earlier, cut->walk->floors[cut->walk->trace->count - 1]);
    thread->is_restless = had_changed && thread->has_changed;
}

/* Earlier samples serve only where the thread's memory cannot be read. */
void joiner_remember(struct joiner *joiner, const struct scene *scene, int32_t tid,
                     const struct walk *walk)
{
    uint32_t count = walk->trace->count;
    struct deep_thread *thread = walk->floors[count - 1] - walk->floors[0] >= LEAST_SPINE_BYTES
                                     ? reach_thread(joiner, scene, tid)
                                     : NULL;
    if (thread && thread->read_at == 0)
        keep(&thread->latest, walk);
}

void joiner_prefetch(const struct joiner *joiner, int32_t tid, const struct frame *leaf)
{
    const struct deep_thread *thread = joiner->threads[(uint32_t)tid % JOINER_THREADS];
    for (size_t i = 0; thread && thread->tid == tid && i < thread->latest.frames.count; i++) {
        /* On x86-64 a return address lies just below its caller's frame, on AArch64 often at the
         * foot of the callee's. */
        uint64_t at = thread->latest.frames.items[i].floor - leaf->stack_start -
                      (leaf->architecture->has_link_register ? 0 : sizeof(uint64_t));
        if (at < leaf->stack_size)
            __builtin_prefetch(leaf->stack + at);
    }
}

static bool overlaps(const struct spine *spine, const struct walk *walk)
{
    return find_overlap(spine, walk) < spine->frames.count;
}

bool joiner_join(struct joiner *joiner, const struct cut_stack *cut)
{
    const struct walk *walk = cut->walk;
    struct deep_thread *thread = reach_thread(joiner, cut->scene, cut->tid);
    if (!thread || walk->trace->count == TRACE_MAX_DEPTH)
        return false;
    if (thread->read_at < cut->scene->time || !overlaps(&thread->latest, walk))
        read_spine(joiner, thread, cut);
    bool is_between = thread->has_changed && cut->scene->time <= thread->read_at;
    if (thread->is_restless ||
        (is_between && overlaps(&thread->earlier, walk) && overlaps(&thread->latest, walk)))
        return false;
    return join_spine(&thread->latest, walk) || join_spine(&thread->earlier, walk);
}

void joiner_free(struct joiner *joiner)
{
    for (size_t i = 0; i < JOINER_THREADS; i++) {
        if (joiner->threads[i])
            forget(joiner->threads[i]);
        free(joiner->threads[i]);
    }
    skopa_buffer_free(&joiner->memory);
    free(joiner->trial.trace);
    free(joiner->trial.floors);
}

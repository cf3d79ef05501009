/* Each thread's ring, and the two ways into it. The quick way makes no call, and keeps no state
 * but the open regions. A thread takes the careful way while it owes the collector a gap, is in a
 * selected region, or has unlisted ones. */
#include "events.h"

#include "module.h"
#include "open_regions.h"
#include "selected.h"

#include <pthread.h>
#include <sys/mman.h>

struct nesting {
    /* For OWN_CATEGORY only its changes are right, and only while the thread is careful. */
    uint32_t depth;
    uint64_t dropped_ends; /* as in struct gap_nesting */
    uint64_t dropped_begins;
};

struct thread {
    skopa_ring ring;
    bool uses_counter; /* the outlet's, two loads sooner */
    bool is_careful;
    bool is_busy; /* on the careful way, so that a signal handler keeps out */
    uint64_t dropped;
    uint64_t dropped_ranges;
    struct selected selected;
    struct nesting nestings[MAX_CATEGORIES];
    struct open_regions open;
};

/* A library that is loaded late takes initial-exec storage from a small reserve, which the
 * program's own libraries need too. So only a pointer lies there, and not the state. */
static _Thread_local struct thread *current __attribute__((tls_model("initial-exec")));
static pthread_key_t thread_key;

static void end_thread(void *value)
{
    struct thread *thread = value;
    current = NULL;
    /* A handler's marker from here on starts a new state. */
    atomic_signal_fence(memory_order_seq_cst);
    selected_forget(&thread->selected);
    module.outlet->close_ring(module.outlet, &thread->ring);
    (void)munmap(thread, sizeof *thread);
}

bool events_prepare(void)
{
    return pthread_key_create(&thread_key, end_thread) == 0;
}

/* Not from malloc, which may be what the program is marking. */
static struct thread *start_thread(void)
{
    int saved_errno = errno;
    struct thread *thread =
        mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread != MAP_FAILED) {
        thread->uses_counter = module.outlet->uses_counter;
        current = thread;
        (void)pthread_setspecific(thread_key, thread);
    }
    errno = saved_errno;
    return current;
}

static uint32_t category_id(unsigned category)
{
    return atomic_load_explicit(&module.categories[category], memory_order_relaxed);
}

__attribute__((noinline)) static void note_drop(struct thread *thread, enum kind kind,
                                                unsigned category)
{
    struct nesting *nesting = &thread->nestings[category];
    thread->is_careful = true;
    thread->dropped++;
    thread->dropped_ranges += kind == KIND_START || kind == KIND_STOP;
    if (kind == KIND_BEGIN)
        nesting->dropped_begins++;
    else if (kind == KIND_END && nesting->dropped_begins > 0)
        nesting->dropped_begins--;
    else if (kind == KIND_END)
        nesting->dropped_ends++;
}

static bool write_gap(struct thread *thread)
{
    struct gap *gap = skopa_ring_begin(module.outlet, &thread->ring,
                                       sizeof *gap + MAX_CATEGORIES * sizeof *gap->nestings);
    if (!gap)
        return false;
    size_t count = 0;
    for (unsigned category = 0; category < MAX_CATEGORIES; category++) {
        struct nesting *nesting = &thread->nestings[category];
        if (nesting->dropped_ends || nesting->dropped_begins)
            gap->nestings[count++] = (struct gap_nesting){
                category_id(category), nesting->dropped_ends, nesting->dropped_begins};
        nesting->dropped_ends = nesting->dropped_begins = 0;
    }
    gap->dropped = thread->dropped;
    gap->ranges = thread->dropped_ranges;
    thread->dropped = thread->dropped_ranges = 0;
    skopa_ring_commit(&thread->ring, tag_make(KIND_GAP, 0),
                      sizeof *gap + count * sizeof *gap->nestings);
    return true;
}

/* Either message that finds no room counts as this event's loss. */
static void write_event(struct thread *thread, enum kind kind, unsigned category, uint32_t name,
                        uint64_t value)
{
    struct event *event = thread->dropped == 0 || write_gap(thread)
                              ? skopa_ring_begin(module.outlet, &thread->ring, sizeof *event)
                              : NULL;
    if (!event) {
        note_drop(thread, kind, category);
        return;
    }
    *event = (struct event){skopa_outlet_time(module.outlet), category_id(category), value};
    skopa_ring_commit(&thread->ring, tag_make(kind, name),
                      value                      ? sizeof *event
                      : category != OWN_CATEGORY ? offsetof(struct event, value)
                                                 : offsetof(struct event, category));
}

/* The selection is entered before a region's time is taken, and left after. */
static int write_selecting(struct thread *thread, enum kind kind, unsigned category, uint32_t name,
                           uint64_t value)
{
    struct selected *selected = &thread->selected;
    uint32_t *depth = &thread->nestings[category].depth;
    int level = -1;
    selected_catch_up(selected);
    if (kind == KIND_BEGIN) {
        level = (int)(*depth)++;
        selected_begin(selected, category, *depth, name);
    } else if (kind == KIND_START) {
        selected_start(selected, category, value, name);
    }
    write_event(thread, kind, category, name, value);
    if (kind == KIND_END && *depth > 0) {
        selected_end(selected, category, *depth);
        level = (int)--*depth;
    } else if (kind == KIND_STOP) {
        selected_stop(selected, category, value);
    }
    return level;
}

__attribute__((noinline)) static int write_carefully(enum kind kind, unsigned category,
                                                     uint32_t name, uint64_t value)
{
    struct thread *thread = current ? current : start_thread();
    if (!thread) {
        module.outlet->refuse(module.outlet, &(skopa_ring){0});
        return -1;
    }
    if (kind == KIND_BEGIN)
        open_regions_begin(&thread->open, category, name);
    else if (kind == KIND_END)
        open_regions_end(&thread->open, category);
    if (thread->is_busy) {
        /* A handler's regions end before it returns, so the nesting is as it was. */
        module.outlet->refuse(module.outlet, &thread->ring);
        note_drop(thread, kind == KIND_BEGIN || kind == KIND_END ? KIND_INSTANT : kind, category);
        return -1;
    }
    thread->is_busy = thread->is_careful = true;
    /* These two keep the compiler from moving the work out from between the flags. */
    atomic_signal_fence(memory_order_seq_cst);
    int level = write_selecting(thread, kind, category, name, value);
    thread->is_careful =
        thread->dropped > 0 || selected_is_inside(&thread->selected) || thread->open.unlisted > 0;
    atomic_signal_fence(memory_order_seq_cst);
    thread->is_busy = false;
    return level;
}

/* The rest of the quick way, for when it takes a call. Without any, the way needs no frame. */
__attribute__((noinline)) static void write_with_calls(struct thread *thread, enum kind kind,
                                                       uint32_t name)
{
    uint64_t *time = skopa_ring_begin(module.outlet, &thread->ring, sizeof *time);
    if (!time) {
        note_drop(thread, kind, OWN_CATEGORY);
        return;
    }
    *time = skopa_outlet_time(module.outlet);
    skopa_ring_commit(&thread->ring, tag_make(kind, name), sizeof *time);
}

__attribute__((always_inline)) static inline void write_quickly(enum kind kind, uint32_t name)
{
    struct thread *thread = current;
    if (__builtin_expect(!thread || thread->is_careful || (name & NAME_SELECTED), 0) ||
        (kind == KIND_BEGIN && !open_regions_push(&thread->open, name)) ||
        (kind == KIND_END && !open_regions_pop(&thread->open))) {
        (void)write_carefully(kind, OWN_CATEGORY, name, 0);
        return;
    }
    uint64_t *time = __builtin_expect(thread->uses_counter, 1)
                         ? skopa_ring_try_begin(&thread->ring, sizeof *time)
                         : NULL;
    if (__builtin_expect(!time, 0)) {
        write_with_calls(thread, kind, name);
        return;
    }
    *time = skopa_counter_read();
    skopa_ring_commit(&thread->ring, tag_make(kind, name), sizeof *time);
}

void events_begin(uint32_t name)
{
    write_quickly(KIND_BEGIN, name);
}

void events_end(void)
{
    write_quickly(KIND_END, 0);
}

void events_instant(uint32_t name)
{
    write_quickly(KIND_INSTANT, name);
}

void events_counter(uint32_t name, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    struct thread *thread = current;
    struct event *event = thread && !thread->is_careful && thread->uses_counter
                              ? skopa_ring_try_begin(&thread->ring, sizeof *event)
                              : NULL;
    if (__builtin_expect(!event, 0)) {
        (void)write_carefully(KIND_COUNTER, OWN_CATEGORY, name, bits);
        return;
    }
    *event = (struct event){.time = skopa_counter_read(), .value = bits};
    skopa_ring_commit(&thread->ring, tag_make(KIND_COUNTER, name), sizeof *event);
}

int events_push(unsigned category, uint32_t name)
{
    return write_carefully(KIND_BEGIN, category, name, 0);
}

int events_pop(unsigned category)
{
    return write_carefully(KIND_END, category, 0, 0);
}

void events_mark(unsigned category, uint32_t name)
{
    (void)write_carefully(KIND_INSTANT, category, name, 0);
}

void events_start(unsigned category, uint32_t name, uint64_t range)
{
    (void)write_carefully(KIND_START, category, name, range);
}

void events_stop(unsigned category, uint64_t range)
{
    (void)write_carefully(KIND_STOP, category, 0, range);
}

uint32_t events_innermost(void)
{
    const struct thread *thread = current;
    return thread ? open_regions_innermost(&thread->open) : 0;
}

/* An external merge sort. One pile fills while the one before it is sorted and written, on another
 * thread. On disk too an entry is a pile's. */
#include "capture/sorter.h"

#include "capture/pile.h"

#include <skopa/util/errand.h>
#include <skopa/util/file.h>

#include <limits.h>

#define MAX_ENTRY_SIZE (sizeof(struct pile_entry) + SKOPA_MAX_FIELDS * sizeof(skopa_value))
/* Reads and writes are no larger, so that their bytes stay in the processor's cache. */
#define STEP ((size_t)128 << 10)
#define PREFETCH_DISTANCE 8 /* in entries */

/* The first entry that a run has left. */
struct key {
    uint64_t time;
    uint64_t duration;
    size_t order; /* the run's index */
};

/* A sorted stretch of the temporary file, and the window through which it is read. */
struct run {
    off_t start;
    off_t offset;
    off_t end;
    skopa_buffer window;
    size_t at;
};

/* What the errand works on. */
struct spill {
    struct pile pile;
    char name[PATH_MAX]; /* of the file, for messages */
    const char *remedy;
    int descriptor;
    bool failed;
    skopa_error error;
};

struct sorter {
    size_t memory;
    const char *folder;
    struct pile pile;
    SKOPA_ARRAY(struct key) keys; /* while merging: a heap */
    SKOPA_ARRAY(struct run) runs;
    off_t file_size;
    bool is_closed; /* to new records */
    bool is_merging;
    bool must_refill; /* the window of the heap's top run, once its records are done with */
    size_t given;
    skopa_errand errand;
    struct spill spill;
};

struct sorter *sorter_create(size_t memory, const char *folder)
{
    struct sorter *sorter = malloc(sizeof *sorter);
    if (sorter)
        *sorter = (struct sorter){.memory = memory, .folder = folder, .spill.descriptor = -1};
    return sorter;
}

void sorter_destroy(struct sorter *sorter)
{
    if (!sorter)
        return;
    skopa_errand_free(&sorter->errand);
    if (sorter->spill.descriptor >= 0)
        (void)close(sorter->spill.descriptor);
    for (size_t i = 0; i < sorter->runs.count; i++)
        skopa_buffer_free(&sorter->runs.items[i].window);
    SKOPA_ARRAY_FREE(&sorter->runs);
    SKOPA_ARRAY_FREE(&sorter->keys);
    pile_free(&sorter->pile);
    pile_free(&sorter->spill.pile);
    free(sorter);
}

void sorter_set_remedy(struct sorter *sorter, const char *remedy)
{
    sorter->spill.remedy = remedy;
}

static inline int compare_keys(const void *left, const void *right)
{
    const struct key *first = left;
    const struct key *second = right;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    if (first->duration != second->duration)
        return first->duration > second->duration ? -1 : 1;
    return first->order < second->order ? -1 : first->order > second->order;
}

static const struct pile_entry *head_of(const struct run *run)
{
    return (const struct pile_entry *)(const void *)(run->window.data + run->at);
}

/* Returns false. */
static bool add_remedy(const struct spill *spill, skopa_error *error)
{
    return spill->remedy && skopa_advise(error, "%s", spill->remedy);
}

static bool open_file(struct spill *spill, const char *folder, skopa_error *error)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/.sorting-XXXXXX", folder);
    (void)snprintf(spill->name, sizeof spill->name, "a temporary file in %s", folder);
    spill->descriptor = mkostemp(path, O_CLOEXEC);
    if (spill->descriptor < 0)
        return skopa_fail_errno(error, errno, "cannot create %s", spill->name) ||
               add_remedy(spill, error);
    (void)unlink(path);
    return true;
}

static void write_run(void *context)
{
    struct spill *spill = context;
    struct pile *pile = &spill->pile;
    skopa_buffer output = {0};
    bool good = pile_sort(pile) || skopa_fail_memory(&spill->error);
    for (size_t i = 0; good && i < pile->keys.count; i++) {
        if (i + PREFETCH_DISTANCE < pile->keys.count)
            __builtin_prefetch(pile_get(pile, i + PREFETCH_DISTANCE));
        const struct pile_entry *entry = pile_get(pile, i);
        skopa_buffer_append(&output, entry, pile_entry_size(entry));
        if (output.size >= STEP || i + 1 == pile->keys.count)
            good = skopa_file_drain(spill->descriptor, spill->name, &output, &spill->error) ||
                   add_remedy(spill, &spill->error);
    }
    skopa_buffer_free(&output);
    pile_clear(pile);
    spill->failed = !good;
}

static bool await_run(struct sorter *sorter, skopa_error *error)
{
    skopa_errand_wait(&sorter->errand);
    if (sorter->spill.failed)
        *error = sorter->spill.error;
    return !sorter->spill.failed;
}

/* Sends the pile on its way to the file, as one run. */
static bool begin_run(struct sorter *sorter, skopa_error *error)
{
    struct spill *spill = &sorter->spill;
    if (!await_run(sorter, error) ||
        (spill->descriptor < 0 && !open_file(spill, sorter->folder, error)))
        return false;
    struct run *run = SKOPA_ARRAY_PUSH(&sorter->runs);
    if (!run)
        return skopa_fail_memory(error);
    run->start = sorter->file_size;
    run->end = sorter->file_size += (off_t)sorter->pile.entries.size;
    struct pile emptied = spill->pile;
    spill->pile = sorter->pile;
    sorter->pile = emptied;
    skopa_errand_start(&sorter->errand, write_run, spill);
    return true;
}

bool sorter_add(struct sorter *sorter, const skopa_record *record, uint64_t duration,
                skopa_error *error)
{
    return (pile_size(&sorter->pile) <= sorter->memory / 2 || begin_run(sorter, error)) &&
           (pile_add(&sorter->pile, record, duration) || skopa_fail_memory(error));
}

static bool needs_refill(const struct run *run)
{
    return run->window.size - run->at < MAX_ENTRY_SIZE && run->offset < run->end;
}

/* Makes the run's window hold a whole entry at `at`, unless the run is used up. */
static bool refill(struct sorter *sorter, struct run *run, skopa_error *error)
{
    skopa_buffer *window = &run->window;
    size_t left = window->size - run->at;
    if (left > 0)
        memmove(window->data, window->data + run->at, left);
    window->size = left;
    run->at = 0;
    size_t share = sorter->memory / 2 / sorter->runs.count;
    size_t size = ((share < STEP ? share : STEP) + MAX_ENTRY_SIZE) & ~(size_t)7;
    if (size > (size_t)(run->end - run->offset))
        size = (size_t)(run->end - run->offset);
    char *end = skopa_buffer_reserve(window, size);
    if (!end)
        return skopa_fail_memory(error);
    ssize_t got = pread(sorter->spill.descriptor, end, size, run->offset);
    if (got != (ssize_t)size)
        return skopa_fail_errno(error, got < 0 ? errno : EIO, "cannot read %s", sorter->spill.name);
    window->size += size;
    run->offset += got;
    return true;
}

static struct key head_key(const struct sorter *sorter, size_t index)
{
    const struct pile_entry *entry = head_of(&sorter->runs.items[index]);
    return (struct key){entry->record.time, entry->duration, index};
}

static void sift_down(struct key *heap, size_t count)
{
    for (size_t at = 0, child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && compare_keys(&heap[child + 1], &heap[child]) < 0)
            child++;
        if (compare_keys(&heap[at], &heap[child]) < 0)
            return;
        struct key swapped = heap[at];
        heap[at] = heap[child];
        heap[child] = swapped;
    }
}

static bool close_runs(struct sorter *sorter, skopa_error *error)
{
    sorter->is_closed = true;
    if (sorter->runs.count == 0)
        return pile_sort(&sorter->pile) || skopa_fail_memory(error);
    if (!begin_run(sorter, error) || !await_run(sorter, error))
        return false;
    pile_free(&sorter->pile);
    pile_free(&sorter->spill.pile);
    return true;
}

static bool begin_merging(struct sorter *sorter, skopa_error *error)
{
    sorter->is_merging = true;
    if (!SKOPA_ARRAY_RESIZE(&sorter->keys, sorter->runs.count))
        return skopa_fail_memory(error);
    for (size_t i = 0; i < sorter->runs.count; i++) {
        struct run *run = &sorter->runs.items[i];
        run->offset = run->start;
        run->at = run->window.size = 0;
        if (!refill(sorter, run, error))
            return false;
        sorter->keys.items[i] = head_key(sorter, i);
    }
    /* A sorted array is also a heap. */
    SKOPA_ARRAY_SORT(&sorter->keys, compare_keys);
    return true;
}

static struct run *top_run(const struct sorter *sorter)
{
    return &sorter->runs.items[sorter->keys.items->order];
}

/* Puts the top run in its place, now that it has moved on. */
static void restore_heap(struct sorter *sorter)
{
    struct key *heap = sorter->keys.items;
    const struct run *run = top_run(sorter);
    *heap = run->at < run->window.size ? head_key(sorter, heap->order) : heap[--sorter->keys.count];
    sift_down(heap, sorter->keys.count);
}

static bool take_merged(struct sorter *sorter, const skopa_record **records, uint32_t *count,
                        skopa_error *error)
{
    if (!sorter->is_merging && !begin_merging(sorter, error))
        return false;
    if (sorter->must_refill) {
        if (!refill(sorter, top_run(sorter), error))
            return false;
        restore_heap(sorter);
    }
    uint32_t taken = 0;
    sorter->must_refill = false;
    while (taken < *count && sorter->keys.count > 0 && !sorter->must_refill) {
        struct run *run = top_run(sorter);
        records[taken++] = &head_of(run)->record;
        run->at += pile_entry_size(head_of(run));
        sorter->must_refill = needs_refill(run);
        if (!sorter->must_refill)
            restore_heap(sorter);
    }
    *count = taken;
    return true;
}

bool sorter_take(struct sorter *sorter, const skopa_record **records, uint32_t *count,
                 skopa_error *error)
{
    if (!sorter->is_closed && !close_runs(sorter, error))
        return false;
    if (sorter->runs.count > 0)
        return take_merged(sorter, records, count, error);
    if (*count > sorter->pile.keys.count - sorter->given)
        *count = (uint32_t)(sorter->pile.keys.count - sorter->given);
    for (uint32_t i = 0; i < *count; i++)
        records[i] = &pile_get(&sorter->pile, sorter->given++)->record;
    return true;
}

void sorter_rewind(struct sorter *sorter)
{
    sorter->given = 0;
    sorter->is_merging = sorter->must_refill = false;
}

/* An external merge sort. In memory and on disk an entry is a duration and then the record. */
#include "capture/sorter.h"

#include <skopa/util/file.h>

#include <limits.h>

#define MAX_ENTRY_SIZE (sizeof(struct entry) + SKOPA_MAX_FIELDS * sizeof(skopa_value))
#define SPILL_STEP (1 << 20)

struct entry {
    uint64_t duration;
    skopa_record record;
};

/* `order` breaks ties: an entry's offset in memory, or a run's index while merging. */
struct key {
    uint64_t time;
    uint64_t duration;
    size_t order;
};

/* A sorted stretch of the temporary file, and the window through which it is read. */
struct run {
    off_t offset;
    off_t end;
    skopa_buffer window;
    size_t at;
};

struct sorter {
    size_t memory;
    const char *folder;
    skopa_buffer entries;
    SKOPA_ARRAY(struct key) keys; /* of `entries`; while merging, a heap of the runs' heads */
    SKOPA_ARRAY(struct run) runs;
    char path[PATH_MAX];
    int descriptor;
    off_t file_size;
    bool reading;
    size_t given;
};

struct sorter *sorter_create(size_t memory, const char *folder)
{
    struct sorter *sorter = malloc(sizeof *sorter);
    if (sorter)
        *sorter = (struct sorter){.memory = memory, .folder = folder, .descriptor = -1};
    return sorter;
}

void sorter_destroy(struct sorter *sorter)
{
    if (!sorter)
        return;
    if (sorter->descriptor >= 0)
        (void)close(sorter->descriptor);
    for (size_t i = 0; i < sorter->runs.count; i++)
        skopa_buffer_free(&sorter->runs.items[i].window);
    SKOPA_ARRAY_FREE(&sorter->runs);
    SKOPA_ARRAY_FREE(&sorter->keys);
    skopa_buffer_free(&sorter->entries);
    free(sorter);
}

static int compare_keys(const void *left, const void *right)
{
    const struct key *first = left;
    const struct key *second = right;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    if (first->duration != second->duration)
        return first->duration > second->duration ? -1 : 1;
    return first->order < second->order ? -1 : first->order > second->order;
}

static const struct entry *entry_at(const skopa_buffer *buffer, size_t offset)
{
    return (const struct entry *)(const void *)(buffer->data + offset);
}

static size_t entry_size(const struct entry *entry)
{
    return sizeof entry->duration + entry->record.size;
}

static bool open_file(struct sorter *sorter, skopa_error *error)
{
    (void)snprintf(sorter->path, sizeof sorter->path, "%s/.sorting-XXXXXX", sorter->folder);
    sorter->descriptor = mkostemp(sorter->path, O_CLOEXEC);
    if (sorter->descriptor < 0)
        return skopa_fail_errno(error, errno, "cannot create a temporary file in %s",
                                sorter->folder);
    (void)unlink(sorter->path);
    return true;
}

/* Sorts what is in memory and moves it to the file as one run. */
static bool spill(struct sorter *sorter, skopa_error *error)
{
    if (sorter->descriptor < 0 && !open_file(sorter, error))
        return false;
    struct run *run = SKOPA_ARRAY_PUSH(&sorter->runs);
    if (!run)
        return skopa_fail_memory(error);
    run->offset = sorter->file_size;
    run->end = sorter->file_size += (off_t)sorter->entries.size;
    SKOPA_ARRAY_SORT(&sorter->keys, compare_keys);
    skopa_buffer output = {0};
    bool good = true;
    for (size_t i = 0; good && i < sorter->keys.count; i++) {
        const struct entry *entry = entry_at(&sorter->entries, sorter->keys.items[i].order);
        skopa_buffer_append(&output, entry, entry_size(entry));
        if (output.size >= SPILL_STEP || i + 1 == sorter->keys.count)
            good = skopa_file_drain(sorter->descriptor, sorter->path, &output, error);
    }
    skopa_buffer_free(&output);
    sorter->entries.size = sorter->keys.count = 0;
    return good;
}

bool sorter_add(struct sorter *sorter, const skopa_record *record, uint64_t duration,
                skopa_error *error)
{
    /* Keys count twice, since qsort takes a copy of them. */
    size_t used = sorter->entries.size + 2 * sorter->keys.count * sizeof(struct key);
    if (used >= sorter->memory && !spill(sorter, error))
        return false;
    struct key *key = SKOPA_ARRAY_PUSH(&sorter->keys);
    if (key)
        *key = (struct key){record->time, duration, sorter->entries.size};
    skopa_buffer_append(&sorter->entries, &duration, sizeof duration);
    skopa_buffer_append(&sorter->entries, record, record->size);
    return (key && !sorter->entries.failed) || skopa_fail_memory(error);
}

/* Makes the run's window hold a whole entry at `at`, unless the run is used up. */
static bool refill(struct sorter *sorter, struct run *run, skopa_error *error)
{
    skopa_buffer *window = &run->window;
    size_t left = window->size - run->at;
    if (left >= MAX_ENTRY_SIZE || run->offset == run->end)
        return true;
    if (left > 0)
        memmove(window->data, window->data + run->at, left);
    window->size = left;
    run->at = 0;
    size_t size = (sorter->memory / 4 / sorter->runs.count + MAX_ENTRY_SIZE) & ~(size_t)7;
    if (size > (size_t)(run->end - run->offset))
        size = (size_t)(run->end - run->offset);
    char *end = skopa_buffer_reserve(window, size);
    if (!end)
        return skopa_fail_memory(error);
    ssize_t got = pread(sorter->descriptor, end, size, run->offset);
    if (got != (ssize_t)size)
        return skopa_fail_errno(error, got < 0 ? errno : EIO, "cannot read %s", sorter->path);
    window->size += size;
    run->offset += got;
    return true;
}

static struct key head_key(const struct sorter *sorter, size_t index)
{
    const struct run *run = &sorter->runs.items[index];
    const struct entry *entry = entry_at(&run->window, run->at);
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

static bool begin_reading(struct sorter *sorter, skopa_error *error)
{
    sorter->reading = true;
    if (sorter->runs.count > 0) {
        if (!spill(sorter, error))
            return false;
        skopa_buffer_free(&sorter->entries);
        SKOPA_ARRAY_FREE(&sorter->keys);
        if (!SKOPA_ARRAY_RESIZE(&sorter->keys, sorter->runs.count))
            return skopa_fail_memory(error);
    }
    for (size_t i = 0; i < sorter->runs.count; i++) {
        if (!refill(sorter, &sorter->runs.items[i], error))
            return false;
        sorter->keys.items[i] = head_key(sorter, i);
    }
    /* A sorted array is also a heap. */
    SKOPA_ARRAY_SORT(&sorter->keys, compare_keys);
    return true;
}

/* Drops the least entry of the merge. */
static bool advance(struct sorter *sorter, skopa_error *error)
{
    struct key *heap = sorter->keys.items;
    struct run *run = &sorter->runs.items[heap->order];
    run->at += entry_size(entry_at(&run->window, run->at));
    if (!refill(sorter, run, error))
        return false;
    *heap = run->at < run->window.size ? head_key(sorter, heap->order) : heap[--sorter->keys.count];
    sift_down(heap, sorter->keys.count);
    return true;
}

bool sorter_next(struct sorter *sorter, const skopa_record **record, skopa_error *error)
{
    *record = NULL;
    if (!sorter->reading && !begin_reading(sorter, error))
        return false;
    if (sorter->runs.count == 0) {
        if (sorter->given < sorter->keys.count)
            *record =
                &entry_at(&sorter->entries, sorter->keys.items[sorter->given++].order)->record;
        return true;
    }
    if (sorter->given++ > 0 && sorter->keys.count > 0 && !advance(sorter, error))
        return false;
    if (sorter->keys.count > 0) {
        const struct run *run = &sorter->runs.items[sorter->keys.items->order];
        *record = &entry_at(&run->window, run->at)->record;
    }
    return true;
}

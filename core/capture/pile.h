/* Records in memory, and their order: by time, then longest first, then as added. */
#ifndef CAPTURE_PILE_H
#define CAPTURE_PILE_H

#include <skopa/record.h>
#include <skopa/util/buffer.h>

struct pile_entry {
    uint64_t duration;
    skopa_record record; /* its values follow */
};

/* The low half of each is an entry's offset. */
typedef SKOPA_ARRAY(uint64_t) pile_keys;

/* All zero is an empty one. It holds less than 4 GiB. */
struct pile {
    skopa_buffer entries;
    pile_keys keys;
    pile_keys spare_keys;
    uint64_t first_time;
    uint64_t last_time;
};

static inline size_t pile_entry_size(const struct pile_entry *entry)
{
    return sizeof entry->duration + entry->record.size;
}

/* The memory that its records take, with what sorting them will. */
static inline size_t pile_size(const struct pile *pile)
{
    return pile->entries.size + 2 * pile->keys.count * sizeof(uint64_t);
}

/* These two give false when out of memory. */
bool pile_add(struct pile *pile, const skopa_record *record, uint64_t duration);
bool pile_sort(struct pile *pile);

/* The entry that has `index` others before it. */
static inline const struct pile_entry *pile_get(const struct pile *pile, size_t index)
{
    const void *entry = pile->entries.data + (uint32_t)pile->keys.items[index];
    return entry;
}

/* Keeps the memory. */
void pile_clear(struct pile *pile);
void pile_free(struct pile *pile);

#endif

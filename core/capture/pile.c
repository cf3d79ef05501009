/* A radix sort by the leading bits of each time, which are the high half of its key. Only the few
 * entries that those bits do not tell apart are compared. */
#include "capture/pile.h"

#define OFFSET_BITS 32
#define DIGITS 3
#define DIGIT_BITS 10
#define DIGIT_VALUES (1 << DIGIT_BITS)

bool pile_add(struct pile *pile, const skopa_record *record, uint64_t duration)
{
    char *entry = skopa_buffer_reserve(&pile->entries, sizeof duration + record->size);
    if (!entry || !SKOPA_ARRAY_RESERVE(&pile->keys, pile->keys.count + 1))
        return false;
    if (pile->keys.count == 0 || record->time < pile->first_time)
        pile->first_time = record->time;
    if (record->time > pile->last_time)
        pile->last_time = record->time;
    pile->keys.items[pile->keys.count++] = pile->entries.size;
    pile->entries.size += sizeof duration + record->size;
    memcpy(entry, &duration, sizeof duration);
    memcpy(entry + sizeof duration, record, record->size);
    return true;
}

static size_t digit_of(uint64_t key, unsigned digit)
{
    return key >> (OFFSET_BITS + digit * DIGIT_BITS) & (DIGIT_VALUES - 1);
}

/* Completes the keys, and counts how many have each value of each digit. */
static void add_times(struct pile *pile, uint32_t counts[DIGITS][DIGIT_VALUES])
{
    unsigned shift = 0;
    while ((pile->last_time - pile->first_time) >> shift >> (DIGITS * DIGIT_BITS))
        shift++;
    for (size_t i = 0; i < pile->keys.count; i++) {
        uint64_t time = (pile_get(pile, i)->record.time - pile->first_time) >> shift;
        uint64_t key = pile->keys.items[i] |= time << OFFSET_BITS;
        for (unsigned digit = 0; digit < DIGITS; digit++)
            counts[digit][digit_of(key, digit)]++;
    }
}

static void sort_by_digit(struct pile *pile, unsigned digit, uint32_t counts[DIGIT_VALUES])
{
    const uint64_t *from = pile->keys.items;
    uint64_t *to = pile->spare_keys.items;
    for (uint32_t value = 0, start = 0; value < DIGIT_VALUES; value++) {
        start += counts[value];
        counts[value] = start - counts[value];
    }
    for (size_t i = 0, count = pile->keys.count; i < count; i++)
        to[counts[digit_of(from[i], digit)]++] = from[i];
    pile->spare_keys.count = pile->keys.count;
    pile_keys sorted = pile->spare_keys;
    pile->spare_keys = pile->keys;
    pile->keys = sorted;
}

static int compare_keys(const void *first, const void *second, void *entries)
{
    const uint32_t offsets[] = {(uint32_t) * (const uint64_t *)first,
                                (uint32_t) * (const uint64_t *)second};
    const struct pile_entry *one = (void *)((char *)entries + offsets[0]);
    const struct pile_entry *other = (void *)((char *)entries + offsets[1]);
    if (one->record.time != other->record.time)
        return one->record.time < other->record.time ? -1 : 1;
    if (one->duration != other->duration)
        return one->duration > other->duration ? -1 : 1;
    return (offsets[0] > offsets[1]) - (offsets[0] < offsets[1]);
}

static void sort_ties(struct pile *pile)
{
    uint64_t *keys = pile->keys.items;
    for (size_t from = 0, to = 1; from < pile->keys.count; from = to++) {
        while (to < pile->keys.count && (keys[from] ^ keys[to]) >> OFFSET_BITS == 0)
            to++;
        if (to - from > 1)
            qsort_r(keys + from, to - from, sizeof *keys, compare_keys, pile->entries.data);
    }
}

bool pile_sort(struct pile *pile)
{
    if (!SKOPA_ARRAY_RESERVE(&pile->spare_keys, pile->keys.count))
        return false;
    uint32_t counts[DIGITS][DIGIT_VALUES] = {0};
    add_times(pile, counts);
    for (unsigned digit = 0; digit < DIGITS; digit++)
        sort_by_digit(pile, digit, counts[digit]);
    sort_ties(pile);
    return true;
}

void pile_clear(struct pile *pile)
{
    pile->entries.size = pile->keys.count = 0;
    pile->last_time = 0;
}

void pile_free(struct pile *pile)
{
    skopa_buffer_free(&pile->entries);
    SKOPA_ARRAY_FREE(&pile->keys);
    SKOPA_ARRAY_FREE(&pile->spare_keys);
}

/* The histogram has 64 buckets for each power of two, so the middle of one is within 1/128 of all
 * that it holds. */
#include "regions/durations.h"

#include "compare.h"

#include <stdlib.h>

#define STEP_BITS 6
#define STEPS ((size_t)1 << STEP_BITS)
#define BUCKETS ((65 - STEP_BITS) * STEPS)

static size_t bucket_of(uint64_t duration)
{
    size_t shift = duration < STEPS ? 0 : (size_t)(63 - STEP_BITS - __builtin_clzll(duration));
    return shift * STEPS + (size_t)(duration >> shift);
}

static uint64_t middle_of(size_t bucket)
{
    size_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((uint64_t)(bucket - shift * STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

static bool make_histogram(struct durations *durations)
{
    uint64_t *buckets = calloc(BUCKETS, sizeof *buckets);
    if (!buckets)
        return false;
    for (size_t i = 0; i < durations->count; i++)
        buckets[bucket_of(durations->words[i])]++;
    free(durations->words);
    durations->words = buckets;
    return true;
}

/* Names made at run time often have one region each, so the first needs no memory. */
static bool keep(struct durations *durations, uint64_t duration)
{
    if (durations->count == 0)
        return true;
    /* The room is the next power of two, which spares each name a count and a capacity. */
    if ((durations->count & (durations->count - 1)) == 0) {
        uint64_t *words = realloc(durations->words, 2 * durations->count * sizeof *words);
        if (!words)
            return false;
        durations->words = words;
    }
    if (durations->count == 1)
        durations->words[0] = durations->least;
    durations->words[durations->count] = duration;
    return true;
}

bool durations_add(struct durations *durations, uint64_t duration)
{
    if (durations->count < DURATIONS_KEPT) {
        if (!keep(durations, duration))
            return false;
    } else {
        if (durations->count == DURATIONS_KEPT && !make_histogram(durations))
            return false;
        durations->words[bucket_of(duration)]++;
    }
    if (durations->count++ == 0 || duration < durations->least)
        durations->least = duration;
    if (duration > durations->most)
        durations->most = duration;
    return true;
}

static int compare_durations(const void *first, const void *second)
{
    return compare_rising(*(const uint64_t *)first, *(const uint64_t *)second);
}

/* The duration that has `rank` others before it. */
static uint64_t find_rank(const struct durations *durations, uint64_t rank)
{
    const uint64_t *words = durations->words;
    if (durations_are_exact(durations))
        return words[rank];
    size_t bucket = 0;
    for (; rank >= words[bucket]; bucket++)
        rank -= words[bucket];
    uint64_t middle = middle_of(bucket);
    return middle < durations->least  ? durations->least
           : middle > durations->most ? durations->most
                                      : middle;
}

uint64_t durations_median(const struct durations *durations)
{
    if (durations->count == 1)
        return durations->least;
    /* Their order means nothing to anyone else. */
    if (durations_are_exact(durations))
        qsort(durations->words, durations->count, sizeof *durations->words, compare_durations);
    uint64_t low = find_rank(durations, (durations->count - 1) / 2);
    uint64_t high = find_rank(durations, durations->count / 2);
    return low + (high - low) / 2;
}

/* The halves wait in a tree, since a skopa_map never gives memory back. */
#include "ranges.h"

#include <search.h>

struct half {
    struct {
        uint64_t number;
        uint32_t category;
        uint32_t image;
    } key;
    uint64_t time;
    uint32_t name;
    skopa_track_id track;
    bool is_stop;
};

static int compare_halves(const void *first, const void *second)
{
    const struct half *one = first;
    const struct half *other = second;
    return memcmp(&one->key, &other->key, sizeof one->key);
}

static struct region describe(const struct half *start)
{
    return (struct region){start->time, SKOPA_MISSING_UNSIGNED, start->name, start->key.category,
                           start->track};
}

static void discard(struct ranges *ranges, struct half *half)
{
    (void)tdelete(half, &ranges->halves, compare_halves);
    free(half);
    ranges->count--;
}

static bool keep(struct ranges *ranges, const struct half *half)
{
    struct half *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *half;
    if (!copy || !tsearch(copy, &ranges->halves, compare_halves)) {
        free(copy);
        return false;
    }
    ranges->count++;
    return true;
}

static void doubt(struct ranges *ranges, uint32_t image)
{
    (void)skopa_map_intern(&ranges->doubted, &image, sizeof image, NULL);
}

static void add(struct ranges *ranges, struct journal *journal, const struct half *half)
{
    struct half *const *found = tfind(half, &ranges->halves, compare_halves);
    if (found && (*found)->is_stop != half->is_stop) {
        struct region region = describe(half->is_stop ? *found : half);
        journal_add_region(journal, &region, (half->is_stop ? half : *found)->time);
        discard(ranges, *found);
    } else if (found) {
        journal_count(journal, half->is_stop ? MISHAP_NO_BEGIN : MISHAP_MALFORMED, half->time);
    } else if (ranges->count == MAX_OPEN_RANGES || !keep(ranges, half)) {
        journal_count(journal,
                      ranges->count == MAX_OPEN_RANGES ? MISHAP_TOO_MANY_RANGES : MISHAP_NO_MEMORY,
                      half->time);
        if (half->is_stop)
            doubt(ranges, half->key.image);
    }
}

void ranges_start(struct ranges *ranges, struct journal *journal, const skopa_source *source,
                  const struct event *event, uint32_t name)
{
    add(ranges, journal,
        &(struct half){.key = {event->value, (uint32_t)event->category, source->image},
                       .time = event->time,
                       .name = name,
                       .track = source->track});
}

void ranges_stop(struct ranges *ranges, struct journal *journal, const skopa_source *source,
                 const struct event *event)
{
    add(ranges, journal,
        &(struct half){.key = {event->value, (uint32_t)event->category, source->image},
                       .time = event->time,
                       .is_stop = true});
}

void ranges_doubt(struct ranges *ranges, const skopa_source *source)
{
    doubt(ranges, source->image);
}

void ranges_finish(struct ranges *ranges, struct journal *journal)
{
    while (ranges->halves) {
        /* A node begins with its key. */
        struct half *half = *(struct half **)ranges->halves;
        struct region region = describe(half);
        if (skopa_map_find(&ranges->doubted, &half->key.image, sizeof half->key.image))
            journal_count(journal, MISHAP_END_UNKNOWN, half->time);
        else if (half->is_stop)
            journal_count(journal, MISHAP_NO_BEGIN, half->time);
        else
            journal_add_open_region(journal, &region);
        discard(ranges, half);
    }
}

void ranges_free(struct ranges *ranges)
{
    tdestroy(ranges->halves, free);
    skopa_map_free(&ranges->doubted);
}

/* Maps a stream's own clock to skopa's. */
#include "pipeline/timeline.h"

#include "base/clock.h"

#define MAX_PAIRS 1024
/* Within these, nothing on the recent line overflows. */
#define LONGEST_LINE (UINT64_C(1) << 32)
#define STEEPEST_LINE 1e9

/* Halves the older half of the pairs, so that memory is bounded and the distant past, which only
 * the starts of long slices still need, is kept coarsely. */
static void thin_out(struct timeline *timeline)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->pairs.count; i += i < MAX_PAIRS / 2 ? 2 : 1)
        timeline->pairs.items[kept++] = timeline->pairs.items[i];
    timeline->pairs.count = kept;
}

bool timeline_add(struct timeline *timeline, struct clock_pair pair)
{
    size_t count = timeline->pairs.count;
    if (count > 0 && (pair.ticks <= timeline->pairs.items[count - 1].ticks ||
                      pair.time <= timeline->pairs.items[count - 1].time))
        return true;
    timeline->recent.length = 0;
    if (count == MAX_PAIRS)
        thin_out(timeline);
    struct clock_pair *added = SKOPA_ARRAY_PUSH(&timeline->pairs);
    if (added)
        *added = pair;
    return added != NULL;
}

/* The index of the last pair at or before `ticks`, or 0. */
static size_t find_pair(const struct timeline *timeline, uint64_t ticks)
{
    const struct clock_pair *pairs = timeline->pairs.items;
    size_t high = timeline->pairs.count;
    /* Nearly all records lie between the last two. */
    size_t low = high > 2 && pairs[high - 2].ticks <= ticks ? high - 2 : 0;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(pairs[middle].ticks <= ticks ? &low : &high) = middle;
    }
    return low;
}

static double slope(const struct clock_pair *from, const struct clock_pair *to)
{
    return (double)(to->time - from->time) / (double)(to->ticks - from->ticks);
}

uint64_t timeline_convert_anew(struct timeline *timeline, uint64_t ticks)
{
    if (timeline->pairs.count == 0)
        return 0;
    const struct clock_pair *first = timeline->pairs.items;
    const struct clock_pair *last = first + timeline->pairs.count - 1;
    const struct clock_pair *pair = first + find_pair(timeline, ticks);
    /* Outside the pairs the whole span gives the rate: two close pairs would give a noisy one. */
    double rate = first == last ? (double)SKOPA_SECOND / (double)timeline->ticks_per_second
                  : pair == last || ticks < first->ticks ? slope(first, last)
                                                         : slope(pair, pair + 1);
    if (ticks < first->ticks) {
        double before = (double)(first->ticks - ticks) * rate;
        return before < (double)first->time ? first->time - (uint64_t)before : 0;
    }
    uint64_t length = (pair == last ? UINT64_MAX : pair[1].ticks) - pair->ticks;
    if (rate <= STEEPEST_LINE)
        timeline->recent =
            (struct clock_line){*pair, length < LONGEST_LINE ? length : LONGEST_LINE, rate};
    double after = (double)(ticks - pair->ticks) * rate;
    return after < (double)(INT64_MAX / 2) ? pair->time + (uint64_t)after : INT64_MAX;
}

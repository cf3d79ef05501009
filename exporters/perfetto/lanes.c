/* Chooses lanes in bounded time, however many slices overlap: the first few lanes are always tried,
 * and a few of the others in turn. */
#include "lanes.h"

#define FIRST_LANES 16
#define TURNS 16

/* Perfetto drops what is nested 255 deep, and an instant counts as a level. */
#define MAX_DEPTH 254

/* Whether the lane can take the slice, once those that ended before it are forgotten. */
static bool lane_fits(struct lane *lane, uint64_t begin, uint64_t end, bool nests)
{
    while (lane->ends.count > 0 && lane->ends.items[lane->ends.count - 1] <= begin)
        lane->ends.count--;
    return lane->ends.count == 0 ||
           (nests && lane->ends.count < MAX_DEPTH && end <= lane->ends.items[lane->ends.count - 1]);
}

/* The slice that encloses another most tightly is the likeliest to be its real parent. */
static bool encloses_more_tightly(const struct lane *lane, const struct lane *other)
{
    return lane->ends.count > 0 &&
           (other->ends.count == 0 ||
            lane->ends.items[lane->ends.count - 1] < other->ends.items[other->ends.count - 1]);
}

static struct lane *choose(struct lanes *lanes, uint64_t begin, uint64_t end, bool nests)
{
    size_t count = lanes->all.count;
    struct lane *best = NULL;
    for (size_t i = 0; i < count && i < FIRST_LANES; i++) {
        struct lane *lane = &lanes->all.items[i];
        if (lane_fits(lane, begin, end, nests) && (!best || encloses_more_tightly(lane, best)))
            best = lane;
    }
    for (size_t i = 0; !best && i < TURNS && FIRST_LANES + i < count; i++) {
        lanes->turn = (lanes->turn + 1) % (count - FIRST_LANES);
        struct lane *lane = &lanes->all.items[FIRST_LANES + lanes->turn];
        if (lane_fits(lane, begin, end, nests))
            best = lane;
    }
    return best ? best : SKOPA_ARRAY_PUSH(&lanes->all);
}

struct lane *lanes_place(struct lanes *lanes, uint64_t begin, uint64_t end, bool nests)
{
    struct lane *lane = choose(lanes, begin, end, nests);
    uint64_t *slot = lane ? SKOPA_ARRAY_PUSH(&lane->ends) : NULL;
    if (!slot)
        return NULL;
    *slot = end;
    return lane;
}

void lanes_free(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->all.count; i++)
        SKOPA_ARRAY_FREE(&lanes->all.items[i].ends);
    SKOPA_ARRAY_FREE(&lanes->all);
}

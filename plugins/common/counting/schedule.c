/* Drawing the turns' order and lengths. */
#include "common/counting/schedule.h"

#include <skopa/util/random.h>

#include <stdlib.h>

/* The cost follows about so many of the latest changes. */
#define MEMORY 16
/* Two changes in a row that cost so many times more are no accident: the program has made threads.
 */
#define LEAP 4
/* Aiming a little under the budget makes up for the cost being known only afterwards. */
#define MARGIN 1.15

static uint64_t draw(struct schedule *schedule, uint64_t limit)
{
    return skopa_random_at(schedule->seed, schedule->draws++) % limit;
}

static void swap(size_t *one, size_t *other)
{
    size_t kept = *one;
    *one = *other;
    *other = kept;
}

static void shuffle(struct schedule *schedule, size_t from)
{
    for (size_t i = from; i + 1 < schedule->count; i++)
        swap(&schedule->turns[i], &schedule->turns[i + draw(schedule, schedule->count - i)]);
}

bool schedule_open(struct schedule *schedule, size_t count, size_t first_limit, uint64_t length,
                   uint64_t seed)
{
    *schedule = (struct schedule){
        .turns = calloc(count, sizeof(size_t)), .count = count, .seed = seed, .wanted = length};
    if (!schedule->turns)
        return false;
    for (size_t i = 0; i < count; i++)
        schedule->turns[i] = i;
    swap(&schedule->turns[0], &schedule->turns[draw(schedule, first_limit)]);
    shuffle(schedule, 1);
    return true;
}

void schedule_close(struct schedule *schedule)
{
    free(schedule->turns);
    schedule->turns = NULL;
}

size_t schedule_next(struct schedule *schedule)
{
    if (schedule->position == schedule->count) {
        shuffle(schedule, 0);
        schedule->position = 0;
        schedule->round++;
    }
    return schedule->turns[schedule->position++];
}

void schedule_charge(struct schedule *schedule, uint64_t cost)
{
    bool is_dear = (double)cost > LEAP * schedule->cost;
    if (is_dear && schedule->was_dear)
        schedule->changes = 0;
    schedule->was_dear = is_dear;
    schedule->changes += schedule->changes < MEMORY;
    schedule->cost += ((double)cost - schedule->cost) / (double)schedule->changes;
}

uint64_t schedule_mean(const struct schedule *schedule)
{
    uint64_t affordable = (uint64_t)(schedule->cost * MARGIN / SCHEDULE_BUDGET);
    return affordable > schedule->wanted ? affordable : schedule->wanted;
}

uint64_t schedule_draw(struct schedule *schedule, uint64_t least)
{
    uint64_t mean = schedule_mean(schedule) > least ? schedule_mean(schedule) : least;
    return mean / 2 + draw(schedule, mean + 1);
}

/* When to shed load, and when to go back. */
#include "pressure.h"

#include <skopa/util/clock.h>

#define LASTING (300 * SKOPA_MILLISECOND)
#define LONGEST_SHALLOW (10 * SKOPA_SECOND)
#define FIRST_CALM SKOPA_SECOND
#define LONGEST_CALM (64 * SKOPA_SECOND)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool loss_lasts(struct pressure *pressure, struct round round)
{
    if (!round.lost)
        pressure->strain -= least(pressure->strain, round.length / 2);
    else if (pressure->strain > 0)
        pressure->strain += round.length;
    else
        pressure->strain = 1 + least(round.waited, round.length);
    return pressure->strain >= LASTING;
}

static enum gear choose(struct pressure *pressure, struct round round)
{
    bool loses = loss_lasts(pressure, round);
    bool is_crowded = round.queue >= LASTING;
    if (pressure->gear == GEAR_FULL)
        return loses || is_crowded ? GEAR_SHALLOW : GEAR_FULL;
    bool is_calm = !round.lost && !is_crowded && round.waited < pressure->ring_time;
    pressure->calm = is_calm ? pressure->calm + round.length : 0;
    pressure->age += round.length;
    if (pressure->calm >= pressure->calm_needed)
        return GEAR_FULL;
    return loses || (!is_calm && pressure->age >= LONGEST_SHALLOW) ? GEAR_SLOW : pressure->gear;
}

enum gear pressure_judge(struct pressure *pressure, struct round round)
{
    enum gear gear = choose(pressure, round);
    if (gear == pressure->gear)
        return gear;
    uint64_t needed = pressure->calm_needed;
    if (pressure->gear == GEAR_FULL)
        needed = needed ? least(2 * needed, LONGEST_CALM) : FIRST_CALM;
    *pressure =
        (struct pressure){.ring_time = pressure->ring_time, .gear = gear, .calm_needed = needed};
    return gear;
}

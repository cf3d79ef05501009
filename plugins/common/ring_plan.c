/* A node may run one skopa for each rank, each pinned to a few of its many CPUs. Rings for the
 * other CPUs mostly stay empty, so they get a small share, and give way first. */
#include "common/ring_plan.h"

#define AWAY_TOTAL (UINT64_C(16) << 20)
#define LEAST_SAMPLES 4
#define WHOLE_STACK_SIZE (UINT64_C(65536) * LEAST_SAMPLES)

static uint64_t cost(const struct ring_demand *demand, const struct ring_plan *plan)
{
    return demand->home_count * (plan->home_size + demand->page_size) +
           demand->away_count * (plan->away_size + demand->page_size);
}

bool ring_plan_make(const struct ring_demand *demand, uint64_t allowance, struct ring_plan *plan)
{
    uint64_t least = demand->page_size > RING_LEAST_SIZE ? demand->page_size : RING_LEAST_SIZE;
    uint64_t size = least;
    while (size <= demand->size / 2)
        size *= 2;
    *plan = (struct ring_plan){.home_size = size, .away_size = least};
    while (plan->home_size > least && cost(demand, plan) > allowance)
        plan->home_size /= 2;
    plan->limited = plan->home_size < size;
    plan->away_size = plan->home_size;
    while (plan->away_size > WHOLE_STACK_SIZE && plan->away_size * demand->away_count > AWAY_TOTAL)
        plan->away_size /= 2;
    while (plan->away_size > least && cost(demand, plan) > allowance)
        plan->away_size /= 2;
    return cost(demand, plan) <= allowance;
}

uint64_t ring_plan_share(uint64_t own, uint64_t pool, uint64_t count)
{
    uint64_t even = (own + pool) / count;
    return even > own ? even : own;
}

uint32_t ring_plan_stack_size(uint64_t ring_size, uint32_t wanted)
{
    uint64_t most = ring_size / LEAST_SAMPLES;
    return (uint32_t)(wanted < most ? wanted : most) & ~UINT32_C(7);
}

uint64_t ring_plan_watermark(uint64_t ring_size, uint64_t headroom)
{
    return headroom != 0 && headroom <= ring_size / 2 ? ring_size / 2 : ring_size / 4;
}

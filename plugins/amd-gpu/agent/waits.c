/* The hooks on waits. All acquire, whichever memory order was asked for. */
#include "waits.h"

#include "copies.h"
#include "harvest.h"

#define SPIN 20000 /* ticks of the runtime's clock, which are nanoseconds */

/* With counters, kernels go on only while the flights' locks can be had. A thread that spins here
 * must not hold one when a signal's handler interrupts it and waits for them. */
static void collect(void)
{
    if (module.setup->pass_count == 0)
        harvest_now();
}

static bool is_met(hsa_signal_value_t value, hsa_signal_condition_t condition,
                   hsa_signal_value_t bound)
{
    switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ:
        return value == bound;
    case HSA_SIGNAL_CONDITION_NE:
        return value != bound;
    case HSA_SIGNAL_CONDITION_LT:
        return value < bound;
    case HSA_SIGNAL_CONDITION_GTE:
        return value >= bound;
    }
    return true;
}

/* A thread that spins, as HIP's do by default, completes copies itself. Bound to one core with the
 * module's thread, it would otherwise keep off the core the very thread that it waits for. */
static hsa_signal_value_t wait_for_signal(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t bound, uint64_t timeout,
                                          hsa_wait_state_t hint)
{
    bool is_slice;
    hsa_signal_value_t value;
    do {
        is_slice = hint == HSA_WAIT_STATE_ACTIVE && timeout > SPIN && module_is_owner() &&
                   flight_collect(&copies_flight);
        value = runtime.signal_wait_scacquire(signal, condition, bound, is_slice ? SPIN : timeout,
                                              hint);
        if (is_slice && timeout != UINT64_MAX)
            timeout -= SPIN;
    } while (is_slice && !is_met(value, condition, bound));
    collect();
    return value;
}

static uint32_t wait_for_any(uint32_t count, hsa_signal_t *signals,
                             hsa_signal_condition_t *conditions, hsa_signal_value_t *bounds,
                             uint64_t timeout, hsa_wait_state_t hint, hsa_signal_value_t *value)
{
    uint32_t index =
        runtime.amd_signal_wait_any(count, signals, conditions, bounds, timeout, hint, value);
    collect();
    return index;
}

static hsa_status_t wait_for_group(hsa_signal_group_t group,
                                   const hsa_signal_condition_t *conditions,
                                   const hsa_signal_value_t *bounds, hsa_wait_state_t hint,
                                   hsa_signal_t *signal, hsa_signal_value_t *value)
{
    hsa_status_t status =
        runtime.signal_group_wait_any_scacquire(group, conditions, bounds, hint, signal, value);
    collect();
    return status;
}

void waits_open(void)
{
    RUNTIME_HOOK(signal_wait_relaxed, wait_for_signal);
    RUNTIME_HOOK(signal_wait_scacquire, wait_for_signal);
    RUNTIME_HOOK(amd_signal_wait_any, wait_for_any);
    RUNTIME_HOOK(signal_group_wait_any_relaxed, wait_for_group);
    RUNTIME_HOOK(signal_group_wait_any_scacquire, wait_for_group);
}

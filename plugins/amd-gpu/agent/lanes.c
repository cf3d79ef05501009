/* A queue gets no further than its next kernel until it is let through, so a pair of signals serves
 * all its kernels. */
#include "lanes.h"

/* A program may depend again and again on two kernels running at once. */
#define PATIENCE_DIVISOR 100

static bool create_signal(hsa_signal_value_t value, hsa_signal_t *signal)
{
    return runtime.amd_signal_create(value, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, signal) ==
           HSA_STATUS_SUCCESS;
}

bool lanes_add(struct lanes *lanes, struct lane *lane)
{
    *lane = (struct lane){.next = lanes->first};
    if (!create_signal(0, &lane->progress))
        return false;
    if (!create_signal(1, &lane->go)) {
        (void)runtime.signal_destroy(lane->progress);
        return false;
    }
    lanes->first = lane;
    return true;
}

void lanes_remove(struct lanes *lanes, struct lane *lane, bool may_use)
{
    struct lane **link = &lanes->first;
    while (*link != lane)
        link = &(*link)->next;
    *link = lane->next;
    if (!may_use) {
        (void)runtime.signal_destroy(lane->progress);
        (void)runtime.signal_destroy(lane->go);
    }
}

union packet *lane_hold(const struct lane *lane, hsa_signal_t open, union packet *next)
{
    next[0].barrier = (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND |
                                                           1U << HSA_PACKET_HEADER_BARRIER,
                                                 .completion_signal = lane->progress};
    next[1].barrier = (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_OR |
                                                           1U << HSA_PACKET_HEADER_BARRIER,
                                                 .dep_signal = {lane->go, open},
                                                 .completion_signal = lane->go};
    return next + 2;
}

static bool advance(struct lane *lane, enum lane_state from, enum lane_state to)
{
    if (lane->state != from || runtime.signal_load_scacquire(lane->progress) >= lane->seen)
        return false;
    lane->seen--;
    lane->state = to;
    return true;
}

bool lane_has_finished(struct lane *lane)
{
    return advance(lane, LANE_RUNNING, LANE_AWAY);
}

static bool has_been_overdue(const struct lanes *lanes, uint64_t kernel)
{
    for (size_t i = 0; i < lanes->overdue_count && i < LANES_REMEMBERED; i++) {
        if (lanes->overdue[i] == kernel)
            return true;
    }
    return false;
}

static bool is_worth_waiting_for(struct lanes *lanes, struct lane *running, uint64_t waited,
                                 uint64_t patience)
{
    bool is_known = has_been_overdue(lanes, running->kernel);
    if (!running->is_overdue && waited < (is_known ? patience / PATIENCE_DIVISOR : patience))
        return true;
    if (!is_known)
        lanes->overdue[lanes->overdue_count++ % LANES_REMEMBERED] = running->kernel;
    running->is_overdue = true;
    return false;
}

static struct lane *longest_waiting(struct lanes *lanes, uint64_t now)
{
    struct lane *longest = NULL;
    for (struct lane *lane = lanes->first; lane; lane = lane->next) {
        if (advance(lane, LANE_AWAY, LANE_WAITING))
            lane->since = now;
        if (lane->state == LANE_WAITING && (!longest || lane->since < longest->since))
            longest = lane;
    }
    return longest;
}

bool lanes_admit(struct lanes *lanes, uint64_t now, uint64_t patience)
{
    struct lane *next = longest_waiting(lanes, now);
    if (!next)
        return false;
    for (struct lane *lane = lanes->first; lane; lane = lane->next) {
        uint64_t since = lane->since > next->since ? lane->since : next->since;
        if (lane->state == LANE_RUNNING && is_worth_waiting_for(lanes, lane, now - since, patience))
            return false;
    }
    next->is_overdue = next->has_overlapped = false;
    for (struct lane *lane = lanes->first; lane; lane = lane->next) {
        if (lane->state == LANE_RUNNING)
            lane->has_overlapped = next->has_overlapped = true;
    }
    next->state = LANE_RUNNING;
    next->since = now;
    runtime.signal_store_screlease(next->go, 0);
    return true;
}

/* The order of the collector `rotor`: three groups that take turns. The CPU clock stands for the
 * cycles, and the others all count page faults. */
#include "software_collector.h"

#include <skopa/metrics.h>

#define EVENT_COUNT (1 + 3 * (SKOPA_MAX_GROUP - 1))

const struct order *software_order(void)
{
    static char names[EVENT_COUNT][24];
    static struct order_event events[EVENT_COUNT];
    static const struct order order = {"software", NULL, events, EVENT_COUNT, NULL, 0};
    for (int i = 0; i < EVENT_COUNT; i++) {
        (void)snprintf(names[i], sizeof names[i], i ? "faults_%d" : "clock_%d", i);
        events[i] = (struct order_event){
            .name = names[i],
            .attributes = event_attributes(PERF_TYPE_SOFTWARE, i ? PERF_COUNT_SW_PAGE_FAULTS
                                                                 : PERF_COUNT_SW_TASK_CLOCK),
            .proof = i == 1 ? PROOF_OCCURS : PROOF_NONE};
    }
    /* The kernel accepts this one, and never counts it on x86-64 or AArch64. */
    events[2].attributes.config = PERF_COUNT_SW_EMULATION_FAULTS;
    events[2].proof = PROOF_OCCURS;
    return &order;
}

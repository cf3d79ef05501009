/* A late wake-up comes with the timer tick, the very rhythm that is to be avoided. Since Linux 6.12
 * a thread that asks for a short share of the CPU may take it at once; earlier kernels ignore that.
 */
#include "common/counting/share.h"

#include <skopa/util/clock.h>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEAST_SHARE (SKOPA_MILLISECOND / 10) /* the kernel's own limit */
/* A change that takes so long has many threads to visit, and is followed by a long turn. */
#define LONG_CHANGE (SKOPA_MILLISECOND / 2)

static void ask_for_share(uint64_t share)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};

    if (syscall(SYS_sched_getattr, 0L, &attributes, sizeof attributes, 0L) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.runtime = share;
        (void)syscall(SYS_sched_setattr, 0L, &attributes, 0L);
    }
}

/* A thread that outruns its share loses the CPU, perhaps while no group is on, and behind hundreds
 * of busy ones waits a second to have it back. That is worse than waking late. */
uint64_t share_fit(uint64_t share, uint64_t cost)
{
    uint64_t wanted = cost < LONG_CHANGE ? LEAST_SHARE : 4 * cost;
    if (wanted < 2 * share && share < 2 * wanted)
        return share;
    ask_for_share(wanted);
    return wanted;
}

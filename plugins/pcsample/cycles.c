/* That cycles open proves little: some virtual machines' counters stand still, and others count
 * but never interrupt. So both are tried on a loop of our own. */
#include "cycles.h"

#include "common/event.h"
#include "common/pmu.h"
#include "common/refusal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define SPIN_STEPS 400000 /* each takes half a cycle at least */
#define TRIAL_PERIOD (SPIN_STEPS / 8)
#define MEASUREMENTS 3
/* Cycles per nanosecond that a real processor can have. */
#define LEAST_RATE 0.1
#define GREATEST_RATE 20.0

struct perf_event_attr cycles_attributes(void)
{
    struct perf_event_attr attributes =
        event_attributes(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    /* Taking turns with counted events would leave holes in the profile. */
    attributes.pinned = 1;
    return attributes;
}

static void spin(void)
{
    for (unsigned step = 0; step < SPIN_STEPS; step++)
        __asm__ volatile("" : "+r"(step));
}

/* With a period it is left disabled. */
static int open_on_this_thread(uint64_t period, skopa_error *error)
{
    struct perf_event_attr attributes = cycles_attributes();
    attributes.inherit = 0;
    attributes.enable_on_exec = 0;
    attributes.disabled = period != 0;
    attributes.sample_period = period;
    int descriptor = event_open(&attributes, 0, -1);
    if (descriptor < 0)
        refusal_report(REFUSED_OPEN, errno, &attributes, "cycles", error);
    return descriptor;
}

static bool count_a_spin(int descriptor, struct event_count *spent, skopa_error *error)
{
    struct event_count before;
    struct event_count after;
    if (!event_read(descriptor, &before, error))
        return false;
    spin();
    if (!event_read(descriptor, &after, error))
        return false;
    *spent = event_advance(&before, after);
    return true;
}

/* An interrupt adds time but no cycles of user mode, so the fastest measurement is the truest. */
bool cycles_measure(double *rate, skopa_error *error)
{
    int descriptor = open_on_this_thread(0, error);
    if (descriptor < 0)
        return false;
    *rate = 0;
    bool good = true;
    for (int i = 0; good && i < MEASUREMENTS; i++) {
        struct event_count spent;
        good = count_a_spin(descriptor, &spent, error);
        if (good && spent.running > 0 && (double)spent.value / (double)spent.running > *rate)
            *rate = (double)spent.value / (double)spent.running;
    }
    (void)close(descriptor);
    return good && ((*rate >= LEAST_RATE && *rate <= GREATEST_RATE) ||
                    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                               "this machine's cycle counter is broken: it shows %.3f GHz", *rate));
}

/* PERF_EVENT_IOC_REFRESH runs the event until its first interrupt, which needs no ring. */
static bool check_interrupts(skopa_error *error)
{
    int descriptor = open_on_this_thread(TRIAL_PERIOD, error);
    if (descriptor < 0)
        return false;
    struct event_count spent = {0};
    bool good = ioctl(descriptor, PERF_EVENT_IOC_REFRESH, 1) == 0 ||
                skopa_fail_errno(error, errno, "cannot start cycles");
    for (int i = 0; good && i < MEASUREMENTS && (i == 0 || spent.running > 0); i++)
        good = count_a_spin(descriptor, &spent, error);
    (void)close(descriptor);
    return good && (spent.running == 0 ||
                    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                               "this machine's cycle counter raises no interrupts to sample on"));
}

/* It comes first, since the cycles of one kind stand still on the other. */
static bool check_cores(skopa_error *error)
{
    return pmu_find_cores().count <= 1 ||
           skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                      "this processor has several kinds of core, whose cycles are not comparable");
}

bool cycles_check(double *rate, skopa_error *error)
{
    return (check_cores(error) && cycles_measure(rate, error) && check_interrupts(error)) ||
           skopa_advise(error, "Sample on the CPU clock: --set collectors.pcsample.event=auto");
}

/* The order of the collector `apportioner`: a metric by function. The CPU clock stands for the
 * cycles. */
#include "software_collector.h"

#include <math.h>

const struct order *software_order(void)
{
    static struct order_event events[] = {{.name = "clock"}, {.name = "faults"}};
    static const struct order_metric metric = {.name = "fault_rate",
                                               .formula = "1e6 * faults / clock",
                                               .unit = "per ms",
                                               .maximum = NAN,
                                               .is_by_function = true};
    static const struct order order = {"software", NULL, events, 2, &metric, 1};
    events[0].attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    events[1].attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    return &order;
}

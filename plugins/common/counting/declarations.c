/* Strings are interned before a record is added, since its values are valid only until the next
 * call to the stream. */
#include "common/counting/declarations.h"

#include <skopa/schemas.h>

bool declarations_open(struct declarations *declarations, const skopa_host *host,
                       skopa_error *error)
{
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_COUNTERS);
    return (declarations->events =
                host->define_schema(host, skopa_schema_counter_events(), error)) &&
           (declarations->groups =
                host->define_schema(host, skopa_schema_counter_groups(), error)) &&
           (declarations->metrics =
                host->define_schema(host, skopa_schema_metric_formulas(), error)) &&
           (declarations->stream = host->open_stream(host, &about, error));
}

static skopa_value text(const struct declarations *declarations, const char *string)
{
    return (skopa_value){.u = skopa_stream_text(declarations->stream, string)};
}

static void add(const struct declarations *declarations, skopa_schema_id schema, uint64_t time,
                const skopa_value *values, size_t size)
{
    skopa_value *room = declarations->stream->add(declarations->stream, schema, 0, time);
    if (room)
        memcpy(room, values, size);
}

static const char *note_on(const struct trial_event *event)
{
    if (event->verdict != VERDICT_COUNTS)
        return NULL;
    if (event->attributes.exclude_kernel)
        return "user mode only";
    return event->attributes.exclude_user ? "kernel only" : NULL;
}

void declare_event(const struct declarations *declarations, const struct plan *plan, size_t event,
                   uint64_t time)
{
    const struct order *order = plan->trial.order;
    const struct trial_event *tried = &plan->trial.events[event];
    const skopa_value values[] = {
        [SKOPA_EVENT_NAME] = text(declarations, order->events[event].name),
        [SKOPA_EVENT_REASON] =
            text(declarations, tried->verdict == VERDICT_COUNTS ? NULL : tried->reason),
        [SKOPA_EVENT_NOTE] = text(declarations, note_on(tried)),
        [SKOPA_EVENT_CORE] = text(declarations, order->core)};
    add(declarations, declarations->events, time, values, sizeof values);
}

static void declare_group(const struct declarations *declarations, const struct plan *plan,
                          size_t group, uint64_t round_length, uint64_t time)
{
    const struct order *order = plan->trial.order;
    const struct members *members = plan_members(plan, group);
    for (size_t i = 0; i < members->count; i++) {
        const skopa_value values[] = {
            [SKOPA_MEMBER_NAME] = text(declarations, order->events[members->events[i]].name),
            [SKOPA_MEMBER_CORE] = text(declarations, order->core),
            [SKOPA_MEMBER_GROUP].u = plan->first_id + group,
            [SKOPA_MEMBER_POSITION].u = i,
            [SKOPA_MEMBER_ROUND].u = round_length};
        add(declarations, declarations->groups, time, values, sizeof values);
    }
}

static void declare_metric(const struct declarations *declarations, const struct order *order,
                           const struct order_metric *metric, uint64_t time)
{
    const skopa_value values[] = {[SKOPA_METRIC_NAME] = text(declarations, metric->name),
                                  [SKOPA_METRIC_CORE] = text(declarations, order->core),
                                  [SKOPA_METRIC_FORMULA] = text(declarations, metric->formula),
                                  [SKOPA_METRIC_UNIT] = text(declarations, metric->unit),
                                  [SKOPA_METRIC_MINIMUM].real = metric->minimum,
                                  [SKOPA_METRIC_MAXIMUM].real = metric->maximum,
                                  [SKOPA_METRIC_SECTION] = text(declarations, metric->section),
                                  [SKOPA_METRIC_PARENT] = text(declarations, metric->parent),
                                  [SKOPA_METRIC_DESCRIPTION] =
                                      text(declarations, metric->description),
                                  [SKOPA_METRIC_REASON] = text(declarations, metric->reason)};
    add(declarations, declarations->metrics, time, values, sizeof values);
}

void declare_plan(const struct declarations *declarations, const struct plan *plan,
                  uint64_t round_length, uint64_t time)
{
    const struct order *order = plan->trial.order;
    for (size_t i = 0; i < order->event_count; i++)
        declare_event(declarations, plan, i, time);
    for (size_t i = 0; i < plan_group_count(plan) + (plan->sampled_count > 0); i++)
        declare_group(declarations, plan, i, round_length, time);
    for (size_t i = 0; i < order->metric_count; i++)
        declare_metric(declarations, order, &order->metrics[i], time);
}

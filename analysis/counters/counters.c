/* From an event's measure to its row. */
#include "counters/counters.h"

#include "counters/job_counts.h"
#include "table/number.h"

#include <math.h>

bool counter_is_in_groups(const struct profile *profile, const struct counted_event *event)
{
    const struct core_slices core = profile_slices(profile, event->core);
    return event->readings.count == 0 && slices_declare(&core, formula_name_of(event->name));
}

void counter_measure(const struct profile *profile, const struct counted_event *event,
                     const struct company *company, struct measure *measure)
{
    const struct core_slices core = profile_slices(profile, event->core);
    if (event->refusal)
        measure_refuse(measure, estimate_missing("%s", event->refusal));
    else if (facts_filter_has_tasks(profile->catalog))
        measure_refuse(measure,
                       estimate_missing("counters count all processes and threads together"));
    else if (counter_is_in_groups(profile, event))
        slices_measure(&core, company, formula_name_of(event->name), measure);
    else
        readings_measure(&event->readings, measure);
}

void counter_measure_alone(const struct profile *profile, const struct counted_event *event,
                           struct measure *measure)
{
    if (profile->job_counts)
        job_counts_measure_event(profile->job_counts, event, measure);
    else
        counter_measure(profile, event, &(struct company){1, {formula_name_of(event->name)}},
                        measure);
}

void counter_allow_for_damage(const struct profile *profile, struct estimate *estimate)
{
    if (estimate->status == ESTIMATE_MISSING || !facts_tell_of_damage(profile->catalog))
        return;
    estimate->status = ESTIMATE_ESTIMATED;
    estimate->flags |= ESTIMATE_PARTIAL;
    estimate->low = estimate->high = estimate->coverage = NAN;
    estimate_explain(estimate, COUNTER_DAMAGE_REASON);
}

static void add_interval(struct counter *counter, const struct measure *measure)
{
    struct estimate *estimate = &counter->estimate;
    double half = estimate_quantile(measure_degrees(measure->errors, measure->degrees)) *
                  sqrt(measure_variance(measure));
    if (isnan(half)) {
        estimate_lack_interval(estimate);
        return;
    }
    uint64_t down = number_sum(number_round(ceil(half)), measure->below);
    counter->low = down < counter->value ? counter->value - down : 0;
    if (counter->low < measure->least && measure->least <= counter->value)
        counter->low = measure->least;
    uint64_t up = number_sum(number_round(ceil(half)), number_sum(measure->above, measure->unseen));
    counter->high = number_sum(counter->value, up);
    counter->is_bounded = isinf(measure->degrees) && measure->unseen == 0;
    estimate->low = (double)counter->low;
    estimate->high = (double)counter->high;
}

static struct counter estimate_counter(const struct profile *profile,
                                       const struct counted_event *event)
{
    struct measure measure;
    counter_measure_alone(profile, event, &measure);
    struct counter counter = {.event = event, .estimate = measure.estimate, .value = measure.count};
    counter_allow_for_damage(profile, &counter.estimate);
    if (counter.estimate.flags & ESTIMATE_PARTIAL)
        counter.estimate.low = counter.estimate.high = NAN;
    else if (counter.estimate.status != ESTIMATE_MISSING)
        add_interval(&counter, &measure);
    if (counter.estimate.flags & ESTIMATE_BURSTY)
        estimate_explain(&counter.estimate, ESTIMATE_BURSTY_REASON, "it");
    return counter;
}

bool counters_build(struct counters *counters, const struct profile *profile, skopa_error *error)
{
    *counters = (struct counters){0};
    for (size_t i = 0; i < counted_events_count(&profile->events); i++) {
        struct counter *counter = SKOPA_ARRAY_PUSH(&counters->list);
        if (!counter)
            return skopa_fail_memory(error);
        *counter = estimate_counter(profile, counted_events_get(&profile->events, i));
    }
    return true;
}

void counters_free(struct counters *counters)
{
    SKOPA_ARRAY_FREE(&counters->list);
}

bool counters_write(const struct counters *counters, size_t limit, struct table_sink *sink,
                    skopa_error *error)
{
    static const struct column columns[] = {ESTIMATE_COLUMNS(CELL_UNSIGNED),
                                            {"note", CELL_TEXT, NULL}};
    static const struct table table = TABLE("counters", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < counters->list.count && i < limit; i++) {
        const struct counter *counter = &counters->list.items[i];
        const struct estimate *estimate = &counter->estimate;
        const struct cell cells[] = {
            cell_text(counter->event->name),
            cell_if(!isnan(estimate->value), cell_unsigned(counter->value)),
            cell_text(counter->event->unit),
            cell_if(!isnan(estimate->low), cell_unsigned(counter->low)),
            cell_if(!isnan(estimate->high), cell_unsigned(counter->high)),
            cell_real(estimate->coverage),
            cell_text(estimate_status_name(estimate->status)),
            cell_unless_empty(estimate->reason),
            cell_text(estimate_flag_names(estimate->flags)),
            cell_text(counter->event->core),
            cell_text(counter->event->note)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

/* Adding up counters. A value that was not counted all the time is never called exact, and one that
 * was never counted is never zero. */
#include "counters.h"

#include "number.h"

#include <skopa/schemas.h>

#include <math.h>

struct counters counters_make(const skopa_catalog *catalog)
{
    return (struct counters){.catalog = catalog,
                             .window = facts_window(catalog),
                             .sums.value_size = sizeof(struct counter_sums)};
}

void counters_free(struct counters *counters)
{
    skopa_map_free(&counters->sums);
}

static const char *text_of(const struct counters *counters, skopa_value value)
{
    const char *text = counters->catalog->string(counters->catalog, (skopa_string_id)value.u);
    return text && *text ? text : NULL;
}

static struct counter_sums *find_sums(struct counters *counters, skopa_value name)
{
    bool added;
    struct counter_sums *sums = skopa_map_put(&counters->sums, &name, sizeof name, &added);
    if (added)
        sums->name = text_of(counters, name) ? text_of(counters, name) : "[unnamed]";
    return sums;
}

bool counters_add_event(struct counters *counters, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct counter_sums *sums = find_sums(counters, values[SKOPA_EVENT_NAME]);
    if (!sums)
        return false;
    sums->unit = text_of(counters, values[SKOPA_EVENT_UNIT]);
    sums->refusal = text_of(counters, values[SKOPA_EVENT_REASON]);
    sums->note = text_of(counters, values[SKOPA_EVENT_NOTE]);
    return true;
}

/* Adds a field's selected part within the window to `sum`. Returns whether the window holds it all.
 */
static bool add_part(const struct counters *counters, const skopa_record *record, size_t field,
                     uint64_t *sum)
{
    const skopa_value *values = skopa_record_values(record);
    uint64_t duration = values[SKOPA_READING_DURATION].u;
    uint64_t selected =
        selected_part(duration, values[SKOPA_READING_UNSELECTED].u, values[field].u);
    *sum = number_sum(*sum, window_part(&counters->window, record->time, duration, selected));
    return values[field].u == 0 ||
           window_part(&counters->window, record->time, duration, duration) == duration;
}

bool counters_add_reading(struct counters *counters, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    struct counter_sums *sums = find_sums(counters, values[SKOPA_READING_NAME]);
    if (!sums)
        return false;
    if (!sums->unit)
        sums->unit = text_of(counters, values[SKOPA_READING_UNIT]);
    sums->has_reading = true;
    (void)add_part(counters, record, SKOPA_READING_ENABLED, &sums->enabled);
    if (values[SKOPA_READING_VALUE].u == SKOPA_MISSING_UNSIGNED) {
        sums->has_gap |= values[SKOPA_READING_RUNNING].u > 0;
        return true;
    }
    sums->has_value = true;
    (void)add_part(counters, record, SKOPA_READING_RUNNING, &sums->running);
    sums->is_split |= !add_part(counters, record, SKOPA_READING_VALUE, &sums->value);
    if (values[SKOPA_READING_UNSELECTED].u > 0) {
        sums->straddling_whole = number_sum(sums->straddling_whole, values[SKOPA_READING_VALUE].u);
        (void)add_part(counters, record, SKOPA_READING_VALUE, &sums->straddling_value);
        (void)add_part(counters, record, SKOPA_READING_ENABLED, &sums->straddling_enabled);
    }
    return true;
}

static const char *why_missing(const struct counter_sums *sums)
{
    if (sums->refusal)
        return sums->refusal;
    if (!sums->has_reading)
        return "no reading was recorded";
    if (sums->enabled > 0 && sums->running == 0 && !sums->has_gap)
        return "it never got a hardware counter; count fewer events, or run for longer";
    if (!sums->has_value || (sums->enabled > 0 && sums->running == 0))
        return "no reading has a value";
    return sums->enabled == 0 && sums->value == 0 ? "the program did not run while it was counted"
                                                  : NULL;
}

/* What a straddling reading counted may all lie inside the selection, or all outside. */
static void bound(struct counter *counter, const struct counter_sums *sums)
{
    counter->has_bounds = !sums->is_split;
    counter->low = sums->value - sums->straddling_value;
    counter->high = number_sum(counter->low, sums->straddling_whole);
}

struct counter counter_estimate(const struct counter_sums *sums)
{
    struct counter counter = {.name = sums->name,
                              .unit = sums->unit,
                              .note = sums->note,
                              .reason = why_missing(sums),
                              .status = COUNTER_ESTIMATED,
                              .value = sums->value,
                              .coverage = 1};
    if (counter.reason) {
        counter.status = COUNTER_MISSING;
        counter.coverage = sums->enabled > 0 && !sums->refusal ? 0 : NAN;
    } else if (sums->running < sums->enabled) {
        counter.value = number_scale(sums->value, sums->enabled, sums->running);
        counter.coverage = (double)sums->running / (double)sums->enabled;
        counter.reason = sums->has_gap ? "some readings have no value"
                                       : "it shared a hardware counter with other events";
    } else if (sums->straddling_whole > 0) {
        bound(&counter, sums);
        counter.coverage =
            sums->enabled ? 1 - (double)sums->straddling_enabled / (double)sums->enabled : 0;
        counter.reason = "it was not read at every edge of the selection";
    } else if (sums->is_split) {
        counter.reason = "an end of the window falls between two readings";
    } else {
        bound(&counter, sums);
        counter.status = COUNTER_EXACT;
    }
    return counter;
}

size_t counters_count(const struct counters *counters)
{
    return skopa_map_count(&counters->sums);
}

struct counter counters_get(const struct counters *counters, size_t index)
{
    return counter_estimate(skopa_map_value(&counters->sums, (uint32_t)index + 1));
}

bool counters_write(const struct counters *counters, size_t limit, struct table_sink *sink,
                    skopa_error *error)
{
    static const struct column columns[] = {
        {"name", CELL_TEXT, NULL},     {"value", CELL_UNSIGNED, NULL},
        {"unit", CELL_TEXT, NULL},     {"low", CELL_UNSIGNED, NULL},
        {"high", CELL_UNSIGNED, NULL}, {"coverage", CELL_REAL, "share"},
        {"status", CELL_TEXT, NULL},   {"reason", CELL_TEXT, NULL},
        {"note", CELL_TEXT, NULL}};
    static const struct table table = TABLE("counters", columns);
    static const char *const statuses[] = {[COUNTER_EXACT] = "exact",
                                           [COUNTER_ESTIMATED] = "estimated",
                                           [COUNTER_MISSING] = "missing"};
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < counters_count(counters) && i < limit; i++) {
        struct counter counter = counters_get(counters, i);
        struct cell value =
            cell_if(counter.status != COUNTER_MISSING, cell_unsigned(counter.value));
        const struct cell cells[] = {cell_text(counter.name),
                                     value,
                                     cell_text(counter.unit),
                                     cell_if(counter.has_bounds, cell_unsigned(counter.low)),
                                     cell_if(counter.has_bounds, cell_unsigned(counter.high)),
                                     cell_real(counter.coverage),
                                     cell_text(statuses[counter.status]),
                                     cell_text(counter.reason),
                                     cell_text(counter.note)};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

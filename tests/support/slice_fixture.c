/* Shorthands for groups, metrics and slices. */
#include "slice_fixture.h"

#include <math.h>

void fixture_group(struct fixture *fixture, const char *core, uint64_t id, const char *members)
{
    char *rest = test_keep(strdup(members));
    for (uint64_t position = 0; rest; position++)
        fixture_record(fixture, skopa_schema_counter_groups(), 0, 0,
                       FIXTURE_VALUES(fixture_text(fixture, strsep(&rest, " ")),
                                      fixture_text(fixture, core), {id}, {position},
                                      {40 * MILLISECOND}));
}

void fixture_refusal(struct fixture *fixture, const char *core, const char *name,
                     const char *reason)
{
    fixture_record(fixture, skopa_schema_counter_events(), 0, 0,
                   FIXTURE_VALUES(fixture_text(fixture, name), {0}, fixture_text(fixture, reason),
                                  {0}, fixture_text(fixture, core)));
}

void fixture_metric(struct fixture *fixture, const char *core, struct fixture_metric metric)
{
    bool is_percent = metric.unit && strcmp(metric.unit, "%") == 0;
    const skopa_value values[] = {[SKOPA_METRIC_NAME] = fixture_text(fixture, metric.name),
                                  [SKOPA_METRIC_CORE] = fixture_text(fixture, core),
                                  [SKOPA_METRIC_FORMULA] = fixture_text(fixture, metric.formula),
                                  [SKOPA_METRIC_UNIT] = fixture_text(fixture, metric.unit),
                                  [SKOPA_METRIC_MINIMUM].real = is_percent ? 0 : NAN,
                                  [SKOPA_METRIC_MAXIMUM].real = is_percent ? 100 : NAN,
                                  [SKOPA_METRIC_SECTION] = fixture_text(fixture, metric.section),
                                  [SKOPA_METRIC_PARENT] = fixture_text(fixture, metric.parent),
                                  [SKOPA_METRIC_DESCRIPTION] =
                                      fixture_text(fixture, metric.description),
                                  [SKOPA_METRIC_REASON] = fixture_text(fixture, metric.reason)};
    fixture_record(fixture, skopa_schema_metric_formulas(), 0, 0, values);
}

void fixture_slice(struct fixture *fixture, struct fixture_slice slice)
{
    skopa_value values[SKOPA_SLICE_COUNTS + SKOPA_MAX_GROUP] = {
        [SKOPA_SLICE_DURATION].u = FIXTURE_SLICE,
        [SKOPA_SLICE_UNSELECTED].u = slice.unselected,
        [SKOPA_SLICE_GROUP].u = slice.group,
        [SKOPA_SLICE_ROUND].u = slice.round,
        [SKOPA_SLICE_ENABLED].u = FIXTURE_SLICE,
        [SKOPA_SLICE_RUNNING].u = slice.is_off ? 0 : FIXTURE_SLICE};
    size_t given = slice.is_off ? 0 : sizeof slice.counts / sizeof *slice.counts;
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++)
        values[SKOPA_SLICE_COUNTS + i].u = i < given ? slice.counts[i] : SKOPA_MISSING_UNSIGNED;
    fixture_record(fixture, skopa_schema_counter_slices(), 0, slice.turn * FIXTURE_SLICE, values);
}

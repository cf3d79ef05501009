/* The simplest schema of slices, for tests that are not about their fields. */
#ifndef SPANS_H
#define SPANS_H

#include "fixture.h"

#define NEVER_ENDED SKOPA_MISSING_UNSIGNED

static inline void add_span(struct fixture *fixture, skopa_track_id track, const char *name,
                            uint64_t time, uint64_t duration)
{
    static const skopa_field fields[] = {
        {"name", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
        {"duration_ns", "ns", SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_DURATION, SKOPA_FIELD_OPTIONAL},
    };
    static const skopa_schema schema = SKOPA_SCHEMA("spans", SKOPA_SHAPE_SLICE, fields);
    fixture_record(fixture, &schema, track, time,
                   FIXTURE_VALUES(fixture_text(fixture, name), {duration}));
}

#endif

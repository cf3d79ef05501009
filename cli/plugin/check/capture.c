/* Reading a collector's records back. */
#include "check.h"

#include "base/clock.h"
#include "capture/reader.h"
#include "pipeline/store.h"

#include <skopa/util/map.h>

#include <math.h>

#define END_SLACK (60 * SKOPA_SECOND)

/* An integer read as a real is subnormal. A real read as an integer is above 4e18, which an address
 * or a hash may be too, so only a VALUE is doubted. */
static void inspect_value(const skopa_schema *schema, const skopa_field *field, skopa_value value)
{
    bool is_integer = field->type == SKOPA_TYPE_UNSIGNED || field->type == SKOPA_TYPE_SIGNED;
    if (field->type == SKOPA_TYPE_REAL && fpclassify(value.real) == FP_SUBNORMAL)
        BROKEN("Set the value's member `real`.", "%s.%s is a real, and holds an integer",
               schema->name, field->name);
    else if (is_integer && field->role == SKOPA_ROLE_VALUE && value.real > 1e-9 &&
             value.real < 1e15)
        ADVISE("Set the value's member `u` or `i`, or make the field a SKOPA_TYPE_REAL.",
               "%s.%s is an integer, and seems to hold a real", schema->name, field->name);
}

static void inspect_record(const skopa_catalog *catalog, const skopa_record *record,
                           skopa_map *flows, uint64_t latest)
{
    const skopa_schema *schema = catalog->schema(catalog, record->schema);
    const skopa_value *values = skopa_record_values(record);
    for (uint32_t i = 0; i < schema->field_count; i++)
        inspect_value(schema, skopa_schema_field(schema, i), values[i]);
    int duration = skopa_schema_find_role(schema, SKOPA_ROLE_DURATION);
    int flow = skopa_schema_find_role(schema, SKOPA_ROLE_FLOW_OUT);
    if (duration >= 0 && values[duration].u > latest &&
        !skopa_value_is_missing(skopa_schema_field(schema, (uint32_t)duration), values[duration]))
        BROKEN("A duration is on the stream's clock, and never below zero.",
               "a record of %s lasts longer than the run", schema->name);
    bool is_new = true;
    if (flow >= 0 && values[flow].u)
        (void)skopa_map_intern(flows, &values[flow], sizeof values[flow], &is_new);
    if (!is_new)
        BROKEN("Give each arrow its own number, counting from skopa_flow_base.",
               "two records of %s start an arrow with the same number", schema->name);
    const skopa_track *track = catalog->track(catalog, record->track);
    const skopa_track *parent = track ? catalog->track(catalog, track->parent) : NULL;
    if (parent && track->kind == SKOPA_TRACK_THREAD && parent->kind != SKOPA_TRACK_PROCESS)
        BROKEN("Make it with skopa_stream_thread.", "the track of a thread has no process");
}

void capture_inspect(const char *path)
{
    skopa_error error;
    struct reader *reader = reader_open(path, &(struct read_options){0}, &error);
    if (!reader) {
        UNCHECKED(error.remedy, "its records: %s", error.what);
        return;
    }
    const skopa_catalog *catalog = reader_catalog(reader);
    uint64_t latest = clock_now() - check->began + END_SLACK;
    skopa_map flows = {0};
    for (skopa_batch batch; reader_next(reader, &batch, &error) == READ_BATCH;) {
        for (uint32_t i = 0; i < batch.count; i++)
            inspect_record(catalog, batch.records[i], &flows, latest);
        check->records += check->trial.is_full || check->trial.is_fenced ? 0 : batch.count;
    }
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++) {
        const skopa_notice *notice = catalog->notice(catalog, id);
        if (strcmp(notice->what, STORE_STRAY_IDS) == 0)
            BROKEN("An id belongs to the stream that gave it.",
                   "a record has a string, track or stack that its stream never gave");
    }
    skopa_map_free(&flows);
    reader_close(reader);
}

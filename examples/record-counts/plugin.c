/* A whole exporter: a line for each kind of record in the capture, with how many there are and, if
 * they have a duration, its sum in nanoseconds. It reads any collector's records, by their roles.
 */
#include <skopa/exporter.h>

#include <inttypes.h>
#include <stdlib.h>

struct total {
    uint64_t records;
    uint64_t duration;
};

struct state {
    const skopa_export_host *host;
    struct total totals[SKOPA_MAX_SCHEMAS + 1]; /* by the schema's id */
};

static void *create(const skopa_export_host *host, skopa_error *error)
{
    struct state *state = calloc(1, sizeof *state);
    if (state)
        state->host = host;
    else
        skopa_fail_memory(error);
    return state;
}

static bool consume(void *self, const skopa_batch *batch, skopa_error *error)
{
    (void)error;
    struct state *state = self;
    const skopa_catalog *catalog = state->host->catalog;
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        const skopa_schema *schema = catalog->schema(catalog, record->schema);
        int duration = skopa_schema_find_role(schema, SKOPA_ROLE_DURATION);
        state->totals[record->schema].records++;
        const skopa_value *values = skopa_record_values(record);
        if (duration >= 0 && values[duration].u != SKOPA_MISSING_UNSIGNED)
            state->totals[record->schema].duration += values[duration].u;
    }
    return true;
}

/* skopa gives the file its real name after this succeeds, and removes it otherwise. */
static bool finish(void *self, skopa_error *error)
{
    const struct state *state = self;
    const skopa_export_host *host = state->host;
    FILE *file = fopen(host->path, "wxe");
    if (!file)
        return skopa_fail_errno(error, errno, "cannot create %s", host->path);
    for (uint32_t id = 1; id <= SKOPA_MAX_SCHEMAS; id++) {
        const struct total *total = &state->totals[id];
        if (total->records == 0)
            continue;
        const skopa_schema *schema = host->catalog->schema(host->catalog, id);
        fprintf(file, "%s %" PRIu64, schema->name, total->records);
        if (skopa_schema_find_role(schema, SKOPA_ROLE_DURATION) >= 0)
            fprintf(file, " %" PRIu64, total->duration);
        fputc('\n', file);
    }
    bool written = !ferror(file);
    return (fclose(file) == 0 && written) ||
           skopa_fail_errno(error, errno, "cannot write %s", host->path);
}

static const skopa_exporter exporter = {
    .size = sizeof exporter,
    .output = "record-counts.txt",
    .create = create,
    .consume = consume,
    .finish = finish,
    .destroy = free,
};

const skopa_plugin skopa_plugin_entry = SKOPA_EXPORTER_PLUGIN(
    "record-counts", "1.0", "Counts the records of each kind", SKOPA_NO_OPTIONS, &exporter);

/* Reading a job for the tests. */
#include "reading.h"

struct fixture *begin_rank(uint32_t rank, uint32_t count, uint64_t start, const char *frames)
{
    struct fixture *fixture = fixture_begin_rank("job", rank, count, start);
    fixture_sample(fixture, fixture_thread(fixture, 7, 7, "app"), 10, frames, MILLISECOND);
    return fixture;
}

static void add_sample(skopa_buffer *out, const skopa_catalog *catalog, const skopa_record *record)
{
    const skopa_schema *schema = catalog->schema(catalog, record->schema);
    const skopa_track *track = catalog->track(catalog, record->track);
    REQUIRE(track && track->rank);
    if (schema->shape != SKOPA_SHAPE_SAMPLE)
        return;
    skopa_value id = skopa_record_values(record)[skopa_schema_find_role(schema, SKOPA_ROLE_STACK)];
    const char *frames = NULL;
    for (const skopa_stack *stack = catalog->stack(catalog, (uint32_t)id.u); stack;
         stack = catalog->stack(catalog, stack->caller)) {
        const char *name =
            catalog->string(catalog, catalog->frame(catalog, stack->frame)->function);
        frames = frames ? test_format("%s;%s", name, frames) : name;
    }
    skopa_buffer_printf(out, "%u:%d@%llu %s ", catalog->rank(catalog, track->rank)->number,
                        track->tid, (unsigned long long)record->time, frames ? frames : "");
}

struct reading read_on(struct reader *reader)
{
    const skopa_catalog *catalog = reader_catalog(reader);
    skopa_buffer samples = {0};
    skopa_buffer notices = {0};
    skopa_error error;
    enum read_result result;
    for (skopa_batch batch; (result = reader_next(reader, &batch, &error)) == READ_BATCH;) {
        for (uint32_t i = 0; i < batch.count; i++)
            add_sample(&samples, catalog, batch.records[i]);
    }
    REQUIRE_OK(result == READ_END, &error);
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++)
        skopa_buffer_printf(&notices, "%s\n", catalog->notice(catalog, id)->what);
    return (struct reading){reader, catalog, test_keep(skopa_buffer_take(&samples)),
                            test_keep(skopa_buffer_take(&notices))};
}

struct reading read_job(struct read_options options)
{
    skopa_error error;
    char *path = reader_locate("job", &error);
    REQUIRE_OK(path, &error);
    struct reader *reader = reader_open(test_keep(path), &options, &error);
    REQUIRE_OK(reader, &error);
    return read_on(reader);
}

const char *refusal_of(const char *path, struct read_options options)
{
    skopa_error error;
    struct reader *reader = reader_open(path, &options, &error);
    enum read_result result = reader ? READ_BATCH : READ_FAILED;
    for (skopa_batch batch; result == READ_BATCH;)
        result = reader_next(reader, &batch, &error);
    reader_close(reader);
    REQUIRE(result == READ_FAILED);
    return test_format("%s\n%s", error.what, error.remedy);
}

const char *fact(const struct reading *reading, const char *key)
{
    const char *value = reading->catalog->find_fact(reading->catalog, key);
    return value ? value : "none";
}

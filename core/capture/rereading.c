/* A second reader, which has a catalog of its own and so can run beside the first, fills a sorter.
 */
#include "capture/rereading.h"

#include "base/schema.h"
#include "capture/sorter.h"

#include <skopa/util/array.h>
#include <skopa/util/errand.h>

#include <stdatomic.h>

#define BATCH_RECORDS 1024

typedef bool consumer(void *context, const skopa_batch *batch, skopa_error *error);

struct sorted_copy {
    const char *const *schemas;
    skopa_errand errand; /* owns what follows, but for `is_cancelled` */
    atomic_bool is_cancelled;
    struct reader *reader; /* NULL once it is read */
    uint64_t extent;       /* of that reader, at its end */
    struct sorter *sorter; /* NULL after a failure */
    skopa_error error;
};

/* Which schemas of a catalog are among some names. */
struct pick {
    const skopa_catalog *catalog;
    const char *const *names;
    enum { NOT_JUDGED, TAKEN, LEFT } verdicts[SKOPA_MAX_SCHEMAS + 1];
};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool is_picked(struct pick *pick, skopa_schema_id id)
{
    if (pick->verdicts[id] == NOT_JUDGED)
        pick->verdicts[id] =
            is_among(pick->catalog->schema(pick->catalog, id)->name, pick->names) ? TAKEN : LEFT;
    return pick->verdicts[id] == TAKEN;
}

static bool covers(const struct sorted_copy *copy, const char *const *schemas)
{
    while (copy && *schemas && is_among(*schemas, copy->schemas))
        schemas++;
    return copy && !*schemas;
}

static bool add_picked(struct sorted_copy *copy, struct pick *pick, const skopa_batch *batch)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        if (is_picked(pick, record->schema) &&
            !sorter_add(
                copy->sorter, record,
                schema_duration(pick->catalog->schema(pick->catalog, record->schema), record),
                &copy->error))
            return false;
    }
    return true;
}

/* At once, since the sorter's file may have filled the disk that the outputs need. */
static void discard_records(struct sorted_copy *copy)
{
    sorter_destroy(copy->sorter);
    copy->sorter = NULL;
}

static void fill(void *context)
{
    struct sorted_copy *copy = context;
    struct pick pick = {.catalog = reader_catalog(copy->reader), .names = copy->schemas};
    enum read_result result = READ_BATCH;
    while (result == READ_BATCH && !atomic_load(&copy->is_cancelled)) {
        skopa_batch batch;
        result = reader_next(copy->reader, &batch, &copy->error);
        if (result == READ_BATCH && !add_picked(copy, &pick, &batch))
            result = READ_FAILED;
    }
    if (result != READ_END)
        discard_records(copy);
    copy->extent = reader_extent(copy->reader);
    reader_close(copy->reader);
    copy->reader = NULL;
}

void rereading_free(struct rereading *rereading)
{
    struct sorted_copy *copy = rereading->copy;
    if (!copy)
        return;
    atomic_store(&copy->is_cancelled, true);
    skopa_errand_free(&copy->errand);
    sorter_destroy(copy->sorter);
    free(copy);
    rereading->copy = NULL;
}

/* Takes the reader. Returns the copy, which is yet to be filled; or NULL when out of memory. */
static struct sorted_copy *replace_copy(struct rereading *rereading, const char *const *schemas,
                                        struct reader *reader)
{
    rereading_free(rereading);
    struct sorted_copy *copy = calloc(1, sizeof *copy);
    if (copy)
        copy->sorter = sorter_create(SORTER_MEMORY, rereading->sort_folder);
    if (!copy || !copy->sorter) {
        free(copy);
        reader_close(reader);
        return NULL;
    }
    sorter_set_remedy(copy->sorter, rereading->sort_remedy);
    copy->schemas = schemas;
    copy->reader = reader;
    return rereading->copy = copy;
}

void rereading_expect(struct rereading *rereading, const char *const *schemas)
{
    struct reader *reader =
        covers(rereading->copy, schemas) ? NULL : reader_open_beside(rereading->first);
    struct sorted_copy *copy = reader ? replace_copy(rereading, schemas, reader) : NULL;
    if (copy)
        skopa_errand_start(&copy->errand, fill, copy);
}

/* A copy that was made beside the first reading has other records if the file was growing. */
static bool has_copy(struct rereading *rereading, const char *const *schemas)
{
    struct sorted_copy *copy = rereading->copy;
    if (!covers(copy, schemas))
        return false;
    skopa_errand_wait(&copy->errand);
    return copy->sorter && copy->extent == reader_extent(rereading->first);
}

static bool make_copy(struct rereading *rereading, const char *const *schemas, skopa_error *error)
{
    struct reader *reader = reader_reopen(rereading->first, error);
    if (!reader)
        return false;
    struct sorted_copy *copy = replace_copy(rereading, schemas, reader);
    if (!copy)
        return skopa_fail_memory(error);
    fill(copy);
    if (!copy->sorter)
        *error = copy->error;
    return copy->sorter != NULL;
}

static bool read_sorted(struct rereading *rereading, const char *const *schemas, consumer *consume,
                        void *context, skopa_error *error)
{
    if (!has_copy(rereading, schemas) && !make_copy(rereading, schemas, error))
        return false;
    struct sorted_copy *copy = rereading->copy;
    struct pick pick = {.catalog = reader_catalog(rereading->first), .names = schemas};
    const skopa_record *records[BATCH_RECORDS];
    sorter_rewind(copy->sorter);
    for (;;) {
        uint32_t count = BATCH_RECORDS;
        if (!sorter_take(copy->sorter, records, &count, error)) {
            discard_records(copy);
            return false;
        }
        if (count == 0)
            return true;
        skopa_batch batch = {sizeof batch, 0, records};
        for (uint32_t i = 0; i < count; i++) {
            records[batch.count] = records[i];
            batch.count += is_picked(&pick, records[i]->schema);
        }
        if (batch.count > 0 && !consume(context, &batch, error))
            return false;
    }
}

bool rereading_read(struct rereading *rereading, const char *const *schemas, consumer *consume,
                    void *context, skopa_error *error)
{
    if (schemas)
        return read_sorted(rereading, schemas, consume, context, error);
    struct reader *reader = reader_reopen(rereading->first, error);
    bool good = reader && reader_read_all(reader, consume, context, error);
    reader_close(reader);
    return good;
}

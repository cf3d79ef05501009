/* Prints how many records of markers a capture holds, and how many records it says were lost:
 * count-markers CAPTURE */
#include "capture/reader.h"

#include <skopa/schemas.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct tally {
    uint64_t records[SKOPA_MAX_SCHEMAS + 1]; /* by schema */
    uint64_t lost;
};

static void add_batch(struct tally *tally, const skopa_catalog *catalog, const skopa_batch *batch)
{
    skopa_schema_id other = 0; /* the latest that was not the losses' */
    for (uint32_t i = 0; i < batch->count; i++) {
        const skopa_record *record = batch->records[i];
        tally->records[record->schema]++;
        if (record->schema != other && strcmp(catalog->schema(catalog, record->schema)->name,
                                              skopa_schema_losses()->name) == 0)
            tally->lost += skopa_record_values(record)[SKOPA_LOSS_COUNT].u;
        else
            other = record->schema;
    }
}

static bool is_of_markers(const char *name)
{
    return strcmp(name, skopa_schema_regions()->name) == 0 ||
           strcmp(name, skopa_schema_marks()->name) == 0 ||
           strcmp(name, skopa_schema_mark_counters()->name) == 0;
}

static void print(const struct tally *tally, const skopa_catalog *catalog)
{
    uint64_t records = 0;
    for (uint32_t id = 1; id <= SKOPA_MAX_SCHEMAS; id++) {
        if (tally->records[id] > 0 && is_of_markers(catalog->schema(catalog, id)->name))
            records += tally->records[id];
    }
    printf("%" PRIu64 " %" PRIu64 "\n", records, tally->lost);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: count-markers CAPTURE\n", stderr);
        return 2;
    }
    static struct tally tally;
    skopa_error error;
    skopa_batch batch;
    enum read_result result = READ_FAILED;
    struct reader *reader = reader_open(arguments[1], &(struct read_options){0}, &error);
    while (reader && (result = reader_next(reader, &batch, &error)) == READ_BATCH)
        add_batch(&tally, reader_catalog(reader), &batch);
    if (result == READ_END)
        print(&tally, reader_catalog(reader));
    else
        fprintf(stderr, "count-markers: %s\n", error.what);
    reader_close(reader);
    return result != READ_END;
}

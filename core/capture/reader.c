/* Joins the scanner, the decoder, the sieve and the sorter, and says what a capture lacks. */
#include "capture/reader.h"

#include "base/schema.h"
#include "capture/decoder.h"
#include "capture/scanner.h"
#include "capture/sieve.h"
#include "capture/sorter.h"

#include <skopa/schemas.h>

#include <inttypes.h>
#include <sys/stat.h>

#define BATCH_RECORDS 2048
#define BATCH_WORDS 16384
#define MAX_RECORD_WORDS (2 + SKOPA_MAX_FIELDS)
#define SORT_MEMORY ((size_t)96 << 20)

/* A chunk defines fewer ids than it has bytes; the total bounds what damage can cost in memory. */
#define LOST_IDS_PER_CHUNK CHUNK_TARGET_SIZE
#define MAX_LOST_IDS (UINT64_C(16) << 20)

struct reader {
    char *path;
    struct read_options options;
    struct catalog catalog;
    struct scanner scanner;
    struct decoder decoder;
    struct sorter *sorter;
    struct sieve *sieve; /* its own, that of the reader which it repeats, or NULL */
    struct sieve own_sieve;
    skopa_schema_id selection_schema; /* at the file's end, if the sieve has intervals to add */
    size_t intervals_added;

    uint64_t chunks;
    uint64_t end_offset; /* or 0 for the file's end */
    uint64_t next_sequence;
    uint64_t lost_chunks;
    uint64_t lost_ids_allowed;
    uint64_t last_time;
    bool has_end;
    bool scanned; /* the file is read to its end, and only sorted records are left */
    uint64_t sorted_in;
    uint64_t sorted_out;

    uint32_t count;
    size_t words_used;
    const skopa_record *records[BATCH_RECORDS];
    void *words; /* BATCH_WORDS of 8 bytes, holding the records */
};

char *reader_locate(const char *run, skopa_error *error)
{
    struct stat status;
    skopa_buffer path = {0};
    skopa_buffer_add_text(&path, run);
    if (stat(run, &status) == 0 && S_ISDIR(status.st_mode))
        skopa_buffer_printf(&path, "%s%s", run[strlen(run) - 1] == '/' ? "" : "/",
                            CAPTURE_FILE_NAME);
    char *text = skopa_buffer_take(&path);
    if (!text) {
        skopa_fail_memory(error);
    } else if (stat(text, &status) != 0) {
        skopa_fail_errno(error, errno, "cannot open %s", text);
        if (error->code == SKOPA_ERROR_NOT_FOUND)
            skopa_advise(error, "Name the output folder of a run, or its %s.", CAPTURE_FILE_NAME);
        free(text);
        return NULL;
    }
    return text;
}

static bool set_number_fact(struct reader *reader, const char *key, uint64_t value)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, value);
    return catalog_set_fact(&reader->catalog, key, text);
}

static bool allocate_parts(struct reader *reader)
{
    const struct read_options *options = &reader->options;
    reader->decoder.catalog = &reader->catalog;
    reader->words = malloc(BATCH_WORDS * sizeof(uint64_t));
    if (options->sorted_shapes)
        reader->sorter = sorter_create(SORT_MEMORY, options->sort_folder);
    return catalog_init(&reader->catalog) && reader->words &&
           (reader->sorter || !options->sorted_shapes) &&
           (!options->from || set_number_fact(reader, "window_from_ns", options->from)) &&
           (!options->to || set_number_fact(reader, "window_to_ns", options->to));
}

/* The options' filter is left to the caller. */
static struct reader *open_file(const char *path, const struct read_options *options,
                                skopa_error *error)
{
    struct reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        skopa_fail_memory(error);
        return NULL;
    }
    reader->options = *options;
    reader->scanner.descriptor = -1;
    reader->path = strdup(path);
    bool good = reader->path && allocate_parts(reader)
                    ? scanner_open(&reader->scanner, reader->path, error)
                    : skopa_fail_memory(error);
    if (!good) {
        reader_close(reader);
        return NULL;
    }
    reader->scanner.growing = options->follow;
    return reader;
}

static uint64_t offset_of_end(const struct reader *reader)
{
    return reader->scanner.offset - reader->scanner.trailing_bytes;
}

/* A slice with no duration never ended, so it outlasts every other. */
static uint64_t duration_of(const skopa_schema *schema, const skopa_record *record)
{
    int index = skopa_schema_find_role(schema, SKOPA_ROLE_DURATION);
    if (index < 0)
        return 0;
    skopa_value duration = skopa_record_values(record)[index];
    if (skopa_value_is_missing(&schema->fields[index], duration))
        return schema->shape == SKOPA_SHAPE_SLICE ? UINT64_MAX : 0;
    return duration.u;
}

static bool in_window(const struct read_options *options, const skopa_schema *schema,
                      const skopa_record *record)
{
    if (schema->shape == SKOPA_SHAPE_METADATA)
        return true;
    if (options->to && record->time >= options->to)
        return false;
    return record->time >= options->from ||
           duration_of(schema, record) > options->from - record->time;
}

/* Reads all of the file for the sieve: first to settle its choice, and then for its links. */
static bool read_ahead(struct reader *reader, bool for_links, skopa_error *error)
{
    struct sieve *sieve = &reader->own_sieve;
    struct reader *scout = open_file(reader->path, &(struct read_options){0}, error);
    if (!scout)
        return false;
    scout->end_offset = reader->end_offset;
    const skopa_catalog *catalog = reader_catalog(scout);
    enum read_result result = READ_FAILED;
    bool good = true;
    for (skopa_batch batch; good && (result = reader_next(scout, &batch, error)) == READ_BATCH;) {
        for (uint32_t i = 0; good && i < batch.count; i++) {
            const skopa_record *record = batch.records[i];
            const skopa_schema *schema = catalog->schema(catalog, record->schema);
            good = (for_links ? sieve_link(sieve, catalog, record,
                                           in_window(&reader->options, schema, record))
                              : choice_survey(&sieve->choice, catalog, record)) ||
                   skopa_fail_memory(error);
        }
    }
    good = good && result == READ_END &&
           (for_links || (choice_settle(&sieve->choice, catalog, error) &&
                          (sieve_prepare(sieve, catalog) || skopa_fail_memory(error))));
    reader->end_offset = offset_of_end(scout);
    reader_close(scout);
    return good;
}

/* Closes the reader if it fails. */
static struct reader *use_sieve(struct reader *reader, struct sieve *sieve, skopa_error *error)
{
    reader->sieve = sieve;
    if (!sieve || sieve_mark(sieve, &reader->catalog))
        return reader;
    reader_close(reader);
    skopa_fail_memory(error);
    return NULL;
}

struct reader *reader_open(const char *path, const struct read_options *options, skopa_error *error)
{
    struct reader *reader = open_file(path, options, error);
    if (!reader || !read_filter_is_set(&options->filter))
        return reader;
    reader->own_sieve.choice.filter = options->filter;
    if (read_ahead(reader, false, error) &&
        (!sieve_needs_links(&reader->own_sieve) || read_ahead(reader, true, error)))
        return use_sieve(reader, &reader->own_sieve, error);
    reader_close(reader);
    return NULL;
}

struct reader *reader_reopen(const struct reader *first, uint32_t sorted_shapes,
                             const char *sort_folder, skopa_error *error)
{
    struct read_options options = first->options;
    options.sorted_shapes = sorted_shapes;
    options.sort_folder = sort_folder;
    options.follow = false;
    struct reader *reader = open_file(first->path, &options, error);
    if (!reader)
        return NULL;
    reader->end_offset = offset_of_end(first);
    return use_sieve(reader, first->sieve, error);
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    sieve_free(&reader->own_sieve);
    sorter_destroy(reader->sorter);
    decoder_free(&reader->decoder);
    scanner_close(&reader->scanner);
    catalog_free(&reader->catalog);
    free(reader->words);
    free(reader->path);
    free(reader);
}

const skopa_catalog *reader_catalog(const struct reader *reader)
{
    return &reader->catalog.api;
}

void reader_stop_following(struct reader *reader)
{
    reader->scanner.growing = false;
}

double reader_progress(const struct reader *reader)
{
    uint64_t size = scanner_file_size(&reader->scanner);
    double scanned =
        reader->scanner.offset < size ? (double)reader->scanner.offset / (double)size : 1;
    if (reader->sorted_in == 0)
        return scanned;
    return (scanned + (double)reader->sorted_out / (double)reader->sorted_in) / 2;
}

static void count_lost_chunks(struct reader *reader, uint64_t count)
{
    reader->lost_chunks += count;
    uint64_t more = count * LOST_IDS_PER_CHUNK;
    if (more > MAX_LOST_IDS - reader->lost_ids_allowed)
        more = MAX_LOST_IDS - reader->lost_ids_allowed;
    reader->lost_ids_allowed += more;
    reader->decoder.lost_id_allowance += more;
}

static bool begin_chunk(struct reader *reader, skopa_error *error)
{
    const struct chunk_header *header = &reader->scanner.header;
    if (header->sequence < reader->next_sequence) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s holds more than one capture", reader->path);
        return skopa_advise(error, "Captures cannot be joined end to end. Read each by itself.");
    }
    count_lost_chunks(reader, header->sequence - reader->next_sequence);
    reader->next_sequence = (uint64_t)header->sequence + 1;
    reader->chunks++;
    reader->has_end = header->kind == CHUNK_END;
    if (header->last_time > reader->last_time)
        reader->last_time = header->last_time;
    decoder_begin(&reader->decoder, reader->scanner.content.data, reader->scanner.content.size);
    /* The chunk may have set the run's own `selection`. */
    return !reader->sieve || sieve_mark(reader->sieve, &reader->catalog) ||
           skopa_fail_memory(error);
}

static bool mark_incomplete(struct reader *reader, const char *what, const char *remedy)
{
    return catalog_set_fact(&reader->catalog, "complete", "0") &&
           catalog_add_notice(&reader->catalog, &(skopa_notice){"", what, remedy, ""});
}

/* Adds to the catalog what the file, now read to its end, turned out to lack. */
static bool conclude(struct reader *reader, skopa_error *error)
{
    reader->scanned = true;
    if (reader->chunks == 0) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is %s", reader->path,
                   reader->scanner.offset ? "not a skopa capture" : "empty");
        return skopa_advise(error, "Name the output folder of a run, or its %s.",
                            CAPTURE_FILE_NAME);
    }
    const skopa_catalog *catalog = &reader->catalog.api;
    char what[160];
    bool good = catalog->find_fact(catalog, "duration_ns") ||
                set_number_fact(reader, "duration_ns", reader->last_time);
    good = good && (!reader->sieve || sieve_conclude(reader->sieve, &reader->catalog));
    if (good && reader->lost_chunks > 0) {
        (void)snprintf(what, sizeof what,
                       "the capture is damaged: %" PRIu64 " of its %" PRIu64
                       " chunks cannot be read",
                       reader->lost_chunks, reader->next_sequence);
        good =
            mark_incomplete(reader, what,
                            "Their records are left out, and names that they held read " LOST_TEXT
                            ". If this is a copy, copy it again.");
    }
    if (good && !reader->has_end) {
        (void)snprintf(what, sizeof what, "the capture is incomplete: it stops after %.1f s",
                       (double)reader->last_time / 1e9);
        good = mark_incomplete(reader, what,
                               "skopa was killed, could not write, or is still recording. "
                               "All that it had written is here.");
    }
    return good || skopa_fail_memory(error);
}

static skopa_record *spare_record(struct reader *reader)
{
    return (skopa_record *)((uint64_t *)reader->words + reader->words_used);
}

static bool batch_has_room(const struct reader *reader)
{
    return reader->count < BATCH_RECORDS && reader->words_used + MAX_RECORD_WORDS <= BATCH_WORDS;
}

static void keep_spare_record(struct reader *reader)
{
    const skopa_record *record = spare_record(reader);
    reader->records[reader->count++] = record;
    reader->words_used += record->size / sizeof(uint64_t);
}

static const skopa_schema *next_interval(struct reader *reader, skopa_record *record)
{
    const struct history *selected = &reader->sieve->choice.selected;
    if (reader->intervals_added == selected->spans.count)
        return NULL;
    const struct span *span = &selected->spans.items[reader->intervals_added++];
    const skopa_schema *schema = reader->catalog.schemas.items[reader->selection_schema - 1];
    *record = (skopa_record){(uint16_t)skopa_record_size(schema->field_count),
                             reader->selection_schema, 0, span->from};
    skopa_value *values = (skopa_value *)(void *)(record + 1);
    for (uint32_t i = 0; i < schema->field_count; i++)
        values[i] = schema_missing_value(&schema->fields[i]);
    values[SKOPA_SELECTION_DURATION].u = span->to - span->from;
    return schema;
}

/* The next record that the filter keeps: of the current chunk, or after the last of its own. */
static const skopa_schema *next_record(struct reader *reader, skopa_record *record)
{
    if (reader->selection_schema)
        return next_interval(reader, record);
    const skopa_schema *schema;
    do
        schema = decoder_next(&reader->decoder, record);
    while (schema && reader->sieve && !sieve_keeps(reader->sieve, &reader->catalog.api, record));
    return schema;
}

static bool has_intervals_left(const struct reader *reader)
{
    return reader->sieve && reader->intervals_added < reader->sieve->choice.selected.spans.count;
}

/* Decodes records of the current chunk into the batch or the sorter, until either end is met. */
static bool decode_records(struct reader *reader, skopa_error *error)
{
    while (batch_has_room(reader)) {
        skopa_record *record = spare_record(reader);
        const skopa_schema *schema = next_record(reader, record);
        if (!schema)
            break;
        if (!in_window(&reader->options, schema, record))
            continue;
        if (!(reader->options.sorted_shapes & SKOPA_SHAPE_BIT(schema->shape)))
            keep_spare_record(reader);
        else if (sorter_add(reader->sorter, record, duration_of(schema, record), error))
            reader->sorted_in++;
        else
            return false;
    }
    if (reader->decoder.fault == DECODER_OUT_OF_MEMORY)
        return skopa_fail_memory(error);
    if (reader->decoder.fault == DECODER_MALFORMED) {
        count_lost_chunks(reader, 1);
        decoder_begin(&reader->decoder, "", 0);
    }
    return true;
}

static bool take_sorted_records(struct reader *reader, skopa_error *error)
{
    while (reader->sorter && batch_has_room(reader)) {
        const skopa_record *record;
        if (!sorter_next(reader->sorter, &record, error))
            return false;
        if (!record)
            break;
        memcpy(spare_record(reader), record, record->size);
        keep_spare_record(reader);
        reader->sorted_out++;
    }
    return true;
}

/* Fills the batch from the file, or finds that the file has no more for now or for good. */
static bool read_file(struct reader *reader, skopa_error *error)
{
    while (decode_records(reader, error)) {
        if (reader->count > 0)
            return true;
        bool at_end = reader->end_offset && reader->scanner.offset >= reader->end_offset;
        enum scan_result result = at_end ? SCAN_NO_MORE : scanner_next(&reader->scanner, error);
        if (result == SCAN_NO_MORE && has_intervals_left(reader)) {
            reader->selection_schema =
                catalog_add_schema(&reader->catalog, skopa_schema_selection());
            if (!reader->selection_schema)
                return skopa_fail_memory(error);
            continue;
        }
        if (result == SCAN_NO_MORE)
            return reader->scanner.growing || conclude(reader, error);
        if (result == SCAN_FAILED || !begin_chunk(reader, error))
            return false;
    }
    return false;
}

enum read_result reader_next(struct reader *reader, skopa_batch *batch, skopa_error *error)
{
    reader->count = 0;
    reader->words_used = 0;
    if ((!reader->scanned && !read_file(reader, error)) ||
        (reader->scanned && !take_sorted_records(reader, error)))
        return READ_FAILED;
    *batch = (skopa_batch){sizeof *batch, reader->count, reader->records};
    if (reader->count > 0)
        return READ_BATCH;
    return reader->scanned ? READ_END : READ_WAITING;
}

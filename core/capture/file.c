/* Joins the scanner, the decoder and the sieve, and says what a capture lacks. */
#include "capture/file.h"

#include "base/schema.h"
#include "capture/copies.h"
#include "capture/sieve.h"

#include <skopa/schemas.h>

#include <inttypes.h>

/* How many ids lost chunks may have defined. It keeps what they cost in proportion to the file. */
#define LOST_IDS_AT_LEAST CHUNK_TARGET_SIZE
#define LOST_IDS_PER_BYTE 4

struct capture_file {
    char *path;
    struct read_options options;
    uint64_t start;
    struct catalog catalog;
    struct scanner scanner;
    bool is_chunk_waiting; /* the scanner's, while the copies of lost ones are read */
    struct copies copies;
    struct decoder decoder;
    struct sieve *sieve; /* its own, that of the file which it repeats, or NULL */
    struct sieve own_sieve;
    skopa_schema_id selection_schema; /* at the file's end, if the sieve has intervals to add */
    size_t intervals_added;
    skopa_error unfitness;

    uint64_t chunks;
    uint64_t sound_end; /* of the last chunk that was taken */
    uint64_t next_sequence;
    uint64_t lost_chunks;
    uint64_t lost_ids_allowed;
    uint64_t last_time;
    size_t damage_notices;
    bool has_end;
    bool is_concluded;
};

/* The options' filter is left to the caller. */
static struct capture_file *open_file(const char *path, const struct read_options *options,
                                      struct file_place place, skopa_error *error)
{
    struct capture_file *file = calloc(1, sizeof *file);
    if (!file) {
        skopa_fail_memory(error);
        return NULL;
    }
    file->options = *options;
    file->start = place.start;
    file->decoder.catalog = &file->catalog;
    file->scanner.descriptor = -1;
    file->path = strdup(path);
    bool good = file->path && catalog_init(&file->catalog) &&
                        catalog_set_window(&file->catalog, options->from, options->to)
                    ? scanner_open(&file->scanner, file->path, error)
                    : skopa_fail_memory(error);
    if (!good) {
        capture_file_close(file);
        return NULL;
    }
    file->scanner.growing = options->follow;
    file->scanner.end = place.end_offset;
    return file;
}

struct file_place capture_file_place(const struct capture_file *file)
{
    return (struct file_place){file->start, file->sound_end};
}

static bool in_window(const struct read_options *options, const skopa_schema *schema,
                      const skopa_record *record)
{
    if (schema->shape == SKOPA_SHAPE_METADATA)
        return true;
    if (options->to && record->time >= options->to)
        return false;
    return record->time >= options->from ||
           schema_duration(schema, record) > options->from - record->time;
}

/* Reads all of the file for the sieve: first for its choice, and then for its links. Returns that
 * reading, at its end. */
static struct capture_file *read_ahead(struct capture_file *file, bool for_links,
                                       skopa_error *error)
{
    struct sieve *sieve = &file->own_sieve;
    struct capture_file *scout =
        open_file(file->path, &(struct read_options){0},
                  (struct file_place){file->start, file->scanner.end}, error);
    if (!scout)
        return NULL;
    const skopa_catalog *catalog = &scout->catalog.api;
    union any_record spare;
    enum read_result result = READ_FAILED;
    bool good = true;
    while (good && (result = capture_file_next(scout, &spare.record, error)) == READ_BATCH) {
        const skopa_record *record = &spare.record;
        const skopa_schema *schema = catalog->schema(catalog, record->schema);
        good = (for_links
                    ? sieve_link(sieve, catalog, record, in_window(&file->options, schema, record))
                    : choice_survey(&sieve->choice, catalog, record)) ||
               skopa_fail_memory(error);
    }
    file->scanner.end = scout->sound_end;
    if (good && result == READ_END)
        return scout;
    capture_file_close(scout);
    return NULL;
}

static bool find_links(struct capture_file *file, skopa_error *error)
{
    struct capture_file *scout = read_ahead(file, true, error);
    bool good = scout != NULL;
    capture_file_close(scout);
    return good;
}

/* Closes the file if it fails. */
static struct capture_file *use_sieve(struct capture_file *file, struct sieve *sieve,
                                      skopa_error *error)
{
    file->sieve = sieve;
    if (!sieve || sieve_mark(sieve, &file->catalog))
        return file;
    capture_file_close(file);
    skopa_fail_memory(error);
    return NULL;
}

struct capture_file *capture_file_open(const char *path, const struct read_options *options,
                                       struct file_place place, skopa_error *error)
{
    struct capture_file *file = open_file(path, options, place, error);
    if (!file || !read_filter_is_set(&options->filter))
        return file;
    struct sieve *sieve = &file->own_sieve;
    sieve->choice.filter = options->filter;
    sieve->choice.start = place.start;
    struct capture_file *scout = read_ahead(file, false, error);
    bool good = scout && choice_settle(&sieve->choice, &scout->catalog.api, error);
    if (scout && !good && options->filter.is_lenient && error->code == SKOPA_ERROR_NOT_FOUND) {
        scout->unfitness = *error;
        capture_file_close(file);
        return scout;
    }
    good = good && (sieve_prepare(sieve, &scout->catalog.api) || skopa_fail_memory(error));
    capture_file_close(scout);
    if (good && (!sieve_needs_links(sieve) || find_links(file, error)))
        return use_sieve(file, sieve, error);
    capture_file_close(file);
    return NULL;
}

struct capture_file *capture_file_reopen(const struct capture_file *first, skopa_error *error)
{
    struct read_options options = first->options;
    options.follow = false;
    struct capture_file *file = open_file(first->path, &options, capture_file_place(first), error);
    return file ? use_sieve(file, first->sieve, error) : NULL;
}

struct capture_file *capture_file_open_beside(const struct capture_file *first, skopa_error *error)
{
    if (first->sieve || first->options.follow)
        return NULL;
    struct capture_file *file = open_file(
        first->path, &first->options, (struct file_place){first->start, first->scanner.end}, error);
    if (file)
        file->catalog.drops_strings = true;
    return file;
}

void capture_file_close(struct capture_file *file)
{
    if (!file)
        return;
    sieve_free(&file->own_sieve);
    decoder_free(&file->decoder);
    copies_free(&file->copies);
    scanner_close(&file->scanner);
    catalog_free(&file->catalog);
    free(file->path);
    free(file);
}

const struct catalog *capture_file_catalog(const struct capture_file *file)
{
    return &file->catalog;
}

struct pattern_marks capture_file_misfits(const struct capture_file *file)
{
    return file->own_sieve.choice.misfits;
}

const skopa_error *capture_file_unfitness(const struct capture_file *file)
{
    return file->unfitness.code ? &file->unfitness : NULL;
}

size_t capture_file_damage_notices(const struct capture_file *file)
{
    return file->damage_notices;
}

void capture_file_stop_following(struct capture_file *file)
{
    file->scanner.growing = false;
}

double capture_file_progress(const struct capture_file *file)
{
    uint64_t size = scanner_file_size(&file->scanner);
    return file->scanner.offset < size ? (double)file->scanner.offset / (double)size : 1;
}

static void count_lost_chunks(struct capture_file *file, uint64_t count)
{
    file->lost_chunks += count;
    uint64_t allowed = LOST_IDS_AT_LEAST + LOST_IDS_PER_BYTE * file->scanner.offset;
    file->decoder.lost_id_allowance += allowed - file->lost_ids_allowed;
    file->lost_ids_allowed = allowed;
}

static enum scan_result take_chunk(struct capture_file *file, skopa_error *error)
{
    enum scan_result result = scanner_next(&file->scanner, error);
    if (result != SCAN_CHUNK)
        return result;
    const struct chunk_header *header = &file->scanner.header;
    if (header->sequence < file->next_sequence) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s holds more than one capture", file->path);
        skopa_advise(error, "Captures cannot be joined end to end. Read each by itself.");
        return SCAN_FAILED;
    }
    if (header->sequence > file->next_sequence)
        count_lost_chunks(file, header->sequence - file->next_sequence);
    file->sound_end = file->scanner.offset;
    file->chunks++;
    file->is_chunk_waiting = true;
    return SCAN_CHUNK;
}

static void begin_chunk(struct capture_file *file)
{
    const struct chunk_header *header = &file->scanner.header;
    file->is_chunk_waiting = false;
    file->next_sequence = header->sequence;
    if (!chunk_is_numbered(header))
        return;
    file->next_sequence++;
    file->has_end = header->kind == CHUNK_END;
    if (header->last_time > file->last_time)
        file->last_time = header->last_time;
    decoder_begin(&file->decoder, file->scanner.content.data, file->scanner.content.size);
}

/* Turns the decoder to the copy of a chunk that is lost, or else to the chunk that waits. */
static bool begin_content(struct capture_file *file, skopa_error *error)
{
    struct cursor copy;
    enum scan_result result =
        file->next_sequence < file->scanner.header.sequence
            ? copies_find(&file->copies, &file->scanner, &file->next_sequence, &copy, error)
            : SCAN_NO_MORE;
    if (result == SCAN_FAILED)
        return false;
    if (result == SCAN_CHUNK) {
        file->next_sequence++;
        decoder_begin(&file->decoder, copy.at, (size_t)(copy.end - copy.at));
    } else {
        begin_chunk(file);
    }
    /* The content may have set the run's own `selection`. */
    return !file->sieve || sieve_mark(file->sieve, &file->catalog) || skopa_fail_memory(error);
}

static bool mark_incomplete(struct capture_file *file, const char *what, const char *remedy)
{
    if (!catalog_add_notice(&file->catalog, &(skopa_notice){"", what, remedy, ""}))
        return false;
    file->damage_notices++;
    return catalog_set_fact(&file->catalog, "complete", "0");
}

/* A kill seldom tears a chunk, so bytes that cannot be read point to a bad copy as well. */
static bool mark_endless(struct capture_file *file)
{
    char what[160];
    int length = snprintf(what, sizeof what, "the capture is incomplete: it stops after %.1f s",
                          (double)file->last_time / 1e9);
    if (file->scanner.trailing_bytes == 0)
        return mark_incomplete(file, what,
                               "skopa was killed, could not write, or is still recording. "
                               "All that it had written is here.");
    (void)snprintf(what + length, sizeof what - (size_t)length,
                   ", and its last %" PRIu64 " bytes cannot be read", file->scanner.trailing_bytes);
    return mark_incomplete(file, what,
                           "If this is a copy, copy it again. Otherwise skopa was killed, could "
                           "not write, or is still recording.");
}

static bool mark_damaged(struct capture_file *file)
{
    char what[160];
    (void)snprintf(what, sizeof what,
                   "the capture is damaged: %" PRIu64 " of its %" PRIu64 " chunks cannot be read",
                   file->lost_chunks, file->next_sequence);
    bool lacks_names = file->decoder.lost_id_allowance < file->lost_ids_allowed;
    return catalog_set_number_fact(&file->catalog, "lost_chunks", file->lost_chunks) &&
           mark_incomplete(file, what,
                           lacks_names
                               ? "Their records are left out, and names that they held "
                                 "read " LOST_TEXT ". If this is a copy, copy it again."
                               : "Their records are left out. If this is a copy, copy it again.");
}

/* For a file with no sound chunk. */
static bool refuse(const struct capture_file *file, skopa_error *error)
{
    if (file->scanner.starts_as_capture) {
        skopa_fail(error, SKOPA_ERROR_INVALID,
                   "%s is cut short or damaged: none of its chunks can be read", file->path);
        return skopa_advise(error, "If this is a copy, copy it again.");
    }
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s is %s", file->path,
               file->scanner.offset ? "not a skopa capture" : "empty");
    return skopa_advise(error, "Name the output folder of a run, or its %s.", CAPTURE_FILE_NAME);
}

/* Adds to the catalog what the file, now read to its end, turned out to lack. */
static bool conclude(struct capture_file *file, skopa_error *error)
{
    file->is_concluded = true;
    if (file->chunks == 0)
        return refuse(file, error);
    const skopa_catalog *catalog = &file->catalog.api;
    bool good = catalog->find_fact(catalog, "duration_ns") ||
                catalog_set_number_fact(&file->catalog, "duration_ns", file->last_time);
    good = good && (!file->sieve || sieve_conclude(file->sieve, &file->catalog));
    good = good && (file->lost_chunks == 0 || mark_damaged(file));
    good = good && (file->has_end || mark_endless(file));
    return good || skopa_fail_memory(error);
}

static bool begin_intervals(struct capture_file *file, skopa_error *error)
{
    struct catalog *catalog = &file->catalog;
    const skopa_schema *schema = skopa_schema_selection();
    skopa_schema_id id = catalog_find_schema(catalog, schema->name);
    if (id ? !schema_is_compatible(catalog->schemas.items[id - 1], schema)
           : catalog->schemas.count == SKOPA_MAX_SCHEMAS) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "the schemas of %s leave no room for '%s'",
                   file->path, schema->name);
        return skopa_advise(error, "Choose with --from and --to instead of --region.");
    }
    file->selection_schema = id ? id : catalog_add_schema(catalog, schema);
    return file->selection_schema || skopa_fail_memory(error);
}

static const skopa_schema *next_interval(struct capture_file *file, skopa_record *record)
{
    const struct history *selected = &file->sieve->choice.selected;
    if (file->intervals_added == selected->spans.count)
        return NULL;
    const struct span *span = &selected->spans.items[file->intervals_added++];
    const skopa_schema *schema = file->catalog.schemas.items[file->selection_schema - 1];
    *record = (skopa_record){(uint16_t)skopa_record_size(schema->field_count),
                             file->selection_schema, 0, span->from};
    skopa_value *values = (skopa_value *)(void *)(record + 1);
    for (uint32_t i = 0; i < schema->field_count; i++)
        values[i] = schema_missing_value(&schema->fields[i]);
    values[SKOPA_SELECTION_DURATION].u = span->to - span->from;
    return schema;
}

/* The next record that the filter keeps: of the current chunk, or after the last of its own. */
static const skopa_schema *next_record(struct capture_file *file, skopa_record *record)
{
    if (file->selection_schema)
        return next_interval(file, record);
    const skopa_schema *schema;
    while ((schema = decoder_next(&file->decoder, record))) {
        record->time += file->start;
        if (!file->sieve || sieve_keeps(file->sieve, &file->catalog.api, record))
            break;
    }
    return schema;
}

static bool has_intervals_left(const struct capture_file *file)
{
    return file->sieve && file->intervals_added < file->sieve->choice.selected.spans.count;
}

/* Once a chunk's records are used up: finds more, or that there are none for now or for good. */
static enum read_result move_on(struct capture_file *file, skopa_error *error)
{
    if (file->decoder.fault == DECODER_OUT_OF_MEMORY) {
        skopa_fail_memory(error);
        return READ_FAILED;
    }
    if (file->decoder.fault == DECODER_MALFORMED) {
        count_lost_chunks(file, 1);
        decoder_begin(&file->decoder, "", 0);
    }
    enum scan_result result = file->is_chunk_waiting ? SCAN_CHUNK : take_chunk(file, error);
    if (result != SCAN_NO_MORE)
        return result == SCAN_CHUNK && begin_content(file, error) ? READ_BATCH : READ_FAILED;
    if (has_intervals_left(file))
        return begin_intervals(file, error) ? READ_BATCH : READ_FAILED;
    if (file->scanner.growing)
        return READ_WAITING;
    return conclude(file, error) ? READ_END : READ_FAILED;
}

enum read_result capture_file_next(struct capture_file *file, skopa_record *record,
                                   skopa_error *error)
{
    enum read_result result = file->is_concluded ? READ_END : READ_BATCH;
    while (result == READ_BATCH) {
        const skopa_schema *schema = next_record(file, record);
        if (!schema)
            result = move_on(file, error);
        else if (in_window(&file->options, schema, record))
            break;
    }
    return result;
}

bool capture_file_begin(struct capture_file *file, skopa_error *error)
{
    return move_on(file, error) != READ_FAILED;
}

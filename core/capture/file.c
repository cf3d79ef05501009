/* Passes a capture's records through the window and the sieve. */
#include "capture/file.h"

#include "base/schema.h"
#include "capture/sieve.h"
#include "capture/succession.h"

#include <skopa/schemas.h>

struct capture_file {
    char *path;
    struct read_options options;
    uint64_t start;
    struct catalog catalog;
    struct succession chunks;
    struct sieve *sieve; /* its own, that of the file which it repeats, or NULL */
    struct sieve own_sieve;
    skopa_schema_id selection_schema; /* at the file's end, if the sieve has intervals to add */
    size_t intervals_added;
    skopa_error unfitness;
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
    file->chunks.decoder.catalog = &file->catalog;
    file->chunks.scanner.descriptor = -1;
    file->path = strdup(path);
    bool good = file->path && catalog_init(&file->catalog) &&
                        catalog_set_window(&file->catalog, options->from, options->to)
                    ? scanner_open(&file->chunks.scanner, file->path, error)
                    : skopa_fail_memory(error);
    if (!good) {
        capture_file_close(file);
        return NULL;
    }
    file->chunks.scanner.growing = options->follow;
    file->chunks.scanner.end = place.end_offset;
    return file;
}

struct file_place capture_file_place(const struct capture_file *file)
{
    return (struct file_place){file->start, file->chunks.sound_end};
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
                  (struct file_place){file->start, file->chunks.scanner.end}, error);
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
    file->chunks.scanner.end = scout->chunks.sound_end;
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

static void blame_damage(skopa_error *error)
{
    const skopa_error unfitness = *error;
    skopa_advise(error, "The capture is incomplete, and may have lost it. %s", unfitness.remedy);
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
    bool is_unfit = scout && !good && error->code == SKOPA_ERROR_NOT_FOUND;
    if (is_unfit && scout->chunks.damage_notices > 0)
        blame_damage(error);
    if (is_unfit && options->filter.is_lenient) {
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
    struct capture_file *file =
        open_file(first->path, &first->options,
                  (struct file_place){first->start, first->chunks.scanner.end}, error);
    if (file)
        file->catalog.drops_strings = true;
    return file;
}

void capture_file_close(struct capture_file *file)
{
    if (!file)
        return;
    sieve_free(&file->own_sieve);
    succession_free(&file->chunks);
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
    return file->chunks.damage_notices;
}

void capture_file_stop_following(struct capture_file *file)
{
    file->chunks.scanner.growing = false;
}

double capture_file_progress(const struct capture_file *file)
{
    uint64_t size = scanner_file_size(&file->chunks.scanner);
    return file->chunks.scanner.offset < size ? (double)file->chunks.scanner.offset / (double)size
                                              : 1;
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
    while ((schema = decoder_next(&file->chunks.decoder, record))) {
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

static bool conclude(struct capture_file *file, skopa_error *error)
{
    file->is_concluded = true;
    if (file->sieve && !sieve_conclude(file->sieve, &file->catalog))
        return skopa_fail_memory(error);
    return succession_conclude(&file->chunks, error);
}

/* Once a chunk's records are used up: finds more, or that there are none for now or for good. */
static enum read_result move_on(struct capture_file *file, skopa_error *error)
{
    enum scan_result result = succession_advance(&file->chunks, error);
    if (result == SCAN_FAILED)
        return READ_FAILED;
    /* A chunk may set the run's own `selection`. */
    if (result == SCAN_CHUNK)
        return !file->sieve || sieve_mark(file->sieve, &file->catalog) || skopa_fail_memory(error)
                   ? READ_BATCH
                   : READ_FAILED;
    if (has_intervals_left(file))
        return begin_intervals(file, error) ? READ_BATCH : READ_FAILED;
    if (file->chunks.scanner.growing)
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

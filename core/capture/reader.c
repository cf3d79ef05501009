/* Makes batches of the records of a file or a job, and holds back those that are to be sorted. */
#include "capture/reader.h"

#include "base/schema.h"
#include "capture/file.h"
#include "capture/format.h"
#include "capture/sorter.h"
#include "job/job.h"
#include "job/members.h"

#include <sys/stat.h>

#define BATCH_RECORDS 2048
#define BATCH_WORDS 16384

struct reader {
    struct capture_file *file; /* one of these two */
    struct job *job;
    const skopa_catalog *catalog;
    bool is_drained; /* only sorted records are left */

    uint32_t sorted_shapes;
    struct sorter *sorter;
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
    if (stat(run, &status) == 0 && S_ISDIR(status.st_mode) && !members_are_in(run))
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

/* Takes the file or the job. With neither, the error is set already. */
static struct reader *wrap(struct capture_file *file, struct job *job, uint32_t sorted_shapes,
                           const char *sort_folder, skopa_error *error)
{
    if (!file && !job)
        return NULL;
    struct reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->file = file;
        reader->job = job;
        reader->catalog = file ? &capture_file_catalog(file)->api : job_catalog(job);
        reader->sorted_shapes = sorted_shapes;
        reader->sorter = sorted_shapes ? sorter_create(SORTER_MEMORY, sort_folder) : NULL;
        reader->words = malloc(BATCH_WORDS * sizeof(uint64_t));
        if (reader->words && (reader->sorter || !sorted_shapes))
            return reader;
        reader_close(reader);
    } else {
        capture_file_close(file);
        job_close(job);
    }
    skopa_fail_memory(error);
    return NULL;
}

struct reader *reader_open(const char *path, const struct read_options *options, skopa_error *error)
{
    struct capture_file *file = NULL;
    struct job *job = NULL;
    if (members_are_in(path)) {
        job = job_open(path, options, error);
    } else if (!options->ranks) {
        file = capture_file_open(path, options, (struct file_place){0}, error);
    } else {
        skopa_fail(error, SKOPA_ERROR_INVALID, "--ranks chooses from a job, and %s is one run",
                   path);
        skopa_advise(error, "Leave it out, or name the folder that holds " RANK_FOLDER_PREFIX
                            "0 and the others.");
    }
    return wrap(file, job, options->sorted_shapes, options->sort_folder, error);
}

struct reader *reader_reopen(const struct reader *first, skopa_error *error)
{
    return wrap(first->file ? capture_file_reopen(first->file, error) : NULL,
                first->job ? job_reopen(first->job, error) : NULL, 0, NULL, error);
}

struct reader *reader_open_beside(const struct reader *first)
{
    skopa_error ignored;
    return wrap(first->file ? capture_file_open_beside(first->file, &ignored) : NULL, NULL, 0, NULL,
                &ignored);
}

uint64_t reader_extent(const struct reader *reader)
{
    return reader->file ? capture_file_place(reader->file).end_offset : 0;
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    sorter_destroy(reader->sorter);
    capture_file_close(reader->file);
    job_close(reader->job);
    free(reader->words);
    free(reader);
}

const skopa_catalog *reader_catalog(const struct reader *reader)
{
    return reader->catalog;
}

bool reader_begin(struct reader *reader, skopa_error *error)
{
    return !reader->file || capture_file_begin(reader->file, error);
}

void reader_stop_following(struct reader *reader)
{
    if (reader->file)
        capture_file_stop_following(reader->file);
}

double reader_progress(const struct reader *reader)
{
    double read = reader->file ? capture_file_progress(reader->file) : job_progress(reader->job);
    if (reader->sorted_in == 0)
        return read;
    return (read + (double)reader->sorted_out / (double)reader->sorted_in) / 2;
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

static bool place_spare_record(struct reader *reader, skopa_error *error)
{
    const skopa_record *record = spare_record(reader);
    const skopa_schema *schema =
        reader->sorter ? reader->catalog->schema(reader->catalog, record->schema) : NULL;
    if (!schema || !(reader->sorted_shapes & SKOPA_SHAPE_BIT(schema->shape))) {
        keep_spare_record(reader);
        return true;
    }
    reader->sorted_in++;
    return sorter_add(reader->sorter, record, schema_duration(schema, record), error);
}

static bool take_written_records(struct reader *reader, skopa_error *error)
{
    enum read_result result = READ_BATCH;
    while (result == READ_BATCH && batch_has_room(reader)) {
        result = reader->file ? capture_file_next(reader->file, spare_record(reader), error)
                              : job_next(reader->job, spare_record(reader), error);
        if (result == READ_BATCH && !place_spare_record(reader, error))
            return false;
    }
    reader->is_drained = result == READ_END;
    return result != READ_FAILED;
}

static bool take_sorted_records(struct reader *reader, skopa_error *error)
{
    if (!reader->sorter || reader->count == BATCH_RECORDS)
        return true;
    uint32_t count = BATCH_RECORDS - reader->count;
    if (!sorter_take(reader->sorter, reader->records + reader->count, &count, error))
        return false;
    reader->count += count;
    reader->sorted_out += count;
    return true;
}

enum read_result reader_next(struct reader *reader, skopa_batch *batch, skopa_error *error)
{
    reader->count = 0;
    reader->words_used = 0;
    if ((!reader->is_drained && !take_written_records(reader, error)) ||
        (reader->is_drained && !take_sorted_records(reader, error)))
        return READ_FAILED;
    *batch = (skopa_batch){sizeof *batch, reader->count, reader->records};
    if (reader->count > 0)
        return READ_BATCH;
    return reader->is_drained ? READ_END : READ_WAITING;
}

bool reader_read_all(struct reader *reader,
                     bool (*consume)(void *context, const skopa_batch *batch, skopa_error *error),
                     void *context, skopa_error *error)
{
    skopa_batch batch;
    enum read_result result;
    do
        result = reader_next(reader, &batch, error);
    while (result == READ_BATCH && consume(context, &batch, error));
    return result == READ_END;
}

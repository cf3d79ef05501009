/* Reads one capture file, record by record and as written. capture/reader.h says what it gives. */
#ifndef CAPTURE_FILE_H
#define CAPTURE_FILE_H

#include "capture/catalog.h"
#include "capture/read_options.h"

#include <skopa/error.h>

#define MAX_RECORD_WORDS (2 + SKOPA_MAX_FIELDS)

union any_record {
    skopa_record record;
    uint64_t words[MAX_RECORD_WORDS];
};

/* All zero is the whole file, at its own times. */
struct file_place {
    uint64_t start;      /* is added to each record's time, before the options judge it */
    uint64_t end_offset; /* or 0 for the file's end */
};

struct capture_file;

/* Sorting and ranks are the caller's part of the options. */
struct capture_file *capture_file_open(const char *path, const struct read_options *options,
                                       struct file_place place, skopa_error *error);
/* As reader_reopen. */
struct capture_file *capture_file_reopen(const struct capture_file *first, skopa_error *error);
/* As reader_open_beside. The error is set only after a failure. */
struct capture_file *capture_file_open_beside(const struct capture_file *first, skopa_error *error);
void capture_file_close(struct capture_file *file);

/* Reads the first chunk's definitions, which have the facts of the run's start. */
bool capture_file_begin(struct capture_file *file, skopa_error *error);

/* READ_BATCH stands for one record, for which there must be room for MAX_RECORD_WORDS. */
enum read_result capture_file_next(struct capture_file *file, skopa_record *record,
                                   skopa_error *error);

const struct catalog *capture_file_catalog(const struct capture_file *file);

/* With which another reading gives just what this one has given. */
struct file_place capture_file_place(const struct capture_file *file);

struct pattern_marks capture_file_misfits(const struct capture_file *file);

/* Why a lenient filter fits nothing at all, or NULL. Such a file gives no records, and its catalog
 * is final from the start. */
const skopa_error *capture_file_unfitness(const struct capture_file *file);

/* How many of the catalog's notices, its last, say that the file is damaged or has no end. */
size_t capture_file_damage_notices(const struct capture_file *file);

void capture_file_stop_following(struct capture_file *file);
double capture_file_progress(const struct capture_file *file);

#endif

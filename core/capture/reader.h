/* Reads a capture as a catalog and batches of records, in bounded memory apart from the catalog.
 *
 * It gives all that is intact. Once it has returned READ_END, the fact `complete` is 0 if the
 * capture has no end or is damaged, and a notice says which. With a window, the facts
 * `window_from_ns` and `window_to_ns` are set from the start, and with a filter those of
 * capture/sieve.h.
 *
 * A job's folder reads as one capture: see <skopa/catalog.h>, and job/facts.h for its facts. */
#ifndef CAPTURE_READER_H
#define CAPTURE_READER_H

#include "capture/read_options.h"

#include <skopa/catalog.h>
#include <skopa/error.h>

struct reader;

/* The capture that `run` names, being one or an output folder; or `run` itself if it is a job's
 * folder. free() it. */
char *reader_locate(const char *run, skopa_error *error);

struct reader *reader_open(const char *path, const struct read_options *options,
                           skopa_error *error);
/* Once `first` has returned READ_END: another reader of the same records, unsorted, with the same
 * ids, even if the file has grown since. Close it before `first`. */
struct reader *reader_reopen(const struct reader *first, skopa_error *error);
/* While `first` is still reading: one that shares nothing with it. The two give the same records if
 * they end with one extent. Its catalog's strings are all empty. NULL for a job, with a filter,
 * when following, or after a failure. */
struct reader *reader_open_beside(const struct reader *first);
void reader_close(struct reader *reader);

const skopa_catalog *reader_catalog(const struct reader *reader);

/* Before the first batch: brings the facts of the run's start into the catalog. */
bool reader_begin(struct reader *reader, skopa_error *error);

/* The batch is valid until the next call. */
enum read_result reader_next(struct reader *reader, skopa_batch *batch, skopa_error *error);

/* Gives all the batches to `consume`. Not when following. */
bool reader_read_all(struct reader *reader,
                     bool (*consume)(void *context, const skopa_batch *batch, skopa_error *error),
                     void *context, skopa_error *error);

/* How many bytes of its file it has taken; 0 for a job. */
uint64_t reader_extent(const struct reader *reader);

/* Nothing more will be written: the reader ends at the file's end. */
void reader_stop_following(struct reader *reader);

/* How much of the work is done, from 0 to 1. */
double reader_progress(const struct reader *reader);

#endif

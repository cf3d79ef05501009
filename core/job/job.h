/* Reads the captures in a job's folder as one, rank by rank.
 *
 *   roster: who is there, and when each began
 *   feed:   threads that decode the next ranks ahead
 *   merge:  gives their ids those of one catalog
 *
 * Memory grows with the distinct stacks and with the tracks, and not with the records. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "capture/read_options.h"

#include <skopa/catalog.h>
#include <skopa/error.h>

struct job;

/* Fails if no chosen rank can be read, or if a filter fits nothing in any. */
struct job *job_open(const char *folder, const struct read_options *options, skopa_error *error);
/* As reader_reopen. The two share a catalog. */
struct job *job_reopen(const struct job *first, skopa_error *error);
void job_close(struct job *job);

const skopa_catalog *job_catalog(const struct job *job);

/* As capture_file_next. */
enum read_result job_next(struct job *job, skopa_record *record, skopa_error *error);

double job_progress(const struct job *job);

#endif

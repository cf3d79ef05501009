/* The facts of a job, made from those of its ranks. docs/clusters/mpi.md gives the rules. */
#ifndef JOB_FACTS_H
#define JOB_FACTS_H

#include "capture/catalog.h"

/* False, with `number` untouched, unless the text is there and is a whole number. */
bool job_facts_parse(const char *text, uint64_t *number);

/* Sets those that hold from the start, once the first rank has begun. Here and below, failure means
 * out of memory. */
bool job_facts_begin(struct catalog *catalog);

/* Sets the rest, once no rank is pending. */
bool job_facts_end(struct catalog *catalog);

#endif

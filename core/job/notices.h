/* What a job's ranks have to say, said once for all that say it. */
#ifndef JOB_NOTICES_H
#define JOB_NOTICES_H

#include "capture/catalog.h"
#include "job/rank_set.h"

/* All zero is empty. Here and below, failure means out of memory. */
struct job_notices {
    skopa_map kinds;  /* a notice without its digits, to those who have it */
    rank_set unheard; /* they have notices of more kinds than are kept */
};

/* The ranks come in rising order. */
bool job_notices_add(struct job_notices *notices, uint32_t rank, const skopa_notice *notice);

/* Adds to the catalog which ranks are missing, incomplete or were killed, and then those notices.
 * `strangers` are as in roster_call. */
bool job_notices_publish(const struct job_notices *notices, const rank_set *strangers,
                         const char *folder, struct catalog *catalog);

void job_notices_free(struct job_notices *notices);

#endif

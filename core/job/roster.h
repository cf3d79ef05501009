/* Settles, from the first chunk of each capture, which ranks a job has and where each lies on one
 * time line. */
#ifndef JOB_ROSTER_H
#define JOB_ROSTER_H

#include "capture/catalog.h"
#include "job/rank_set.h"

/* Fills the catalog's ranks, pending or missing, and their first facts. `chosen` is a list of
 * ranks, or NULL for all. `strangers` gets the folders that an earlier, larger launch left. Fails
 * unless some rank is pending. */
bool roster_call(const char *folder, const char *chosen, struct catalog *catalog,
                 rank_set *strangers, skopa_error *error);

/* A rank's problem in a few words, for a capture that failed so. NULL if the fault is this
 * process's own, and would hit every rank. */
const char *roster_problem(int32_t error_code);

#endif

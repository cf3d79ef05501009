/* A job's folder: one folder `rank-N` for each rank that recorded. */
#ifndef JOB_MEMBERS_H
#define JOB_MEMBERS_H

#include "job/rank_set.h"

#define RANK_FOLDER_PREFIX "rank-"

typedef SKOPA_ARRAY(uint32_t) rank_list;

/* Whether `path` is a folder that has a rank's, and no capture of its own. */
bool members_are_in(const char *path);

/* The ranks that have a folder, lowest first. Free the list even when this fails. */
bool members_list(const char *folder, rank_list *ranks, skopa_error *error);

/* Where a rank's capture belongs. free() it. NULL when out of memory. */
char *members_capture(const char *folder, uint32_t rank);

#endif

/* Keeping two runs from mixing in the folder that holds the ranks' folders. The ranks start in any
 * order and cannot ask one another, so each touches only its own folder, and the leading rank all
 * that is no rank's of this job. */
#ifndef LAUNCH_JOB_FOLDER_H
#define LAUNCH_JOB_FOLDER_H

#include "launch/role.h"

/* Fails if the folder holds an earlier job's ranks or, for a rank, an earlier plain run. */
bool job_folder_check(const char *folder, const struct role *role, skopa_error *error);

/* [the leader] Removes those, and what was exported from them. */
bool job_folder_clear(const char *folder, const struct role *role, skopa_error *error);

/* [the leading rank] Notes whose the folder is, so that a later job's ranks stay out. */
bool job_folder_claim(const char *folder, const struct role *role, skopa_error *error);

/* Undoes that, and removes the folder if it is then empty. */
void job_folder_abandon(const char *folder, const struct role *role);

/* Fails, saying that the folder holds an earlier run. */
bool job_folder_refuse(const char *folder, skopa_error *error);

#endif

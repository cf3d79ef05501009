/* Output patterns, and what they draw on from an MPI or Slurm launcher. */
#ifndef CONFIG_PATTERN_H
#define CONFIG_PATTERN_H

#include "config/config.h"

#define PATTERN_DEFAULT "skopa-%n-%t"

/* From the environment; NULL outside a launcher. The job is the scheduler's id, the id of this
 * launch within it, or both with a dot between. */
const char *launcher_rank(void);
const char *launcher_job(void);

/* Whether other ranks may have been launched with this one. */
bool launcher_has_peers(void);

bool pattern_check(const char *pattern, skopa_error *error);

/* Whether a checked pattern has the field %`letter`. */
bool pattern_uses(const char *pattern, char letter);

/* The output folder for a config that has a command. free() it. */
char *pattern_output_folder(const struct config *config, skopa_error *error);

#endif

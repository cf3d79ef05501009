/* Output patterns, and what they draw on from an MPI or Slurm launcher. */
#ifndef CONFIG_PATTERN_H
#define CONFIG_PATTERN_H

#include "config/config.h"

/* From the environment; NULL outside a launcher. */
const char *launcher_rank(void);
const char *launcher_job(void);

/* The output folder for a config that has a command. free() it. */
char *pattern_output_folder(const struct config *config, skopa_error *error);

#endif

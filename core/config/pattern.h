/* Output patterns. */
#ifndef CONFIG_PATTERN_H
#define CONFIG_PATTERN_H

#include "config/config.h"

#define PATTERN_DEFAULT "skopa-%n-%t"

bool pattern_check(const char *pattern, skopa_error *error);

/* Whether a checked pattern has the field %`letter`. */
bool pattern_uses(const char *pattern, char letter);

/* The output folder for a config that has a command. Under a launcher it is the job's, which
 * holds a folder for each rank. free() it. */
char *pattern_output_folder(const struct config *config, skopa_error *error);

#endif

/* The rows of the `run` table that skopa itself knows. None comes from the environment but the rank
 * and the job: people share captures. */
#ifndef LAUNCH_FACTS_H
#define LAUNCH_FACTS_H

#include "capture/encoder.h"
#include "launch/program.h"
#include "launch/role.h"

/* The command as it could be typed in a shell. free() it. NULL when out of memory. */
char *facts_quote_command(const char *const *command);

/* `origin` is the time on skopa's clock at which the run began. */
void facts_add_start(struct encoder *encoder, const char *command, pid_t pid, uint64_t origin);
void facts_add_role(struct encoder *encoder, const struct role *role);
void facts_add_end(struct encoder *encoder, const struct ending *ending, uint64_t origin,
                   bool complete);

#endif

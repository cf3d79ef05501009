/* This skopa's part in a job. Each rank works it out alone, and all come to the same answer. */
#ifndef LAUNCH_ROLE_H
#define LAUNCH_ROLE_H

#include "config/config.h"
#include "config/launcher.h"

/* Tells plugins how many recorders share this host. The user may set it instead. */
#define ROLE_LOCAL_RANKS_VARIABLE "SKOPA_LOCAL_RANKS"

/* Outside a launcher, skopa records and leads. */
struct role {
    struct launch launch;
    const rank_set *chosen; /* empty for all */
    bool records;
    bool leads; /* it is the lowest rank that records: it prints, and tends the job's folder */
};

/* For before the config is read: the leader is taken to be rank 0. */
struct role role_guess(void);

/* Borrows the config's ranks. Fails if none of them is in the job. */
bool role_find(struct role *role, const struct config *config, skopa_error *error);

/* Whether this job may write the folder of that rank. */
bool role_expects(const struct role *role, uint32_t rank);

/* At most so many ranks record on this host; 0 if that is not known. */
uint32_t role_count_local_recorders(const struct role *role);

/* Takes a preset's exporters out of the config. They would make many small files for each rank,
 * while the job still holds its nodes. */
void role_drop_preset_exporters(struct config *config);

#endif

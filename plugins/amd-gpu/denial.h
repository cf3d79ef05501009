/* Why this process cannot use one of the driver's devices, and what to do about it where it runs.
 */
#ifndef AMD_GPU_DENIAL_H
#define AMD_GPU_DENIAL_H

#include "common/container.h"

#include <skopa/error.h>

#define KFD_DEVICE "/dev/kfd"

struct denial {
    const char *device;
    int number; /* errno */
    enum container container;
    bool in_slurm_job;

    /* For EACCES. */
    unsigned mode;
    unsigned group;
    char group_name[64]; /* empty if it has none here */
    bool has_group;      /* this process is in it */
    bool user_has_group; /* the user is, so a new login would be */
};

/* Pure. Gives the cause and the remedy. Returns false. */
bool denial_explain(const struct denial *denial, skopa_error *error);

/* Gathers the facts and explains them. Returns false. */
bool denial_report(const char *device, int number, skopa_error *error);

#endif

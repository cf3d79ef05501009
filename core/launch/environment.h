/* The program's environment: skopa's own, then the config's `env`, then what collectors ask for. */
#ifndef LAUNCH_ENVIRONMENT_H
#define LAUNCH_ENVIRONMENT_H

#include "config/config.h"

#include <skopa/collector.h>

struct environment {
    skopa_launch api;
    SKOPA_ARRAY(char *) entries; /* "NAME=value", and a last one that is NULL */
};

/* Free the environment even when this fails. */
bool environment_init(struct environment *environment, const struct config *config,
                      skopa_error *error);
void environment_free(struct environment *environment);

#endif

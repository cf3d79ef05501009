/* What the module's status means to the user. */
#ifndef AMD_GPU_HOOK_OUTCOME_H
#define AMD_GPU_HOOK_OUTCOME_H

#include "protocol.h"

#include <skopa/error.h>

/* Pure. `path` is the text of the status's own, or NULL. False if there is nothing to say. */
bool outcome_explain(const struct status_message *status, const char *path, skopa_error *notice);

#endif

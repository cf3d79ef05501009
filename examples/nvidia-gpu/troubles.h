/* What can go wrong inside the program, in words, with the remedy. */
#ifndef NVIDIA_GPU_TROUBLES_H
#define NVIDIA_GPU_TROUBLES_H

#include "protocol.h"

#include <skopa/error.h>

/* Returns its subject. `detail` may be NULL. */
const char *trouble_explain(enum trouble trouble, const char *detail, skopa_error *why);

const char *loss_explain(enum loss loss);

#endif

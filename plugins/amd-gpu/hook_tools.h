/* HSA_TOOLS_LIB: the libraries that the runtime loads when it starts. Spaces part them, except
 * between double quotes or after a backslash. All here is pure. */
#ifndef AMD_GPU_HOOK_TOOLS_H
#define AMD_GPU_HOOK_TOOLS_H

#include <skopa/util/buffer.h>

#define TOOLS_VARIABLE "HSA_TOOLS_LIB"

/* Takes the next library from `*list`, which may be NULL, into `name`. False at the end. */
bool tools_next(const char **list, skopa_buffer *name);

/* Appends to `out` a list of those in `list`, and then `module`, once. */
void tools_put_last(const char *list, const char *module, skopa_buffer *out);

#endif

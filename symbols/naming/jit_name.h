/* Reads a name from a perf map as its language's users would write it. */
#ifndef NAMING_JIT_NAME_H
#define NAMING_JIT_NAME_H

#include <skopa/stream.h>

/* Fills the frame's function, module, file and line with pieces of `name`, which it cuts up. The
 * source file serves as the module, so that two files' `main` are two functions. */
void jit_name_parse(char *name, skopa_frame_info *frame);

#endif

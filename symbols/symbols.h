/* Native call stacks: the host extensions that collectors call, and the resolver behind them.
 *
 *   *extension.c  [a collector's thread]  copy mappings, snapshots and callers into requests
 *   unwind/       [the unwind thread]     keeps address spaces, and turns a snapshot into a trace
 *   naming/       [the store thread]      turns a trace into a stack of the capture
 *   jit/          [the unwind thread]     reads the names of code that is made at run time
 *   files/        [either]                finds and reads ELF files
 *
 * No file is read before a snapshot needs it. */
#ifndef SYMBOLS_H
#define SYMBOLS_H

#include "pipeline/resolver.h"

#include <skopa/ext/callers.h>
#include <skopa/ext/lines.h>
#include <skopa/ext/names.h>
#include <skopa/ext/stacks.h>

extern const skopa_caller_stacks symbols_caller_stacks_extension;
extern const skopa_lines symbols_lines_extension;
extern const skopa_names symbols_names_extension;
extern const skopa_stacks symbols_stacks_extension;

bool symbols_create(struct resolver *resolver, skopa_error *error);

/* Once the pipeline's threads have ended. Does nothing to a resolver that is all zero. */
void symbols_destroy(struct resolver *resolver);

#endif

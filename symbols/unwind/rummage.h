/* Unwinding with too few registers. Of a thread that waits in the kernel, only the stack pointer
 * and the pc can be read from outside, so a walk sticks at the first frame that needs the frame
 * pointer, unless a callee has saved it. */
#ifndef UNWIND_RUMMAGE_H
#define UNWIND_RUMMAGE_H

#include "unwind/clues.h"
#include "unwind/walk.h"

#include <skopa/record.h>

/* Goes on with a walk that stuck at `frame`, by finding what the register held. */
enum skopa_stack_status rummage(struct clues *clues, const struct scene *scene,
                                const struct frame *frame, const struct walk *walk);

#endif

/* Rules for code that has no unwind entry: hand-written assembly, .init and .fini, the compiler's
 * start-up functions, some PLTs. */
#ifndef UNWIND_INFERENCE_H
#define UNWIND_INFERENCE_H

#include "unwind/architecture.h"

/* Fills an empty rule by following the code from `address` to a return. `after_call` says that
 * `address` is a return address. False if no return can be reached, or the way there is unclear. */
bool inference_find_rule(const struct architecture *architecture, const struct code *code,
                         uint64_t address, bool after_call, struct rule *rule);

/* Follows the function that `code` begins with as far as `address`. Gives how far `base` points
 * above the stack pointer there, leaving out what has no fixed size; or false if that cannot be
 * told. */
bool inference_find_height(const struct architecture *architecture, const struct code *code,
                           uint64_t address, unsigned base, uint64_t *height);

/* The start of the run of instructions that leads to `address` with no jump or return. That is the
 * start of its function, or lies inside it. */
uint64_t inference_run_start(const struct architecture *architecture, const struct code *code,
                             uint64_t address);

#endif

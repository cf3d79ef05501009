/* Executing a known number of instructions, on AArch64. The emulator passes over a run of NOPs many
 * times faster than over a tight loop, and counts them all the same. */
#ifndef EXECUTE_H
#define EXECUTE_H

#include <stdint.h>

#define EXECUTE_STEP 400

/* `instructions` is a multiple of EXECUTE_STEP. A macro, so that they belong to its user. */
#define EXECUTE(instructions)                                                                      \
    __asm__ volatile("1: .rept %c1; nop; .endr; subs %0, %0, #1; b.ne 1b"                          \
                     : "+r"((uint64_t){(instructions) / EXECUTE_STEP})                             \
                     : "i"(EXECUTE_STEP - 2)                                                       \
                     : "cc")

#endif

/* Hashes that tell whether two runs were of the same thing. They detect changes, not forgeries. */
#ifndef OVERHEAD_FINGERPRINT_H
#define OVERHEAD_FINGERPRINT_H

#include "plan.h"

struct fingerprint {
    char digits[17];
};

/* The launcher, command, variables and stdin, with the content of the files that they name. */
struct fingerprint fingerprint_program(const struct plan *plan);

/* The same of the mode, with its scripts. For skopa also the config, and skopa's own files. */
bool fingerprint_mode(struct plan *plan, struct fingerprint *fingerprint);

/* Reads no content, and changes when the program's or the tool's executable is written. */
uint64_t fingerprint_glance(const struct plan *plan);

#endif

/* What `run` and `export` share: waiting for the exporters, and saying what they wrote. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "base/stall.h"
#include "export/exports.h"

/* Waits, with a progress line when stderr is a terminal, and prints failures and notices. Returns
 * whether every output was written. */
bool outputs_await(struct exports *exports, const sigset_t *cancel, bool quiet);

/* Lists the outputs that were written, after the capture unless that is NULL. */
void outputs_list(const struct exports *exports, const char *capture, FILE *stream);

/* One to start once the exporters have. If it gives up, skopa exits with `status`. */
struct stall_guard outputs_make_guard(const struct exports *exports, int status);

#endif

/* Laying out a judged diff. */
#ifndef CLI_DIFF_OUTPUT_H
#define CLI_DIFF_OUTPUT_H

#include "diff/diff.h"

/* To stdout; beside CSV, the notes go to stderr. `limit` is of the rows of each kind: SIZE_MAX for
 * all, and 0 for the format's own choice. */
bool diff_print(const struct diff *diff, enum table_format format, size_t limit,
                skopa_error *error);

bool diff_save_page(const struct diff *diff, const char *path, skopa_error *error);

#endif

/* The tables `functions`, `callers` and `function_lines`, for the part of the call graph that has
 * the most time. */
#ifndef HTML_HOT_FUNCTIONS_H
#define HTML_HOT_FUNCTIONS_H

#include "page.h"
#include "profile.h"

bool hot_functions_write(const struct profile *profile, struct page *page, skopa_error *error);

#endif

/* The call graph as the tables `functions`, `callers` and `function_lines`. */
#ifndef ANALYSIS_FUNCTIONS_H
#define ANALYSIS_FUNCTIONS_H

#include "calls/calls.h"

/* The first `limit` functions. */
bool functions_write(const struct calls *calls, size_t limit, struct table_sink *sink,
                     skopa_error *error);

/* The callers of each function, in the order given. */
bool functions_write_callers(const struct function *const *functions, size_t count,
                             struct table_sink *sink, skopa_error *error);

/* The lines of each function, in the order given. */
bool functions_write_lines(const struct function *const *functions, size_t count,
                           struct table_sink *sink, skopa_error *error);

/* Whether `name` is the function's name, its symbol, or its name without the parameters. */
bool function_is_named(const struct function *function, const char *name);

#endif

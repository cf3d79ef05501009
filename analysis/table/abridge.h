/* Shortening a C++ name by the parts that tell least, where cutting its middle would leave only a
 * namespace and the last parameter. */
#ifndef ANALYSIS_ABRIDGE_H
#define ANALYSIS_ABRIDGE_H

#include <skopa/util/buffer.h>

/* Appends `name`. While it is over `width` bytes it loses a leading "void ", then its parameters,
 * then each "(anonymous namespace)::", then its template arguments from the innermost out. The
 * result may still be too long. */
void abridge_name(skopa_buffer *out, const char *name, size_t width);

/* What is left of `name` without as many of its leading scopes as must go for it to fit. */
const char *abridge_unscoped(const char *name, size_t width);

/* Appends the result of escape_terminal within `width` columns: abridged as above, with "(...)" for
 * lost parameters where that fits, then unscoped, and then without its middle. Returns the columns
 * taken. */
size_t abridge_add_fitted(skopa_buffer *out, const char *escaped, size_t width);

#endif

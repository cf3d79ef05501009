/* Shortening a list of names so that they can still be told apart. The instances of one template
 * differ only in what abridging takes first. */
#ifndef ANALYSIS_NAMESAKES_H
#define ANALYSIS_NAMESAKES_H

#include <skopa/util/buffer.h>

/* Appends each of `escaped` as abridge_add_fitted does, and a terminator. Those that would then
 * read alike end with words that the others lack, as far as there are any and `width` allows:
 *
 *   apply_kernel<...> [ScalarFunctor plus]
 *
 * Only the first 64 that read alike are compared. */
void namesakes_add_fitted(skopa_buffer *out, const char *const *escaped, size_t count,
                          size_t width);

#endif

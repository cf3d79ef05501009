/* Durations ("250ms", "1.5s", "1min 30s") and sizes ("64KiB", "4M") as people write them.
 * Results are exact, rounded down to a nanosecond or a byte, and at most INT64_MAX. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <skopa/util/buffer.h>

/* Only zero may go without a unit. */
bool units_parse_duration(const char *text, uint64_t *nanoseconds, skopa_error *error);

/* No unit means bytes. As in coreutils, K and KiB are 1024 and KB is 1000. */
bool units_parse_size(const char *text, uint64_t *bytes, skopa_error *error);

/* Append the value in the largest unit that divides it, so that it parses to the same value. */
void units_add_duration(skopa_buffer *text, uint64_t nanoseconds);
void units_add_size(skopa_buffer *text, uint64_t bytes);

#endif

/* Rows of the table `run`. */
#ifndef COMMON_FACT_H
#define COMMON_FACT_H

#include <skopa/stream.h>

#include <inttypes.h>
#include <stdio.h>

static inline void fact_set_number(skopa_stream *stream, const char *key, uint64_t number)
{
    char text[24];
    (void)snprintf(text, sizeof text, "%" PRIu64, number);
    stream->fact(stream, key, text);
}

#endif

/* The options that say what to record, as the module gets them and as people read them. */
#ifndef AMD_GPU_SETTINGS_H
#define AMD_GPU_SETTINGS_H

#include <skopa/collector.h>
#include <skopa/util/buffer.h>

/* Appends a struct setup with its patterns. */
bool settings_build(const skopa_host *host, skopa_buffer *setup, skopa_error *error);

/* Appends the filters on kernels, in words; nothing if there are none. */
void settings_describe_filters(const skopa_host *host, skopa_buffer *words);

/* Pure. "10-20", "10-", "-20" or "10"; a colon or ".." may stand for the hyphen. */
bool settings_parse_range(const char *text, uint64_t *first, uint64_t *last);

#endif

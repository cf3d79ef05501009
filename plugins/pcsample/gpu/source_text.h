/* The text of source lines. A file is read once, when a sample first falls in it. */
#ifndef PCSAMPLE_GPU_SOURCE_TEXT_H
#define PCSAMPLE_GPU_SOURCE_TEXT_H

#include <skopa/util/map.h>

/* All zero is empty. */
struct source_texts {
    skopa_map files;
};

/* The line without the space around it, and with no zero byte after it. NULL if it is blank or
 * cannot be read. Lines count from 1. */
const char *source_texts_line(struct source_texts *texts, const char *path, uint32_t line,
                              size_t *length);

void source_texts_free(struct source_texts *texts);

#endif

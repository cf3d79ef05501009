/* Writes a metric's formula out in events alone. */
#ifndef METRICS_EXPANSION_H
#define METRICS_EXPANSION_H

#include "common/metrics/vocabulary.h"

#include <skopa/util/buffer.h>

typedef SKOPA_ARRAY(struct encoding) encoding_list;

/* All zero is an empty one. */
struct expansion {
    skopa_buffer formula;
    encoding_list events; /* that it names, each once */
    char reason[256];     /* why the core cannot give the metric; or "" */
};

/* An event that counts the same as one of `spellings` takes that one's name. Fails, with the place,
 * for a fault in any formula that it uses. */
bool expansion_make(struct expansion *expansion, struct vocabulary *vocabulary,
                    const struct definition *metric, const encoding_list *spellings,
                    skopa_error *error);
void expansion_free(struct expansion *expansion);

/* The event of that name, in any letter case; or NULL. */
const struct encoding *encodings_find(const encoding_list *events, const char *name);

/* Unless there is one of its name. */
bool encodings_add(encoding_list *events, const struct encoding *event, skopa_error *error);

#endif

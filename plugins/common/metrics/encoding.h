/* What an event's name means to the kernel. Pure. */
#ifndef METRICS_ENCODING_H
#define METRICS_ENCODING_H

#include "common/metrics/model.h"

#define ENCODING_MAX_NAME 255

struct encoding {
    char name[ENCODING_MAX_NAME + 1]; /* as reports show it */
    struct perf_event_attr attributes;
    bool modes_chosen; /* a modifier says whether to count in the kernel; otherwise we try to */
    enum event_proof proof;
    char obstacle[160]; /* why it cannot be counted, where the name alone shows that; or "" */
};

enum encoding_answer { ENCODING_FOUND, ENCODING_UNKNOWN, ENCODING_FAILED };

/* Each takes a name of at most ENCODING_MAX_NAME bytes, which may end in :u, :k or :uk. */
bool encoding_from_alias(const char *name, struct encoding *encoding);
/* An event of the model, or a term that is only an event's name. Its type is PERF_TYPE_RAW. */
bool encoding_from_model(const struct model *model, const char *name, struct encoding *encoding);

/* Whether the two count the same. */
bool encoding_is_same(const struct encoding *first, const struct encoding *second);

#endif

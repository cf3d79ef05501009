/* What `doctor` says of the two limits on `run --pid`. */
#ifndef CLI_DOCTOR_ATTACH_H
#define CLI_DOCTOR_ATTACH_H

#include <skopa/util/buffer.h>

#include <stdint.h>

#define YAMA_ABSENT (-1)

struct attach_limits {
    int64_t yama_scope; /* or YAMA_ABSENT */
    uint64_t cpu_count;
    uint64_t descriptors; /* the hard limit */
};

struct attach_limits attach_limits_read(void);

/* About how many threads the default preset can attach to. */
uint64_t attach_limits_threads(const struct attach_limits *limits);

void attach_limits_explain(const struct attach_limits *limits, skopa_buffer *out);

#endif

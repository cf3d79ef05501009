/* How many events the trace has, and when, so that one too large for the UI can be told where to be
 * cut. */
#ifndef PERFETTO_CENSUS_H
#define PERFETTO_CENSUS_H

#include <skopa/catalog.h>
#include <skopa/error.h>

#define CENSUS_BUCKETS 4096

/* All zero is empty. */
struct census {
    uint64_t total;
    unsigned shift; /* a bucket lasts 1 << shift nanoseconds */
    uint64_t buckets[CENSUS_BUCKETS];
};

void census_add(struct census *census, uint64_t time);

/* False unless the events are too many. */
bool census_warn(const struct census *census, const skopa_catalog *catalog, skopa_error *notice);

#endif

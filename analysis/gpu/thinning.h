/* For an output that has no weights, and so repeats a record of `gpu_samples` for each sample that
 * it counts. Past a limit it must keep the same part of every record, or its shares would be wrong.
 *
 * That part is known only at the end, so the records wait for a second reading. A live output
 * cannot wait: it has every sample up to the limit, and none after. */
#ifndef ANALYSIS_THINNING_H
#define ANALYSIS_THINNING_H

#include "rereader.h"

/* Of repeats. A thinned output has so many samples, or as many as records if those are more. */
#define THINNING_LIMIT 100000

struct thinning {
    const skopa_export_host *host; /* the others start as zero */
    uint64_t records;
    uint64_t samples;
    uint64_t written;
    bool is_rereading;
    bool is_full;
    uint64_t draws;
};

/* How often to write a record with that count now. */
uint64_t thinning_copies(struct thinning *thinning, uint64_t count);

/* In `finish`. If records have waited, `consume` gets the capture again, and writes just those. */
bool thinning_finish(struct thinning *thinning, batch_consumer *consume, void *context,
                     skopa_error *error);

/* Whether samples were left out. Then `notice` says so of `output`: "the flame graph". */
bool thinning_explain(const struct thinning *thinning, const char *output, skopa_error *notice);

#endif

/* What to read of a run, and how. */
#ifndef CAPTURE_READ_OPTIONS_H
#define CAPTURE_READ_OPTIONS_H

#include "capture/read_filter.h"

/* All zero reads the whole of a finished capture, as written. */
struct read_options {
    /* Keeps records with from <= time < to, those whose DURATION overlaps that, and all metadata. A
     * `to` of 0 is the end of the run. */
    uint64_t from;
    uint64_t to;
    /* Costs one or two more readings, in reader_open, which fails if a pattern fits nothing. Not
     * with `follow`. */
    struct read_filter filter;
    const char *ranks;       /* of a job, as in job/rank_set.h; borrowed. NULL is all */
    uint32_t sorted_shapes;  /* as in skopa_exporter */
    const char *sort_folder; /* borrowed; for the sorter's temporary file */
    bool follow;             /* the capture is still being written */
};

enum read_result {
    READ_BATCH,
    READ_WAITING, /* only when following: call again later */
    READ_END,
    READ_FAILED
};

#endif

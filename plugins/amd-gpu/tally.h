/* What the module saw, so that a run with the hook attached and no kernels can say why. */
#ifndef AMD_GPU_TALLY_H
#define AMD_GPU_TALLY_H

#include "protocol.h"

#include <skopa/collector.h>
#include <skopa/util/buffer.h>

struct tally {
    bool has_dispatches;
    bool has_launch_calls;
    bool has_losses;
    bool passed_over[FILTER_COUNT];
    size_t refused_count; /* kernels that the patterns kept out */
    skopa_buffer refused; /* the names of the first few */
};

void tally_pass_over(struct tally *tally, enum filter filter, const char *name);

/* Records the filters as a fact, and gives a notice if there are no kernels. */
void tally_explain(struct tally *tally, const skopa_host *host, skopa_stream *stream);

#endif

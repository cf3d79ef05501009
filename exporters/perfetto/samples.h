/* Draws samples, of which the UI makes a flame graph for a thread or a process.
 *
 * That graph counts samples, whatever they measure and weigh. So only CPU samples lie on the real
 * threads, and a notice tells where weights differ. A GPU sample's weight is a count, so it is
 * repeated. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "gpu/thinning.h"
#include "layout.h"
#include "run.h"
#include "stacks.h"
#include "stand_ins.h"

struct samples {
    struct trace *trace;
    struct tracks *tracks;
    struct stacks stacks;
    struct stand_ins stand_ins;
    SKOPA_ARRAY(struct sample_kind) kinds; /* by schema id */
    struct thinning thinning;              /* of GPU samples */
};

void samples_init(struct samples *samples, struct tracks *tracks, const skopa_export_host *host);
void samples_free(struct samples *samples);

void samples_add(struct samples *samples, const struct layout *layout, const skopa_record *record);

/* After the last record: adds a notice for each schema whose flame graph would mislead. */
void samples_finish(struct samples *samples, struct run *run);

#endif

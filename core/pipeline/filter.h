/* The selection in the store thread: turns transitions into histories, and judges records by them.
 *
 * Transitions come thread by thread, so they wait until a watermark says that all before its time
 * have come, and are then applied in order. Times here are on skopa's clock. */
#ifndef PIPELINE_FILTER_H
#define PIPELINE_FILTER_H

#include "base/history.h"
#include "capture/encoder.h"
#include "pipeline/item.h"
#include "pipeline/timeline.h"

#include <skopa/util/map.h>

/* Of a track or its nearest such ancestor, or 0. */
struct task {
    uint32_t pid;
    uint32_t tid;
};

/* All zero is one that is not active: it is asked nothing. */
struct filter {
    bool is_active;
    struct item_selection state; /* as of the watermark */
    uint64_t watermark;
    SKOPA_ARRAY(struct pending) pending;
    int64_t inside; /* threads */
    struct history selected;
    skopa_map owners; /* a tid, or with SCOPE_PROCESS a pid, to its struct owner */
    size_t span_count;
    size_t span_limit;

    struct encoder *encoder;
    uint64_t origin;
    skopa_track_id track;
    uint64_t others; /* CPU time sampled on threads outside while another was inside */
    uint64_t others_written;
};

/* Running out of memory is passed to the encoder. */
void filter_activate(struct filter *filter, const struct item_selection *state,
                     struct encoder *encoder, uint64_t origin);
void filter_add(struct filter *filter, const struct item_transition *transition);

/* `timeline` is that of the transitions. Writes the selected intervals that have ended. */
void filter_advance(struct filter *filter, struct timeline *timeline, uint64_t watermark);

/* Sets the fact `selection_others_ns`, if there is such time. */
void filter_write_others(struct filter *filter);

enum verdict {
    VERDICT_KEEP,
    VERDICT_OUTSIDE,
    VERDICT_OTHER_THREAD, /* some thread was selected, but not this one */
    VERDICT_FORGOTTEN     /* so many transitions have come since that nobody knows */
};

/* `from` is less than `to`: an instant lasts one nanosecond. */
enum verdict filter_judge(struct filter *filter, struct task task, uint64_t from, uint64_t to);

void filter_free(struct filter *filter);

#endif

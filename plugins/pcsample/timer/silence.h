/* Finds the threads that use CPU time and send no samples for it. */
#ifndef TIMER_SILENCE_H
#define TIMER_SILENCE_H

#include "images.h"

#include <skopa/util/buffer.h>

enum silence_cause { SILENCE_BLOCKED, SILENCE_NO_TIMER, SILENCE_OTHER, SILENCE_CAUSES };

/* All zero but for `threshold` at first. */
struct silence {
    uint64_t threshold; /* less time than this without a sample is no sign of anything */
    struct {
        size_t count;
        skopa_buffer names;
    } threads[SILENCE_CAUSES];
};

/* For a moment when the rings are drained. */
void silence_look(struct silence *silence, struct images *images);

void silence_report(struct silence *silence, const skopa_host *host);
void silence_free(struct silence *silence);

#endif

/* What went on inside the regions: the time that each had to itself, and the functions that its
 * thread was sampled in. A region's record comes when it has ended, long after its samples, so this
 * takes a second reading of the capture, in the order of time. Its memory grows with the catalog
 * and with how many regions are open at once, and never with the records. */
#ifndef ANALYSIS_INTERIORS_H
#define ANALYSIS_INTERIORS_H

#include "profile.h"

struct interior_function {
    const char *name;
    const char *module; /* or NULL */
    struct tally samples;
    uint32_t region; /* the id of its total */
};

struct interior {
    bool has_self;    /* one at least has ended, and is no range */
    uint64_t self_ns; /* in which no region that began later was open on the thread */
    uint64_t sampled_ns;
    const struct interior_function *functions; /* the hottest first */
    size_t function_count;
};

struct interior_thread;

/* Set the first member, after the first reading, and leave the rest zero. */
struct interiors {
    const struct profile *profile;
    SKOPA_ARRAY(struct interior) all; /* by the id of the region's total */
    SKOPA_ARRAY(struct interior_function) functions;

    SKOPA_ARRAY(struct interior_thread) threads; /* by track id */
    skopa_map covers;                            /* a struct cover by track and region */
    skopa_map tallies;                           /* by region, function and module */
};

/* Takes the records of rereader_interiors. `context` is the interiors. */
bool interiors_consume(void *context, const skopa_batch *batch, skopa_error *error);
bool interiors_finish(struct interiors *interiors, skopa_error *error);
void interiors_free(struct interiors *interiors);

/* All zero for a region of which nothing is known, as before the second reading. */
const struct interior *interiors_get(const struct interiors *interiors, uint32_t region);

#endif

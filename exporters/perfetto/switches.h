/* Thread states, as the scheduler's events from which Perfetto builds its CPU and thread tracks.
 *
 * A switch says which state the leaving thread enters, and that is in its next record. So of the
 * records of one moment, those that start to run are held until the others have been seen. Every
 * switch is to or from the idle task, which stands for all that is not the program. */
#ifndef SWITCHES_H
#define SWITCHES_H

#include "tracks.h"

struct switches_thread {
    bool is_runnable;
    uint32_t cpu; /* that it is on, plus 1; or 0 */
    uint64_t end; /* of its last record */
    uint64_t row; /* the uuid of its row of sampled states, or 0 */
};

struct switches_arrival {
    skopa_track_id track;
    uint32_t cpu;
    uint64_t end;
};

/* Set `tracks`, and leave the rest zero. */
struct switches {
    struct tracks *tracks;
    SKOPA_ARRAY(struct switches_thread) threads; /* by track id */
    SKOPA_ARRAY(skopa_track_id) cpus;            /* who is on each, or 0 */
    SKOPA_ARRAY(struct switches_arrival) arrivals;
    uint64_t now;
};

void switches_free(struct switches *switches);

/* Records of `thread_states` must come in order of time. */
void switches_add(struct switches *switches, const skopa_record *record);
void switches_finish(struct switches *switches);

#endif

/* When the recording of a running process is over, and what the process used meanwhile. It is no
 * child of ours, so there is neither an exit status nor an rusage. */
#ifndef LAUNCH_ATTACHMENT_H
#define LAUNCH_ATTACHMENT_H

#include "launch/program.h"
#include "launch/target.h"

#include <skopa/util/proc.h>

struct family_time {
    uint64_t user;
    uint64_t kernel;
};

/* The recorder's. All zero may be freed. */
struct attachment {
    const struct target *target;
    pid_t supervisor;
    uint64_t deadline; /* or UINT64_MAX */
    uint64_t looked_at;
    skopa_proc_ids members; /* the process and its descendants at the start */
    struct family_time before;
};

/* `duration` may be 0, for no limit. */
void attachment_begin(struct attachment *attachment, const struct target *target, pid_t supervisor,
                      uint64_t duration);

/* Ends it if its time is up, or the process or the supervisor is gone. */
void attachment_look(struct attachment *attachment, struct ending *ending);

/* Does nothing if it has ended. */
void attachment_end(const struct attachment *attachment, enum detachment cause,
                    struct ending *ending);

void attachment_free(struct attachment *attachment);

#endif

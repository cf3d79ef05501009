/* Why the kernel refused a perf event or its ring, and what to do about it. One errno value has
 * several causes, so the answer takes facts about the machine as well. */
#ifndef COMMON_REFUSAL_H
#define COMMON_REFUSAL_H

#include "common/container.h"

#include <skopa/error.h>

#include <linux/perf_event.h>

enum refused_call { REFUSED_OPEN, REFUSED_MAP };

struct refusal {
    enum refused_call call;
    int number;       /* errno */
    bool hardware;    /* the event needs one of the processor's counters */
    bool kernel_mode; /* it was to count in the kernel too */

    bool filtered; /* seccomp blocks perf_event_open */
    bool has_pmu;
    int paranoid;
    enum container container;
    uint64_t locked_memory_limit; /* in bytes */
    uint64_t open_files_limit;
};

/* Pure. Gives the cause and the remedy. Returns false. */
bool refusal_explain(const struct refusal *refusal, skopa_error *error);

/* Gathers the facts and explains them, after "cannot open SUBJECT: " unless `subject` is NULL.
 * Returns false. */
bool refusal_report(enum refused_call call, int number, const struct perf_event_attr *attributes,
                    const char *subject, skopa_error *error);

/* Adds the ways to get more locked memory to the remedy. Returns false. */
bool refusal_advise_locked_memory(skopa_error *error);

#endif

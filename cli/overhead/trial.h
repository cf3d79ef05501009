/* One run of a plan, in its folder, and what was measured. */
#ifndef OVERHEAD_TRIAL_H
#define OVERHEAD_TRIAL_H

#include "child.h"
#include "measures.h"
#include "plan.h"

enum trial_status { TRIAL_OK, TRIAL_FAILED, TRIAL_TIMEOUT };

struct trial {
    enum trial_status status;
    /* Why it is not ok, with the log's end as the remedy; or else a warning, if any. */
    skopa_error trouble;
    double values[MEASURE_COUNT]; /* all missing unless it is ok */
    bool profiler_peak_is_floor;
};

/* Fails, with the plan's error, only if skopa itself cannot go on. After an interruption the trial
 * means nothing. */
bool trial_run(struct trial *trial, struct plan *plan, struct children *children);

/* Makes it a failure, if it is none yet. */
void trial_void(struct trial *trial, const char *reason);

#endif

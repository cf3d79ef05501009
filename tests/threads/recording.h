/* Asking a recording about its threads. */
#ifndef THREADS_RECORDING_H
#define THREADS_RECORDING_H

#include "../collectors/profile.h"

/* For a WHERE clause on `waits`. */
#define STACK_HAS(function)                                                                        \
    "stack_id IN (SELECT stack_id FROM stack_frames WHERE function = " function ")"

/* Each stretch of a thread begins where the last one ended, and each wait lies in a waiting one. */
static inline void recording_check_continuity(void)
{
    CHECK(NUMBER("SELECT count(*) FROM thread_states") > 0);
    CHECK_EQUAL(
        NUMBER("SELECT count(*) FROM (SELECT start_ns + duration_ns AS ends, lead(start_ns) "
               "OVER (PARTITION BY tid ORDER BY start_ns) AS next FROM thread_states) "
               "WHERE ends != next"),
        0);
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM (SELECT tid, start_ns, duration_ns FROM waits EXCEPT "
                       "SELECT tid, start_ns, duration_ns FROM thread_states WHERE state = "
                       "'waiting')"),
                0);
    CHECK_EQUAL(
        NUMBER("SELECT count(*) FROM thread_states WHERE (state = 'running') = (cpu IS NULL)"), 0);
}

static inline const char *recording_fact(const char *key)
{
    return QUERY("SELECT value FROM run WHERE key = '%s'", key);
}

#endif

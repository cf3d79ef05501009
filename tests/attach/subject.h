/* The process that a test attaches to: always one that it has started. */
#ifndef SUBJECT_H
#define SUBJECT_H

#include "../collectors/profile.h"

#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define PID_OF(process) test_format("%d", (int)(process).pid)

/* The number that the workload says after `word`, once it has. */
static inline double subject_hear(struct process subject, const char *word)
{
    return strtod(strstr(process_await_text(subject.out_path, word), word) + strlen(word), NULL);
}

static inline struct process subject_start(const char *const *command)
{
    if (!profile_can_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false))
        test_skip("this machine denies perf events");
    struct process subject = process_start(command);
    (void)subject_hear(subject, "ready");
    return subject;
}

static inline void subject_kill(struct process subject)
{
    REQUIRE(kill(-subject.pid, SIGKILL) == 0);
    (void)process_wait(subject);
}

#endif

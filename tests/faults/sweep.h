/* Running one command many times, with a fault at another point each time.
 *
 * A sweep takes the first point, the last, and about `points` between. With SKOPA_ALL_FAULTS
 * set it takes every one, and adds the runs that are too slow for CI, or never the same twice. */
#ifndef SWEEP_H
#define SWEEP_H

#include "process.h"

/* Each path that the failing disk holds has this in it. */
#define FOLDER "faulty"

/* A WHEN for an injector, and a shell command that moves the count past it. */
#define WHEN_THE_PROGRAM_SAYS "1000000+"
#define FAIL_FROM_NOW "printf UUUUUUUU 1<>calls"

#define FAILING_CALLS test_stage("tests/workloads/failing_calls")

#define LACK_OF_MEMORY "(out of|allocate|want of|enough) memory|memory is limited"

/* A program with a result of its own. */
#define PROGRAM "sh", "-c", "echo ran; exit 43"

enum fault {
    FULL_DISK,      /* from one call on */
    BAD_BLOCK,      /* one call alone */
    NO_MEMORY,      /* from one allocation on */
    ONE_ALLOCATION, /* fails alone */
    NO_TASKS,       /* from one fork or thread on */
    ONE_TASK,       /* fails alone */
};

/* One run. A message about the fault fits the expression `cause`. `point` names the fault. */
struct trial {
    struct outcome run;
    const char *cause;
    const char *point;
};

#define EXPECT(trial, condition)                                                                   \
    test_check((condition), __FILE__, __LINE__, "%s, at %s, with status %d and:\n%s", #condition,  \
               (trial)->point, (trial)->run.status, (trial)->run.err)

bool sweep_is_wide(void);

/* Ends the test as skipped where the fault cannot be had. */
void sweep_needs(enum fault fault);

/* How many the last injector saw. */
uint64_t sweep_count_calls(void);

/* Removes FOLDER before each run. The first has no fault, and its FOLDER is kept as "whole". */
void sweep(enum fault fault, unsigned points, const char *const *command,
           void (*judge)(const struct trial *trial));

/* The same for an option of prlimit, at `from`, `from + step` and so on, from where skopa can be
 * loaded at all. A wide sweep takes steps an eighth as long. */
struct limit {
    const char *name;
    uint64_t from, to, step;
    const char *cause;
};

#define DESCRIPTORS(to, step) ((struct limit){"nofile", 4, to, step, "open files|descriptors"})
#define ADDRESS_SPACE(to_mib, step_mib)                                                            \
    ((struct limit){"as", 4 << 20, (to_mib) << 20, (step_mib) << 20, LACK_OF_MEMORY})

void sweep_limit(struct limit limit, const char *const *command,
                 void (*judge)(const struct trial *trial));

/* For a run of PROGRAM into FOLDER: the program has its result or was never started,
 * whatever is missing has its cause named, and the capture can be read. */
void judge_recording(const struct trial *trial);

/* The same, but for the program. */
void judge_outputs(const struct trial *trial, bool has_started);

/* For an export into FOLDER: the output is as without the fault, or what it lacks has its cause
 * named. */
void judge_export(const struct trial *trial);

#endif

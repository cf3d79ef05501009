/* Profiling as in a container whose seccomp filter denies perf events. */
#ifndef LOCKED_H
#define LOCKED_H

#include "profile.h"

#define LOCKED_UNDER(filter, collectors, ...)                                                      \
    (configure(collectors), RUN(WORKLOAD("deny_perf"), filter, SKOPA_RUN, __VA_ARGS__))
#define LOCKED(collectors, ...) LOCKED_UNDER("errno", collectors, __VA_ARGS__)

/* Unlike profile_configure, it does not need perf events. */
static inline void configure(const char *collectors)
{
    test_write_file("profile.yaml",
                    test_format("collectors: {%s}\nexporters: {sqlite: {}}\n", collectors));
}

/* The share of the samples in `function` whose stack is complete. */
static inline double complete_share_in(const char *function)
{
    return NUMBER("SELECT total(stack_status = 'complete') / max(count(*), 1) FROM samples "
                  "JOIN stack_frames USING (stack_id) WHERE depth = 0 AND function = '%s'",
                  function);
}

/* For a workload that spends `seconds` there. Other tests take CPUs between the kernel's ticks. */
static inline void check_sampled(const char *function, double seconds)
{
    test_check_between(profile_seconds_in(function), 0.6 * seconds, 1.3 * seconds, function,
                       __FILE__, __LINE__);
}

#endif

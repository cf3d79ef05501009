/* Profiling a workload into out/profile.sqlite, and asking that. */
#ifndef PROFILE_H
#define PROFILE_H

#include "process.h"

#define WORKLOAD(name) test_stage("tests/workloads/" name)

/* The arguments of a run with the config of profile_configure; the program's follow. */
#define SKOPA_RUN                                                                                  \
    test_stage("bin/skopa"), "run", "-c", "profile.yaml", "-o", "out", "--force", "--strict", "--"

/* PROFILE("pcsample: {frequency: 99}", "sleep", "1") */
#define PROFILE(collectors, ...) (profile_configure(collectors), RUN(SKOPA_RUN, __VA_ARGS__))

#define QUERY(...) process_query("out/profile.sqlite", test_format(__VA_ARGS__))
#define NUMBER(...) process_query_number("out/profile.sqlite", test_format(__VA_ARGS__))

/* Writes profile.yaml. Skips the test on a machine that denies perf events. */
void profile_configure(const char *collectors);

/* From here on, skopa sees the kernel as stand_in.c shows `machine`. */
void profile_stand_in(const char *machine);

/* The CPU time of the samples whose innermost frame is `function`. */
double profile_seconds_in(const char *function);

/* The share of the samples whose stack is complete. */
double profile_complete_share(void);

/* Whether the kernel lets this user open the event, asked without skopa's code. */
bool profile_can_open(uint32_t type, uint64_t config, bool in_kernel);

#endif

/* What the tests of amd-gpu's diagnosis share. */
#ifndef DOCTOR_H
#define DOCTOR_H

#include "amd.h"

#define STARTER test_stage("tests/workloads/starter")
/* For the starter, to stay until skopa has looked at it. */
#define WATCHED "/proc/self/environ"
#define RIVAL test_stage("tests/workloads/rival.so")

/* Runs amd-gpu alone into the folder "out". The arguments are more options, "--" and a command. */
#define TRACE(...) SUCCEED(SKOPA("run", "--force", "-o", "out", "-c", doctor_config(), __VA_ARGS__))

/* The default preset in the same way. */
#define OVERVIEW(...) SUCCEED(SKOPA("run", "--force", "-o", "out", "-e", "sqlite", __VA_ARGS__))

/* Calls `test` on a fresh stand-in for each runtime. */
void doctor_on_both(void (*test)(void));

const char *doctor_config(void);

/* Of the last run. */
const char *doctor_query(const char *sql);
/* Each of amd-gpu's notices in it as a cause, and its remedy in the lines below. */
const char *doctor_notices(void);

/* Makes the folders on the way too. */
void doctor_write(const char *rig_path, const char *text);
void doctor_remove(const char *rig_path);

#endif

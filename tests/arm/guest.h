/* Reading on the host what `record` made in the guest. */
#ifndef GUEST_H
#define GUEST_H

#include "process.h"

/* Runs the statement that follows once for each kernel, with `kernel` naming it. */
#define FOR_EACH_KERNEL(kernel)                                                                    \
    for (const char *(kernel) = guest_next_kernel(NULL); kernel;                                   \
         (kernel) = guest_next_kernel(kernel))

struct recording {
    const char *folder;   /* the guest's output folder */
    const char *database; /* exported from its capture by the host's skopa */
    const char *out;
    const char *err;
};

#define QUERY(recording, ...) process_query((recording).database, test_format(__VA_ARGS__))
#define NUMBER(recording, ...) process_query_number((recording).database, test_format(__VA_ARGS__))

/* The first after NULL, and NULL after the last. It says which, for the reader of a failure. */
const char *guest_next_kernel(const char *kernel);

/* These end the test unless the command `name` succeeded. */
const char *guest_output(const char *kernel, const char *name);
struct recording guest_recording(const char *kernel, const char *name);

/* Of the numbers that a workload printed, counting from 0. */
double guest_number(const char *output, int index);

#endif

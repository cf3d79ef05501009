/* The CPUs on which the program can run. */
#ifndef COMMON_CPUS_H
#define COMMON_CPUS_H

#include <skopa/error.h>
#include <skopa/util/array.h>

struct cpu {
    int number;
    bool at_home; /* in the affinity that the program starts with */
};

typedef SKOPA_ARRAY(struct cpu) cpu_list;

/* Appends the online CPUs of our cpuset: a program may widen its affinity to any of them. */
bool cpus_find(cpu_list *cpus, skopa_error *error);

/* The same for a running process, whose cpuset may be another: its threads' CPUs are its home. */
bool cpus_find_of(int pid, cpu_list *cpus, skopa_error *error);

/* Runs `work` on one CPU, in a thread of its own, and gives its result. */
bool cpus_run_on(int cpu, bool (*work)(void *context), void *context);

#endif

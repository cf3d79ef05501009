/* How much memory this process may take, and living within that. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <skopa/error.h>

/* The least of the machine's memory, the limits of its control groups, and ulimit -v and -d. */
uint64_t memory_limit(void);

/* The least limit of the groups that `groups`, the text of /proc/PID/cgroup, names, and of those
 * above them. `mount` stands for /sys/fs/cgroup. UINT64_MAX if there is none. */
uint64_t memory_group_limit(const char *groups, const char *mount);

/* Fails if `ulimit -s` leaves the first thread too little. */
bool memory_check_stack(skopa_error *error);

/* For this process and its forks: sizes the stacks of threads whatever `ulimit -s` is, and reserves
 * little address space where that is limited. */
void memory_fit_limits(void);

/* Names `ulimit -v` and `ulimit -d`, if they are set. Returns false. */
bool memory_advise(skopa_error *error);

#endif

/* How much memory this process may take. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stdint.h>

/* The least of the machine's memory, the limits of its control groups, and ulimit -v and -d. */
uint64_t memory_limit(void);

/* The least limit of the groups that `groups`, the text of /proc/PID/cgroup, names, and of those
 * above them. `mount` stands for /sys/fs/cgroup. UINT64_MAX if there is none. */
uint64_t memory_group_limit(const char *groups, const char *mount);

#endif

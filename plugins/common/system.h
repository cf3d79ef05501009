/* The kernel's settings and the process's limits that bear on perf events. */
#ifndef COMMON_SYSTEM_H
#define COMMON_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>

/* The start of a file in /proc or /sys, from one read, as a string that is empty on failure.
 * Returns 0, or the errno of the failure. */
int system_read_start(const char *path, char *text, size_t size);

/* The number that a file in /proc or /sys starts with, or `otherwise`. */
int64_t system_number(const char *path, int64_t otherwise);

/* kernel.perf_event_paranoid; upstream's default where it cannot be read. */
int system_paranoid(void);

/* Whether this thread has a CAP_ in effect, within its own user namespace. */
bool system_has_capability(unsigned capability);

/* The CPUs that were online at the first call; at least 1. */
uint64_t system_cpu_count(void);

/* The scheduler's tick, in nanoseconds; at least 1. */
uint64_t system_tick(void);

/* How many ranks of this job record on this host; at least 1. */
uint64_t system_local_ranks(void);

/* The bytes of rings that this process may map when its user has no others but those ranks', or
 * UINT64_MAX. */
uint64_t system_ring_allowance(void);

/* The bytes of rings that it has mapped, for any collector. */
uint64_t system_rings_mapped(void);

/* The soft limit on a resource, or UINT64_MAX. */
uint64_t system_limit(int resource);

struct system_limits {
    struct rlimit locked_memory;
    struct rlimit open_files;
};

/* Raises the soft limits to the hard ones and returns what they were. The program must not inherit
 * that: restore them, unless its process exists already. */
struct system_limits system_raise_limits(void);
void system_restore_limits(const struct system_limits *limits);

#endif

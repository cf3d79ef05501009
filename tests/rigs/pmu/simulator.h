/* A PMU behind the perf_event calls, preloaded into skopa. docs/architecture/testing.md says what
 * it shows.
 *
 * Each hardware event is a real software event in disguise, so the kernel looks after permissions,
 * descriptors, threads, exec and time. Only the counts and the time on the counters are made up. */
#ifndef PMU_RIG_SIMULATOR_H
#define PMU_RIG_SIMULATOR_H

#include "machine.h"

#include <linux/perf_event.h>
#include <sys/types.h>

#define GROUP_MAX_MEMBERS 32

/* hardware.c: which events exist, and which can count together. */

/* NULL if that PMU does not exist. */
const struct pmu *hardware_find_pmu(const struct perf_event_attr *attributes, int cpu);
/* NULL if the kernel would refuse it. Any raw code is taken, and an unknown one counts nothing. */
const struct pmu_event *hardware_find_event(const struct pmu *pmu,
                                            const struct perf_event_attr *attributes);
/* Gives each event a counter of its own, and takes those from `available`. False if it cannot. */
bool hardware_assign(const struct pmu_event *const *events, size_t count, uint64_t *available);

/* groups.c: the open events. All but the first need the caller to hold a lock. */

struct request {
    const struct perf_event_attr *attributes;
    pid_t pid;
    int cpu;
    int leader;
    unsigned long flags;
};

bool groups_has(int descriptor);
/* As perf_event_open. */
int groups_open(const struct request *request);
/* After the kernel has turned the event on or off. */
void groups_switch(int descriptor, bool on);
/* Rewrites what the kernel's read gave. */
void groups_read(int descriptor, uint64_t *words);
/* Rewrites the counts in a sample. */
void groups_sample(uint64_t *words);
/* After the event's records have been sent to the ring of `owner`. */
void groups_redirect(int descriptor, int owner);
/* Before the descriptor is closed. */
void groups_close(int descriptor);

/* rings.c: shared mappings, some of which are rings. The lock is needed as above. */

bool rings_are_replaced(void);
void *rings_place(size_t size); /* a hint for mmap */
void rings_note(int descriptor, void *address, size_t size);
void rings_forget(const void *address);
/* The descriptor's ring will get samples of that type, with counts. */
void rings_replace(int descriptor, uint64_t sample_type);
/* Shows the readers what the kernel has written so far. */
void rings_catch_up(void);

/* calls.c: the kernel itself. */

int kernel_open(const struct request *request);
ssize_t kernel_read(int descriptor, void *buffer, size_t size);
uint64_t kernel_id(int descriptor);
int kernel_close(int descriptor);
void *kernel_map(void *address, size_t size, int flags, int descriptor);
int kernel_unmap(void *address, size_t size);

#endif

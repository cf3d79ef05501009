/* The perf records that samplers ask for, and how to read them. Layouts: perf_event_open(2).
 *
 * Each reader returns false for a record that is too short or names no task, and leaves the time
 * to its caller. */
#ifndef COMMON_RECORDS_H
#define COMMON_RECORDS_H

#include "common/ring.h"

#include <skopa/ext/stacks.h>

#include <limits.h>

#define TASK_NAME_SIZE 16
#define RECORDS_MAX_TAG 2

/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_record {
    int32_t pid;
    int32_t parent_pid;
    int32_t tid;
    int32_t parent_tid;
};

struct name_record {
    int32_t pid;
    int32_t tid;
    char name[TASK_NAME_SIZE];
};

struct mapping_record {
    skopa_mapping mapping; /* points to `path` */
    int32_t tid;
    char path[PATH_MAX];
};

/* Asks for samples with registers and stack, and for the records about tasks and mappings. */
void records_request(struct perf_event_attr *attributes, uint32_t stack_size);

/* Asks for the latter alone. */
void records_request_tasks(struct perf_event_attr *attributes);

/* Tells the samples of one ring's events apart, by a number up to RECORDS_MAX_TAG that is 0 unless
 * it is asked for. Their sizes would not do: the kernel leaves out the room for a stack that would
 * pass the end of the address space, as the first one's does where addresses are not randomized. */
void records_request_tag(struct perf_event_attr *attributes, unsigned tag);
unsigned records_read_tag(const struct ring_record *sample);

/* The most room that an untagged sample takes in a ring, however little of its stack is in use. */
uint64_t records_sample_size(uint32_t stack_size);

/* The snapshot's stack stays in the ring. */
bool records_read_sample(const struct ring_record *record, skopa_snapshot *snapshot);

/* Leaves out what lies above `stack_start`, such as the arguments and the environment, which are
 * often most of the copy. One that ends below it is partial: the kernel stops at a page that was
 * never touched. A snapshot of a stack far from there stays as it is. */
void records_trim_stack(skopa_snapshot *snapshot, uint64_t stack_start);

bool records_read_task(const struct ring_record *record, struct task_record *task);
bool records_read_name(const struct ring_record *record, struct name_record *name);
bool records_read_mapping(const struct ring_record *record, struct mapping_record *mapping);
bool records_read_loss(const struct ring_record *record, uint64_t *count);

bool records_is_exec(const struct ring_record *record);

#endif

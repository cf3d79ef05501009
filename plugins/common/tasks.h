/* The program's processes and threads: their tracks, their names, and when their address spaces
 * begin and end. It is told of each change in time order, and copes when some were lost. */
#ifndef COMMON_TASKS_H
#define COMMON_TASKS_H

#include "common/records.h"

#include <skopa/collector.h>
#include <skopa/util/map.h>

struct process {
    int32_t pid;
    skopa_track_id track;
    uint32_t thread_count;     /* 0 once it has ended */
    uint64_t era;              /* unique to this process and this program of it */
    uint64_t gaps_seen;        /* its mappings are known only while this equals tasks.gap_count */
    uint64_t refresh_at;       /* not to be read from /proc again before this */
    uint32_t command_attempts; /* that are left for reading its command line */
    bool has_command;
    bool is_bare;    /* it has called exec, and mapped nothing since */
    bool is_first;   /* skopa has given it its command */
    bool keeps_name; /* and its name, which is better than the kernel's 15 bytes for that exec */
};

struct thread {
    struct process *process;
    int32_t tid;
    skopa_track_id track;
    uint64_t era; /* it lives while this equals its process's */
    char name[TASK_NAME_SIZE];
    /* For inspect_stack_start. */
    uint64_t stack_start;
    uint32_t sample_count;
    uint32_t gaps_seen; /* the low bits of tasks.gap_count for which those two hold */
};

struct tasks {
    skopa_stream *stream;
    const skopa_stacks *stacks;
    /* It keeps the address spaces and describes no track. Only one stream of a run may tell of
     * births, since a second is taken for a number that was reused. */
    bool is_quiet;
    bool has_procfs;
    int32_t own_pid;
    skopa_map processes;                     /* by pid; an entry is reused with its pid */
    skopa_map threads;                       /* by tid */
    SKOPA_ARRAY(struct process *) newcomers; /* with command_attempts, and some that had */
    uint64_t era_count;
    uint64_t gap_count; /* how often records may have been lost */
    uint64_t last_fork;
    uint64_t hidden_count;            /* of programs that the kernel would not follow */
    char hidden_name[TASK_NAME_SIZE]; /* of the first */
    bool out_of_memory;
};

bool tasks_init(struct tasks *tasks, const skopa_host *host, skopa_stream *stream,
                skopa_error *error);

/* The process that skopa started, before its exec. */
void tasks_begin(struct tasks *tasks, int32_t pid);

/* Takes a record about a mapping, a name, a birth or an end, and passes over any other. */
void tasks_follow(struct tasks *tasks, const struct ring_record *record, uint64_t time);

void tasks_rename(struct tasks *tasks, const struct name_record *record);
void tasks_exit(struct tasks *tasks, uint64_t time, const struct task_record *record);

/* A thread that shows signs of life, made if its birth was lost. NULL when out of memory. */
struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid);

/* Has the process's command line read, if it lives long enough. */
void tasks_want_command(struct tasks *tasks, struct process *process);
void tasks_set_command(struct tasks *tasks, struct process *process, const char *command);

/* Gives a notice of the programs that the kernel would not follow, unless it is quiet. */
void tasks_report(const struct tasks *tasks, const skopa_host *host);

void tasks_free(struct tasks *tasks);

#endif

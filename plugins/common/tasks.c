/* The program's processes and threads. */
#include "common/tasks.h"

#include "common/procfs.h"

#include <skopa/util/proc.h>

#include <inttypes.h>

#define COMMAND_ATTEMPTS 8
#define NEVER_SEEN UINT64_MAX

bool tasks_init(struct tasks *tasks, const skopa_host *host, skopa_stream *stream,
                skopa_error *error)
{
    *tasks = (struct tasks){.stream = stream,
                            .stacks = host->extension(host, SKOPA_EXT_STACKS),
                            .own_pid = getpid(),
                            .has_procfs = skopa_proc_is_ours(),
                            .processes.value_size = sizeof(struct process),
                            .threads.value_size = sizeof(struct thread)};
    return tasks->stacks || skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                                       "this skopa lacks the extension %s", SKOPA_EXT_STACKS);
}

void tasks_free(struct tasks *tasks)
{
    skopa_map_free(&tasks->processes);
    skopa_map_free(&tasks->threads);
    SKOPA_ARRAY_FREE(&tasks->newcomers);
}

static struct process *living_process(const struct tasks *tasks, int32_t pid)
{
    struct process *process = skopa_map_get(&tasks->processes, &pid, sizeof pid);
    return process && process->thread_count > 0 ? process : NULL;
}

static struct thread *living_thread(const struct tasks *tasks, int32_t pid, int32_t tid)
{
    struct thread *thread = skopa_map_get(&tasks->threads, &tid, sizeof tid);
    return thread && thread->process->pid == pid && thread->era == thread->process->era ? thread
                                                                                        : NULL;
}

static void *put(struct tasks *tasks, skopa_map *map, int32_t number)
{
    void *entry = skopa_map_put(map, &number, sizeof number, NULL);
    tasks->out_of_memory |= !entry;
    return entry;
}

static skopa_track_id describe_process(const struct tasks *tasks, int32_t pid,
                                       skopa_track_info info)
{
    if (tasks->is_quiet)
        return 0;
    info.size = sizeof info;
    info.kind = SKOPA_TRACK_PROCESS;
    info.number = (uint64_t)pid;
    return tasks->stream->track(tasks->stream, &info);
}

static void describe_thread(const struct tasks *tasks, struct thread *thread, uint32_t flags)
{
    if (tasks->is_quiet)
        return;
    const char *name = thread->name[0] ? thread->name : NULL;
    skopa_track_info info = {.size = sizeof info,
                             .kind = SKOPA_TRACK_THREAD,
                             .parent = thread->process->track,
                             .flags = flags,
                             .number = (uint64_t)thread->tid,
                             .name = name};
    thread->track = tasks->stream->track(tasks->stream, &info);
    if (name && thread->tid == thread->process->pid)
        (void)describe_process(tasks, thread->tid, (skopa_track_info){.name = name});
}

static struct process *add_process(struct tasks *tasks, int32_t pid, int32_t parent, uint32_t flags)
{
    struct process *process = put(tasks, &tasks->processes, pid);
    if (process)
        *process = (struct process){
            .pid = pid,
            .track = describe_process(tasks, pid,
                                      (skopa_track_info){.flags = flags, .parent_pid = parent}),
            .era = ++tasks->era_count,
            .gaps_seen = NEVER_SEEN};
    return process;
}

static struct thread *add_thread(struct tasks *tasks, struct process *process, int32_t tid,
                                 const char *name, uint32_t flags)
{
    struct thread fresh = {.process = process, .tid = tid};
    (void)snprintf(fresh.name, sizeof fresh.name, "%s", name);
    struct thread *thread = process ? put(tasks, &tasks->threads, tid) : NULL;
    if (!thread)
        return NULL;
    /* The tid may still be counted, if the end of its last owner was lost. */
    process->thread_count += thread->era != process->era;
    *thread = fresh;
    thread->era = process->era;
    describe_thread(tasks, thread, flags);
    return thread;
}

/* An orphan's parent in /proc is skopa, which did not start it. */
static struct process *find_process(struct tasks *tasks, int32_t pid)
{
    struct process *process = living_process(tasks, pid);
    if (process)
        return process;
    int32_t parent;
    bool known =
        tasks->has_procfs && procfs_read_parent(pid, &parent) && living_process(tasks, parent);
    return add_process(tasks, pid, known ? parent : 0, 0);
}

struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
    struct thread *thread = living_thread(tasks, pid, tid);
    if (thread)
        return thread;
    char name[TASK_NAME_SIZE] = "";
    if (tasks->has_procfs)
        (void)procfs_read_name(pid, tid, name);
    return add_thread(tasks, find_process(tasks, pid), tid, name, 0);
}

void tasks_begin(struct tasks *tasks, int32_t pid)
{
    struct process *process = add_process(tasks, pid, 0, 0);
    if (add_thread(tasks, process, pid, "", 0))
        process->is_first = process->keeps_name = true;
}

void tasks_want_command(struct tasks *tasks, struct process *process)
{
    if (process->is_first || !tasks->has_procfs || tasks->is_quiet)
        return;
    if (process->command_attempts == 0) {
        struct process **slot = SKOPA_ARRAY_PUSH(&tasks->newcomers);
        tasks->out_of_memory |= !slot;
        if (slot)
            *slot = process;
    }
    process->command_attempts = COMMAND_ATTEMPTS;
}

void tasks_set_command(struct tasks *tasks, struct process *process, const char *command)
{
    process->has_command = *command != '\0';
    (void)describe_process(tasks, process->pid, (skopa_track_info){.command = command});
}

static void take_fork(struct tasks *tasks, uint64_t time, const struct task_record *record)
{
    if (record->parent_pid <= 0 || record->parent_tid <= 0)
        return;
    const struct thread *parent = tasks_thread(tasks, record->parent_pid, record->parent_tid);
    if (!parent)
        return;
    struct process *process = parent->process;
    if (record->pid != record->parent_pid) {
        process = add_process(tasks, record->pid, record->parent_pid, SKOPA_TRACK_BORN);
        if (!process)
            return;
        process->gaps_seen = parent->process->gaps_seen;
        tasks->stacks->fork(tasks->stream, time, record->parent_pid, record->pid);
        tasks->last_fork = time;
        tasks_want_command(tasks, process);
    }
    (void)add_thread(tasks, process, record->tid, parent->name, SKOPA_TRACK_BORN);
}

/* A thread that is not the first takes over the first one's tid when it calls exec, and its own
 * tid never ends. A new era forgets all the threads at once. */
static void take_exec(struct tasks *tasks, uint64_t time, const struct name_record *record)
{
    struct process *process = find_process(tasks, record->pid);
    if (!process)
        return;
    process->era = ++tasks->era_count;
    process->thread_count = 0;
    process->gaps_seen = tasks->gap_count;
    process->refresh_at = 0;
    process->is_bare = true;
    struct thread *thread =
        add_thread(tasks, process, record->tid, process->keeps_name ? "" : record->name, 0);
    if (thread)
        memcpy(thread->name, record->name, sizeof thread->name);
    process->keeps_name = false;
    tasks->stacks->exec(tasks->stream, time, record->pid);
    if (process->has_command)
        tasks_set_command(tasks, process, "");
    tasks_want_command(tasks, process);
}

void tasks_rename(struct tasks *tasks, const struct name_record *record)
{
    struct thread *thread = tasks_thread(tasks, record->pid, record->tid);
    if (!thread || strcmp(thread->name, record->name) == 0)
        return;
    memcpy(thread->name, record->name, sizeof thread->name);
    describe_thread(tasks, thread, 0);
}

void tasks_exit(struct tasks *tasks, uint64_t time, const struct task_record *record)
{
    struct thread *thread = living_thread(tasks, record->pid, record->tid);
    if (!thread)
        return;
    thread->era = 0;
    if (--thread->process->thread_count == 0)
        tasks->stacks->exit(tasks->stream, time, record->pid);
}

static void follow_mapping(const struct tasks *tasks, const struct ring_record *record,
                           uint64_t time)
{
    struct mapping_record mapping;
    if (!records_read_mapping(record, &mapping))
        return;
    struct process *process = living_process(tasks, mapping.mapping.pid);
    if (process)
        process->is_bare = false;
    mapping.mapping.time = time;
    tasks->stacks->map(tasks->stream, &mapping.mapping);
}

static void follow_name(struct tasks *tasks, const struct ring_record *record, uint64_t time)
{
    struct name_record name;
    if (!records_read_name(record, &name) || name.pid == tasks->own_pid)
        return;
    if (records_is_exec(record))
        take_exec(tasks, time, &name);
    else
        tasks_rename(tasks, &name);
}

/* In the middle of an exec that makes a process undumpable, the kernel takes its events away and
 * reports that as its end. */
static void note_if_hidden(struct tasks *tasks, const struct task_record *record)
{
    const struct thread *thread = living_thread(tasks, record->pid, record->tid);
    if (thread && thread->process->is_bare && tasks->gap_count == 0 && tasks->hidden_count++ == 0)
        memcpy(tasks->hidden_name, thread->name, sizeof tasks->hidden_name);
}

static void follow_task(struct tasks *tasks, const struct ring_record *record, uint64_t time)
{
    struct task_record task;
    if (!records_read_task(record, &task) || task.pid == tasks->own_pid)
        return;
    if (record->header.type == PERF_RECORD_FORK) {
        take_fork(tasks, time, &task);
    } else {
        note_if_hidden(tasks, &task);
        tasks_exit(tasks, time, &task);
    }
}

void tasks_follow(struct tasks *tasks, const struct ring_record *record, uint64_t time)
{
    switch (record->header.type) {
    case PERF_RECORD_MMAP2:
        follow_mapping(tasks, record, time);
        break;
    case PERF_RECORD_COMM:
        follow_name(tasks, record, time);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        follow_task(tasks, record, time);
        break;
    default:
        break;
    }
}

void tasks_report(const struct tasks *tasks, const skopa_host *host)
{
    if (tasks->hidden_count == 0 || tasks->is_quiet)
        return;
    char others[40] = "";
    if (tasks->hidden_count > 1)
        (void)snprintf(others, sizeof others, " and %" PRIu64 " more", tasks->hidden_count - 1);
    skopa_error notice;
    skopa_fail(&notice, SKOPA_ERROR_DENIED,
               "perf events saw nothing of %s%s: the kernel hides a program that is "
               "setuid, setgid, has file capabilities or is not readable, and all that it starts",
               tasks->hidden_name, others);
    skopa_advise(&notice, "Profile a readable copy of the file. If it is a launcher, such as sudo "
                          "or a container's, have it start skopa.");
    host->notice(host, &notice);
}

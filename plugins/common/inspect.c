/* Fills in from /proc what the rings do not say, or have lost. */
#include "common/inspect.h"

#include "common/merge.h"
#include "common/procfs.h"
#include "common/robust_list.h"

#include <skopa/util/proc.h>

/* Under lasting loss, reading /proc after every gap would only cause more of it. */
#define REFRESH_INTERVAL UINT64_C(100000000)
/* For a thread with fewer samples, a look at /proc costs more than it saves. */
#define SAMPLES_WORTH_A_LOOK 16

struct subject {
    int32_t pid;
    int32_t tid; /* through which /proc was read */
    bool with_mappings;
};

/* After a thread's end its number may be a stranger's. */
static bool changes_subject(const void *context, const struct ring_record *record)
{
    const struct subject *subject = context;
    struct task_record task;
    if (record->header.type == PERF_RECORD_EXIT)
        return records_read_task(record, &task) && task.tid == subject->tid;
    bool replaces = records_is_exec(record) ||
                    (subject->with_mappings && record->header.type == PERF_RECORD_MMAP2);
    int32_t pid;
    return replaces && ring_copy(record, 0, sizeof pid, &pid) && pid == subject->pid;
}

/* The name comes along, so that the two agree even if the record of an exec was lost. */
static bool read_command(struct tasks *tasks, const struct rings *rings, struct process *process)
{
    struct name_record name = {.pid = process->pid, .tid = process->pid};
    struct subject subject = {process->pid, process->pid, false};
    skopa_buffer command = {0};
    bool good = procfs_read_command(process->pid, &command) &&
                procfs_read_name(name.pid, name.tid, name.name) &&
                merge_look_ahead(rings, changes_subject, &subject) == 0;
    if (good) {
        tasks_set_command(tasks, process, skopa_buffer_text(&command));
        tasks_rename(tasks, &name);
    }
    skopa_buffer_free(&command);
    return good;
}

void inspect_commands(struct tasks *tasks, const struct rings *rings)
{
    size_t kept = 0;
    for (size_t i = 0; i < tasks->newcomers.count; i++) {
        struct process *process = tasks->newcomers.items[i];
        if (process->command_attempts == 0 || process->thread_count == 0 ||
            read_command(tasks, rings, process))
            process->command_attempts = 0;
        else if (--process->command_attempts > 0)
            tasks->newcomers.items[kept++] = process;
    }
    tasks->newcomers.count = kept;
}

/* The first file mapped after an exec is taken for the executable. */
static void report_mappings(const struct tasks *tasks, int32_t pid, uint64_t time, const char *maps,
                            const char *executable)
{
    tasks->stacks->exec(tasks->stream, time, pid);
    for (int pass = 0; pass < 2; pass++) {
        struct mapping_record record;
        for (const char *text = maps; procfs_next_mapping(&text, &record);) {
            record.mapping.pid = pid;
            record.mapping.time = time;
            if ((strcmp(record.mapping.path, executable) == 0) == (pass == 0))
                tasks->stacks->map(tasks->stream, &record.mapping);
        }
    }
}

void inspect_mappings(struct tasks *tasks, const struct rings *rings, const struct thread *thread,
                      uint64_t time, uint64_t offset)
{
    struct process *process = thread->process;
    if (time < process->refresh_at || !tasks->has_procfs)
        return;
    process->refresh_at = time + REFRESH_INTERVAL;
    struct subject subject = {process->pid, thread->tid, true};
    struct name_record name = {.pid = process->pid, .tid = thread->tid};
    skopa_buffer maps = {0};
    char executable[PATH_MAX];
    if (procfs_read_maps(process->pid, thread->tid, &maps, executable) &&
        procfs_read_name(name.pid, name.tid, name.name)) {
        uint64_t changed_at = merge_look_ahead(rings, changes_subject, &subject);
        if (changed_at != 0) {
            process->refresh_at = changed_at + offset;
        } else {
            report_mappings(tasks, process->pid, time, skopa_buffer_text(&maps), executable);
            process->gaps_seen = tasks->gap_count;
            tasks_rename(tasks, &name);
            tasks_want_command(tasks, process);
        }
    }
    skopa_buffer_free(&maps);
}

static uint64_t find_stack_start(int32_t pid, int32_t tid)
{
    skopa_proc_stat stat;
    if (tid != pid)
        return robust_list_find(tid);
    return skopa_proc_read_stat(pid, tid, &stat) ? stat.stack_start : 0;
}

uint64_t inspect_stack_start(const struct tasks *tasks, const struct rings *rings,
                             struct thread *thread)
{
    /* What was lost may have been an exec, or the end of the thread that had this number. */
    if (thread->gaps_seen != (uint32_t)tasks->gap_count) {
        thread->gaps_seen = (uint32_t)tasks->gap_count;
        thread->stack_start = thread->sample_count = 0;
    }
    if (thread->sample_count == SAMPLES_WORTH_A_LOOK ||
        ++thread->sample_count < SAMPLES_WORTH_A_LOOK || !tasks->has_procfs)
        return thread->stack_start;
    struct subject subject = {thread->process->pid, thread->tid, false};
    uint64_t start = find_stack_start(subject.pid, subject.tid);
    if (merge_look_ahead(rings, changes_subject, &subject) == 0 && !merge_has_gap_ahead(rings))
        thread->stack_start = start;
    return thread->stack_start;
}

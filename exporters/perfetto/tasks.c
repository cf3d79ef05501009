/* The packets that describe processes and threads. */
#include "tasks.h"

/* Older engines let only a process tree replace a name. It is taken from the command's first
 * argument, and a lone argument is cut at its first space. */
static void rename_process(struct trace *trace, uint64_t time, const struct task *task)
{
    skopa_buffer *out = &trace->packets;
    struct packet packet = trace_open_packet(trace, time, PACKET_PROCESS_TREE);
    size_t process = protobuf_open(out, TREE_PROCESS);
    protobuf_add_varint(out, TREE_PID, (uint64_t)task->pid);
    protobuf_add_text(out, TREE_COMMAND, task->name);
    protobuf_add_text(out, TREE_COMMAND, "");
    protobuf_close(out, process);
    trace_close_packet(trace, packet);
}

static void add_process(skopa_buffer *out, const struct task *task)
{
    size_t process = protobuf_open(out, DESCRIPTOR_PROCESS);
    protobuf_add_varint(out, PROCESS_PID, (uint64_t)task->pid);
    if (task->name)
        protobuf_add_text(out, PROCESS_NAME, task->name);
    if (task->command)
        protobuf_add_text(out, PROCESS_LABEL, task->command);
    protobuf_close(out, process);
}

static void add_thread(skopa_buffer *out, const struct task *task)
{
    size_t thread = protobuf_open(out, DESCRIPTOR_THREAD);
    protobuf_add_varint(out, THREAD_PID, (uint64_t)task->pid);
    protobuf_add_varint(out, THREAD_TID, (uint64_t)task->tid);
    if (task->name)
        protobuf_add_text(out, THREAD_NAME, task->name);
    protobuf_close(out, thread);
}

void task_describe(struct trace *trace, uint64_t time, const struct task *task)
{
    struct packet packet = trace_open_track(trace, time, task->uuid, 0, NULL);
    if (task->is_thread)
        add_thread(&trace->packets, task);
    else
        add_process(&trace->packets, task);
    trace_close_packet(trace, packet);
    if (!task->is_thread && task->renamed && task->name)
        rename_process(trace, time, task);
}

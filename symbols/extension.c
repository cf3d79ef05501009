/* The extension "skopa.stacks/1". It runs where rings are drained, so it only copies. */
#include "request.h"
#include "symbols.h"

#include "base/sized.h"

#include <limits.h>

static void defer_map(skopa_stream *stream, const skopa_mapping *given)
{
    skopa_mapping copy;
    const skopa_mapping *mapping = sized_view(&copy, sizeof copy, given);
    const char *path = mapping->path ? mapping->path : "";
    size_t length = strnlen(path, PATH_MAX);
    struct map_request *request = stream_defer(stream, sizeof *request + length + 1);
    if (!request)
        return;
    request->header = (struct request){REQUEST_MAP, mapping->pid, mapping->time};
    request->mapping = *mapping;
    request->mapping.path = NULL;
    if (mapping->build_id_size > SKOPA_MAX_BUILD_ID)
        request->mapping.build_id_size = 0;
    memcpy(request->path, path, length);
    request->path[length] = '\0';
}

static void defer_child(skopa_stream *stream, struct request header, int32_t parent)
{
    struct fork_request *request = stream_defer(stream, sizeof *request);
    if (request)
        *request = (struct fork_request){header, parent};
}

static void defer_fork(skopa_stream *stream, uint64_t time, int32_t parent, int32_t child)
{
    defer_child(stream, (struct request){REQUEST_FORK, child, time}, parent);
}

static void defer_enter(skopa_stream *stream, uint64_t time, int32_t parent, int32_t pid)
{
    defer_child(stream, (struct request){REQUEST_ENTER, pid, time}, parent);
}

static void defer_plain(skopa_stream *stream, enum request_kind kind, uint64_t time, int32_t pid)
{
    struct request *request = stream_defer(stream, sizeof *request);
    if (request)
        *request = (struct request){kind, pid, time};
}

static void defer_exec(skopa_stream *stream, uint64_t time, int32_t pid)
{
    defer_plain(stream, REQUEST_EXEC, time, pid);
}

static void defer_exit(skopa_stream *stream, uint64_t time, int32_t pid)
{
    defer_plain(stream, REQUEST_EXIT, time, pid);
}

static void defer_leave(skopa_stream *stream, uint64_t time, int32_t pid)
{
    defer_plain(stream, REQUEST_LEAVE, time, pid);
}

static void defer_removal(skopa_stream *stream, const char *prefix)
{
    struct removal_request *request = stream_defer(stream, sizeof *request);
    if (!request)
        return;
    *request = (struct removal_request){.header.kind = REQUEST_REMOVE_MAPS};
    memcpy(request->prefix, prefix, strnlen(prefix, SKOPA_MAX_NAME));
}

static size_t piece_size(const skopa_snapshot *snapshot, int piece, size_t room)
{
    size_t size = snapshot->stack[piece] ? snapshot->stack_size[piece] : 0;
    return size < room ? size : room;
}

static skopa_value *defer_snapshot(skopa_stream *stream, skopa_schema_id schema,
                                   skopa_track_id track, uint64_t time, const skopa_snapshot *given)
{
    skopa_snapshot copy;
    const skopa_snapshot *snapshot = sized_view(&copy, sizeof copy, given);
    size_t first = piece_size(snapshot, 0, SKOPA_MAX_SNAPSHOT);
    size_t second = piece_size(snapshot, 1, SKOPA_MAX_SNAPSHOT - first);
    size_t size = sizeof(struct snapshot_request) + first + second;
    void *room;
    skopa_value *values = stream_defer_record(stream, schema, track, time, size, &room);
    if (!values)
        return NULL;
    struct snapshot_request *request = room;
    request->header = (struct request){REQUEST_SNAPSHOT, snapshot->pid, snapshot->time};
    request->tid = snapshot->tid;
    request->flags = snapshot->flags;
    request->stack_size = (uint32_t)(first + second);
    request->pc = snapshot->pc;
    request->known_registers = snapshot->known_registers;
    memcpy(request->registers, snapshot->registers, sizeof request->registers);
    if (first > 0)
        memcpy(request->stack, snapshot->stack[0], first);
    if (second > 0)
        memcpy(request->stack + first, snapshot->stack[1], second);
    return values;
}

const skopa_stacks symbols_stacks_extension = {
    .size = sizeof symbols_stacks_extension,
    .map = defer_map,
    .fork = defer_fork,
    .exec = defer_exec,
    .exit = defer_exit,
    .add = defer_snapshot,
    .enter = defer_enter,
    .leave = defer_leave,
    .remove_perf_maps = defer_removal,
};

/* The extension "skopa.caller-stacks/1": copies a stack that the agent interned into a request. The
 * program could have written anything there. */
#include "agent/caller_layout.h"
#include "pipeline/stream.h"
#include "request.h"
#include "symbols.h"

static bool read_piece(skopa_channel *channel, uint32_t id, struct interned_piece *piece)
{
    size_t size = 0;
    const char *bytes = channel->text(channel, id, &size);
    if (!bytes || size != sizeof *piece)
        return false;
    memcpy(piece, bytes, size);
    return piece->count >= 1 && piece->count <= CALLERS_PER_PIECE;
}

static void add_caller(skopa_channel *channel, struct interned_caller interned,
                       skopa_buffer *request)
{
    struct interned_code code = {0};
    const char *path = "";
    size_t size = 0;
    const char *bytes = channel->text(channel, interned.code, &size);
    if (bytes && size > sizeof code && size - sizeof code < PATH_MAX) {
        memcpy(&code, bytes, sizeof code);
        path = bytes + sizeof code;
    }
    size = (sizeof(struct caller) + strlen(path) + 1 + 7) & ~(size_t)7;
    struct caller *caller = (void *)skopa_buffer_reserve(request, size);
    if (!caller)
        return;
    request->size += size;
    memset(caller, 0, size);
    caller->size = (uint32_t)size;
    caller->code = interned.code;
    caller->offset = code.file_offset + interned.offset;
    caller->inode = code.inode;
    caller->build_id_size = code.build_id_size <= SKOPA_MAX_BUILD_ID ? code.build_id_size : 0;
    memcpy(caller->build_id, code.build_id, sizeof code.build_id);
    (void)stpcpy(caller->path, path);
}

/* Gives how many it added. */
static uint32_t add_callers(skopa_channel *channel, uint32_t id, skopa_buffer *request)
{
    uint32_t count = 0;
    struct interned_piece piece = {.outer = id};
    while (count < MAX_CALLERS && read_piece(channel, piece.outer, &piece)) {
        for (uint32_t i = piece.count; i-- > 0; count++)
            add_caller(channel, piece.callers[i], request);
    }
    return count;
}

static void report_full_table(struct stream *stream)
{
    skopa_error notice;
    skopa_fail(&notice, SKOPA_ERROR_LIMIT,
               "the program's call stacks have filled their table, so new ones read [unknown]");
    skopa_advise(&notice,
                 "Record less of the run: with `regions`, or with the collector's filters.");
    stream_notice(stream, stream->source, NULL, &notice);
}

static skopa_stack_id find_stack(skopa_channel *channel, int32_t pid, uint32_t id)
{
    skopa_stack_id stack = id ? stream_find_deferred_stack(channel->stream, id) : 0;
    if (stack || !id)
        return stack;
    if (id == CALLERS_NOT_KEPT)
        report_full_table((struct stream *)channel->stream);
    struct callers_request header = {.header = {REQUEST_CALLERS, pid, 0}};
    skopa_buffer request = {0};
    skopa_buffer_append(&request, &header, sizeof header);
    header.count = add_callers(channel, id, &request);
    if (!request.failed) {
        memcpy(request.data, &header, sizeof header);
        stack = stream_defer_stack(channel->stream, id, request.data, request.size);
    }
    skopa_buffer_free(&request);
    return stack;
}

const skopa_caller_stacks symbols_caller_stacks_extension = {
    .size = sizeof symbols_caller_stacks_extension, .stack = find_stack};

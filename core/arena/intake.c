/* Reading one ring or double buffer. Bytes are copied out of the shared memory before they are
 * checked, so the program cannot change them afterwards, and one call reads no more than the buffer
 * holds, so a fast or hostile writer cannot keep skopa here. */
#include "arena/channel.h"

#include "base/clock.h"

/* Copied at a time: small enough to stay in the cache, and to free the ring as we go. */
#define STEP ((size_t)64 << 10)
/* A ring that got this much is read again soon, however large it is. That keeps nearly all of it
 * free for the moments when skopa gets no CPU. */
#define MUCH ((size_t)64 << 10)
#define IDLE_SEAL_INTERVAL (100 * SKOPA_MILLISECOND)

static void note_overwritten(struct channel *channel, struct source *source)
{
    if (!source->overwritten)
        channel_lose(channel, 1, OVERWRITTEN);
    source->overwritten = true;
}

/* `message` is a copy, whose size is checked. */
static inline void deliver(struct channel *channel, struct source *source,
                           const skopa_message *message, size_t size)
{
    const skopa_channel_info *info = &channel->info;
    size -= sizeof *message;
    if (message->tag < SKOPA_FIRST_RESERVED_TAG) {
        if (info->message)
            info->message(info->context, &source->api, message->tag, message + 1, size);
    } else if (!replay_message(channel, source, message->tag, message + 1, size)) {
        note_overwritten(channel, source);
    }
}

static const unsigned char *copy_out(struct channel *channel, const void *bytes, size_t size)
{
    skopa_buffer *copy = &channel->arena->copy;
    copy->size = 0;
    skopa_buffer_append(copy, bytes, size);
    return copy->failed ? NULL : (const unsigned char *)copy->data;
}

/* Delivers the whole messages at the start of `available` bytes, which do not wrap. Returns how
 * many bytes that took, or 0 if they are malformed. */
static size_t read_stretch(struct channel *channel, struct source *source,
                           const unsigned char *bytes, size_t available)
{
    const volatile skopa_message *shared = (const void *)bytes;
    skopa_message first = {shared->size, shared->tag};
    if (first.size < sizeof first || first.size % 8 != 0 || first.size > available)
        return 0;
    if (first.tag == RESERVED_TAG(TAG_PADDING))
        return first.size;
    size_t size = first.size > STEP ? first.size : available < STEP ? available : STEP;
    const unsigned char *copy = copy_out(channel, bytes, size);
    size_t at = 0;
    while (copy && at < size) {
        const skopa_message *message = (const void *)(copy + at);
        if (message->size < sizeof *message || message->size % 8 != 0 ||
            message->size > size - at || message->tag == RESERVED_TAG(TAG_PADDING))
            break;
        deliver(channel, source, message, message->size);
        at += message->size;
    }
    return at;
}

static bool must_wait(const struct channel *channel)
{
    return !channel->is_ending && channel->api.stream->congested(channel->api.stream);
}

static enum intake read_ring(struct channel *channel, struct source *source)
{
    uint64_t size = channel->entry.buffer_size;
    /* Acquire: pairs with the release in skopa_ring_commit. */
    uint64_t head = __atomic_load_n(&source->slot->head, __ATOMIC_ACQUIRE);
    uint64_t filled = head - source->tail;
    if (filled > size || head % 8 != 0) {
        /* The writer has its own head, and stores it again with its next message. */
        note_overwritten(channel, source);
        head = source->tail;
    } else if (filled > 0) {
        source->overwritten = false;
    }
    do {
        uint64_t at = source->tail % size;
        uint64_t available = head - source->tail < size - at ? head - source->tail : size - at;
        if (available > 0 && must_wait(channel))
            return INTAKE_UNFINISHED;
        size_t used = available ? read_stretch(channel, source, source->memory + at, available) : 0;
        if (used == 0 && available > 0)
            note_overwritten(channel, source);
        source->tail = used ? source->tail + used : head;
        /* Release: pairs with the acquire in the agent's free_bytes. */
        atomic_store_explicit(&source->slot->tail, source->tail, memory_order_release);
    } while (source->tail != head);
    return (filled > size / 16 || filled > MUCH) && filled <= size ? INTAKE_BUSY : INTAKE_DONE;
}

/* Reads the sealed halves. */
static enum intake read_halves(struct channel *channel, struct source *source, bool writer_gone)
{
    skopa_double_reader *reader = &source->reader;
    uint64_t allowance = 2 * channel->entry.buffer_size;
    uint64_t read = 0;
    const skopa_message *shared = NULL;
    uint32_t size;
    while (read <= allowance && !must_wait(channel) &&
           (shared = skopa_double_buffer_next(reader, writer_gone, &size))) {
        const void *copy = copy_out(channel, shared, size);
        if (copy)
            deliver(channel, source, copy, size);
        else
            note_overwritten(channel, source);
        read += size;
    }
    atomic_store_explicit(&source->slot->tail, reader->turn, memory_order_relaxed);
    channel_lose(
        channel, reader->torn,
        "the program ended or overwrote a record while writing it; those after it are lost too");
    reader->torn = 0;
    return must_wait(channel)     ? INTAKE_UNFINISHED
           : read > allowance / 4 ? INTAKE_BUSY
                                  : INTAKE_DONE;
}

static enum intake read_double_buffer(struct channel *channel, struct source *source,
                                      bool writer_gone)
{
    enum intake result = read_halves(channel, source, writer_gone);
    uint64_t now = clock_now();
    if (result == INTAKE_UNFINISHED || (!writer_gone && now - source->sealed < IDLE_SEAL_INTERVAL))
        return result;
    source->sealed = now;
    skopa_double_buffer_seal(&source->reader);
    enum intake rest = read_halves(channel, source, writer_gone);
    return rest > result ? rest : result;
}

enum intake intake_read(struct channel *channel, struct source *source, bool writer_gone)
{
    return channel->entry.kind == SKOPA_CHANNEL_RINGS
               ? read_ring(channel, source)
               : read_double_buffer(channel, source, writer_gone);
}

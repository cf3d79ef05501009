/* Follows a channel's slots: notices new writers, drains them, and frees the slots of those that
 * have gone. A process that exits, is killed or calls exec closes nothing, so skopa has to find
 * that out. */
#include "arena/channel.h"

#include "base/clock.h"

#include <skopa/util/proc.h>

#include <signal.h>
#include <sys/mman.h>

/* Writers never make a system call to wake skopa, so it looks often while there are any. */
#define BUSY_INTERVAL SKOPA_MILLISECOND
#define ACTIVE_INTERVAL (10 * SKOPA_MILLISECOND)
#define IDLE_INTERVAL (40 * SKOPA_MILLISECOND)
#define CHECK_INTERVAL (100 * SKOPA_MILLISECOND)
#define CHECKS_PER_DRAIN 64
/* No writer drops this many messages between two drains. */
#define IMPOSSIBLE_COUNT (UINT64_C(1) << 40)
#define UNFINISHED "the work was launched, but the program or the recording ended before it did"

/* A thread that has ended has no other number than the one that it gave. */
int32_t sources_thread_id(const skopa_source *api, int32_t tid)
{
    if (!((const struct source *)api)->in_other_namespace)
        return tid;
    skopa_proc_ids threads = {0};
    skopa_proc_list_threads(api->pid, &threads);
    skopa_buffer status = {0};
    int32_t found = tid;
    for (size_t i = 0; i < threads.count && found == tid; i++) {
        const char *line = skopa_proc_read(api->pid, threads.items[i], "status", &status)
                               ? strstr(skopa_buffer_text(&status), "\nNSpid:")
                               : NULL;
        const char *last = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;
        if (last && strtol(last, NULL, 10) == tid)
            found = threads.items[i];
    }
    SKOPA_ARRAY_FREE(&threads);
    skopa_buffer_free(&status);
    return found;
}

static void name_thread(struct channel *channel, struct source *source, const char *name,
                        size_t size)
{
    char copy[sizeof source->name] = "";
    memcpy(copy, name, size < sizeof copy ? size : sizeof copy - 1);
    if (source->api.tid == 0 || source->outdated || !*copy || strcmp(copy, source->name) == 0)
        return;
    memcpy(source->name, copy, sizeof copy);
    skopa_stream *stream = channel->api.stream;
    (void)skopa_stream_track(stream, SKOPA_TRACK_THREAD,
                             skopa_stream_process(stream, source->api.pid),
                             (uint64_t)source->api.tid, copy);
}

static void mark_earlier_images(struct channel *channel, struct source *source)
{
    for (size_t i = 0; i < channel->sources.count; i++) {
        struct source *other = channel->sources.items[i];
        if (!other || other->api.pid != source->api.pid || other->api.image == source->api.image)
            continue;
        struct source *earlier = other->api.image < source->api.image ? other : source;
        earlier->replaced = earlier->outdated = true;
    }
}

static struct source *open_source(struct channel *channel, size_t index)
{
    struct slot *slot = &channel->control->slots[index];
    struct writer_identity writer = slot->writer;
    /* Keeps the compiler from reading the slot again after the copy is checked. */
    atomic_signal_fence(memory_order_seq_cst);
    struct source *source = writer.pid > 0 && writer.tid >= 0 ? calloc(1, sizeof *source) : NULL;
    if (!source)
        return NULL;
    skopa_stream *stream = channel->api.stream;
    source->in_other_namespace = writer.in_other_namespace;
    source->api =
        (skopa_source){.size = sizeof source->api, .pid = writer.pid, .image = writer.image};
    source->api.tid = writer.tid ? sources_thread_id(&source->api, writer.tid) : 0;
    source->api.track = writer.tid ? skopa_stream_thread(stream, writer.pid, source->api.tid)
                                   : skopa_stream_process(stream, writer.pid);
    source->slot = slot;
    source->memory = channel->buffers + index * channel->entry.stride;
    source->reader = (skopa_double_reader){.buffer = (void *)source->memory,
                                           .half_size = (uint32_t)channel->entry.buffer_size};
    source->checked = clock_now();
    mark_earlier_images(channel, source);
    name_thread(channel, source, writer.name, sizeof writer.name);
    channel->sources.items[index] = source;
    if (channel->info.opened)
        channel->info.opened(channel->info.context, &source->api);
    return source;
}

/* Also picks up a new name, since a thread that runs to the process's end never closes its ring. */
static bool is_alive(struct channel *channel, struct source *source)
{
    source->checked = clock_now();
    if (kill(source->api.pid, 0) != 0 && errno == ESRCH)
        return false;
    skopa_buffer *name = &channel->text;
    if (source->api.tid && skopa_proc_read(source->api.pid, source->api.tid, "comm", name) &&
        name->size)
        name_thread(channel, source, name->data, name->size - 1);
    return true;
}

static void count_drops(struct channel *channel, _Atomic uint64_t *shared, uint64_t *known,
                        const char *reason)
{
    uint64_t total = atomic_load_explicit(shared, memory_order_relaxed);
    uint64_t count = total - *known;
    *known = total;
    if (count >= IMPOSSIBLE_COUNT)
        channel_lose(channel, 1, OVERWRITTEN);
    else
        channel_lose(channel, count, reason);
}

static void close_source(struct channel *channel, size_t index, bool closed_by_writer)
{
    struct source *source = channel->sources.items[index];
    struct slot *slot = source->slot;
    uint64_t now = channel_time(channel);
    uint64_t time = closed_by_writer ? slot->closed_at : now;
    if (closed_by_writer)
        name_thread(channel, source, slot->last_name, sizeof slot->last_name);
    int32_t promised = atomic_load_explicit(&slot->promised, memory_order_relaxed);
    source->api.promised = promised > 0 ? (uint32_t)promised : 0;
    source->api.has_ended = closed_by_writer || source->replaced || !is_alive(channel, source);
    channel_lose(channel, source->api.promised, UNFINISHED);
    if (channel->info.closed)
        channel->info.closed(channel->info.context, &source->api, time < now ? time : now);
    channel->sources.items[index] = NULL;
    /* At the recording's end the writer may still be there. */
    if (!channel->is_ending) {
        /* A double buffer must start zeroed. A ring need not, and a short one is worth keeping. */
        if (channel->entry.kind != SKOPA_CHANNEL_RINGS || source->tail > ARENA_ALIGNMENT)
            (void)madvise(source->memory, channel->entry.stride, MADV_REMOVE);
        memset(&slot->writer, 0, sizeof *slot - offsetof(struct slot, writer));
        /* Pairs with the agent's claim, which then finds the slot cleared. */
        atomic_store(&slot->state, SLOT_FREE);
    }
    free(source);
}

static enum intake drain_slot(struct channel *channel, size_t index, unsigned *checks_left)
{
    /* Pairs with the agent's stores of SLOT_OPEN and SLOT_CLOSED. */
    unsigned state = atomic_load(&channel->control->slots[index].state);
    struct source *source = channel->sources.items[index];
    if (!source && (state == SLOT_OPEN || state == SLOT_CLOSED))
        source = open_source(channel, index);
    if (!source)
        return INTAKE_NONE;
    bool gone = state == SLOT_CLOSED || source->replaced;
    if (!gone && *checks_left > 0 && clock_now() - source->checked >= CHECK_INTERVAL) {
        --*checks_left;
        gone = source->replaced = !is_alive(channel, source);
    }
    enum intake result = intake_read(channel, source, gone || channel->is_ending);
    count_drops(channel, &source->slot->dropped, &source->api.dropped, channel->why_full);
    if ((gone || channel->is_ending) && result != INTAKE_UNFINISHED)
        close_source(channel, index, state == SLOT_CLOSED);
    return result;
}

void sources_drain(struct channel *channel, bool last)
{
    channel->is_ending = last;
    channel_synchronize(channel);
    channel->drained_before = channel->drained;
    if (!channel->has_device_clock)
        channel->drained = channel_time(channel);
    size_t used = atomic_load(&channel->control->slots_used);
    used = used < channel->entry.slot_count ? used : channel->entry.slot_count;
    if (used > channel->sources.count && !SKOPA_ARRAY_RESIZE(&channel->sources, used))
        return;

    enum intake most = INTAKE_NONE;
    unsigned checks_left = CHECKS_PER_DRAIN;
    size_t count = channel->sources.count;
    /* The turn to go first moves on, so that under congestion no source always comes last. */
    size_t first = channel->first_to_drain++;
    for (size_t i = 0; i < count; i++) {
        enum intake result = drain_slot(channel, (first + i) % count, &checks_left);
        most = result > most ? result : most;
    }
    count_drops(channel, &channel->control->unplaced, &channel->unplaced,
                "more threads wrote at once than skopa has buffers for, or than ulimit -v allows");
    const skopa_host *host = &channel->owner->api;
    host->poll_at(host, clock_now() + (most == INTAKE_NONE   ? IDLE_INTERVAL
                                       : most == INTAKE_DONE ? ACTIVE_INTERVAL
                                                             : BUSY_INTERVAL));
}

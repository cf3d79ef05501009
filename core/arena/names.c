/* Reading the names that the program interned, and turning them into a stream's ids. */
#include "arena/channel.h"

/* Overwritten memory may chain entries in a circle. */
#define MAX_TRACK_DEPTH 32
#define MAX_STACK_DEPTH 4096

static struct channel *channel_of(skopa_channel *api)
{
    return (struct channel *)api;
}

const char *names_text(skopa_channel *api, uint32_t id, size_t *size)
{
    struct channel *channel = channel_of(api);
    if (id == 0 || id > ARENA_NAME_SLOTS || !channel->arena->commons)
        return NULL;
    struct names *names = &channel->arena->commons->names;
    /* Acquire: pairs with the release in the agent's names_intern. */
    uint32_t offset =
        (uint32_t)atomic_load_explicit(&names->slots[id - 1], memory_order_acquire) - 1;
    uint32_t length;
    if (offset > ARENA_NAME_BYTES - sizeof length)
        return NULL;
    memcpy(&length, names->bytes + offset, sizeof length);
    /* Keeps the compiler from reading the length again after it is checked. */
    atomic_signal_fence(memory_order_seq_cst);
    if (length > SKOPA_MAX_STRING || length > ARENA_NAME_BYTES - sizeof length - offset)
        return NULL;
    channel->text.size = 0;
    skopa_buffer_append(&channel->text, names->bytes + offset + sizeof length, length);
    if (size)
        *size = channel->text.size;
    return channel->text.failed ? NULL : skopa_buffer_text(&channel->text);
}

/* Where the translation of `id` is kept, or NULL. The table is large, but only pages in use count.
 */
static uint32_t *translation(struct channel *channel, enum translation kind, uint32_t id)
{
    if (id == 0 || id > ARENA_NAME_SLOTS)
        return NULL;
    if (!channel->translations[kind])
        channel->translations[kind] = calloc(ARENA_NAME_SLOTS, sizeof(uint32_t));
    return channel->translations[kind] ? &channel->translations[kind][id - 1] : NULL;
}

skopa_string_id names_string(skopa_channel *api, uint32_t id)
{
    uint32_t *known = translation(channel_of(api), AS_STRING, id);
    if (known && !*known)
        *known = skopa_stream_text(api->stream, names_text(api, id, NULL));
    return known ? *known : 0;
}

static bool read_struct(struct channel *channel, uint32_t id, void *copy, size_t wanted)
{
    size_t size;
    const char *bytes = names_text(&channel->api, id, &size);
    if (bytes && size == wanted)
        memcpy(copy, bytes, size);
    return bytes && size == wanted;
}

static char *copy_text(struct channel *channel, uint32_t id)
{
    const char *text = names_text(&channel->api, id, NULL);
    return text ? strdup(text) : NULL;
}

static skopa_track_id find_track(struct channel *channel, uint32_t id, int depth)
{
    uint32_t *known = translation(channel, AS_TRACK, id);
    struct interned_track track;
    if (!known || *known || depth == MAX_TRACK_DEPTH ||
        !read_struct(channel, id, &track, sizeof track))
        return known ? *known : 0;
    skopa_track_info info = {.size = sizeof info, .kind = track.kind, .number = track.number};
    info.parent = find_track(channel, track.parent, depth + 1);
    char *name = copy_text(channel, track.name);
    info.name = name;
    info.command = names_text(&channel->api, track.command, NULL);
    *known = channel->api.stream->track(channel->api.stream, &info);
    free(name);
    return *known;
}

skopa_track_id names_track(struct channel *channel, uint32_t id)
{
    return find_track(channel, id, 0);
}

static skopa_stack_id find_stack(struct channel *channel, uint32_t id, int depth)
{
    uint32_t *known = translation(channel, AS_STACK, id);
    struct interned_stack stack;
    if (!known || *known || !read_struct(channel, id, &stack, sizeof stack))
        return known ? *known : 0;
    skopa_stream *stream = channel->api.stream;
    if (depth == MAX_STACK_DEPTH) {
        static const skopa_frame_info cut = {.size = sizeof cut, .function = "[cut]"};
        return stream->stack(stream, 0, &cut);
    }
    skopa_stack_id caller = find_stack(channel, stack.caller, depth + 1);
    uint32_t ids[] = {stack.function, stack.symbol, stack.module, stack.build_id, stack.file};
    char *texts[SKOPA_COUNT_OF(ids)];
    for (size_t i = 0; i < SKOPA_COUNT_OF(ids); i++)
        texts[i] = copy_text(channel, ids[i]);
    skopa_frame_info frame = {sizeof frame, stack.flags, texts[0],      texts[1],  texts[2],
                              texts[3],     texts[4],    stack.address, stack.line};
    *known = stream->stack(stream, caller, &frame);
    for (size_t i = 0; i < SKOPA_COUNT_OF(ids); i++)
        free(texts[i]);
    return *known;
}

skopa_stack_id names_stack(struct channel *channel, uint32_t id)
{
    return find_stack(channel, id, 0);
}

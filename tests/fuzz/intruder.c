#include "intruder.h"

#include "arena/channel.h"
#include "fuzz.h"
#include "pen.h"

#include <skopa/util/clock.h>

#define SLOTS 4
#define MOST_ZEROS 4096

enum area { AREA_BUFFER, AREA_SLOT, AREA_CONTROL, AREA_SWITCHBOARD, AREA_NAMES, AREA_TEXTS, AREAS };

struct intruder {
    struct arena *arena;
    struct channel *channel;
    size_t slot;
    uint64_t heads[ARENA_MAX_CHANNELS][SLOTS];
    uint32_t names_used;
    char *rest; /* of the line */
    skopa_buffer fields;
};

/* skopa copies many messages at once, and reuses its buffers. An overrun would stay inside them. */

static skopa_channel_info originals[ARENA_MAX_CHANNELS];
static char *latest_text;

static void take_copy(void *context, skopa_source *source, uint32_t tag, const void *body,
                      size_t size)
{
    const skopa_channel_info *original = context;
    void *copy = fuzz_copy(body, size);
    original->message(original->context, source, tag, copy, size);
    free(copy);
}

static void pass_closing(void *context, skopa_source *source, uint64_t time)
{
    const skopa_channel_info *original = context;
    if (original->closed)
        original->closed(original->context, source, time);
}

static const char *give_copy(skopa_channel *channel, uint32_t id, size_t *size)
{
    size_t length = 0;
    const char *text = names_text(channel, id, &length);
    free(latest_text);
    latest_text = text ? fuzz_copy(text, length + 1) : NULL;
    if (text && size)
        *size = length;
    return latest_text;
}

bool __real_replay_message(struct channel *channel, struct source *source, uint32_t tag,
                           const void *body, size_t size);
bool __wrap_replay_message(struct channel *channel, struct source *source, uint32_t tag,
                           const void *body, size_t size);

bool __wrap_replay_message(struct channel *channel, struct source *source, uint32_t tag,
                           const void *body, size_t size)
{
    void *copy = fuzz_copy(body, size);
    bool is_sound = __real_replay_message(channel, source, tag, copy, size);
    free(copy);
    return is_sound;
}

static void interpose_copies(struct arena *arena)
{
    for (size_t i = 0; i < arena->channel_count; i++) {
        struct channel *channel = arena->channels[i];
        EXPECT(channel->info.message && !channel->info.opened);
        originals[i] = channel->info;
        channel->info.context = &originals[i];
        channel->info.message = take_copy;
        channel->info.closed = pass_closing;
        channel->api.text = give_copy;
    }
}

static uint64_t take_number(struct intruder *intruder)
{
    uint64_t number = strtoull(intruder->rest, &intruder->rest, 0);
    intruder->rest += strcspn(intruder->rest, " ");
    return number;
}

static void take_fields(struct intruder *intruder)
{
    skopa_buffer *fields = &intruder->fields;
    fields->size = 0;
    while (*(intruder->rest += strspn(intruder->rest, " "))) {
        char kind = *intruder->rest;
        intruder->rest += strchr("wz'", kind) != NULL;
        if (kind == '\'') {
            size_t length = strcspn(intruder->rest, " ");
            skopa_buffer_append(fields, intruder->rest, length);
            intruder->rest += length;
            continue;
        }
        uint64_t number = take_number(intruder);
        if (kind == 'z')
            skopa_buffer_append(fields, (char[MOST_ZEROS]){0}, number % MOST_ZEROS);
        else
            skopa_buffer_append(fields, &number, kind == 'w' ? 4 : 8);
    }
    EXPECT(skopa_buffer_reserve(fields, 0));
}

static struct slot *slot_of(const struct intruder *intruder)
{
    return &intruder->channel->control->slots[intruder->slot];
}

static unsigned char *buffer_of(const struct intruder *intruder)
{
    return intruder->channel->buffers + intruder->slot * intruder->channel->entry.stride;
}

static uint64_t *head_of(struct intruder *intruder)
{
    size_t index = (size_t)((skopa_channel_info *)intruder->channel->info.context - originals);
    return &intruder->heads[index][intruder->slot];
}

static int32_t take_task(struct intruder *intruder)
{
    int32_t number = (int32_t)take_number(intruder);
    return number > 0 ? PEN_FIRST_PID + number % 8 : number;
}

static void open_slot(struct intruder *intruder)
{
    struct arena *arena = intruder->arena;
    intruder->channel = arena->channels[take_number(intruder) % arena->channel_count];
    intruder->slot = take_number(intruder) % SLOTS;
    intruder->channel->control->slots_used = SLOTS;
    struct slot *slot = slot_of(intruder);
    if (slot->state != SLOT_FREE)
        return;
    slot->writer = (struct writer_identity){.name = "writer"};
    slot->writer.pid = take_task(intruder);
    slot->writer.tid = take_task(intruder);
    slot->writer.image = (uint32_t)take_number(intruder);
    slot->writer.in_other_namespace = slot->writer.image % 4 == 3;
    slot->state = SLOT_OPEN;
    *head_of(intruder) = 0;
}

/* It does not wait for room. */
static void *reserve_in_ring(struct intruder *intruder, uint32_t size)
{
    uint64_t ring_size = intruder->channel->entry.buffer_size;
    uint64_t *head = head_of(intruder);
    uint32_t room = (uint32_t)(ring_size - *head % ring_size);
    if (size > ring_size)
        return NULL;
    if (size > room) {
        skopa_message padding = {room, RESERVED_TAG(TAG_PADDING)};
        memcpy(buffer_of(intruder) + *head % ring_size, &padding, sizeof padding);
        *head += room;
    }
    unsigned char *message = buffer_of(intruder) + *head % ring_size;
    slot_of(intruder)->head = *head += size;
    return message + sizeof(skopa_message);
}

static void commit(struct intruder *intruder, uint32_t tag, size_t size)
{
    const struct channel_entry *entry = &intruder->channel->entry;
    void *body = entry->kind == SKOPA_CHANNEL_RINGS
                     ? reserve_in_ring(intruder, (uint32_t)skopa_message_size(size))
                     : skopa_double_buffer_begin((void *)buffer_of(intruder),
                                                 (uint32_t)entry->buffer_size, size);
    if (!body)
        return;
    memcpy(body, intruder->fields.data, size);
    skopa_double_buffer_commit(body, tag, size);
}

/* A copy that is a word short follows, to try every check of a size at its edge. */
static void send_message(struct intruder *intruder)
{
    int32_t number = (int32_t)take_number(intruder);
    uint32_t tag = number < 0 ? RESERVED_TAG(-(uint32_t)number) : (uint32_t)number;
    take_fields(intruder);
    size_t size = intruder->fields.size;
    commit(intruder, tag, size);
    if (size > 0)
        commit(intruder, tag, (size - 1) / sizeof(uint64_t) * sizeof(uint64_t));
}

static void intern_name(struct intruder *intruder)
{
    struct names *names = &intruder->arena->commons->names;
    uint64_t index = (take_number(intruder) - 1) % ARENA_NAME_SLOTS;
    take_fields(intruder);
    uint32_t size = (uint32_t)intruder->fields.size;
    memcpy(mempcpy(names->bytes + intruder->names_used, &size, sizeof size), intruder->fields.data,
           size);
    names->slots[index] = intruder->names_used + 1;
    intruder->names_used += (uint32_t)sizeof size + size;
}

/* Any but the writer's pid, which might be a real one. */
static void poke(struct intruder *intruder)
{
    struct commons *commons = intruder->arena->commons;
    const struct {
        void *start;
        size_t size;
    } areas[AREAS] = {
        [AREA_BUFFER] = {buffer_of(intruder), intruder->channel->entry.buffer_size},
        [AREA_SLOT] = {slot_of(intruder)->writer.name,
                       sizeof(struct slot) - offsetof(struct slot, writer.name)},
        [AREA_CONTROL] = {intruder->channel->control,
                          offsetof(struct channel_control, slots) + sizeof(atomic_uint)},
        [AREA_SWITCHBOARD] = {&commons->switchboard, sizeof commons->switchboard},
        [AREA_NAMES] = {commons->names.slots, sizeof commons->names.slots},
        [AREA_TEXTS] = {commons->names.bytes, sizeof commons->names.bytes}};
    size_t area = take_number(intruder) % AREAS;
    size_t offset = take_number(intruder) % areas[area].size;
    take_fields(intruder);
    size_t room = areas[area].size - offset;
    memcpy((char *)areas[area].start + offset, intruder->fields.data,
           intruder->fields.size < room ? intruder->fields.size : room);
}

void intruder_act(struct arena *arena, const uint8_t *script, size_t size,
                  void (*look)(void *context), void *context)
{
    EXPECT(arena->channel_count > 0);
    interpose_copies(arena);
    struct intruder intruder = {.arena = arena, .channel = arena->channels[0]};
    while (size > 0) {
        const uint8_t *start = script;
        char *line = fuzz_copy_text(start, fuzz_take_piece(&script, &size, "\n"));
        intruder.rest = line + strcspn(line, " ");
        if (*line == 'o') {
            open_slot(&intruder);
        } else if (*line == 's') {
            send_message(&intruder);
        } else if (*line == 'n') {
            intern_name(&intruder);
        } else if (*line == 'p') {
            poke(&intruder);
        } else if (*line == 'c') {
            slot_of(&intruder)->state = SLOT_CLOSED;
        } else if (*line == 'w') {
            pen_let_time_pass(take_number(&intruder) % 10000 * SKOPA_MILLISECOND);
            look(context);
        }
        free(line);
    }
    skopa_buffer_free(&intruder.fields);
}

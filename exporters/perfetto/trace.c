/* Frames packets, interns strings, and hands full lots to the press. */
#include "trace.h"

#define SEQUENCE 1

/* Perfetto asks that a compressed packet stay under 512 KB. */
#define LOT_SIZE ((size_t)256 << 10)

static inline struct packet open_packet(skopa_buffer *buffer, uint64_t time, uint32_t flags,
                                        uint32_t field)
{
    char *at = skopa_buffer_reserve(buffer, (size_t)5 * PROTOBUF_MAX_FIELD_SIZE);
    if (!at)
        return (struct packet){0};
    char *start = protobuf_put_start(at, TRACE_PACKET);
    at =
        protobuf_put_varint(start, PACKET_TIMESTAMP, time < TRACE_MAX_TIME ? time : TRACE_MAX_TIME);
    at = protobuf_put_varint(at, PACKET_SEQUENCE, SEQUENCE);
    at = protobuf_put_varint(at, PACKET_SEQUENCE_FLAGS, flags);
    protobuf_commit(buffer, protobuf_put_start(at, field));
    return (struct packet){(size_t)(start - buffer->data), buffer->size};
}

static void close_packet(skopa_buffer *buffer, struct packet packet)
{
    protobuf_close(buffer, packet.message);
    protobuf_close(buffer, packet.start);
}

/* Perfetto gives samples a counter track of their own, "Cpu 0 NAME", though they carry no count.
 * Left without a name it would read "cpu-clock", and look like a measurement of zero. */
static void begin_sequence(skopa_buffer *buffer)
{
    struct packet packet = open_packet(buffer, 0, SEQUENCE_CLEARED, PACKET_DEFAULTS);
    size_t defaults = protobuf_open(buffer, DEFAULTS_PERF_SAMPLE);
    size_t timebase = protobuf_open(buffer, PERF_DEFAULTS_TIMEBASE);
    protobuf_add_text(buffer, TIMEBASE_NAME, "(unused row)");
    protobuf_close(buffer, timebase);
    protobuf_close(buffer, defaults);
    close_packet(buffer, packet);
}

bool trace_create(struct trace *trace, const char *path, const skopa_catalog *catalog,
                  skopa_error *error)
{
    trace->catalog = catalog;
    begin_sequence(&trace->entries);
    return press_create(&trace->press, path, error);
}

void trace_free(struct trace *trace)
{
    press_free(&trace->press);
    skopa_buffer_free(&trace->packets);
    skopa_buffer_free(&trace->entries);
    for (size_t i = 0; i < INTERNED_TABLE_LIMIT; i++)
        SKOPA_ARRAY_FREE(&trace->tables[i].ids);
}

static void fail_memory(struct trace *trace)
{
    if (!trace->failed)
        skopa_fail_memory(&trace->error);
    trace->failed = true;
}

bool trace_had_memory(struct trace *trace, bool had_memory)
{
    if (!had_memory)
        fail_memory(trace);
    return had_memory;
}

void *trace_allocated(struct trace *trace, void *memory)
{
    if (!memory)
        fail_memory(trace);
    return memory;
}

const char *trace_text(struct trace *trace, skopa_buffer *buffer)
{
    if (buffer->failed)
        fail_memory(trace);
    return skopa_buffer_text(buffer);
}

bool trace_check(struct trace *trace, skopa_error *error)
{
    if (trace->packets.failed || trace->entries.failed)
        fail_memory(trace);
    if (trace->failed)
        *error = trace->error;
    return !trace->failed;
}

static void write_lot(struct trace *trace, skopa_buffer *lot)
{
    if (lot->size > 0 && !lot->failed && !trace->failed)
        trace->failed = !press_add(&trace->press, lot, &trace->error);
    lot->size = 0;
}

static void write_everything(struct trace *trace)
{
    write_lot(trace, &trace->entries);
    write_lot(trace, &trace->packets);
}

bool trace_flush(struct trace *trace, skopa_error *error)
{
    write_everything(trace);
    return trace_check(trace, error) && press_flush(&trace->press, error);
}

bool trace_finish(struct trace *trace, skopa_error *error)
{
    return trace_flush(trace, error) && press_close(&trace->press, error);
}

struct packet trace_open_packet(struct trace *trace, uint64_t time, uint32_t field)
{
    return open_packet(&trace->packets, time, SEQUENCE_NEEDS_STATE, field);
}

struct packet trace_open_event(struct trace *trace, uint64_t time, enum event_type type,
                               uint64_t track)
{
    struct packet packet = trace_open_packet(trace, time, PACKET_TRACK_EVENT);
    protobuf_add_varint(&trace->packets, EVENT_TYPE, type);
    protobuf_add_varint(&trace->packets, EVENT_TRACK, track);
    if (type != TYPE_END)
        census_add(&trace->census, time);
    return packet;
}

struct packet trace_open_track(struct trace *trace, uint64_t time, uint64_t uuid, uint64_t parent,
                               const char *name)
{
    struct packet packet = trace_open_packet(trace, time, PACKET_TRACK_DESCRIPTOR);
    protobuf_add_varint(&trace->packets, DESCRIPTOR_UUID, uuid);
    if (parent)
        protobuf_add_varint(&trace->packets, DESCRIPTOR_PARENT, parent);
    if (name)
        protobuf_add_text(&trace->packets, DESCRIPTOR_NAME, name);
    return packet;
}

void trace_close_packet(struct trace *trace, struct packet packet)
{
    close_packet(&trace->packets, packet);
    if (trace->packets.size >= LOT_SIZE)
        write_everything(trace);
}

uint64_t trace_new_uuid(struct trace *trace)
{
    return ++trace->last_uuid;
}

uint64_t trace_add_track(struct trace *trace, uint64_t time, uint64_t parent, const char *name)
{
    uint64_t uuid = trace_new_uuid(trace);
    trace_close_packet(trace, trace_open_track(trace, time, uuid, parent, name));
    return uuid;
}

/* Newer engines rename only a track that cannot be merged. */
void trace_name_group(struct trace *trace, uint64_t uuid, const char *title)
{
    struct packet packet = trace_open_track(trace, 0, uuid, 0, title);
    protobuf_add_varint(&trace->packets, DESCRIPTOR_MERGING, MERGING_NONE);
    trace_close_packet(trace, packet);
}

struct entry trace_open_entry(struct trace *trace, uint32_t table)
{
    struct entry entry = {.id = ++trace->tables[table].last_id};
    entry.packet = open_packet(&trace->entries, 0, SEQUENCE_NEEDS_STATE, PACKET_INTERNED_DATA);
    entry.start = protobuf_open(&trace->entries, table);
    protobuf_add_varint(&trace->entries, ENTRY_ID, entry.id);
    return entry;
}

uint32_t trace_close_entry(struct trace *trace, struct entry entry)
{
    protobuf_close(&trace->entries, entry.start);
    close_packet(&trace->entries, entry.packet);
    if (trace->entries.size >= LOT_SIZE)
        write_lot(trace, &trace->entries);
    return entry.id;
}

uint32_t trace_intern_text(struct trace *trace, uint32_t table, const char *text)
{
    struct entry entry = trace_open_entry(trace, table);
    protobuf_add_text(&trace->entries, ENTRY_TEXT, text);
    return trace_close_entry(trace, entry);
}

uint32_t trace_intern_string(struct trace *trace, uint32_t table, skopa_string_id string)
{
    uint32_t *id = trace_allocated(trace, SKOPA_ARRAY_REACH(&trace->tables[table].ids, string));
    if (id && *id == 0)
        *id = trace_intern_text(trace, table, trace->catalog->string(trace->catalog, string));
    return id ? *id : 0;
}

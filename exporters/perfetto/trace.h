/* The trace file: packets of one sequence, deflated in lots, and the tables of interned things.
 *
 * Perfetto sorts packets by time when it loads them, and keeps the file's order for equal times.
 * Interned entries wait in a buffer of their own, which goes ahead of its lot, so they may be made
 * while a packet is open. A failure is sticky: later calls do no harm, and trace_check reports it.
 */
#ifndef TRACE_H
#define TRACE_H

#include "census.h"
#include "fields.h"
#include "press.h"
#include "protobuf.h"

#include <skopa/catalog.h>

/* Perfetto's times are signed. */
#define TRACE_MAX_TIME ((uint64_t)INT64_MAX)

struct trace {
    const skopa_catalog *catalog;
    skopa_buffer packets;
    skopa_buffer entries;
    struct census census;

    struct press press;
    uint64_t last_uuid;
    struct {
        uint32_t last_id;
        SKOPA_ARRAY(uint32_t) ids; /* by the catalog's string id; 0 until interned */
    } tables[INTERNED_TABLE_LIMIT];
    bool failed;
    skopa_error error;
};

/* An open packet in `packets`, and the one message that it holds. */
struct packet {
    size_t start;
    size_t message;
};

/* An open entry in `entries`. Only one is open at a time. */
struct entry {
    struct packet packet;
    size_t start;
    uint32_t id;
};

/* `trace` is all zero, and needs trace_free whatever the result. `path` is borrowed. */
bool trace_create(struct trace *trace, const char *path, const skopa_catalog *catalog,
                  skopa_error *error);
void trace_free(struct trace *trace);

/* Returns `memory`, after failing the trace if that is NULL. */
void *trace_allocated(struct trace *trace, void *memory);

/* The same for a step that tells of memory by its result. */
bool trace_had_memory(struct trace *trace, bool had_memory);

/* The buffer's text. Fails the trace if the buffer ran out of memory. */
const char *trace_text(struct trace *trace, skopa_buffer *buffer);

bool trace_check(struct trace *trace, skopa_error *error);

/* Writes all packets so far. The file then loads as it stands. */
bool trace_flush(struct trace *trace, skopa_error *error);
bool trace_finish(struct trace *trace, skopa_error *error);

/* Opens a packet that holds the message `field`. */
struct packet trace_open_packet(struct trace *trace, uint64_t time, uint32_t field);
struct packet trace_open_event(struct trace *trace, uint64_t time, enum event_type type,
                               uint64_t track);
/* `parent` may be 0 and `name` NULL. */
struct packet trace_open_track(struct trace *trace, uint64_t time, uint64_t uuid, uint64_t parent,
                               const char *name);
void trace_close_packet(struct trace *trace, struct packet packet);

/* Describes a new plain track, and returns its uuid. The UI stacks siblings of one name in a row.
 */
uint64_t trace_add_track(struct trace *trace, uint64_t time, uint64_t parent, const char *name);
uint64_t trace_new_uuid(struct trace *trace);

/* Describes a track at the top of the tree, or renames it. */
void trace_name_group(struct trace *trace, uint64_t uuid, const char *title);

/* `table` is one of INTERNED_*. Ids count from 1 in each. */
struct entry trace_open_entry(struct trace *trace, uint32_t table);
uint32_t trace_close_entry(struct trace *trace, struct entry entry);

/* Makes a new entry at each call. */
uint32_t trace_intern_text(struct trace *trace, uint32_t table, const char *text);

/* Makes an entry at the first call for a string of the catalog. */
uint32_t trace_intern_string(struct trace *trace, uint32_t table, skopa_string_id string);

#endif

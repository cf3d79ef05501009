/* What travels in the pipeline's batches. Each item is a header and a body, aligned to 8.
 *
 * Ids in an item are its stream's own. A stream numbers its strings and stacks in the order that it
 * sends them, so their items carry no id. The store thread maps all of them to the capture's. */
#ifndef PIPELINE_ITEM_H
#define PIPELINE_ITEM_H

#include <skopa/record.h>

#include <stdbool.h>

enum item_kind {
    ITEM_OPEN,           /* item_open */
    ITEM_RECORD,         /* a record */
    ITEM_DEFERRED,       /* a record, then item_payload: a request, and after unwinding its trace */
    ITEM_REQUEST,        /* item_payload; it ends at the unwind thread */
    ITEM_DEFERRED_STACK, /* item_payload: a request, and after unwinding its trace */
    ITEM_STRING,         /* a C string */
    ITEM_TRACK,          /* item_track */
    ITEM_STACK,          /* item_stack */
    ITEM_LOSS,           /* item_loss */
    ITEM_SYNC,           /* clock_pair */
    ITEM_FACT,           /* two C strings: key and value */
    ITEM_NOTICE,         /* item_notice */
    ITEM_SELECTION,      /* item_selection: records are judged from here on */
    ITEM_TRANSITION,     /* item_transition */
    ITEM_WATERMARK       /* a time on skopa's clock, up to which all transitions have been sent */
};

struct item {
    uint32_t size; /* with this header */
    uint16_t kind;
    uint16_t stream;
};

struct item_open {
    uint64_t ticks_per_second; /* 0 for skopa's clock */
    const char *source;        /* outlives the pipeline's threads */
    const char *subject;       /* as long, or NULL */
    bool is_preselected;
    bool uses_counter;
};

struct item_payload {
    uint64_t size;
    unsigned char bytes[];
};

struct item_track {
    uint64_t number;
    skopa_track_id id;
    skopa_track_id parent;
    uint32_t kind;
    uint32_t flags;
    skopa_string_id name;
    skopa_string_id command;
    int32_t parent_pid;
};

/* It has no padding, since it also serves as a key. */
struct item_stack {
    uint64_t address;
    skopa_stack_id caller;
    skopa_string_id function;
    skopa_string_id symbol;
    skopa_string_id module;
    skopa_string_id build_id;
    skopa_string_id file;
    uint32_t line;
    uint32_t flags;
};

struct item_loss {
    uint64_t count;
    uint64_t from;
    uint64_t to;
    skopa_string_id reason;
};

struct item_notice {
    skopa_string_id source;
    skopa_string_id what;
    skopa_string_id remedy;
    skopa_string_id subject;
};

/* The terms are those of agent/switchboard.h. */
struct item_selection {
    uint64_t start; /* of the program */
    uint32_t turns;
    uint32_t scope;
    skopa_schema_id schema; /* of the selected intervals */
    bool has_regions;
    bool is_open;
};

struct item_transition {
    uint64_t time;
    uint32_t value; /* the turns, or the tid or pid that is in a region's scope */
    uint16_t kind;
    bool at_edge; /* the time is on skopa's clock, and not on the stream's */
};

/* Whether the unwind thread has work to do on it. */
static inline bool item_is_request(enum item_kind kind)
{
    return kind == ITEM_DEFERRED || kind == ITEM_REQUEST || kind == ITEM_DEFERRED_STACK;
}

static inline size_t item_size(size_t body_size)
{
    return (sizeof(struct item) + body_size + 7) & ~(size_t)7;
}

static inline const struct item_payload *item_payload_after(const skopa_record *record)
{
    return (const struct item_payload *)(const void *)((const char *)record + record->size);
}

#endif

/* The messages from the markers module to its collector.
 *
 * A tag is a kind above a name's id. A body is a struct event, cut short after the last member that
 * is not zero, so that a begin or end of <skopa/mark.h> takes 16 bytes in all. */
#ifndef MARKERS_PROTOCOL_H
#define MARKERS_PROTOCOL_H

#include <skopa/message.h>

#define MARKERS_CHANNEL "markers"

/* Each category nests apart from the others: skopa's own, ROCTx, and each NVTX domain. */
#define MAX_CATEGORIES 64

enum kind { KIND_BEGIN, KIND_END, KIND_INSTANT, KIND_COUNTER, KIND_START, KIND_STOP, KIND_GAP };

struct event {
    uint64_t time;
    uint64_t category; /* the id of its name, or 0 for skopa's own */
    uint64_t value;    /* a range's number, or the bits of a counter's double */
};

/* What a thread's dropped messages did to one category's nesting: they ended so many of the regions
 * that the collector knows of, and left so many others begun. */
struct gap_nesting {
    uint64_t category;
    uint64_t ends;
    uint64_t begins;
};

/* Comes before the first event after a drop, so that no end meets another region's begin. */
struct gap {
    uint64_t dropped; /* messages */
    uint64_t ranges;  /* the starts and stops among them */
    struct gap_nesting nestings[];
};

/* The module's settings. */
struct setup {
    uint32_t records_roctx;
};

static inline uint32_t tag_make(enum kind kind, uint32_t name)
{
    return (uint32_t)kind * SKOPA_NAME_LIMIT + name % SKOPA_NAME_LIMIT;
}

static inline uint32_t tag_kind(uint32_t tag)
{
    return tag / SKOPA_NAME_LIMIT;
}

/* 0 if the table of names was full. */
static inline uint32_t tag_name(uint32_t tag)
{
    return tag % SKOPA_NAME_LIMIT;
}

#endif

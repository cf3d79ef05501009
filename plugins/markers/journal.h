/* Writing the collector's records, and counting the messages that give none. Names and categories
 * are ids from the program, and times are on the channel's clock. */
#ifndef MARKERS_JOURNAL_H
#define MARKERS_JOURNAL_H

#include <skopa/ext/channels.h>
#include <skopa/schemas.h>

enum mishap {
    MISHAP_NO_BEGIN,
    MISHAP_TOO_DEEP,
    MISHAP_TOO_MANY_RANGES,
    MISHAP_END_UNKNOWN,
    MISHAP_MALFORMED,
    MISHAP_NO_MEMORY,
    MISHAPS
};

#define MAX_DEPTH 4096
#define MAX_OPEN_RANGES 100000
#define RECENT_NAMES 1024

struct recent_name {
    uint32_t id;
    skopa_string_id string;
};

struct journal {
    skopa_channel *channel; /* the caller sets it after journal_define */
    skopa_schema_id regions;
    skopa_schema_id marks;
    skopa_schema_id counters;
    skopa_string_id own_category;
    bool lacked_name;
    uint64_t latest; /* the time of the latest event, for mishaps that have none */
    struct {
        uint64_t count;
        uint64_t from;
        uint64_t to;
    } mishaps[MISHAPS];
    struct recent_name recent[RECENT_NAMES]; /* by the id's low bits */
};

struct region {
    uint64_t start;
    uint64_t depth; /* SKOPA_MISSING_UNSIGNED for a range */
    uint32_t name;
    uint32_t category;
    skopa_track_id track;
};

bool journal_define(struct journal *journal, const skopa_host *host, skopa_error *error);

void journal_add_region(struct journal *journal, const struct region *region, uint64_t end);
void journal_add_open_region(struct journal *journal, const struct region *region);
void journal_add_mark(struct journal *journal, skopa_track_id track, uint64_t time, uint32_t name,
                      uint32_t category);
void journal_add_counter(struct journal *journal, skopa_track_id track, uint64_t time,
                         uint32_t name, double value);

void journal_count(struct journal *journal, enum mishap mishap, uint64_t time);

/* Turns the mishaps so far into losses. */
void journal_report(struct journal *journal);

#endif

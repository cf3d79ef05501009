/* The writing end of the pipeline: turns a collector's calls into items. */
#ifndef PIPELINE_STREAM_H
#define PIPELINE_STREAM_H

#include "pipeline/item.h"
#include "pipeline/queue.h"
#include "pipeline/registry.h"

#include <skopa/stream.h>
#include <skopa/util/map.h>

/* Records that the stream itself refused, for one reason, and has yet to report. */
struct refusals {
    uint64_t count;
    uint64_t from;
    uint64_t to;
};

struct stream {
    skopa_stream api;
    uint16_t index;
    const char *source; /* the plugin's name, or "" for skopa's own stream */
    struct producer *producer;
    struct registry *registry;
    /* Set when a definition could not be sent. Later ids would be wrong, so the recording ends. */
    atomic_bool *broken;

    skopa_map strings;
    skopa_map tracks;
    skopa_map stacks;
    skopa_track_id track_count;
    bool is_swamped; /* a definition found no room, and that broke the recording */
    struct refusals no_memory;
    struct refusals no_room;
    struct refusals no_schema;
};

/* For a stream whose members from `index` to `broken` are set. */
void stream_open(struct stream *stream, const struct item_open *item);
void stream_free(struct stream *stream);

/* Writes the stream's refusals so far as losses. */
void stream_report_refusals(struct stream *stream);

/* An item that is never dropped. */
void stream_send(skopa_stream *api, enum item_kind kind, const void *body, size_t size);

/* For a stream of such items: it is congested only well after the others have begun to drop. */
void stream_give_priority(skopa_stream *api);

void stream_notice(struct stream *stream, const char *source, const char *subject,
                   const skopa_error *notice);

#endif

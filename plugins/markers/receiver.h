/* Takes the channel's messages, whatever they hold, and makes records of them. */
#ifndef MARKERS_RECEIVER_H
#define MARKERS_RECEIVER_H

#include "ranges.h"

/* All zero, but for the journal, is ready. */
struct receiver {
    struct journal journal;
    struct ranges ranges;
};

/* For skopa_channel_info, with the receiver as the context. */
void receiver_take(void *context, skopa_source *source, uint32_t tag, const void *body,
                   size_t size);
void receiver_close(void *context, skopa_source *source, uint64_t time);

#endif

/* Pairs the starts and stops of ranges. Any thread may stop one, and rings are read in turn, so the
 * stop may come first. A range lies on the thread that started it. */
#ifndef MARKERS_RANGES_H
#define MARKERS_RANGES_H

#include "journal.h"
#include "protocol.h"

#include <skopa/util/map.h>

/* All zero is empty. */
struct ranges {
    void *halves; /* a tree of <search.h>: the starts and stops that wait for each other */
    size_t count;
    skopa_map doubted; /* the process images that may have dropped a half */
};

void ranges_start(struct ranges *ranges, struct journal *journal, const skopa_source *source,
                  const struct event *event, uint32_t name);
void ranges_stop(struct ranges *ranges, struct journal *journal, const skopa_source *source,
                 const struct event *event);

/* The source's process may have dropped a start or a stop. */
void ranges_doubt(struct ranges *ranges, const skopa_source *source);

/* Writes the ranges that never stopped as open, and counts the other halves. */
void ranges_finish(struct ranges *ranges, struct journal *journal);

void ranges_free(struct ranges *ranges);

#endif

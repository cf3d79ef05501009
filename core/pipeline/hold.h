/* Holds items back, in order, behind a record that is later than the selection's watermark. The
 * watermark follows at the end of the collector thread's round, so the wait is short; with no
 * selection nothing is ever held. All zero is an empty one. */
#ifndef PIPELINE_HOLD_H
#define PIPELINE_HOLD_H

#include "pipeline/store.h"

struct hold {
    skopa_buffer items;
    size_t next;
    /* The items before this offset were here at that time. None of them can truly be later. */
    size_t aged;
    uint64_t aged_at;
};

/* Stores the item or holds a copy, and maybe stores others that begin within `size` bytes. Returns
 * the bytes that it took, and may have spoilt. */
size_t hold_offer(struct hold *hold, struct store *store, struct item *item, size_t size);

/* When to stop waiting for a watermark; UINT64_MAX if nothing is held. */
uint64_t hold_deadline(const struct hold *hold);

enum outlook { MORE_MAY_BE_QUEUED, NOTHING_IS_QUEUED, NOTHING_WILL_COME };

/* Stores the first item held, and returns true, if its time has come. */
bool hold_release(struct hold *hold, struct store *store, enum outlook outlook);

#endif

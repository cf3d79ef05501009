/* The dispatches of one queue whose samples may yet come, and which of them a sample belongs to.
 *
 * A sample names only a slot of the ring. The slot is free again as soon as its kernel has begun,
 * so the latest dispatch in it need not be the one that ran: the sample's time decides. Pure. */
#ifndef PCSAMPLE_GPU_LEDGER_H
#define PCSAMPLE_GPU_LEDGER_H

#include <skopa/ext/dispatches.h>
#include <skopa/util/array.h>

#define LEDGER_LIMIT (1 << 20)

struct ledger_entry {
    skopa_gpu_dispatch dispatch;
    uint64_t placed;
    uint64_t start;
    uint64_t end;      /* 0 until it has finished */
    uint64_t reported; /* when that became known, on the host's own clock */
};

struct ledger {
    uint32_t slot_count;
    SKOPA_ARRAY(struct ledger_entry) entries; /* in the order of the ring */
};

/* Past LEDGER_LIMIT, or with no memory, the dispatch is not kept. */
void ledger_place(struct ledger *ledger, const skopa_gpu_dispatch *dispatch, uint64_t now);

/* With an `end` of 0 it is taken to have run from when it was placed until now. */
void ledger_finish(struct ledger *ledger, uint64_t id, uint64_t start, uint64_t end, uint64_t now);

/* NULL if none fits. What had finished by `time` must have been given to ledger_finish. */
const skopa_gpu_dispatch *ledger_find(const struct ledger *ledger, uint32_t slot, uint64_t time);

/* A flush that began at `time` has ended. */
void ledger_retire(struct ledger *ledger, uint64_t time);

void ledger_free(struct ledger *ledger);

#endif

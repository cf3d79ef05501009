/* A record that can wait no longer is judged by the latest transitions that are known. */
#include "pipeline/hold.h"

#include "base/clock.h"

/* Reached only when the collector thread is stuck in a round. */
#define PATIENCE (400 * SKOPA_MILLISECOND)
/* More than one round can write. */
#define MAX_HELD ((size_t)64 << 20)

size_t hold_offer(struct hold *hold, struct store *store, struct item *item, size_t size)
{
    size_t run = hold->items.size == 0 ? store_run(store, item, size) : 0;
    if (run > 0)
        return run;
    if ((hold->items.size == 0 || store_is_for_filter(store, item)) &&
        store_item(store, item, false))
        return item->size;
    skopa_buffer_append(&hold->items, item, item->size);
    if (hold->items.failed)
        encoder_fail(store->encoder);
    return item->size;
}

uint64_t hold_deadline(const struct hold *hold)
{
    return hold->items.size > 0 ? hold->aged_at + PATIENCE : UINT64_MAX;
}

static bool is_overdue(const struct hold *hold, const struct store *store, enum outlook outlook)
{
    if (outlook == NOTHING_WILL_COME || hold->items.size - hold->next > MAX_HELD)
        return true;
    return hold->next < hold->aged &&
           (store->filter.watermark >= hold->aged_at ||
            (outlook == NOTHING_IS_QUEUED && clock_now() >= hold_deadline(hold)));
}

bool hold_release(struct hold *hold, struct store *store, enum outlook outlook)
{
    skopa_buffer *items = &hold->items;
    if (items->size == 0)
        return false;
    const struct item *item = (const void *)(items->data + hold->next);
    if (hold->next < items->size && store_item(store, item, is_overdue(hold, store, outlook))) {
        hold->next += item->size;
        return true;
    }
    if (hold->next >= hold->aged) {
        hold->aged = items->size;
        hold->aged_at = clock_now();
    }
    if (hold->next >= items->size / 2) {
        memmove(items->data, item, items->size - hold->next);
        items->size -= hold->next;
        hold->aged -= hold->next;
        hold->next = 0;
    }
    return false;
}

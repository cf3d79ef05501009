#include "ledger.h"

#include <stddef.h>
#include <string.h>

/* The runtime converts a sample's time and a dispatch's from the GPU's clock at different moments,
 * and they may disagree by up to this. */
#define CLOCK_ERROR 1000000

/* A sample this near to a dispatch is its own, though another in its slot has not finished. That
 * one is a whole ring of packets away. */
#define NEAR 10000

#define KEY(member) offsetof(struct ledger_entry, member)

/* How many entries have at most `value` in a member that rises along the ring. */
static size_t count_up_to(const struct ledger *ledger, size_t key, uint64_t value)
{
    size_t low = 0;
    for (size_t high = ledger->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t found;
        memcpy(&found, (const char *)&ledger->entries.items[middle] + key, sizeof found);
        if (found <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ledger_place(struct ledger *ledger, const skopa_gpu_dispatch *dispatch, uint64_t now)
{
    struct ledger_entry *entry =
        ledger->entries.count < LEDGER_LIMIT ? SKOPA_ARRAY_PUSH(&ledger->entries) : NULL;
    if (entry)
        *entry = (struct ledger_entry){.dispatch = *dispatch, .placed = now};
}

void ledger_finish(struct ledger *ledger, uint64_t id, uint64_t start, uint64_t end, uint64_t now)
{
    size_t count = count_up_to(ledger, KEY(dispatch.id), id);
    struct ledger_entry *entry = count ? &ledger->entries.items[count - 1] : NULL;
    if (!entry || entry->dispatch.id != id)
        return;
    entry->start = end ? start : entry->placed;
    entry->end = end ? end : now;
    entry->reported = now;
}

/* The latest in `slot` among the first `count`, or NULL. */
static const struct ledger_entry *latest_in_slot(const struct ledger *ledger, uint32_t slot,
                                                 size_t count)
{
    while (count > 0) {
        const struct ledger_entry *entry = &ledger->entries.items[count - 1];
        uint64_t packet = entry->dispatch.packet;
        if (packet < slot)
            return NULL;
        uint64_t past = (packet - slot) % ledger->slot_count;
        if (past == 0)
            return entry;
        count = count_up_to(ledger, KEY(dispatch.packet), packet - past);
    }
    return NULL;
}

static uint64_t distance(const struct ledger_entry *entry, uint64_t time)
{
    if (!entry->end)
        return NEAR + (time < entry->placed ? entry->placed - time : 0);
    if (time < entry->start)
        return entry->start - time;
    return time > entry->end ? time - entry->end : 0;
}

/* Of two that have not finished, the older is the one that runs. */
const skopa_gpu_dispatch *ledger_find(const struct ledger *ledger, uint32_t slot, uint64_t time)
{
    const skopa_gpu_dispatch *best = NULL;
    uint64_t least = CLOCK_ERROR;
    size_t count = count_up_to(ledger, KEY(placed), time + CLOCK_ERROR);
    for (const struct ledger_entry *entry; least && (entry = latest_in_slot(ledger, slot, count));
         count = (size_t)(entry - ledger->entries.items)) {
        if (distance(entry, time) <= least) {
            least = distance(entry, time);
            best = &entry->dispatch;
        }
    }
    return best;
}

void ledger_retire(struct ledger *ledger, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < ledger->entries.count; i++) {
        const struct ledger_entry *entry = &ledger->entries.items[i];
        if (!entry->end || entry->reported >= time)
            ledger->entries.items[kept++] = *entry;
    }
    ledger->entries.count = kept;
}

void ledger_free(struct ledger *ledger)
{
    SKOPA_ARRAY_FREE(&ledger->entries);
}

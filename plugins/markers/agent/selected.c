/* Nested regions are their thread's own. Ranges lie in one table, since any thread may stop one.
 * All its atomics are sequentially consistent. */
#include "selected.h"

#include "module.h"

#define MAX_RANGES 4096

/* The owner makes every step but that to STOPPED. */
enum range_state { RANGE_FREE, RANGE_CLAIMED, RANGE_OPEN, RANGE_STOPPED };

static struct range {
    atomic_uint state;
    atomic_uint category;
    _Atomic uint64_t number;
    _Atomic(const struct selected *) owner;
} ranges[MAX_RANGES];

static atomic_uint ranges_used; /* none from this index on was ever claimed */
static atomic_uint stop_count;

void selected_begin(struct selected *selected, unsigned category, uint32_t depth, uint32_t name)
{
    /* Past the limit the thread is inside already. */
    if (!(name & NAME_SELECTED) || selected->count == MAX_SELECTED_DEPTH)
        return;
    selected->regions[selected->count].category = category;
    selected->regions[selected->count++].depth = depth;
    module.selection->enter(module_selected_region(name));
}

void selected_end(struct selected *selected, unsigned category, uint32_t depth)
{
    for (unsigned i = 0; i < selected->count; i++) {
        if (selected->regions[i].category == category && selected->regions[i].depth == depth) {
            selected->regions[i] = selected->regions[--selected->count];
            module.selection->leave();
            return;
        }
    }
}

void selected_start(struct selected *selected, unsigned category, uint64_t range, uint32_t name)
{
    for (unsigned i = 0; (name & NAME_SELECTED) && i < MAX_RANGES; i++) {
        unsigned state = atomic_load(&ranges[i].state);
        if (state != RANGE_FREE ||
            !atomic_compare_exchange_strong(&ranges[i].state, &state, RANGE_CLAIMED))
            continue;
        unsigned used = atomic_load(&ranges_used);
        while (used <= i && !atomic_compare_exchange_weak(&ranges_used, &used, i + 1))
            ;
        ranges[i].category = category;
        ranges[i].number = range;
        ranges[i].owner = selected;
        ranges[i].state = RANGE_OPEN;
        selected->range_count++;
        module.selection->enter(module_selected_region(name));
        return;
    }
}

static void release(struct selected *selected, struct range *range)
{
    range->owner = NULL;
    range->state = RANGE_FREE;
    selected->range_count--;
}

void selected_stop(struct selected *selected, unsigned category, uint64_t range)
{
    for (unsigned i = 0; i < ranges_used; i++) {
        unsigned open = RANGE_OPEN;
        if (ranges[i].number == range && ranges[i].category == category &&
            atomic_compare_exchange_strong(&ranges[i].state, &open, RANGE_STOPPED)) {
            stop_count++;
            selected_catch_up(selected);
            return;
        }
    }
}

void selected_catch_up(struct selected *selected)
{
    if (selected->range_count == 0 || selected->stops_seen == stop_count)
        return;
    selected->stops_seen = stop_count;
    for (unsigned i = 0; i < ranges_used; i++) {
        if (ranges[i].owner == selected && ranges[i].state == RANGE_STOPPED) {
            release(selected, &ranges[i]);
            module.selection->leave();
        }
    }
}

void selected_forget(struct selected *selected)
{
    for (unsigned i = 0; selected->range_count > 0 && i < ranges_used; i++) {
        if (ranges[i].owner == selected)
            release(selected, &ranges[i]);
    }
}

/* The nested regions that one thread has open, of all categories, in the order begun. It is kept
 * apart from the messages, so it holds when they are dropped, and a forked child inherits it.
 *
 * A signal handler may interrupt any function here. Its own regions end before it returns. */
#ifndef MARKERS_OPEN_REGIONS_H
#define MARKERS_OPEN_REGIONS_H

#include "module.h"

#define MAX_OPEN_REGIONS 16384

/* All zero is a thread outside any. Volatile keeps the stores in order for a handler. */
struct open_regions {
    volatile size_t count;
    /* From index 1. For OWN_CATEGORY a name, which has NAME_KNOWN; else the category above the id.
     */
    volatile uint32_t entries[MAX_OPEN_REGIONS + 1];
    /* Those begun past the limit, and any begun before they have all ended, are only counted. */
    volatile uint32_t unlisted;
    volatile uint32_t unlisted_by_category[MAX_CATEGORIES];
};

void open_regions_begin(struct open_regions *open, unsigned category, uint32_t name);
void open_regions_end(struct open_regions *open, unsigned category);

/* The id of its name; 0 if there is none, or it is not listed. */
uint32_t open_regions_innermost(const struct open_regions *open);

/* The usual cases of OWN_CATEGORY, while none is unlisted. In any other they do nothing, and give
 * false. */
static inline bool open_regions_push(struct open_regions *open, uint32_t entry)
{
    size_t count = open->count + 1;
    if (__builtin_expect(count > MAX_OPEN_REGIONS, 0))
        return false;
    open->entries[count] = entry;
    open->count = count;
    /* Again, since a handler could use the place until it was counted. */
    open->entries[count] = entry;
    return true;
}

static inline bool open_regions_pop(struct open_regions *open)
{
    size_t count = open->count;
    if (__builtin_expect(!(open->entries[count] & NAME_KNOWN), 0))
        return false;
    open->count = count - 1;
    return true;
}

#endif

/* Categories nest apart, so a region may end while later ones stay open. For a handler's sake,
 * `unlisted` is never less than the sum over the categories. */
#include "open_regions.h"

static unsigned category_of(uint32_t entry)
{
    return entry & NAME_KNOWN ? OWN_CATEGORY : entry / SKOPA_NAME_LIMIT;
}

void open_regions_begin(struct open_regions *open, unsigned category, uint32_t name)
{
    uint32_t entry =
        category == OWN_CATEGORY ? name : category * SKOPA_NAME_LIMIT + name % SKOPA_NAME_LIMIT;
    if (open->unlisted == 0 && open_regions_push(open, entry))
        return;
    open->unlisted++;
    open->unlisted_by_category[category]++;
}

void open_regions_end(struct open_regions *open, unsigned category)
{
    if (open->unlisted_by_category[category] > 0) {
        open->unlisted_by_category[category]--;
        open->unlisted--;
        return;
    }
    size_t count = open->count;
    size_t at = count;
    while (at > 0 && category_of(open->entries[at]) != category)
        at--;
    if (at == 0)
        return;
    for (; at < count; at++)
        open->entries[at] = open->entries[at + 1];
    open->count = count - 1;
}

uint32_t open_regions_innermost(const struct open_regions *open)
{
    return open->unlisted ? 0 : open->entries[open->count] % SKOPA_NAME_LIMIT;
}

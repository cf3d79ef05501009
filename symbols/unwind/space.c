/* What has expired is swept out only when its array is full, which costs a constant per change. */
#include "unwind/space.h"

#include "search.h"

static bool has_expired(uint64_t until, uint64_t now)
{
    return until < now && now - until > SPACE_MEMORY;
}

static void hold(const struct mapping *mapping)
{
    atomic_fetch_add(&mapping->module->mapping_count, 1);
}

static void release(const struct mapping *mapping)
{
    atomic_fetch_sub(&mapping->module->mapping_count, 1);
}

static void layout_release(struct layout *layout)
{
    if (!layout || --layout->users > 0)
        return;
    for (size_t i = 0; i < layout->current.count; i++)
        release(&layout->current.items[i]);
    for (size_t i = 0; i < layout->replaced.count; i++)
        release(&layout->replaced.items[i]);
    SKOPA_ARRAY_FREE(&layout->current);
    SKOPA_ARRAY_FREE(&layout->replaced);
    free(layout);
}

/* Gives the space a layout that it may change. */
static bool own_layout(struct space *space)
{
    static const struct layout empty;
    const struct layout *shared = space->layout ? space->layout : &empty;
    if (space->layout && space->layout->users == 1)
        return true;
    struct layout *copy = calloc(1, sizeof *copy);
    if (!copy)
        return false;
    *copy = (struct layout){.changed = shared->changed, .users = 1};
    if (!SKOPA_ARRAY_RESERVE(&copy->current, shared->current.count) ||
        !SKOPA_ARRAY_RESERVE(&copy->replaced, shared->replaced.count)) {
        layout_release(copy);
        return false;
    }
    for (; copy->current.count < shared->current.count; copy->current.count++) {
        copy->current.items[copy->current.count] = shared->current.items[copy->current.count];
        hold(&copy->current.items[copy->current.count]);
    }
    for (; copy->replaced.count < shared->replaced.count; copy->replaced.count++) {
        copy->replaced.items[copy->replaced.count] = shared->replaced.items[copy->replaced.count];
        hold(&copy->replaced.items[copy->replaced.count]);
    }
    layout_release(space->layout);
    space->layout = copy;
    return true;
}

const struct mapping *layout_find(const struct layout *layout, uint64_t address, uint64_t time)
{
    size_t below = COUNT_UP_TO(&layout->current, address);
    const struct mapping *found = below ? &layout->current.items[below - 1] : NULL;
    if (found && address < found->end && found->from <= time)
        return found;
    found = NULL;
    for (size_t i = 0; time < layout->changed && i < layout->replaced.count; i++) {
        const struct mapping *old = &layout->replaced.items[i];
        if (old->start <= address && address < old->end && old->from <= time && time < old->until &&
            (!found || old->from >= found->from))
            found = old;
    }
    return found;
}

/* The part of a mapping that lies between two addresses. */
static struct mapping clip(struct mapping mapping, uint64_t start, uint64_t end)
{
    if (mapping.start < start) {
        mapping.file_offset += start - mapping.start;
        mapping.start = start;
    }
    if (mapping.end > end)
        mapping.end = end;
    return mapping;
}

static bool remember(struct layout *layout, struct mapping mapping, uint64_t until)
{
    if (layout->replaced.count == layout->replaced.capacity) {
        size_t kept = 0;
        for (size_t i = 0; i < layout->replaced.count; i++) {
            if (has_expired(layout->replaced.items[i].until, until))
                release(&layout->replaced.items[i]);
            else
                layout->replaced.items[kept++] = layout->replaced.items[i];
        }
        layout->replaced.count = kept;
        if (!SKOPA_ARRAY_RESERVE(&layout->replaced, 2 * kept + 1))
            return false;
    }
    mapping.until = until;
    hold(&mapping);
    layout->replaced.items[layout->replaced.count++] = mapping;
    return true;
}

static bool insert(struct layout *layout, size_t at, struct mapping mapping)
{
    if (mapping.start >= mapping.end)
        return true;
    if (!SKOPA_ARRAY_RESIZE(&layout->current, layout->current.count + 1))
        return false;
    struct mapping *items = layout->current.items;
    memmove(&items[at + 1], &items[at], (layout->current.count - 1 - at) * sizeof mapping);
    items[at] = mapping;
    hold(&mapping);
    return true;
}

/* The index of the first current mapping that ends after `address`. */
static size_t first_after(const struct layout *layout, uint64_t address)
{
    size_t at = layout->current.count ? COUNT_UP_TO(&layout->current, address) : 0;
    return at > 0 && layout->current.items[at - 1].end > address ? at - 1 : at;
}

/* Takes out of the current mapping at `at` what `mapping` covers. */
static bool displace(struct layout *layout, size_t at, const struct mapping *mapping)
{
    struct mapping *items = layout->current.items;
    struct mapping old = items[at];
    memmove(&items[at], &items[at + 1], (--layout->current.count - at) * sizeof old);
    release(&old);
    return remember(layout, clip(old, mapping->start, mapping->end), mapping->from) &&
           insert(layout, at, clip(old, mapping->end, UINT64_MAX)) &&
           insert(layout, at, clip(old, 0, mapping->start));
}

/* Where mappings overlap the later one holds, in whichever order they were reported. */
static bool layout_add(struct layout *layout, struct mapping mapping)
{
    if (mapping.from > layout->changed)
        layout->changed = mapping.from;
    for (;;) {
        size_t at = first_after(layout, mapping.start);
        if (mapping.start >= mapping.end || at >= layout->current.count ||
            layout->current.items[at].start >= mapping.end)
            return insert(layout, at, mapping);
        struct mapping other = layout->current.items[at];
        if (other.from <= mapping.from) {
            if (!displace(layout, at, &mapping))
                return false;
            continue;
        }
        if (!remember(layout, clip(mapping, other.start, other.end), other.from) ||
            !insert(layout, at, clip(mapping, 0, other.start)))
            return false;
        mapping = clip(mapping, other.end, UINT64_MAX);
    }
}

/* A compiler at run time reports the same memory again whenever it has written to it. */
static bool is_in_place(const struct layout *layout, const struct mapping *mapping)
{
    const struct mapping *old = layout ? layout_find(layout, mapping->start, FOREVER) : NULL;
    return old && old->module == mapping->module && old->end >= mapping->end &&
           old->from <= mapping->from &&
           (old->module->kind == MODULE_ANONYMOUS ||
            old->file_offset - old->start == mapping->file_offset - mapping->start);
}

static bool space_add(struct space *space, const struct mapping *mapping)
{
    return is_in_place(space->layout, mapping) ||
           (own_layout(space) && layout_add(space->layout, *mapping));
}

/* The index at which a space of `pid` that begins at `time` belongs. */
static size_t position(const struct spaces *spaces, uint32_t pid, uint64_t time)
{
    size_t at = COUNT_UP_TO(&spaces->all, pid);
    while (at > 0 && spaces->all.items[at - 1].pid == pid && spaces->all.items[at - 1].from > time)
        at--;
    return at;
}

struct space *spaces_find(const struct spaces *spaces, int32_t pid, uint64_t time)
{
    size_t at = position(spaces, (uint32_t)pid, time);
    return at > 0 && spaces->all.items[at - 1].pid == (uint32_t)pid ? &spaces->all.items[at - 1]
                                                                    : NULL;
}

static bool make_room(struct spaces *spaces, uint64_t now)
{
    if (spaces->all.count < spaces->all.capacity)
        return true;
    size_t kept = 0;
    for (size_t i = 0; i < spaces->all.count; i++) {
        if (has_expired(spaces->all.items[i].until, now))
            layout_release(spaces->all.items[i].layout);
        else
            spaces->all.items[kept++] = spaces->all.items[i];
    }
    spaces->all.count = kept;
    return SKOPA_ARRAY_RESERVE(&spaces->all, 2 * kept + 1);
}

/* When a beginning is reported late, the space before it holds what belongs to the new one. */
static bool take_over(struct space *space, struct space *before)
{
    if (before->until > space->from) {
        space->until = before->until;
        before->until = space->from;
    }
    const struct layout *layout = before->layout;
    if (!layout || layout == space->layout || layout->changed <= space->from)
        return true;
    for (size_t i = 0; i < layout->current.count; i++) {
        const struct mapping *mapping = &layout->current.items[i];
        if (mapping->from > space->from && !space_add(space, mapping))
            return false;
    }
    return true;
}

/* Owns a use of `layout`. */
static struct space *begin(struct spaces *spaces, uint64_t time, int32_t pid, int32_t parent,
                           struct layout *layout)
{
    if (!make_room(spaces, time)) {
        layout_release(layout);
        return NULL;
    }
    size_t at = position(spaces, (uint32_t)pid, time);
    struct space *space = &spaces->all.items[at];
    memmove(space + 1, space, (spaces->all.count++ - at) * sizeof *space);
    *space = (struct space){(uint32_t)pid, time, FOREVER, parent, layout, false};
    if (at + 1 < spaces->all.count && space[1].pid == space->pid)
        space->until = space[1].from;
    return at > 0 && space[-1].pid == space->pid && !take_over(space, space - 1) ? NULL : space;
}

/* If the next space of this pid was only entered, it is this one, as seen from inside. */
static bool follow(struct spaces *spaces, struct space *space)
{
    if (!space)
        return false;
    space->is_followed = true;
    struct space *next = space + 1;
    size_t later = (size_t)(spaces->all.items + spaces->all.count - next);
    if (later == 0 || next->pid != space->pid || next->is_followed || space->until < next->from)
        return true;
    struct space entered = *next;
    memmove(next, next + 1, (later - 1) * sizeof *next);
    spaces->all.count--;
    space->until = later > 1 && next->pid == space->pid ? next->from : FOREVER;
    space->parent = space->parent ? space->parent : entered.parent;
    bool good = true;
    for (size_t i = 0; good && entered.layout && i < entered.layout->current.count; i++)
        good = space_add(space, &entered.layout->current.items[i]);
    layout_release(entered.layout);
    return good;
}

bool spaces_fork(struct spaces *spaces, uint64_t time, int32_t parent, int32_t child)
{
    const struct space *original = spaces_find(spaces, parent, time);
    struct layout *layout = original ? original->layout : NULL;
    if (layout)
        layout->users++;
    return follow(spaces, begin(spaces, time, child, parent, layout));
}

bool spaces_exec(struct spaces *spaces, uint64_t time, int32_t pid)
{
    const struct space *before = spaces_find(spaces, pid, time);
    return follow(spaces, begin(spaces, time, pid, before ? before->parent : 0, NULL));
}

bool spaces_enter(struct spaces *spaces, uint64_t time, int32_t parent, int32_t pid)
{
    struct space *known = spaces_find(spaces, pid, time);
    if (!known || !known->is_followed || known->until <= time)
        return begin(spaces, time, pid, parent, NULL);
    known->parent = known->parent ? known->parent : parent;
    return true;
}

void spaces_exit(struct spaces *spaces, uint64_t time, int32_t pid)
{
    struct space *space = spaces_find(spaces, pid, time);
    if (space && time < space->until)
        space->until = time;
}

void spaces_leave(struct spaces *spaces, uint64_t time, int32_t pid)
{
    const struct space *space = spaces_find(spaces, pid, time);
    if (space && !space->is_followed)
        spaces_exit(spaces, time, pid);
}

bool spaces_map(struct spaces *spaces, int32_t pid, const struct mapping *mapping)
{
    struct space *space = spaces_find(spaces, pid, mapping->from);
    if (!space || space->until < mapping->from)
        space = begin(spaces, mapping->from, pid, 0, NULL);
    return space && space_add(space, mapping);
}

void spaces_free(struct spaces *spaces)
{
    for (size_t i = 0; i < spaces->all.count; i++)
        layout_release(spaces->all.items[i].layout);
    SKOPA_ARRAY_FREE(&spaces->all);
}

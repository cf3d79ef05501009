/* A stack of open regions, in which those whose begin was not kept are only counted. */
#include "nesting.h"

static void push(struct nesting *nesting, uint64_t time, uint32_t name)
{
    nesting->levels.items[nesting->levels.count++] = (struct level){time, nesting->unknown, name};
    nesting->unknown = 0;
}

/* Apart, so that nesting_begin saves no registers. */
__attribute__((noinline)) static void
grow_and_push(struct nesting *nesting, struct journal *journal, uint64_t time, uint32_t name)
{
    size_t count = nesting->levels.count;
    if (count < MAX_DEPTH && SKOPA_ARRAY_RESERVE(&nesting->levels, count + 1)) {
        push(nesting, time, name);
        return;
    }
    journal_count(journal, count == MAX_DEPTH ? MISHAP_TOO_DEEP : MISHAP_NO_MEMORY, time);
    nesting->unknown++;
}

void nesting_begin(struct nesting *nesting, struct journal *journal, uint64_t time, uint32_t name)
{
    nesting->depth++;
    if (nesting->levels.count < nesting->levels.capacity && nesting->levels.count < MAX_DEPTH)
        push(nesting, time, name);
    else
        grow_and_push(nesting, journal, time, name);
}

static const struct level *pop(struct nesting *nesting)
{
    const struct level *level = &nesting->levels.items[--nesting->levels.count];
    nesting->unknown = level->unknown_below;
    nesting->depth--;
    return level;
}

static struct region describe(const struct nesting *nesting, const struct level *level,
                              uint64_t depth)
{
    return (struct region){level->start, depth, level->name, nesting->category, nesting->track};
}

void nesting_end(struct nesting *nesting, struct journal *journal, uint64_t time)
{
    if (nesting->unknown > 0) {
        nesting->unknown--;
        nesting->depth--;
    } else if (nesting->levels.count > 0) {
        const struct level *level = pop(nesting);
        struct region region = describe(nesting, level, nesting->depth);
        journal_add_region(journal, &region, time);
    } else {
        journal_count(journal, MISHAP_NO_BEGIN, time);
    }
}

void nesting_skip(struct nesting *nesting, uint64_t ends, uint64_t begins)
{
    while (ends > nesting->unknown && nesting->levels.count > 0) {
        ends -= nesting->unknown + 1;
        nesting->depth -= nesting->unknown;
        (void)pop(nesting);
    }
    uint64_t ended = ends < nesting->unknown ? ends : nesting->unknown;
    nesting->unknown += begins - ended;
    nesting->depth += begins - ended;
}

void nesting_finish(const struct nesting *nesting, struct journal *journal, bool is_in_doubt)
{
    uint64_t depth = 0;
    for (size_t i = 0; i < nesting->levels.count; i++) {
        const struct level *level = &nesting->levels.items[i];
        depth += level->unknown_below;
        struct region region = describe(nesting, level, depth++);
        if (is_in_doubt)
            journal_count(journal, MISHAP_END_UNKNOWN, level->start);
        else
            journal_add_open_region(journal, &region);
    }
}

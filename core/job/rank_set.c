/* Reading and writing lists of ranks. */
#include "job/rank_set.h"

#include <strings.h>

#define BLANKS " \t\r\n"
#define PHRASE_RANGES 12

/* Steps over blanks, a number and blanks. */
static bool take_number(const char **at, uint32_t *number)
{
    const char *digits = *at + strspn(*at, BLANKS);
    size_t length = strspn(digits, "0123456789");
    unsigned long value = length ? strtoul(digits, NULL, 10) : RANK_LIMIT;
    if (value >= RANK_LIMIT)
        return false;
    *number = (uint32_t)value;
    *at = digits + length + strspn(digits + length, BLANKS);
    return true;
}

static bool take_sign(const char **at, char sign)
{
    if (**at != sign)
        return false;
    *at += 1 + strspn(*at + 1, BLANKS);
    return true;
}

/* "8", "8-15", "8-" or "all". Leaves the ends that are not named. */
static bool take_ends(const char **at, struct rank_range *range)
{
    *at += strspn(*at, BLANKS);
    if (strncasecmp(*at, "all", 3) == 0) {
        *at += 3 + strspn(*at + 3, BLANKS);
        return true;
    }
    if (!take_number(at, &range->first))
        return false;
    if (take_sign(at, '-'))
        return strchr(",:", **at) || take_number(at, &range->last);
    range->last = range->first;
    return true;
}

static bool take_range(const char **at, struct rank_range *range)
{
    *range = (struct rank_range){.last = RANK_LIMIT - 1, .stride = 1};
    return take_ends(at, range) && (!take_sign(at, ':') || take_number(at, &range->stride)) &&
           strchr(",", **at) && range->first <= range->last && range->stride > 0;
}

bool rank_set_parse(rank_set *set, const char *text, skopa_error *error)
{
    const char *at = text;
    do {
        const char *item = at;
        struct rank_range *range = SKOPA_ARRAY_PUSH(set);
        if (!range)
            return skopa_fail_memory(error);
        if (!take_range(&at, range)) {
            skopa_fail(error, SKOPA_ERROR_INVALID, "'%.*s' is not a rank or a rising range of them",
                       (int)strcspn(item, ","), item);
            return skopa_advise(error,
                                "Write 0,8-15, or 0-1023:64 for every 64th. Ranks end at %u.",
                                RANK_LIMIT - 1);
        }
    } while (take_sign(&at, ',') && *at);
    return true;
}

bool rank_parse(const char *text, uint32_t *rank)
{
    return !text[strspn(text, "0123456789")] && take_number(&text, rank);
}

bool rank_set_add(rank_set *set, uint32_t rank)
{
    struct rank_range *range = set->count ? &set->items[set->count - 1] : NULL;
    if (range && range->stride == 1 && range->last + 1 == rank) {
        range->last = rank;
        return true;
    }
    range = SKOPA_ARRAY_PUSH(set);
    if (range)
        *range = (struct rank_range){rank, rank, 1};
    return range != NULL;
}

bool rank_set_has(const rank_set *set, uint32_t rank)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct rank_range *range = &set->items[i];
        if (rank >= range->first && rank <= range->last &&
            (rank - range->first) % range->stride == 0)
            return true;
    }
    return false;
}

uint32_t rank_set_lowest(const rank_set *set)
{
    uint32_t lowest = RANK_LIMIT;
    for (size_t i = 0; i < set->count; i++)
        lowest = set->items[i].first < lowest ? set->items[i].first : lowest;
    return lowest;
}

void rank_set_add_text(skopa_buffer *out, const rank_set *set, size_t most_ranges)
{
    for (size_t i = 0; i < set->count && i < most_ranges; i++) {
        const struct rank_range *range = &set->items[i];
        skopa_buffer_printf(out, "%s%u%s", i ? "," : "", range->first,
                            range->last > range->first ? "-" : "");
        if (range->last > range->first && range->last < RANK_LIMIT - 1)
            skopa_buffer_printf(out, "%u", range->last);
        if (range->stride > 1)
            skopa_buffer_printf(out, ":%u", range->stride);
    }
    if (set->count > most_ranges)
        skopa_buffer_add_text(out, ",...");
}

void rank_set_add_phrase(skopa_buffer *out, const rank_set *set)
{
    bool is_one = set->count == 1 && set->items[0].first == set->items[0].last;
    skopa_buffer_add_text(out, is_one ? "rank " : "ranks ");
    rank_set_add_text(out, set, PHRASE_RANGES);
}

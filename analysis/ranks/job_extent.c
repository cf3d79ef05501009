/* Counts ranks by their state, and names the first few that are not whole. */
#include "ranks/job_extent.h"

#include "facts.h"

#include <inttypes.h>

#define MOST_NAMED 8
#define LONGEST_LIST 60

static uint32_t count_in_state(const skopa_catalog *catalog, enum skopa_rank_state state)
{
    uint32_t count = 0;
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_RANKS); id++)
        count += catalog->rank(catalog, id)->state == state;
    return count;
}

uint32_t job_extent_count(const skopa_catalog *catalog)
{
    return count_in_state(catalog, SKOPA_RANK_COMPLETE) +
           count_in_state(catalog, SKOPA_RANK_INCOMPLETE);
}

static void add_state(const skopa_catalog *catalog, enum skopa_rank_state state, const char *word,
                      skopa_buffer *details)
{
    uint32_t count = 0;
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_RANKS); id++) {
        const skopa_rank *rank = catalog->rank(catalog, id);
        bool is_cut_short = rank->state == SKOPA_RANK_FILTERED && rank->problem;
        if ((is_cut_short ? SKOPA_RANK_INCOMPLETE : rank->state) != state || ++count > MOST_NAMED)
            continue;
        if (count == 1)
            skopa_buffer_printf(details, "%s%s:", details->size > 0 ? "; " : "", word);
        skopa_buffer_printf(details, "%s %" PRIu32, count > 1 ? "," : "", rank->number);
    }
    if (count > MOST_NAMED)
        skopa_buffer_printf(details, " and %" PRIu32 " more", count - MOST_NAMED);
}

void job_extent_describe(const skopa_catalog *catalog, skopa_buffer *out)
{
    uint32_t chosen = catalog->count(catalog, SKOPA_CATALOG_RANKS);
    uint32_t read = job_extent_count(catalog);
    uint64_t size = chosen;
    (void)facts_number(catalog, "rank_count", &size);
    if (read < size)
        skopa_buffer_printf(out, "%" PRIu32 " of ", read);
    skopa_buffer_printf(out, "%" PRIu64 " rank%s", size, size == 1 ? "" : "s");
    skopa_buffer details = {0};
    const char *list = catalog->find_fact(catalog, "ranks");
    if (chosen < size && list && strlen(list) <= LONGEST_LIST)
        skopa_buffer_printf(&details, "chosen: %s", list);
    add_state(catalog, SKOPA_RANK_MISSING, "missing", &details);
    add_state(catalog, SKOPA_RANK_INCOMPLETE, "incomplete", &details);
    if (details.size > 0)
        skopa_buffer_printf(out, " (%s)", skopa_buffer_text(&details));
    out->failed |= details.failed;
    skopa_buffer_free(&details);
}

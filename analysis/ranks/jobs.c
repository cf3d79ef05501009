/* The ranks' own facts. */
#include "ranks/jobs.h"

#include "facts.h"
#include "table/number.h"

#include <inttypes.h>

struct cell jobs_rank_cell(const skopa_catalog *catalog, uint32_t rank_id)
{
    return rank_id ? cell_unsigned(catalog->rank(catalog, rank_id)->number) : cell_null();
}

const char *jobs_fact(const skopa_catalog *catalog, uint32_t rank_id, const char *key)
{
    return rank_id ? catalog->find_rank_fact(catalog, rank_id, key)
                   : catalog->find_fact(catalog, key);
}

bool jobs_time(const skopa_catalog *catalog, uint32_t rank_id, const char *key, uint64_t *time)
{
    if (!facts_parse_number(jobs_fact(catalog, rank_id, key), time))
        return false;
    *time = number_sum(*time, rank_id ? catalog->rank(catalog, rank_id)->start : 0);
    return true;
}

bool jobs_any(const skopa_catalog *catalog, const char *key, const char *value)
{
    uint32_t last = catalog->count(catalog, SKOPA_CATALOG_RANKS);
    for (uint32_t id = last > 0; id <= last; id++) {
        const char *text = jobs_fact(catalog, id, key);
        if (text && strcmp(text, value) == 0)
            return true;
    }
    return false;
}

void jobs_add_owner(skopa_buffer *out, const skopa_catalog *catalog, uint32_t rank_id)
{
    if (rank_id)
        skopa_buffer_printf(out, " of rank %" PRIu32, catalog->rank(catalog, rank_id)->number);
}

bool jobs_write_ranks(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error)
{
    enum { FIRST_FACT = 4 };
    static const struct column columns[] = {JOBS_RANK_COLUMN,
                                            {"state", CELL_TEXT, NULL},
                                            {"problem", CELL_TEXT, NULL},
                                            {"start_ns", CELL_UNSIGNED, "ns"},
                                            {"duration_ns", CELL_UNSIGNED, "ns"},
                                            {"host", CELL_TEXT, NULL},
                                            {"pid", CELL_UNSIGNED, NULL},
                                            {"command", CELL_TEXT, NULL},
                                            {"exit_status", CELL_UNSIGNED, NULL},
                                            {"signal", CELL_TEXT, NULL},
                                            {"user_ns", CELL_UNSIGNED, "ns"},
                                            {"kernel_ns", CELL_UNSIGNED, "ns"},
                                            {"max_rss_bytes", CELL_UNSIGNED, "bytes"},
                                            {"clock_error_ns", CELL_UNSIGNED, "ns"}};
    static const struct table table = TABLE("ranks", columns);
    static const char *const states[] = {[SKOPA_RANK_PENDING] = "pending",
                                         [SKOPA_RANK_COMPLETE] = "complete",
                                         [SKOPA_RANK_INCOMPLETE] = "incomplete",
                                         [SKOPA_RANK_MISSING] = "missing",
                                         [SKOPA_RANK_FILTERED] = "filtered"};
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= catalog->count(catalog, SKOPA_CATALOG_RANKS); id++) {
        const skopa_rank *rank = catalog->rank(catalog, id);
        struct cell cells[sizeof columns / sizeof *columns] = {
            cell_unsigned(rank->number), cell_text(states[rank->state]), cell_text(rank->problem),
            cell_if(rank->state != SKOPA_RANK_MISSING, cell_unsigned(rank->start))};
        for (size_t i = FIRST_FACT; i < table.column_count; i++) {
            const char *fact = jobs_fact(catalog, id, columns[i].name);
            cells[i] = columns[i].type == CELL_TEXT ? cell_text(fact) : facts_number_cell(fact);
        }
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

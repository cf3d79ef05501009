/* What the catalog says about the run itself, as values and as tables. */
#ifndef ANALYSIS_FACTS_H
#define ANALYSIS_FACTS_H

#include "table/table.h"

#include <skopa/catalog.h>

/* False, with `value` untouched, unless the fact is there and is a whole number. */
bool facts_number(const skopa_catalog *catalog, const char *key, uint64_t *value);
/* The same for a value, which may be NULL. */
bool facts_parse_number(const char *text, uint64_t *value);
/* NULL unless the text is such a number. */
struct cell facts_number_cell(const char *text);

/* The part of the run that is being read: from <= time < to. */
struct window {
    bool is_set;
    uint64_t from;
    uint64_t to;
};

struct window facts_window(const skopa_catalog *catalog);

/* The window's part of an amount that is spread evenly over an interval. */
uint64_t window_part(const struct window *window, uint64_t time, uint64_t duration,
                     uint64_t amount);

/* What the run selected, in words, or NULL if it kept everything. */
const char *facts_selection(const skopa_catalog *catalog);

/* The options by which processes, threads or regions are being read, or NULL. Regions also count as
 * a selection. */
const char *facts_filter(const skopa_catalog *catalog);

/* Whether that filter names processes or threads, and so leaves out what counts them all. */
bool facts_filter_has_tasks(const skopa_catalog *catalog);

/* Whether damage took records from within the run, and not just from its end. */
bool facts_tell_of_damage(const skopa_catalog *catalog);

/* False if the recording, or a collector's part of it, may have stopped early. */
bool facts_tell_of_completion(const skopa_catalog *catalog);

/* How to see more, if a window or a filter is set; else NULL. */
const char *facts_widening(const skopa_catalog *catalog);

/* The selected part of an amount that is spread evenly over an interval. */
uint64_t selected_part(uint64_t duration, uint64_t unselected, uint64_t amount);

bool facts_write_run(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error);
bool facts_write_processes(const skopa_catalog *catalog, struct table_sink *sink,
                           skopa_error *error);
bool facts_write_threads(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error);
bool facts_write_notices(const skopa_catalog *catalog, struct table_sink *sink, skopa_error *error);

#endif

/* One self-contained HTML page: scripts and styles from this folder, and tables for them to draw.
 *
 *   struct page page;
 *   bool good = page_begin(&page, file, "solver", (const char *[]){FLAME_ASSETS, NULL}, error) &&
 *               functions_write(&calls, SIZE_MAX, &page.sink, error) && page_finish(&page, error);
 *   page_free(&page);
 *
 * Every page has page.js, grid.js and sections.js, which describe what its own scripts may call.
 * Whatever bytes a table holds reach the scripts as data. The page's policy lets it load nothing,
 * and run nothing but those scripts. */
#ifndef WEB_PAGE_H
#define WEB_PAGE_H

#include "table/table.h"

#include <skopa/util/map.h>

/* Text is stored once however often it occurs, and loses its middle beyond PAGE_LONGEST_TEXT bytes.
 * Once a page has PAGE_TEXT_BUDGET bytes of it, it does so beyond PAGE_SHORT_TEXT. Text in a
 * column with PACKED_UNIT is not for people, and stays in its row as it is. */
#define PAGE_LONGEST_TEXT 2000
#define PAGE_SHORT_TEXT 100
#define PAGE_TEXT_BUDGET (2 << 20)

/* The section that draws the tables of call_tree_write. */
#define FLAME_ASSETS "flame.css", "flame_tree.js", "flame_canvas.js", "flame_words.js", "flame.js"

struct page {
    struct table_sink sink; /* one table at a time; it replaces an earlier one of that name */
    /* To set before a table begins. Further rows are only counted, for the page to say so. */
    size_t row_limit;
    size_t withheld; /* rows of the next table that its writer will leave out itself */

    /* The page's own. */
    FILE *file;
    skopa_buffer pending;
    skopa_map texts; /* as they came, which gives them their numbers */
    const struct table *table;
    size_t row_count;
};

/* `names` are files of this folder, in the order to run, and end with NULL. The caller closes
 * `file`. Free `page` even when this fails. */
bool page_begin(struct page *page, FILE *file, const char *title, const char *const *names,
                skopa_error *error);
/* Writes the end, and flushes. */
bool page_finish(struct page *page, skopa_error *error);
void page_free(struct page *page);

#endif

/* The tables of the report, each cut to a size that a page can hold. docs/outputs/html.md has the
 * limits.
 */
#ifndef HTML_CONTENTS_H
#define HTML_CONTENTS_H

#include "calls/stack_totals.h"
#include "findings.h"
#include "page.h"

/* Without a rereader, what takes another reading of the capture is left out. */
bool contents_write(const skopa_export_host *host, struct page *page, const struct profile *profile,
                    const struct stack_totals *stacks, const struct rereader *rereader,
                    skopa_error *error);

/* The rest is for the files that write the parts. */

#define MOST_ROWS 1000
#define MOST_DETAILS 4000 /* in a table with several rows for each function, kernel or region */

struct contents {
    const skopa_export_host *host;
    struct page *page;
    const struct profile *profile;
    const struct rereader *rereader;
    struct findings findings;
};

/* The sink for the next table, of which so many rows are kept. */
static inline struct table_sink *contents_sink(const struct contents *contents, size_t rows)
{
    contents->page->row_limit = rows;
    return &contents->page->sink;
}

/* Another reading may sort in a temporary file. A node with no room for it still gets the rest, and
 * this finding. */
void contents_excuse(struct contents *contents, const char *part, const skopa_error *error);

bool contents_write_gpus(struct contents *contents, skopa_error *error);

#endif

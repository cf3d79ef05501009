/* The tables of the report, each cut to a size that a page can hold. docs/html.md has the limits.
 */
#ifndef HTML_CONTENTS_H
#define HTML_CONTENTS_H

#include "page.h"
#include "rereader.h"
#include "stack_totals.h"

/* Without a rereader, what takes another reading of the capture is left out. */
bool contents_write(struct page *page, const struct profile *profile,
                    const struct stack_totals *stacks, const struct rereader *rereader,
                    skopa_error *error);

#endif

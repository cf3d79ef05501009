/* The first records of each schema that the SDK does not publish. A page gets them with the columns
 * that the other exporters give them, in a table named "vendor:" and the usual name. The table
 * "vendors" only counts those that are left out. */
#ifndef HTML_VENDOR_TABLES_H
#define HTML_VENDOR_TABLES_H

#include "page.h"
#include "profile.h"

struct vendor_table {
    skopa_buffer records; /* copies, one after the other */
    size_t kept;
    size_t count;
};

/* All zero is empty. */
struct vendor_tables {
    SKOPA_ARRAY(struct vendor_table) list; /* by schema id */
    size_t count;                          /* of those that have records */
};

/* The profile has consumed the batch. */
bool vendor_tables_consume(struct vendor_tables *tables, const struct profile *profile,
                           const skopa_batch *batch, skopa_error *error);
bool vendor_tables_write(const struct vendor_tables *tables, const struct profile *profile,
                         struct page *page, skopa_error *error);
void vendor_tables_free(struct vendor_tables *tables);

#endif

/* What the tests of the csv and sqlite exporters share. Their capture is in the folder "run". */
#ifndef TABLES_H
#define TABLES_H

#include "fixture.h"
#include "process.h"

#define DATABASE "run/profile.sqlite"

/* Finishes the capture, and exports it with both. */
void tables_export(struct fixture *fixture);

/* What sqlite3 prints for `sql` once it has imported that table's CSV file, in which all values are
 * text and NULL is empty. Without the last newline, as process_query gives it. */
const char *tables_query_csv(const char *table, const char *sql);

/* Checks what `sql`, which reads one table, gives in both outputs. */
#define CHECK_BOTH(table, sql, expected)                                                           \
    (CHECK_TEXT(process_query(DATABASE, sql), expected),                                           \
     CHECK_TEXT(tables_query_csv(table, sql), expected))

#define CHECK_COLUMNS(table, expected)                                                             \
    CHECK_BOTH(table,                                                                              \
               test_format("select group_concat(name) from pragma_table_info('%s')", table),       \
               expected)

#endif

/* A view of a table that does not exist would trip tools that list a database's columns. */
#include "views.h"

#include <skopa/metrics.h>
#include <skopa/util/buffer.h>

/* With no column, whether the table is there. */
static bool has_column(const struct database *database, const char *table, const char *column)
{
    return sqlite3_table_column_metadata(database->handle, NULL, table, column, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

bool views_update(struct database *database, skopa_error *error)
{
    if (!database_await(database, error))
        return false;
    if (!has_column(database, "counter_slices", NULL) ||
        !has_column(database, "counter_groups", NULL))
        return true;
    skopa_buffer sql = {0};
    skopa_buffer_add_text(&sql, "CREATE VIEW IF NOT EXISTS counter_counts AS "
                                "SELECT s.time_ns, duration_ns, name, core, CASE position");
    for (unsigned i = 0; i < SKOPA_MAX_GROUP; i++)
        skopa_buffer_printf(&sql, " WHEN %u THEN count_%u", i, i);
    /* Each rank of a job numbers its own groups. */
    const char *rank = has_column(database, "counter_slices", "rank") ? ", rank" : "";
    skopa_buffer_printf(&sql,
                        " END AS count, enabled_ns, running_ns, unselected_ns, group_id, "
                        "round%s FROM counter_slices s JOIN counter_groups USING (group_id%s)",
                        rank, rank);
    bool good = sql.failed ? skopa_fail_memory(error)
                           : database_execute(database, skopa_buffer_text(&sql), error);
    skopa_buffer_free(&sql);
    return good;
}

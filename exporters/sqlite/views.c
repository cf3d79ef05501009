/* A view of a table that does not exist would trip tools that list a database's columns. */
#include "views.h"

#include <skopa/metrics.h>
#include <skopa/util/buffer.h>

static bool has_table(const struct database *database, const char *name)
{
    return sqlite3_table_column_metadata(database->handle, NULL, name, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

bool views_update(struct database *database, skopa_error *error)
{
    if (!has_table(database, "counter_slices") || !has_table(database, "counter_groups"))
        return true;
    skopa_buffer sql = {0};
    skopa_buffer_add_text(&sql, "CREATE VIEW IF NOT EXISTS counter_counts AS "
                                "SELECT s.time_ns, duration_ns, name, core, CASE position");
    for (unsigned i = 0; i < SKOPA_MAX_GROUP; i++)
        skopa_buffer_printf(&sql, " WHEN %u THEN count_%u", i, i);
    skopa_buffer_add_text(&sql, " END AS count, enabled_ns, running_ns, unselected_ns, group_id, "
                                "round FROM counter_slices s JOIN counter_groups USING (group_id)");
    bool good = sql.failed ? skopa_fail_memory(error)
                           : database_execute(database, skopa_buffer_text(&sql), error);
    skopa_buffer_free(&sql);
    return good;
}

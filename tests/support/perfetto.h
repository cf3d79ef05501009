/* Judges a trace with Perfetto's own trace processor. Link test_perfetto_rig.
 *
 *   PERFETTO_CHECK(perfetto_export("run"),
 *                  {"select name, dur from slice order by ts", "load|20\nsolve|50"},
 *                  {"select count(*) from flow", "0"});
 *
 * The engine is slow to start, so give all of a trace's queries at once. */
#ifndef PERFETTO_H
#define PERFETTO_H

#include "process.h"

struct perfetto_query {
    const char *sql;
    const char *rows; /* as process_query gives them: cells apart by '|', and NULL as nothing */
};

/* Checks each query's rows, and that Perfetto counted no error and no loss of data. Calls
 * test_needs where the rig is not installed. */
#define PERFETTO_CHECK(trace, ...)                                                                 \
    perfetto_check(trace, (const struct perfetto_query[]){__VA_ARGS__, {NULL, NULL}}, __FILE__,    \
                   __LINE__)

void perfetto_check(const char *trace, const struct perfetto_query *queries, const char *file,
                    unsigned line);

/* Exports the capture in the folder `run`, and gives the path of the trace. */
const char *perfetto_export(const char *run);

/* Begins a query that reads the table `stack_text(callsite_id, text)`: "main;solve", root first. */
#define PERFETTO_WITH_STACKS                                                                       \
    "with recursive stack_text(callsite_id, text) as ("                                            \
    " select c.id, f.name from stack_profile_callsite c"                                           \
    "  join stack_profile_frame f on f.id = c.frame_id where c.parent_id is null"                  \
    " union all select c.id, text || ';' || f.name from stack_text"                                \
    "  join stack_profile_callsite c on c.parent_id = callsite_id"                                 \
    "  join stack_profile_frame f on f.id = c.frame_id) "

#endif

/* Exporting a job rank by rank. The exporter's worker starts a crew of further workers, one for
 * each CPU, and watches them as its parent watches it. Each takes the next rank until none is left,
 * so memory is that of a few ranks however many there are. */
#ifndef EXPORT_CREW_H
#define EXPORT_CREW_H

#include "export/worker.h"

struct crew_task {
    uint32_t index;
    uint32_t rank;
    struct read_options part; /* on the rank's own time line */
};

/* Leaves the merged output in `workspace`; its progress, notices and error go to `board`. */
bool crew_export(const struct export_request *request, const struct config_plugin *entry,
                 const char *workspace, struct export_board *board);

/* The rest is for the crew's workers. */

/* False when no rank is left. */
bool crew_take(struct crew *crew, struct crew_task *task);

void crew_settle(struct crew *crew, const struct crew_task *task, enum skopa_rank_state state);

/* For a capture that did not open. Returns whether the cause is that rank's own, and the others can
 * do without it. */
bool crew_excuse(struct crew *crew, const struct crew_task *task, const skopa_error *cause);

/* The export has failed: nobody takes another rank. */
void crew_stop(struct crew *crew);

#endif

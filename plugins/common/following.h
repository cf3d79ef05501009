/* Opening a collector's rings on its target, whether skopa starts that or it runs already. */
#ifndef COMMON_FOLLOWING_H
#define COMMON_FOLLOWING_H

#include "common/rings.h"
#include "common/tasks.h"

/* For the collector's `attach`, with the arguments of rings_open. The rings of a running process
 * belong to idle events of our own, so they outlive any of its threads, and `rings->feeders` are
 * the events that write to them. */
bool following_attach(const skopa_host *host, struct tasks *tasks, struct rings *rings,
                      const struct perf_event_attr *attributes, int32_t pid, uint64_t size,
                      skopa_error *error);

/* For its `start`. For a running process this lets the records flow, and tells `tasks` of the
 * threads, names, commands and mappings that exist. `offset` leads from the rings' clock to
 * skopa's. */
bool following_start(const skopa_host *host, struct tasks *tasks, const struct rings *rings,
                     uint64_t offset, skopa_error *error);

#endif

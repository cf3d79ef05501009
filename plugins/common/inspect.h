/* Fills in from /proc what the rings do not say, or have lost.
 *
 * /proc shows the present, while the tasks stand at the time of the last record read. What it says
 * is used only if no unread record changes it. An exec writes its record before the new command
 * line and mappings appear, so reading /proc first and looking ahead second leaves no race. */
#ifndef COMMON_INSPECT_H
#define COMMON_INSPECT_H

#include "common/rings.h"
#include "common/tasks.h"

/* Reads the command lines of the processes that want one. Best when the rings are nearly empty. */
void inspect_commands(struct tasks *tasks, const struct rings *rings);

/* Replaces, from `time` on, the mappings of a process whose records may have been lost. `offset`
 * leads from the rings' clock to skopa's. */
void inspect_mappings(struct tasks *tasks, const struct rings *rings, const struct thread *thread,
                      uint64_t time, uint64_t offset);

/* For each sample: an address at the start of the thread's stack or just above, once it has been
 * sampled often. Else 0. */
uint64_t inspect_stack_start(const struct tasks *tasks, const struct rings *rings,
                             struct thread *thread);

#endif

/* What /proc says about a task now. Each function returns false when the task is gone, or is not
 * ours to read. */
#ifndef COMMON_PROCFS_H
#define COMMON_PROCFS_H

#include "common/records.h"

#include <skopa/util/buffer.h>

/* As system_read_start, for a small file that is read often. A `tid` of 0 is the process. */
int procfs_read_start(int32_t pid, int32_t tid, const char *file, char *text, size_t size);

bool procfs_read_name(int32_t pid, int32_t tid, char name[TASK_NAME_SIZE]);
bool procfs_read_parent(int32_t pid, int32_t *parent);

/* How often a thread has left a CPU, willingly or not; 0 if it is gone. */
uint64_t procfs_count_switches(int32_t pid, int32_t tid);

/* Fills an empty buffer with the shell-quoted command line. False also in the middle of an exec. */
bool procfs_read_command(int32_t pid, skopa_buffer *command);

/* The text of `maps`, and the path of the executable. Through a thread, since the first thread of
 * a process may have ended. */
bool procfs_read_maps(int32_t pid, int32_t tid, skopa_buffer *maps, char executable[PATH_MAX]);

/* Pure. Reads on from `*text` to the next executable mapping, and fills its place, path and inode.
 */
bool procfs_next_mapping(const char **text, struct mapping_record *mapping);

#endif

/* Where a process's perf map is, and whether to believe it. Anyone can put a file in /tmp, and
 * nobody clears it away. */
#ifndef JIT_MAP_FILE_H
#define JIT_MAP_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct map_owner {
    int32_t pid;
    int32_t inner_pid; /* as the process itself knows it */
    int32_t parent;
    uid_t user;
    uint64_t start; /* on skopa's clock */
};

/* For a process that was running at `time`. */
struct map_owner map_owner_assume(int32_t pid, int32_t parent, uint64_t time);

/* Puts in what /proc says, if that is still about the same process. */
void map_owner_learn(struct map_owner *owner);

/* A descriptor, or -1. Sets `is_foreign` if there is a link there, or another user's file. */
int map_file_open(const struct map_owner *owner, bool *is_foreign);

/* Removes the file if its first name begins with `prefix` and the process has ended. False while
 * that runs. */
bool map_file_remove(const struct map_owner *owner, const char *prefix);

#endif

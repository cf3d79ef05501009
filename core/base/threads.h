/* Threads that help a command to read. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define MOST_HELPING_THREADS 8

#define PROCESS_LIMIT_ADVICE "Check the limit on processes: ulimit -u, or the container's pids.max."

/* Those that this process may use. */
size_t threads_count_cpus(void);

/* One for each of those CPUs, but at least two, since they also wait for files. */
size_t threads_count(void);

/* The thread takes no signal. A caller that gets none must do the work itself. */
bool threads_start(pthread_t *thread, void *(*run)(void *), void *context);

/* Calls `work` for each index below `count`, from several threads and in any order. */
void threads_for_each(size_t count, void (*work)(void *context, size_t index), void *context);

#endif

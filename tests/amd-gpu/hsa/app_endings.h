/* What app.c and app_endings.c share. */
#ifndef APP_ENDINGS_H
#define APP_ENDINGS_H

#include "app_host.h"

enum { LONG_KERNEL = 5000000 };

extern struct queue queue; /* on the first GPU */

void launch_some(const struct queue *target, unsigned count, hsa_signal_t signal);
/* Launches them on `queue`, and waits. */
void run_some(unsigned count);

/* For atexit, before the runtime starts. */
void shut_down_if_interrupted(void);

void scene_fork(void);
void scene_exit(void);
void scene_stuck_exit(void);
void scene_stuck_abort(void);
void scene_stuck_kill(void);
void scene_running_kill(void);
void scene_interrupted(void);
void scene_any_kill(void);
void scene_group_kill(void);

#endif

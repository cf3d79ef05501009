/* Does the kernel's part for the rings of a busy node. */
#ifndef NODE_PLAYER_H
#define NODE_PLAYER_H

#include <linux/perf_event.h>

#define NODE_CPUS 128

struct lane {
    struct perf_event_attr attributes;
    int doorbell; /* an eventfd, which wakes an edge-triggered epoll at each write */
    struct perf_event_mmap_page *control;
};

/* Starts a thread that plays the tape on each of the NODE_CPUS lanes. It ends the process if it
 * cannot. */
void player_start(const struct lane *lanes);

#endif

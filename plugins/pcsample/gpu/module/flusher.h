/* The thread that fetches samples. The runtime delivers them by itself only when its buffer is
 * full, so this asks every 100 ms, and a kill loses little.
 *
 * In some releases a flush never returns. So no thread of the program's makes one: it asks this
 * thread, and waits only so long. */
#ifndef PCSAMPLE_GPU_FLUSHER_H
#define PCSAMPLE_GPU_FLUSHER_H

#include <stdbool.h>

/* On the new thread it calls `flush` again and again, and `finish` at its end. It does nothing if
 * the thread is running. */
bool flusher_start(void (*flush)(void), void (*finish)(void));
bool flusher_is_running(void);

/* [any thread] Has a whole `flush` made. False, and at once from then on, if that takes too long.
 */
bool flusher_catch_up(void);

/* Ends the thread. False if it is stuck. */
bool flusher_stop(void);

/* From now on it flushes only when it is asked to. */
void flusher_pause(void);

#endif

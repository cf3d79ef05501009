/* How long the calling thread has been runnable without a CPU, by the scheduler's own count. */
#ifndef DELAY_H
#define DELAY_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline uint64_t delay(void)
{
    char text[96] = "";
    FILE *file = fopen("/proc/thread-self/schedstat", "re");
    if (!file)
        return 0;
    const char *field = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    (void)fclose(file);
    return field ? strtoull(field, NULL, 10) : 0;
}

#endif

/* locked MILLISECONDS: keeps step with the kernel's rotation of counters, which comes at every
 * multiple of 4 ms. It spends one such period in its own code, and the next in the kernel, where an
 * ordinary user's counters stand still. Prints how many instructions it executed in the former.
 * Reading the clock and calling the kernel add 0.35% to those. */
#include "execute.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

#define PERIOD_MS 4
#define BATCH 60000

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    static char bytes[2048];
    long end = milliseconds() + strtol(arguments[1], NULL, 10);
    long executed = 0;
    for (long now = milliseconds(); now < end; now = milliseconds()) {
        if (now / PERIOD_MS % 2) {
            EXECUTE(BATCH);
            executed += BATCH;
        } else if (getrandom(bytes, sizeof bytes, GRND_INSECURE) < 0) {
            return 1;
        }
    }
    printf("%ld\n", executed);
    return 0;
}

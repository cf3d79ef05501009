/* Stands in for libroctx64.so.4, which neither Debian 12 nor conda-forge has. Its symbols have a
 * version, as the real ones do. It prints each call, and gives answers that skopa would not. */
#include "roctx.h"

#include <inttypes.h>
#include <stdio.h>

static int level = 100;
static uint64_t last_range = 7000;

void roctxMarkA(const char *message)
{
    printf("mark %s\n", message);
}

int roctxRangePushA(const char *message)
{
    printf("push %s\n", message);
    return level++;
}

int roctxRangePop(void)
{
    return --level;
}

uint64_t roctxRangeStartA(const char *message)
{
    printf("start %s\n", message);
    return ++last_range;
}

void roctxRangeStop(uint64_t range)
{
    printf("stop %" PRIu64 "\n", range);
}

int roctxProfilerPause(uint64_t thread)
{
    return (int)thread + 1;
}

int roctxProfilerResume(uint64_t thread)
{
    return (int)thread + 2;
}

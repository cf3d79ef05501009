/* LD_PRELOAD=failing_malloc.so FAILING_MALLOC=WHEN COMMAND: fails allocations in the command and in
 * its forks, but not in the programs that those run. For WHEN see countdown.h. */
#include "countdown.h"

#include <errno.h>
#include <string.h>

#define WRAPPER __attribute__((visibility("default")))

/* glibc's own, which can be had without dlsym and its allocations. */
void *next_malloc(size_t size) __asm__("__libc_malloc");
void *next_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *next_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static struct countdown countdown;

__attribute__((constructor)) static void begin(void)
{
    const char *when = getenv("FAILING_MALLOC");
    countdown = countdown_begin(when ? when : "0");
    /* It comes first in the list. */
    char *list = getenv("LD_PRELOAD");
    if (list)
        memset(list, ' ', strcspn(list, " :"));
}

static bool fails(void)
{
    if (!countdown.count || !countdown_strikes(&countdown))
        return false;
    errno = ENOMEM;
    return true;
}

WRAPPER void *malloc(size_t size)
{
    return fails() ? NULL : next_malloc(size);
}

WRAPPER void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : next_calloc(nmemb, size);
}

WRAPPER void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : next_realloc(ptr, size);
}

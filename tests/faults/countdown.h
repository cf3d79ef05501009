/* Which of the calls that an injector sees are to fail: "7" is the seventh alone, "7+" that and all
 * after it, and "0" none. The count lies in a file in the working folder, so that the processes of
 * a run share it, and a test can tell how many calls there were. */
#ifndef COUNTDOWN_H
#define COUNTDOWN_H

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define COUNTDOWN_FILE "calls"

struct countdown {
    _Atomic uint64_t *count;
    uint64_t first;
    uint64_t last;
};

static inline struct countdown countdown_begin(const char *when)
{
    int file = open(COUNTDOWN_FILE, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, sizeof(uint64_t)) != 0)
        abort();
    void *count = mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (count == MAP_FAILED)
        abort();
    (void)close(file);
    char *rest;
    uint64_t first = strtoull(when, &rest, 10);
    return (struct countdown){count, first, first && *rest == '+' ? UINT64_MAX : first};
}

/* Counts a call, and says whether it fails. */
static inline bool countdown_strikes(const struct countdown *countdown)
{
    uint64_t number = atomic_fetch_add(countdown->count, 1) + 1;
    return number >= countdown->first && number <= countdown->last;
}

#endif

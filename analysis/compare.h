/* Comparing numbers and text, as qsort wants it. */
#ifndef ANALYSIS_COMPARE_H
#define ANALYSIS_COMPARE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline int compare_rising(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

static inline int compare_falling(uint64_t one, uint64_t other)
{
    return compare_rising(other, one);
}

/* NULL counts as empty. */
static inline int compare_text(const char *one, const char *other)
{
    return strcmp(one ? one : "", other ? other : "");
}

/* NULL is the same as NULL alone. */
static inline bool is_same_text(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

#endif

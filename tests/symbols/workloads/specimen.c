/* A library with every kind of function that needs a name. Built twice, with two names for WORK. */
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))
#define QUOTE(name) #name
#define TEXT_OF(macro) QUOTE(macro)

EXPORT long WORK(long rounds);
EXPORT long __specimen_alias(long rounds) __attribute__((alias(TEXT_OF(WORK))));
EXPORT long before_hidden(long value);
EXPORT long after_hidden(long value);

static volatile long sink;

static inline __attribute__((always_inline)) long inner(long value)
{
    sink = value;
    return value * 3 + sink;
}

static inline __attribute__((always_inline)) long middle(long value)
{
    for (int i = 0; i < 3; i++)
        value += inner(value ^ i);
    return value & 0xffff;
}

long before_hidden(long value)
{
    return value + sink;
}

__attribute__((noinline, used)) static long hidden(long value)
{
    return middle(value) + middle(sink);
}

long after_hidden(long value)
{
    return getenv("SPECIMEN") ? hidden(value) + 1 : value;
}

long WORK(long rounds)
{
    long value = 0;
    for (long i = 0; i < rounds; i++)
        value = middle(value + i);
    return value;
}

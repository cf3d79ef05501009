/* Spends three times as long in one line as in another, and prints their numbers. */
#include <stdio.h>
#include <time.h>

#define SPIN(turns, line)                                                                          \
    for (long i = ((line) = __LINE__, 0); i < (turns); i++)                                        \
    __asm__ volatile("" : "+r"(i))

static int heavy;
static int light;

__attribute__((noinline)) static void work(long turns)
{
    SPIN(3 * turns, heavy);
    SPIN(turns, light);
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 3)
        work(500000);
    return printf("%d,%d", heavy, light) < 0;
}

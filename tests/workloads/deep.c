/* deep SECONDS MICROSECONDS VARYING: goes down through frames of 1 KiB, works at the bottom for the
 * microseconds, comes back, and so on. Each of the outermost VARYING levels turns left or right by
 * chance, and the name of the function at the bottom tells how many turned left, modulo 8. The
 * depth is 200, or where all 200 vary, any up to that.
 *
 * deep SECONDS: works beneath one frame of 1 MiB. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define DEPTH 200
#define APART __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static int depth = DEPTH;
static int varying;
static double stay;

static double now(void)
{
    struct timespec time;
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static uint64_t draw(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return state >> 40;
}

#define BOTTOM(lefts)                                                                              \
    APART static void bottom_##lefts(void)                                                         \
    {                                                                                              \
        KEEP(lefts);                                                                               \
        for (double end = now() + stay; now() < end;) {                                            \
            for (int i = 0; i < 100000; i++)                                                       \
                KEEP(i);                                                                           \
        }                                                                                          \
    }

BOTTOM(0)
BOTTOM(1)
BOTTOM(2)
BOTTOM(3)
BOTTOM(4)
BOTTOM(5)
BOTTOM(6)
BOTTOM(7)

static void left(int level, int lefts);
static void right(int level, int lefts);

__attribute__((always_inline)) static inline void descend(int level, int lefts)
{
    static void (*const bottoms[])(void) = {bottom_0, bottom_1, bottom_2, bottom_3,
                                            bottom_4, bottom_5, bottom_6, bottom_7};
    char frame[1000];
    KEEP(frame);
    if (level == depth)
        bottoms[lefts % 8]();
    else if (level < varying && draw() % 2)
        left(level + 1, lefts + 1);
    else
        right(level + 1, lefts);
    KEEP(frame);
}

APART static void left(int level, int lefts)
{
    KEEP(1); /* or the compiler would make one function of the two */
    descend(level, lefts);
}

APART static void right(int level, int lefts)
{
    descend(level, lefts);
}

APART static void huge(void)
{
    char frame[1 << 20];
    for (size_t i = 0; i < sizeof frame; i += 1024)
        frame[i] = 0;
    KEEP(frame);
    bottom_0();
    KEEP(frame);
}

int main(int count, char **arguments)
{
    double seconds = count > 1 ? strtod(arguments[1], NULL) : 1;
    if (count < 4) {
        stay = seconds;
        huge();
        return 0;
    }
    stay = strtod(arguments[2], NULL) / 1e6;
    varying = (int)strtol(arguments[3], NULL, 10);
    for (double end = now() + seconds; now() < end;) {
        if (varying == DEPTH)
            depth = 1 + (int)(draw() % DEPTH);
        right(0, 0);
    }
    return 0;
}

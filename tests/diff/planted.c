/* planted clock|work ROUNDS PERCENT: four functions take 40, 30, 20 and 10% of each round, and
 * `solve`, the second, does PERCENT more than that.
 *
 * With `clock` a round lasts 50 ms of CPU time, whatever the machine does. With `work` it is a
 * fixed amount of arithmetic, and feels its neighbours as a real program does. */
#include "../workloads/burn.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ROUND_SECONDS 0.05
#define ROUND_STEPS 5e6

static bool is_by_clock;

#define SPEND(part)                                                                                \
    if (is_by_clock) {                                                                             \
        BURN(ROUND_SECONDS *(part));                                                               \
        return;                                                                                    \
    }                                                                                              \
    for (unsigned long left = (unsigned long)(ROUND_STEPS * (part)), mix = 1; left > 0; left--) {  \
        mix = mix * mix + left;                                                                    \
        __asm__ volatile("" : "+r"(mix));                                                          \
    }

DISTINCT static void parse(void){SPEND(0.4)}

DISTINCT static void solve(double factor){SPEND(0.3 * factor)}

DISTINCT static void pack(void){SPEND(0.2)}

DISTINCT static void verify(void)
{
    SPEND(0.1)
}

int main(int count, char **arguments)
{
    if (count != 4)
        return 2;
    is_by_clock = strcmp(arguments[1], "clock") == 0;
    double factor = 1 + strtod(arguments[3], NULL) / 100;
    for (long rounds = strtol(arguments[2], NULL, 10); rounds > 0; rounds--) {
        parse();
        solve(factor);
        pack();
        verify();
    }
    return 0;
}

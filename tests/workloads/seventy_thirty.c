/* seventy_thirty SECONDS: spends 70% of that CPU time in one function, and 30% in another. */
#include "burn.h"

#include <stdlib.h>

#define ROUNDS 20

DISTINCT static void seventy(double seconds)
{
    BURN(seconds * 0.7);
}

DISTINCT static void thirty(double seconds)
{
    BURN(seconds * 0.3);
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    double seconds = strtod(arguments[1], NULL) / ROUNDS;
    for (int i = 0; i < ROUNDS; i++) {
        seventy(seconds);
        thirty(seconds);
    }
    return 0;
}

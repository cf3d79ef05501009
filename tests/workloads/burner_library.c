/* Built twice, as libraries of the same size that differ in the name BURNER. */
#include "burn.h"

DISTINCT static void BURNER(double seconds)
{
    BURN(seconds);
}

__attribute__((visibility("default"))) void (*const entry)(double) = BURNER;

/* Two functions of a millisecond or two each. `faulting` takes one page fault for each of its
 * pages, at a steady rate, and `calm` none. */
#include "seesaw.h"

#include "../workloads/burn.h"

#define SPIN()                                                                                     \
    for (unsigned step = 0; step < 100000; step++)                                                 \
    __asm__ volatile("" : "+r"(step))

__attribute__((visibility("default"))) phase faulting, calm;

DISTINCT void faulting(volatile char *pages, size_t page_size)
{
    for (size_t i = 0; i < PHASE_PAGES; i++) {
        pages[i * page_size] = 1;
        SPIN();
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a `phase`. */
DISTINCT void calm(volatile char *pages, size_t page_size)
{
    (void)pages, (void)page_size;
    for (size_t i = 0; i < PHASE_PAGES; i++)
        SPIN();
}

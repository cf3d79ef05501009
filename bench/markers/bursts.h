/* The part of bursts.c that differs from tool to tool. */
#ifndef BENCH_BURSTS_H
#define BENCH_BURSTS_H

#include <stdint.h>

/* Begins and ends so many empty regions: two events each. */
void mark_regions(uint32_t count);

#endif

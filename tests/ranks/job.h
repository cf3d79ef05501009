/* Jobs with known loads, in the folder "run". Times are in milliseconds. */
#ifndef TESTS_RANKS_JOB_H
#define TESTS_RANKS_JOB_H

#include "reports.h"

#define ALLREDUCE "main;exchange;libmpi.so.40!MPI_Allreduce;libuct.so.0!libuct.so.0+0x18430"

#define RANKS() REPORT("--view", "ranks").out
/* Of `rank_spread`, for the rows that the condition fits: name, min, mean, max and slowest rank. */
#define SPREAD(condition, ...)                                                                     \
    REPORT_QUERY("SELECT name, min_ns / 1000000, CAST(round(mean_ns / 1e6) AS INTEGER), "          \
                 "max_ns / 1000000, slowest_rank FROM t WHERE " condition,                         \
                 "--view", __VA_ARGS__)

/* A rank of `size`, which works so long in main;relax. */
struct fixture *job_begin_rank(uint32_t rank, uint32_t size, uint64_t work);

/* Ends it well after so long, all of which it spent on the CPU. */
void job_end_rank(struct fixture *fixture, uint64_t wall);

/* Four ranks of 1.2 s. Each has 300 ms in relax. Rank 2 has the rest in `frames`, and the others
 * spin in MPI_Allreduce. */
void job_write_slow_rank(const char *frames);

#endif

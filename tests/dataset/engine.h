/* Asking an SQL engine about a dataset, through skopa-sql. The engine is DuckDB, or Spark when
 * SKOPA_TEST_SPARK is the folder that has its spark-sql; both must give the same answers. */
#ifndef DATASET_ENGINE_H
#define DATASET_ENGINE_H

#include "fixture.h"
#include "process.h"

/* The arguments are skopa-sql's. */
#define ENGINE(...) engine_run(ARGUMENTS(__VA_ARGS__))
struct outcome engine_run(const char *const *arguments);

/* The answer's rows, with '|' between cells and NULL spelt out. */
const char *engine_ask(const char *dataset, const char *question);

/* Of so many ranks, each starting 1 ms after the last. Each spends 3 ms in `relax`. Rank 2 then
 * spends 8 ms in `refine`, beneath its own `mpi_step`, and the others as long in MPI_Allreduce. */
struct fixture *job_begin_rank(const char *job, uint32_t rank, uint32_t count);
void job_write(const char *job, uint32_t count);

#endif

#include "engine.h"

#define MAX_WORDS 32

static size_t append(const char **words, size_t count, const char *const *more)
{
    for (; *more; more++) {
        REQUIRE(count + 1 < MAX_WORDS);
        words[count++] = *more;
    }
    return count;
}

struct outcome engine_run(const char *const *arguments)
{
    const char *spark = getenv("SKOPA_TEST_SPARK");
    if (!spark && !test_exists(test_stage("tests/rigs/duckdb/installed")))
        test_needs("DuckDB, which tests/rigs/duckdb/install gets with micromamba");
    const char *folder = spark ? spark : test_stage("tests/rigs/duckdb/prefix/bin");
    const char *words[MAX_WORDS] = {"env", test_format("PATH=%s:%s", folder, getenv("PATH")),
                                    "SPARK_LOCAL_IP=127.0.0.1", test_stage("bin/skopa-sql")};
    size_t count = append(words, 4, arguments);
    (void)append(words, count,
                 spark
                     ? ARGUMENTS("--spark", "--", "--master", "local[1]", "--conf",
                                 "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1",
                                 "--conf", "spark.hadoop.hive.cli.print.header=false", "--conf",
                                 "spark.sql.shuffle.partitions=2")
                     : ARGUMENTS("--", "-list", "-noheader", "-nullvalue", "NULL"));
    return process_run(words);
}

const char *engine_ask(const char *dataset, const char *question)
{
    char *rows = test_keep(strdup(SUCCEED(ENGINE(dataset, question)).out));
    for (char *tab; (tab = strchr(rows, '\t'));)
        *tab = '|';
    return rows;
}

struct fixture *job_begin_rank(const char *job, uint32_t rank, uint32_t count)
{
    struct fixture *fixture = fixture_begin_rank(job, rank, count, rank * MILLISECOND);
    skopa_track_id thread = fixture_thread(fixture, 7, 8, "app");
    /* So that no two ranks' own ids for a stack are equal. */
    for (uint32_t i = 0; i < rank; i++)
        (void)fixture_stack(fixture, test_format("unused%u", i), SKOPA_STACK_COMPLETE);
    const char *second = rank == 2 ? "main;mpi_step;refine" : "main;libmpi.so!MPI_Allreduce";
    for (uint64_t i = 0; i < 11; i++)
        fixture_sample(fixture, thread, i * MILLISECOND, i < 3 ? "main;relax" : second,
                       MILLISECOND);
    encoder_number_fact(fixture->encoder, "user_ns", 11 * MILLISECOND);
    encoder_number_fact(fixture->encoder, "kernel_ns", MILLISECOND);
    encoder_number_fact(fixture->encoder, "duration_ns", 12 * MILLISECOND);
    return fixture;
}

void job_write(const char *job, uint32_t count)
{
    for (uint32_t rank = 0; rank < count; rank++)
        fixture_finish(job_begin_rank(job, rank, count));
}

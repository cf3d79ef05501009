/* What the tests of a job's tables share. The job is in the folder "run". */
#ifndef JOB_H
#define JOB_H

#include "reports.h"

#define MS(count) (MILLISECOND * (count))
#define QUERY(sql) process_query("out/profile.sqlite", sql)
#define VIEW_QUERY(sql, ...) job_query_csv(REPORT("--format", "csv", __VA_ARGS__).out, sql)

/* Without the last newline, as QUERY gives it. */
static inline const char *job_query_csv(const char *csv, const char *sql)
{
    const char *rows = reports_query(csv, sql);
    return test_format("%.*s", *rows ? (int)strlen(rows) - 1 : 0, rows);
}

/* It starts so many milliseconds into the job, and lasts a second. */
static inline struct fixture *job_begin_rank(uint32_t rank, uint32_t count, const char *host,
                                             uint64_t start)
{
    struct fixture *fixture = fixture_begin_rank("run", rank, count, MS(start));
    encoder_fact(fixture->encoder, "host", host);
    encoder_number_fact(fixture->encoder, "program_start_ns", 0);
    encoder_number_fact(fixture->encoder, "duration_ns", MS(1000));
    return fixture;
}

static inline void job_export(void)
{
    SUCCEED(SKOPA("export", "run", "-e", "csv,sqlite", "-o", "out"));
}

#endif

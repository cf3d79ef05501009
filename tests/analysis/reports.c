/* What the tests of `skopa report` share. */
#include "reports.h"

const char *reports_query(const char *csv, const char *sql)
{
    process_needs("sqlite3");
    test_write_file("report.csv", csv);
    struct outcome outcome =
        SUCCEED(RUN("sqlite3", "-bail", ":memory:", ".import --csv report.csv t", sql));
    CHECK_TEXT(outcome.err, "");
    return outcome.out;
}

void reports_set_times(struct fixture *fixture, uint64_t wall, uint64_t user, uint64_t kernel)
{
    encoder_fact(fixture->encoder, "exit_status", "0");
    encoder_number_fact(fixture->encoder, "duration_ns", wall * MILLISECOND);
    encoder_number_fact(fixture->encoder, "user_ns", user * MILLISECOND);
    encoder_number_fact(fixture->encoder, "kernel_ns", kernel * MILLISECOND);
}

void reports_add_samples(struct fixture *fixture, const char *frames, uint64_t start,
                         uint64_t count)
{
    skopa_track_id thread = fixture_thread(fixture, 7, 7, "app");
    for (uint64_t i = 0; i < count; i++)
        fixture_sample(fixture, thread, (start + i) * MILLISECOND, frames, MILLISECOND);
}

struct fixture *reports_begin_solver(void)
{
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "command", "./solver --size 4096");
    reports_add_samples(fixture, "main;load;libc.so.6!memcpy", 0, 200);
    reports_add_samples(fixture, "main;solve", 200, 700);
    reports_add_samples(fixture, "main;solve;libc.so.6!memcpy", 900, 50);
    fixture_cpu_time(fixture, 0, 1000 * MILLISECOND, 1000 * MILLISECOND);
    reports_set_times(fixture, 2000, 960, 40);
    return fixture;
}

/* Which threads are compared, and when their load is called uneven. */
#include "states.h"

#define TEAMS                                                                                      \
    "select team, threads, min_work_ns / 1000000, max_work_ns / 1000000, round(imbalance, 3), "    \
    "busiest_tid from imbalance"
#define REGION "main;libgomp.so.1!GOMP_parallel;main._omp_fn.0"
#define WORKER "libc.so.6!clone;libgomp.so.1!libgomp.so.1+0x10"

/* Both threads run all the time. After 400 of serial work, the first works 600 in a region. */
static void record_loop(uint64_t second_work)
{
    struct fixture *fixture = states_begin("perf", 1000);
    skopa_track_id first = fixture_thread(fixture, 7, 7, "app");
    skopa_track_id second = fixture_thread(fixture, 7, 8, "app");
    states_add(fixture, first, 0, "0:1000");
    states_add(fixture, second, 0, "1:1000");
    states_add_sample(fixture, first, 1, "main;set_up", 400);
    states_add_sample(fixture, first, 500, REGION, 600);
    states_add_sample(fixture, second, 500, WORKER ";main._omp_fn.0", second_work);
    states_add_sample(fixture, second, 900, WORKER ";libgomp.so.1!wait", 1000 - second_work);
    fixture_finish(fixture);
}

TEST(spinning_does_not_hide_an_imbalance)
{
    record_loop(150);
    CHECK_TEXT(process_query(states_export(), TEAMS), "OpenMP|2|150|600|0.375|7");
    CHECK_CONTAINS(THREADS_VIEW(), "~850 ms  100.0%  spin (OpenMP)  [OpenMP]\n");
    CHECK_CONTAINS(SUMMARY(), "load imbalance of 37.5% among 2 OpenMP threads: thread 7 worked 600 "
                              "ms, and the mean is 375 ms");
}

TEST(serial_work_is_no_imbalance)
{
    record_loop(600);
    CHECK_TEXT(process_query(states_export(), TEAMS), "OpenMP|2|600|600|0.0|7");
    CHECK_LACKS(THREADS_VIEW(), "load imbalance");
}

TEST(a_team_is_the_threads_that_start_together_in_one_function)
{
    static const struct {
        const char *frames;
        uint64_t start;
        const char *states;
    } threads[] = {{"_start;main", 0, "0:10 w990"},
                   {"libc.so.6!clone;work;a", 0, "1:900"},
                   {"libc.so.6!clone;work;b", 5, "r500 2:300"},
                   {"libc.so.6!clone;log", 0, "3:1 w999"},
                   {"libc.so.6!clone;serve", 0, "4:100"},
                   {"libc.so.6!clone;serve", 500, "4:400"}};
    struct fixture *fixture = states_begin("perf", 1000);
    for (int32_t i = 0; i < (int32_t)(sizeof threads / sizeof threads[0]); i++) {
        skopa_track_id thread = fixture_thread(fixture, 7, 7 + i, "app");
        states_add(fixture, thread, threads[i].start, threads[i].states);
        states_add_sample(fixture, thread, threads[i].start, threads[i].frames, 1);
    }
    fixture_finish(fixture);
    CHECK_TEXT(process_query(states_export(), TEAMS), "work|2|300|900|0.333|8");
    CHECK_CONTAINS(THREADS_VIEW(), "among 2 threads that start in work: thread 8 worked 900 ms");
}

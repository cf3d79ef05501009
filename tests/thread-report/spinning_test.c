/* Telling spinning in a runtime from work. */
#include "states.h"

#define GOMP "libgomp.so.1!"

TEST(a_sample_spins_when_a_runtime_is_innermost)
{
    static const struct {
        const char *frames;
        int spinning;
    } cases[] = {
        {"main;" GOMP "GOMP_parallel;" GOMP "libgomp.so.1+0x1f80", 60},
        {"main;libgomp-a34b3233.so.1!libgomp-a34b3233.so.1+0x10", 60},
        {"main;gomp_team_barrier_wait_end;do_spin~", 60},
        {"main;libiomp5.so!__kmpc_barrier;libc.so.6!sched_yield", 100},
        {"main;libomp.so.5!libomp.so.5+0x40;[vdso]!clock_gettime", 60},
        {"main;libmpich.so.12!PMPI_Allreduce;libfabric.so.1!libfabric.so.1+0x8", 60},
        {"main;libmpi.so.40!PMPI_Wait;libopen-pal.so.40!opal_progress;mca_btl_vader.so!poll", 60},
        {"main;libmpi.so.40!PMPI_Recv;libucp.so.0!ucp_worker_progress;libmlx5.so.1!poll_cq", 60},
        {"main;libmpi.so.12!PMPI_Wait;librxm-fi.so!librxm-fi.so+0x20", 60},
        {"main;" GOMP "GOMP_parallel;main._omp_fn.0", 0},
        {"main;" GOMP "GOMP_parallel;main._omp_fn.0;libc.so.6!malloc", 0},
        {"main;" GOMP "GOMP_parallel;main._omp_fn.0;libm.so.6!exp", 0},
        {"main;libmpi.so.40!PMPI_Allreduce;my_reduction", 0},
        {"main;libmpi.so.40!PMPI_Send;libc.so.6!__memmove_avx_unaligned", 0},
        {"main;libmpi.so.40!PMPI_Init;libpmix.so.2!connect", 0},
        {"main;libomptarget.so.15!map", 0},
        {"mca_solver!main", 0},
        {"main;libc.so.6!sched_yield", 0}};
    struct fixture *fixture = states_begin("perf", 100);
    skopa_buffer expected = {0};
    for (int32_t i = 0; i < (int32_t)(sizeof cases / sizeof cases[0]); i++) {
        skopa_track_id thread = fixture_thread(fixture, 10 + i, 10 + i, cases[i].frames);
        states_add(fixture, thread, 0, "0:100");
        states_add_sample(fixture, thread, 50, cases[i].frames, 60);
        skopa_buffer_printf(&expected, "%s|%d\n", cases[i].frames, cases[i].spinning);
    }
    fixture_finish(fixture);
    CHECK_TEXT(REPORT_QUERY("select name, spinning_ns / 1000000 from t", "--view", "threads"),
               test_keep(skopa_buffer_take(&expected)));
}

TEST(spinning_is_ranked_with_the_waits_by_the_call_that_began_it)
{
    struct fixture *fixture = states_begin("perf", 100);
    skopa_track_id rank = fixture_thread(fixture, 7, 7, "app");
    states_add(fixture, rank, 0, "0:100");
    states_add_sample(fixture, rank, 10, "main;step", 20);
    states_add_sample(fixture, rank, 50, "main;step;libmpi.so!PMPI_Allreduce;libmpi.so!a", 50);
    states_add_sample(fixture, rank, 90, "main;step;libmpi.so!PMPI_Allreduce;libucp.so!b", 30);
    fixture_finish(fixture);
    const char *view = THREADS_VIEW();
    CHECK_CONTAINS(view, "0.20 working, 0.00 runnable, 0.80 waiting (~0.80 of them spinning)");
    CHECK_CONTAINS(view, "~80.0 ms  100.0%  spin (MPI)  PMPI_Allreduce <- step <- main\n");
    CHECK_TEXT(process_query(states_export(),
                             "select reason, call, runtime, w.function, status, f.function from "
                             "wait_totals w join stack_frames f using (stack_id) where depth = 0"),
               "spin|PMPI_Allreduce|MPI|step|estimated|a");
}

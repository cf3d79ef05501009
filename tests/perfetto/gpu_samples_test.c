/* The flame graph of GPU samples. */
#include "pc_fixture.h"
#include "perfetto.h"

TEST(gpu_samples_are_a_flame_graph_of_their_own_with_true_counts)
{
    struct fixture *fixture = fixture_begin_waves();
    fixture_process(fixture, 7, 0, "app", NULL);
    fixture_sample(fixture, fixture_thread(fixture, 7, 7, "app"), 1, "main;wait", 1000);
    FIXTURE_WAVE(fixture, "none", 0, "s_nop", 1, 0);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {PERFETTO_WITH_STACKS
                    "select process.name, text, count(*) from perf_sample"
                    " join stack_text using (callsite_id) join thread using (utid)"
                    " join process using (upid) group by 1, 2 order by 1, 2",
                    "app|main;wait|1\n"
                    "gpu_samples: GPU 0|[gpu_samples];gemm;k.hip:10;s_waitcnt|400\n"
                    "gpu_samples: GPU 0|[gpu_samples];gemm;k.hip:12;s_load|50\n"
                    "gpu_samples: GPU 0|[gpu_samples];gemm;k.hip:12;v_fma|300\n"
                    "gpu_samples: GPU 0|[gpu_samples];gemm;k.hip:14;s_barrier|50\n"
                    "gpu_samples: GPU 0|[gpu_samples];relu;k.hip:30;v_max|200"},
                   {"select count(*) from slice where name glob 'perfetto:*'", "0"});
}

TEST(too_many_gpu_samples_are_thinned_in_proportion)
{
    struct fixture *fixture = fixture_begin("run");
    FIXTURE_WAVE(fixture, "early", 0, "s_nop", 1, UINT64_C(1) << 40);
    FIXTURE_WAVE(fixture, "late", 0, "s_nop", 1, UINT64_C(3) << 40);
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"),
                   {"select count(*) from perf_sample group by callsite_id order by callsite_id",
                    "25000\n75000"},
                   {"select name from slice where name glob 'perfetto:*'",
                    "perfetto: the flame graph has 100000 of the 4398046511104 GPU samples, "
                    "thinned in proportion"});
}

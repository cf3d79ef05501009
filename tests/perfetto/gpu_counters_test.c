/* The graphs of GPU counters. */
#include "gpu_counter_fixture.h"
#include "perfetto.h"

#define GRAPH(name)                                                                                \
    "select ts, value from counter c join counter_track t on t.id = track_id where name = '" name  \
    "' order by ts, c.id"

TEST(a_gpu_counter_has_each_dispatchs_value_for_its_duration)
{
    struct fixture *fixture = fixture_begin_gpu_counters();
    fixture_gpu_reading(fixture, (struct fixture_work){.start = 510, .duration = 5, .call = 6},
                        "WAVES", 7);
    fixture_gpu_reading(fixture, (struct fixture_work){.start = 515, .duration = 5, .call = 7},
                        "WAVES", 8);
    fixture_gpu_reading(fixture,
                        (struct fixture_work){.start = 210, .duration = 5, .call = 1, .pid = 20},
                        "WAVES", 9);
    fixture_finish(fixture);
    PERFETTO_CHECK(
        perfetto_export("run"), {GRAPH("GPU 0 hit_rate (%)"), "100|25\n150|0\n250|93.75\n300|0"},
        {GRAPH("GPU 0 WAVES"), "200|1000\n250|0\n400|3000\n450|0\n510|7\n515|0\n515|8\n520|0"},
        {GRAPH("GPU 0 WAVES of process 20"), "210|9\n215|0"},
        {"select p.name, count(*) from counter_track t join track p on p.id = t.parent_id group by "
         "1",
         "GPU 0|5"},
        {"select count(*) from slice where name glob 'kernels were serialised*'", "1"});
}

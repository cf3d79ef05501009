/* Graphs of the events and metrics in counter_slices. */
#include "perfetto.h"
#include "slice_fixture.h"

#define VALUES                                                                                     \
    "select name, ts / 1000000, round(value, 6) from counter"                                      \
    " join counter_track t on t.id = track_id order by name, ts"

TEST(a_group_that_always_counts_is_drawn_as_readings_are)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles instructions silent");
    fixture_refusal(fixture, "v1", "silent", "it does not count");
    fixture_metric(fixture, "v1", (struct fixture_metric){"ipc", .formula = "instructions/cycles"});
    fixture_slice(fixture, (struct fixture_slice){0, 0, 0, .counts = {100, 200}});
    fixture_slice(fixture, (struct fixture_slice){1, 0, 1, .counts = {400, 100}});
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {VALUES, "cycles|0|100\ncycles|10|400\n"
                                                    "instructions|0|200\ninstructions|10|100\n"
                                                    "ipc|0|2\nipc|10|0.25"});
}

TEST(groups_that_take_turns_are_drawn_as_rates_over_whole_rounds)
{
    struct fixture *fixture = fixture_begin("run");
    fixture_group(fixture, "v1", 0, "cycles hits");
    fixture_group(fixture, "v1", 1, "cycles misses");
    fixture_metric(fixture, "v1",
                   (struct fixture_metric){"missed", "100 * misses / hits", .unit = "%"});
    for (uint64_t turn = 0; turn < 20; turn++) {
        uint64_t count = turn % 2 ? 5 + turn / 10 * 5 : 20;
        fixture_slice(fixture,
                      (struct fixture_slice){turn, turn % 2, turn / 2, .counts = {70, count}});
    }
    fixture_finish(fixture);
    PERFETTO_CHECK(perfetto_export("run"), {VALUES, "cycles (per second, estimated)|0|7000\n"
                                                    "cycles (per second, estimated)|100|7000\n"
                                                    "hits (per second, estimated)|0|2000\n"
                                                    "hits (per second, estimated)|100|2000\n"
                                                    "missed (%)|0|25\nmissed (%)|100|50\n"
                                                    "misses (per second, estimated)|0|500\n"
                                                    "misses (per second, estimated)|100|1000"});
}

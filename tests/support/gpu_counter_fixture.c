/* GPU counters with known content. */
#include "gpu_counter_fixture.h"

#include <skopa/plugin.h>

static skopa_track_id track_of(struct fixture *fixture, uint64_t device)
{
    char name[32];
    (void)snprintf(name, sizeof name, "GPU %u", (unsigned)device);
    return fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, device, name);
}

void fixture_gpu_event(struct fixture *fixture, uint64_t device, const char *name, const char *unit,
                       const char *formula, const char *reason)
{
    fixture_record(fixture, skopa_schema_gpu_counter_events(), track_of(fixture, device), 0,
                   FIXTURE_VALUES(fixture_text(fixture, name), {device},
                                  fixture_text(fixture, unit), fixture_text(fixture, formula), {0},
                                  fixture_text(fixture, reason)));
}

void fixture_gpu_reading(struct fixture *fixture, struct fixture_work work, const char *name,
                         uint64_t value)
{
    fixture_record(fixture, skopa_schema_gpu_counter_readings(), track_of(fixture, work.device),
                   work.start,
                   FIXTURE_VALUES(fixture_text(fixture, name), {work.duration}, {value},
                                  {work.pid ? (uint64_t)work.pid : 7}, {work.device}, {work.call},
                                  {work.call}, fixture_text(fixture, work.name)));
}

struct fixture *fixture_begin_gpu_counters(void)
{
    static const char *const names[] = {"HIT", "MISS", "WAVES"};
    static const struct {
        uint64_t start;
        int64_t values[3]; /* -1 is not read */
    } dispatches[] = {{100, {10, 30, -1}},
                      {200, {-1, -1, 1000}},
                      {250, {150, 10, -1}},
                      {400, {1000, -1, 3000}},
                      {500, {0, 0, -1}}};
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "host", "node-1");
    encoder_fact(fixture->encoder, "duration_ns", "1000000000");
    fixture_gpu(fixture, 0);
    fixture_gpu_event(fixture, 0, "hit_rate", "%", "100 * HIT / (hit + MISS)", NULL);
    for (size_t i = 0; i < SKOPA_COUNT_OF(names); i++)
        fixture_gpu_event(fixture, 0, names[i], NULL, NULL, NULL);
    fixture_gpu_event(fixture, 0, "STALLS", NULL, NULL, "gfx90a lacks it");
    fixture_gpu_event(fixture, 0, "stall_rate", NULL, "STALLS / WAVES", NULL);
    for (size_t i = 0; i < SKOPA_COUNT_OF(dispatches); i++) {
        const struct fixture_work work = {.name = i < 4 ? "gemm" : "relu",
                                          .start = dispatches[i].start,
                                          .duration = i < 4 ? 50 : 10,
                                          .queue = 3,
                                          .call = i + 1};
        fixture_kernel(fixture, work);
        for (size_t j = 0; j < SKOPA_COUNT_OF(names); j++) {
            if (dispatches[i].values[j] >= 0)
                fixture_gpu_reading(fixture, work, names[j], (uint64_t)dispatches[i].values[j]);
        }
    }
    return fixture;
}

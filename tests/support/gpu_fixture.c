/* GPU work with known content. */
#include "gpu_fixture.h"

#define MISSING SKOPA_MISSING_UNSIGNED

static skopa_track_id device_track(struct fixture *fixture, uint64_t device)
{
    char name[32];
    (void)snprintf(name, sizeof name, "GPU %u", (unsigned)device);
    return fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, device, name);
}

static uint64_t agent_of(uint64_t device)
{
    return device == FIXTURE_HOST ? 0 : device + 2;
}

skopa_track_id fixture_gpu(struct fixture *fixture, uint64_t device)
{
    skopa_track_id track = device_track(fixture, device);
    fixture_record(fixture, skopa_schema_gpu_devices(), track, 0,
                   FIXTURE_VALUES(fixture_text(fixture, "Acme X1"), {device}, {agent_of(device)},
                                  fixture_text(fixture, "gfx90a"),
                                  fixture_text(fixture, "0000:c1:00.0"), {104}, {1 << 30}));
    return track;
}

void fixture_kernel(struct fixture *fixture, struct fixture_work work)
{
    uint64_t pid = work.pid ? (uint64_t)work.pid : 7;
    uint64_t call = work.call ? work.call : MISSING;
    skopa_track_id queue = fixture_track(fixture, SKOPA_TRACK_QUEUE,
                                         device_track(fixture, work.device), work.queue, NULL);
    fixture_record(fixture, skopa_schema_kernels(), queue, work.start,
                   FIXTURE_VALUES(fixture_text(fixture, work.name), {work.duration}, {work.call},
                                  {0}, {pid}, {pid + 1}, fixture_text(fixture, work.region),
                                  {work.device}, {work.queue}, {MISSING}, {call}, {call}, {5},
                                  {1024}, {2}, {3}, {64}, {1}, {1}, {600}, {16}, {32}, {4}, {24}));
}

void fixture_copy(struct fixture *fixture, struct fixture_work work)
{
    static const char *const directions[2][2] = {
        {SKOPA_COPY_HOST_TO_HOST, SKOPA_COPY_HOST_TO_DEVICE},
        {SKOPA_COPY_DEVICE_TO_HOST, SKOPA_COPY_DEVICE_TO_DEVICE}};
    const char *name = directions[work.device != FIXTURE_HOST][work.target != FIXTURE_HOST];
    uint64_t pid = work.pid ? (uint64_t)work.pid : 7;
    uint64_t device = work.device == FIXTURE_HOST ? work.target : work.device;
    skopa_track_id track =
        device == FIXTURE_HOST
            ? fixture_process(fixture, (int32_t)pid, 0, NULL, NULL)
            : fixture_track(fixture, SKOPA_TRACK_GROUP, device_track(fixture, device), 0, "copies");
    fixture_record(fixture, skopa_schema_memory_copies(), track, work.start,
                   FIXTURE_VALUES(fixture_text(fixture, name), {work.duration}, {work.call},
                                  {work.bytes}, {MISSING}, {pid}, {pid + 1},
                                  fixture_text(fixture, work.region), {work.device}, {work.target},
                                  {agent_of(work.device)}, {agent_of(work.target)}, {MISSING},
                                  {work.call ? work.call : MISSING}));
}

void fixture_launch(struct fixture *fixture, const char *name, uint64_t time, uint64_t call)
{
    fixture_record(fixture, skopa_schema_gpu_launches(), fixture_thread(fixture, 7, 8, NULL), time,
                   FIXTURE_VALUES(fixture_text(fixture, name), {call}, {call}, {call}, {0}));
}

void fixture_call(struct fixture *fixture, const char *name, const char *kind, uint64_t start,
                  uint64_t duration, uint64_t call)
{
    fixture_record(fixture, skopa_schema_gpu_calls(), fixture_thread(fixture, 7, 8, NULL), start,
                   FIXTURE_VALUES(fixture_text(fixture, name), {duration},
                                  fixture_text(fixture, "hip"), fixture_text(fixture, kind),
                                  {call}));
}

void fixture_region(struct fixture *fixture, const char *name, uint64_t start, uint64_t duration)
{
    fixture_record(fixture, skopa_schema_regions(), fixture_thread(fixture, 7, 8, NULL), start,
                   FIXTURE_VALUES(fixture_text(fixture, name), {duration},
                                  fixture_text(fixture, "roctx"), {0}, {duration == MISSING}));
}

/* Records of <skopa/gpu.h> for a fixture. Link test_fixture.
 *
 * The program is process 7. GPU N is agent N + 2, and the host is agent 0. Work that is given a
 * `call` has it as its corr_id and its flow. */
#ifndef GPU_FIXTURE_H
#define GPU_FIXTURE_H

#include "fixture.h"

#include <skopa/gpu.h>

#define FIXTURE_HOST SKOPA_MISSING_UNSIGNED

struct fixture_work {
    const char *name; /* of a kernel */
    uint64_t start;
    uint64_t duration;
    uint64_t device; /* for a copy, the source */
    uint64_t target;
    uint64_t bytes;
    uint64_t queue;
    uint64_t call; /* 0 is none */
    int32_t pid;   /* 0 is 7; the thread is one more */
    const char *region;
};

/* Describes a GPU, and gives its track. */
skopa_track_id fixture_gpu(struct fixture *fixture, uint64_t device);

/* A kernel's grid is 1024 x 2 x 3, its workgroup 64 x 1 x 1, its LDS 600 and its scratch 16. It has
 * 32, 4 and 24 registers. Its dispatch_id is its call, its kernel_id 5, and its stream missing. */
#define FIXTURE_KERNEL(fixture, ...)                                                               \
    fixture_kernel(fixture, (struct fixture_work){.name = __VA_ARGS__})
void fixture_kernel(struct fixture *fixture, struct fixture_work work);

#define FIXTURE_COPY(fixture, ...) fixture_copy(fixture, (struct fixture_work){__VA_ARGS__})
void fixture_copy(struct fixture *fixture, struct fixture_work work);

/* These are on thread 8. A call is HIP's, and a region ROCTx's. */
void fixture_launch(struct fixture *fixture, const char *name, uint64_t time, uint64_t call);
void fixture_call(struct fixture *fixture, const char *name, const char *kind, uint64_t start,
                  uint64_t duration, uint64_t call);
void fixture_region(struct fixture *fixture, const char *name, uint64_t start, uint64_t duration);

#endif

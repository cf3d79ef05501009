/* GPU samples for a fixture. Link test_fixture.
 *
 * They are of process 7 on GPU 0, in dispatch 3 of call 9, in the code object file:///app, and
 * their lines are in /src/k.hip. All 64 lanes are active. */
#ifndef PC_FIXTURE_H
#define PC_FIXTURE_H

#include "gpu_fixture.h"

struct fixture_wave {
    const char *kernel;
    uint64_t offset;
    const char *instruction;
    uint64_t line; /* 0 is none. The source of line 5 is "  statement(5);" */
    uint64_t count;
    /* With one of these it is stochastic, and its compute unit has 4 waves. */
    const char *stall_reason;
    const char *issued_type;
    uint64_t time;
    const char *code_object;
};

void fixture_sampling(struct fixture *fixture, const char *method, uint64_t interval,
                      const char *unit);

#define FIXTURE_WAVE(fixture, ...)                                                                 \
    fixture_wave(fixture, (struct fixture_wave){.kernel = __VA_ARGS__})
void fixture_wave(struct fixture *fixture, struct fixture_wave wave);

/* Begins a stochastic run of 1 s in the folder "run", with 1,000 samples:
 *
 *   kernel  offset  instruction  line  issued  waitcnt  barrier  ALU dependency
 *   gemm    0x100   s_load       12    50
 *           0x108   s_waitcnt    10            400
 *           0x110   v_fma        12    100     50                150
 *           0x118   s_barrier    14                     50
 *   relu    0x200   v_max        30    150                       50
 *
 * Those of relu are at 600 ms, and the others at 100 ms. */
struct fixture *fixture_begin_waves(void);

#endif

/* GPU samples with known content. */
#include "pc_fixture.h"

#define MISSING SKOPA_MISSING_UNSIGNED

static skopa_track_id gpu_track(struct fixture *fixture)
{
    return fixture_track(fixture, SKOPA_TRACK_DEVICE, 0, 0, "GPU 0");
}

void fixture_sampling(struct fixture *fixture, const char *method, uint64_t interval,
                      const char *unit)
{
    fixture_record(fixture, skopa_schema_gpu_sampling(), gpu_track(fixture), 0,
                   FIXTURE_VALUES(fixture_text(fixture, method), {0}, {interval},
                                  fixture_text(fixture, unit)));
}

static skopa_stack_id stack_of(struct fixture *fixture, const struct fixture_wave *wave)
{
    if (!wave->kernel || !wave->instruction)
        return 0;
    const char *line = wave->line ? test_format("k.hip:%u;", (unsigned)wave->line) : "";
    return fixture_stack(fixture, test_format("%s;%s%s", wave->kernel, line, wave->instruction),
                         SKOPA_STACK_COMPLETE);
}

void fixture_wave(struct fixture *fixture, struct fixture_wave wave)
{
    bool is_stochastic = wave.stall_reason || wave.issued_type;
    const char *source = wave.line ? test_format("  statement(%u);", (unsigned)wave.line) : NULL;
    fixture_record(
        fixture, skopa_schema_gpu_samples(), gpu_track(fixture), wave.time,
        FIXTURE_VALUES({stack_of(fixture, &wave)}, {wave.count}, {7}, {0}, {3}, {9},
                       fixture_text(fixture, wave.kernel),
                       fixture_text(fixture, wave.code_object ? wave.code_object : "file:///app"),
                       {wave.offset}, fixture_text(fixture, wave.instruction),
                       fixture_text(fixture, wave.line ? "/src/k.hip" : NULL),
                       {wave.line ? wave.line : MISSING}, fixture_text(fixture, source),
                       {is_stochastic ? wave.issued_type != NULL : MISSING},
                       fixture_text(fixture, wave.issued_type),
                       fixture_text(fixture, wave.stall_reason), {UINT64_MAX},
                       {is_stochastic ? 4 : MISSING}));
}

struct fixture *fixture_begin_waves(void)
{
    const uint64_t early = 100 * MILLISECOND;
    const uint64_t late = 600 * MILLISECOND;
    const struct fixture_wave waves[] = {
        {"relu", 0x200, "v_max", 30, 150, NULL, "VALU", late, NULL},
        {"gemm", 0x110, "v_fma", 12, 75, "ALU dependency", NULL, early, NULL},
        {"gemm", 0x118, "s_barrier", 14, 50, "barrier", NULL, early, NULL},
        {"gemm", 0x108, "s_waitcnt", 10, 399, "waitcnt", NULL, early, NULL},
        {"gemm", 0x110, "v_fma", 12, 100, NULL, "VALU", early, NULL},
        {"gemm", 0x100, "s_load", 12, 50, NULL, "scalar", early, NULL},
        {"relu", 0x200, "v_max", 30, 50, "ALU dependency", NULL, late, NULL},
        {"gemm", 0x110, "v_fma", 12, 50, "waitcnt", NULL, early, NULL},
        {"gemm", 0x108, "s_waitcnt", 10, 1, "waitcnt", NULL, early, NULL},
        {"gemm", 0x110, "v_fma", 12, 75, "ALU dependency", NULL, early, NULL}};
    struct fixture *fixture = fixture_begin("run");
    encoder_fact(fixture->encoder, "host", "node-1");
    encoder_fact(fixture->encoder, "duration_ns", "1000000000");
    fixture_gpu(fixture, 0);
    fixture_sampling(fixture, "stochastic", 1048576, "cycles");
    for (size_t i = 0; i < sizeof waves / sizeof waves[0]; i++)
        fixture_wave(fixture, waves[i]);
    return fixture;
}

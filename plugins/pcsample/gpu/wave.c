#include "wave.h"

#include <string.h>

struct record {
    uint64_t pc;
    uint64_t exec_mask;
    uint32_t workgroup[3];
    uint32_t wave_and_chiplet;
    uint32_t hardware_id;
    uint32_t snapshot[3];
    uint64_t time;
    uint64_t correlation;
};

_Static_assert(sizeof(struct record) == WAVE_RECORD_SIZE, "the layout is ROCr's");

static uint32_t bits(uint64_t word, unsigned first, unsigned count)
{
    return (uint32_t)(word >> first & ((UINT64_C(1) << count) - 1));
}

enum wave_format wave_choose_format(bool is_stochastic, const char *architecture)
{
    if (!is_stochastic)
        return WAVE_HOST_TRAP;
    if (strncmp(architecture, "gfx95", strlen("gfx95")) == 0)
        return WAVE_STOCHASTIC_GFX950;
    if (strncmp(architecture, "gfx9", strlen("gfx9")) == 0)
        return WAVE_STOCHASTIC_GFX9;
    return WAVE_STOCHASTIC_OTHER;
}

static bool decode_snapshot(const uint32_t snapshot[3], enum wave_format format, struct wave *wave)
{
    bool is_valid = bits(snapshot[0], 0, 1);
    bool has_error = bits(snapshot[0], 26, 1);
    wave->flags = bits(snapshot[0], 1, 1) ? WAVE_HAS_SNAPSHOT | WAVE_ISSUED : WAVE_HAS_SNAPSHOT;
    wave->instruction_type = (uint8_t)bits(snapshot[0], 3, 4);
    wave->stall_reason = (uint8_t)bits(snapshot[0], 7, 3);
    wave->wave_count = (uint8_t)bits(snapshot[1], 0, 6);
    /* In the middle of a macro instruction, gfx950's pc is two words past its start. */
    if (format == WAVE_STOCHASTIC_GFX950 && bits(snapshot[1], 31, 1))
        wave->pc -= 2 * sizeof(uint32_t);
    return is_valid && !has_error;
}

bool wave_decode(const void *record, enum wave_format format, struct wave *wave)
{
    struct record fields;
    memcpy(&fields, record, sizeof fields);
    memset(wave, 0, sizeof *wave);
    wave->pc = fields.pc;
    wave->exec_mask = fields.exec_mask;
    wave->time = fields.time;
    wave->slot = bits(fields.correlation, 0, 25);
    wave->doorbell = (uint16_t)bits(fields.correlation, 32, 10);
    return format == WAVE_HOST_TRAP || format == WAVE_STOCHASTIC_OTHER ||
           decode_snapshot(fields.snapshot, format, wave);
}

const char *wave_instruction_type(const struct wave *wave)
{
    static const char *const types[] = {
        "VALU",    "matrix",  "scalar",           "texture",      "LDS",  "flat",  "export",
        "message", "barrier", "branch not taken", "branch taken", "jump", "other", "none"};
    bool is_known = wave->flags == (WAVE_HAS_SNAPSHOT | WAVE_ISSUED) &&
                    wave->instruction_type < sizeof types / sizeof *types;
    return is_known ? types[wave->instruction_type] : NULL;
}

const char *wave_stall_reason(const struct wave *wave)
{
    static const char *const reasons[] = {
        "no instruction", "ALU dependency",   "waitcnt",         "internal instruction",
        "barrier",        "lost arbitration", "execution stall", "other"};
    bool is_known =
        wave->flags == WAVE_HAS_SNAPSHOT && wave->stall_reason < sizeof reasons / sizeof *reasons;
    return is_known ? reasons[wave->stall_reason] : NULL;
}

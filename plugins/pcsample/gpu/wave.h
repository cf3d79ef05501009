/* What one of ROCr's 64-byte PC samples says about a wave. The record's layout is that of
 * hsa_ven_amd_pc_sampling.h, and the bits of its snapshot are as rocprofiler-sdk reads them on
 * gfx9. Pure, for both the module and the collector. */
#ifndef PCSAMPLE_GPU_WAVE_H
#define PCSAMPLE_GPU_WAVE_H

#include <stdbool.h>
#include <stdint.h>

enum { WAVE_RECORD_SIZE = 64 };

enum wave_format {
    WAVE_HOST_TRAP,
    WAVE_STOCHASTIC_GFX9,
    WAVE_STOCHASTIC_GFX950,
    WAVE_STOCHASTIC_OTHER /* its snapshot has another layout, and is not read */
};

enum wave_flags { WAVE_HAS_SNAPSHOT = 1, WAVE_ISSUED = 2 };

struct wave {
    uint64_t pc;
    uint64_t exec_mask;
    uint64_t time;     /* on HSA's clock, which is skopa's */
    uint32_t slot;     /* of its dispatch packet, in the hardware's queue */
    uint16_t doorbell; /* of that queue */
    uint8_t flags;     /* wave_flags; the rest needs WAVE_HAS_SNAPSHOT */
    uint8_t instruction_type;
    uint8_t stall_reason;
    uint8_t wave_count;
};

/* `architecture` is such as "gfx942". */
enum wave_format wave_choose_format(bool is_stochastic, const char *architecture);

/* False for a sample that the hardware marks as invalid. */
bool wave_decode(const void *record, enum wave_format format, struct wave *wave);

/* In words. NULL where the sample does not say: only a wave that issued has a type, and only one
 * that did not has a reason. */
const char *wave_instruction_type(const struct wave *wave);
const char *wave_stall_reason(const struct wave *wave);

#endif

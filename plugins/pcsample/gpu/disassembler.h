/* AMD GPU instructions as text, from ROCm's comgr, which is loaded for the first of them. */
#ifndef PCSAMPLE_GPU_DISASSEMBLER_H
#define PCSAMPLE_GPU_DISASSEMBLER_H

#include "position.h"

#include <skopa/collector.h>

enum { INSTRUCTION_TEXT_SIZE = 256 };

struct disassembler;

/* `runtime` is the path of the program's HSA runtime, or NULL. The comgr beside it comes first,
 * since it knows every GPU that the runtime does. */
struct disassembler *disassembler_create(const skopa_host *host, const char *runtime,
                                         const char *architecture, skopa_error *error);
void disassembler_destroy(struct disassembler *disassembler);

/* False if the bytes are no instruction. */
bool disassembler_read(struct disassembler *disassembler, const struct position *position,
                       char text[INSTRUCTION_TEXT_SIZE]);

#endif

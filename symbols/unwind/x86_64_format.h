/* Splits an x86-64 instruction into its fields, without knowing what it does. */
#ifndef UNWIND_X86_64_FORMAT_H
#define UNWIND_X86_64_FORMAT_H

#include "files/bytes.h"

#define X86_NO_BASE 16  /* a memory operand that is not one register plus a displacement */
#define X86_RIP_BASE 17 /* one relative to the next instruction */

/* Registers have the processor's numbers here, not DWARF's. */
struct x86_fields {
    unsigned map; /* 0 for one-byte opcodes, 1 after 0F, 2 after 0F 38, 3 after 0F 3A */
    unsigned opcode;
    bool is_vector; /* has a VEX or EVEX prefix */
    bool is_wide;   /* REX.W */
    bool in_memory;
    unsigned reg;     /* ModRM.reg, extended */
    unsigned operand; /* ModRM.rm or the opcode's low bits, extended; in memory, the base */
    uint64_t displacement;
    uint64_t immediate; /* sign-extended */
};

/* Advances `bytes` past one instruction. False if there is none. */
bool x86_split(struct bytes *bytes, struct x86_fields *fields);

#endif

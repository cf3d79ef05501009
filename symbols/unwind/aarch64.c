/* AArch64, with its standard calling convention. */
#include "unwind/architecture.h"

#include <elf.h>

enum { X16 = 16, X17 = 17, X19 = 19, FP = 29, LR = 30, SP = 31, PC = 32 };

#define WORD UINT64_C(8)
#define INSTRUCTION_SIZE UINT64_C(4)
#define ZERO_REGISTER 31 /* wherever 31 is not the stack pointer */

/* From the signal frame's start: a siginfo_t, a ucontext_t up to uc_mcontext, the fault address. */
#define SIGNAL_REGISTERS_AT (128 + 176 + 8)

#define NOP 0xd503201fU
#define STP_X16_X30 0xa9bf7bf0U
#define SVC_0 0xd4000001U
#define MOV_X8_SIGRETURN 0xd2801168U
#define BTI_C 0xd503245fU

/* Pointer authentication signs a return address in the bits that addresses do not use. Which those
 * are depends on the kernel, and xpaclri clears just them; without the feature it does nothing. */
static uint64_t address_mask(void)
{
#if defined(__aarch64__)
    register uint64_t link __asm__("x30") = (UINT64_C(1) << 55) - 1;
    __asm__("hint #7" : "+r"(link));
    return link;
#else
    return (UINT64_C(1) << 48) - 1;
#endif
}

/* 0, which is no instruction, outside the code. */
static uint32_t word_at(const struct code *code, uint64_t address)
{
    struct bytes bytes = code_at(code, address);
    return (uint32_t)bytes_unsigned(&bytes, INSTRUCTION_SIZE);
}

static unsigned field(uint32_t word, unsigned lowest, unsigned bits)
{
    return word >> lowest & ((1U << bits) - 1);
}

static uint64_t signed_field(uint32_t word, unsigned lowest, unsigned bits)
{
    return sign_extend(word >> lowest, bits);
}

static bool decode_flow(uint32_t word, uint64_t address, struct instruction *instruction)
{
    uint64_t distance = 0;
    unsigned base = field(word, 5, 5);
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        instruction->flow = word >> 31 ? FLOW_CALL : FLOW_JUMP;
        distance = signed_field(word, 0, 26);
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
        instruction->flow = FLOW_BRANCH; /* b.cond, cbz, cbnz */
        distance = signed_field(word, 5, 19);
    } else if ((word & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
        instruction->flow = FLOW_BRANCH;
        distance = signed_field(word, 5, 14);
    } else if (word == 0xd65f03c0 || (word & ~0x400U) == 0xd65f0bff) { /* ret, retaa, retab */
        instruction->flow = FLOW_RETURN;
    } else if ((word & 0xfeff0000) == 0xd63f0000) { /* blr, and its signed forms */
        instruction->flow = FLOW_CALL;
    } else if ((word & 0xfffffc1f) == 0xd61f0000 && (base == X16 || base == X17)) { /* br */
        instruction->flow = FLOW_TAIL_CALL;
    } else if ((word & 0xfe000000) == 0xd6000000 || (word & 0xffe00000) == 0xd4200000 ||
               word >> 16 == 0) { /* any other jump to a register, brk, udf */
        instruction->flow = FLOW_STOP;
    }
    instruction->is_indirect =
        (word & 0xfe000000) == 0xd6000000 && instruction->flow != FLOW_RETURN;
    instruction->target = address + distance * INSTRUCTION_SIZE;
    return instruction->flow != FLOW_NEXT;
}

struct transfer {
    unsigned registers[2]; /* ZERO_REGISTER for none */
    uint64_t offset;
    unsigned indexing; /* 1: the base moves after the transfer, 3: before it, else not at all */
};

static void add_transfer(uint32_t word, struct transfer transfer, struct instruction *instruction)
{
    unsigned base = field(word, 5, 5);
    enum effect_kind kind = field(word, 22, 1) ? EFFECT_LOAD : EFFECT_STORE;
    uint64_t offset = transfer.indexing == 1 ? 0 : transfer.offset;
    /* Effects happen one by one, so a load into the base must come last. */
    unsigned first = transfer.registers[0] == base;
    for (unsigned i = 0; i < 2; i++) {
        unsigned which = i ^ first;
        if (transfer.registers[which] != ZERO_REGISTER)
            instruction_add(instruction, kind, transfer.registers[which], base,
                            offset + which * WORD);
    }
    if (transfer.indexing & 1)
        instruction_add(instruction, EFFECT_SUM, base, base, transfer.offset);
}

/* Transfers of other than whole general registers count only for moving their base. */
static bool decode_transfer(uint32_t word, struct instruction *instruction)
{
    struct transfer transfer = {{ZERO_REGISTER, ZERO_REGISTER}, 0, 0};
    bool is_vector = field(word, 26, 1);
    unsigned size = field(word, 30, 2);
    if ((word & 0x3a000000) == 0x28000000) { /* ldp, stp */
        transfer.offset = signed_field(word, 15, 7) << (2 + (is_vector ? size : size / 2));
        transfer.indexing = field(word, 23, 2);
        if (!is_vector && size == 2) {
            transfer.registers[0] = field(word, 0, 5);
            transfer.registers[1] = field(word, 10, 5);
        }
    } else if ((word & 0x3b200000) == 0x38000000 || (word & 0x3b000000) == 0x39000000) {
        bool is_scaled = field(word, 24, 1); /* ldr, str */
        transfer.offset = is_scaled ? field(word, 10, 12) * WORD : signed_field(word, 12, 9);
        transfer.indexing = is_scaled ? 0 : field(word, 10, 2);
        if (!is_vector && size == 3 && !field(word, 23, 1))
            transfer.registers[0] = field(word, 0, 5);
    } else {
        return false;
    }
    add_transfer(word, transfer, instruction);
    return true;
}

static void decode_arithmetic(uint32_t word, struct instruction *instruction)
{
    unsigned target = field(word, 0, 5);
    if ((word & 0xbf800000) == 0x91000000) { /* add and sub of a constant */
        uint64_t amount = (uint64_t)field(word, 10, 12) << (12 * field(word, 22, 1));
        instruction_add(instruction, EFFECT_SUM, target, field(word, 5, 5),
                        field(word, 30, 1) ? -amount : amount);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0 && target != ZERO_REGISTER) { /* mov */
        unsigned source = field(word, 16, 5);
        instruction_add(instruction, source == ZERO_REGISTER ? EFFECT_SPOIL : EFFECT_SUM, target,
                        source, 0);
    } else if ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000 ||
               (word & 0xffa0f800) == 0x04205000) {
        /* The rest that can write to sp: add and sub of a register, and, addvl, addpl. */
        instruction_add(instruction, EFFECT_SPOIL, target, 0, 0);
    }
}

static void decode(const struct code *code, uint64_t address, struct instruction *instruction)
{
    uint32_t word = word_at(code, address);
    *instruction = (struct instruction){.size = INSTRUCTION_SIZE, .is_padding = word == NOP};
    if (!decode_flow(word, address, instruction) && !decode_transfer(word, instruction))
        decode_arithmetic(word, instruction);
    /* The PLT's header leaves two words for the loader, which pops them. */
    if (instruction->flow == FLOW_TAIL_CALL &&
        word_at(code, address - 4 * INSTRUCTION_SIZE) == STP_X16_X30)
        instruction_add(instruction, EFFECT_SUM, SP, SP, 2 * WORD);
}

static bool is_system_call(const struct code *code, uint64_t address)
{
    return word_at(code, address) == SVC_0;
}

/* The stub is in the vDSO, and has no unwind entry. The frame holds x0 to x30, sp and pc. */
static uint64_t recognize_sigreturn(const struct code *code, uint64_t address, struct rule *rule)
{
    if (is_system_call(code, address))
        address -= INSTRUCTION_SIZE;
    if (word_at(code, address) != MOV_X8_SIGRETURN ||
        !is_system_call(code, address + INSTRUCTION_SIZE))
        return 0;
    rule->return_register = PC;
    rule->cfa = recovery_of(RECOVER_SUM, SP, SIGNAL_REGISTERS_AT);
    for (unsigned i = 0; i <= PC; i++)
        rule_add(rule, i, recovery_of(RECOVER_AT_SUM, BASE_CFA, i * WORD));
    return address;
}

/* adrp x16, PAGE; ldr x17, [x16, OFFSET] */
static uint64_t plt_slot(const struct code *code, uint64_t address)
{
    if (word_at(code, address) == BTI_C)
        address += INSTRUCTION_SIZE;
    uint32_t page = word_at(code, address);
    uint32_t load = word_at(code, address + INSTRUCTION_SIZE);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = signed_field(page, 5, 19) << 2 | field(page, 29, 2);
    return (((address >> 12) + pages) << 12) + field(load, 10, 12) * WORD;
}

const struct architecture architecture_aarch64 = {
    .machine = EM_AARCH64,
    .stack_pointer = SP,
    .frame_pointer = FP,
    .program_counter = PC,
    .return_register = LR,
    .has_link_register = true,
    .callee_saved = REGISTER_BIT(FP + 1) - REGISTER_BIT(X19),
    .address_mask = address_mask,
    .decode = decode,
    .recognize_sigreturn = recognize_sigreturn,
    .is_system_call = is_system_call,
    .plt_slot = plt_slot,
};

/* x86-64, with the System V calling convention. */
#include "unwind/architecture.h"
#include "unwind/x86_64_format.h"

#include <elf.h>

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

#define WORD UINT64_C(8)
#define SIGNAL_REGISTERS_AT 40 /* offsetof(ucontext_t, uc_mcontext) */

/* From the processor's numbers. */
static const unsigned dwarf_numbers[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
                                         R8,  R9,  R10, R11, R12, R13, R14, R15};

static uint64_t address_mask(void)
{
    return UINT64_MAX;
}

static void pop(struct instruction *instruction, unsigned target)
{
    instruction_add(instruction, EFFECT_LOAD, target, RSP, 0);
    instruction_add(instruction, EFFECT_SUM, RSP, RSP, WORD);
}

static bool decode_flow(const struct x86_fields *fields, struct instruction *instruction)
{
    unsigned opcode = fields->map << 8 | fields->opcode;
    unsigned extension = fields->reg & 7;
    if ((opcode & ~0xfU) == 0x70 || (opcode & ~0xfU) == 0x180 || (opcode & ~3U) == 0xe0)
        instruction->flow = FLOW_BRANCH;
    else if (opcode == 0xe9 || opcode == 0xeb)
        instruction->flow = FLOW_JUMP;
    else if (opcode == 0xe8 || (opcode == 0xff && extension == 2))
        instruction->flow = FLOW_CALL;
    else if (opcode == 0xc3)
        instruction->flow = FLOW_RETURN;
    else if (opcode == 0xff && extension == 4)
        instruction->flow = fields->operand == X86_RIP_BASE ? FLOW_TAIL_CALL : FLOW_STOP;
    else if (opcode == 0xcc || opcode == 0xf4 || opcode == 0x10b || opcode == 0xc2)
        instruction->flow = FLOW_STOP; /* int3, hlt, ud2, and a return that pops arguments */
    instruction->is_indirect = opcode == 0xff && instruction->flow != FLOW_NEXT;
    if (instruction->flow == FLOW_RETURN || instruction->flow == FLOW_TAIL_CALL)
        pop(instruction, RIP);
    return instruction->flow != FLOW_NEXT;
}

static bool decode_push_or_pop(const struct x86_fields *fields, struct instruction *instruction)
{
    unsigned opcode = fields->opcode;
    if ((opcode & ~7U) == 0x50) {
        instruction_add(instruction, EFFECT_STORE, dwarf_numbers[fields->operand], RSP, -WORD);
        instruction_add(instruction, EFFECT_SUM, RSP, RSP, -WORD);
    } else if ((opcode & ~7U) == 0x58) {
        pop(instruction, dwarf_numbers[fields->operand]);
    } else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
               (opcode == 0xff && (fields->reg & 7) == 6)) {
        instruction_add(instruction, EFFECT_SUM, RSP, RSP, -WORD);
    } else if (opcode == 0x9d || opcode == 0x8f) {
        instruction_add(instruction, EFFECT_SUM, RSP, RSP, WORD);
    } else if (opcode == 0xc9) { /* leave */
        instruction_add(instruction, EFFECT_SUM, RSP, RBP, 0);
        pop(instruction, RBP);
    }
    return instruction->effect_count > 0;
}

/* mov in both directions, and lea. */
static void decode_move(const struct x86_fields *fields, struct instruction *instruction)
{
    unsigned reg = dwarf_numbers[fields->reg];
    bool outwards = fields->opcode == 0x89;
    bool is_plain = fields->is_wide && fields->operand < X86_NO_BASE;
    unsigned operand = fields->operand < X86_NO_BASE ? dwarf_numbers[fields->operand] : 0;
    if (!fields->in_memory)
        instruction_add(instruction, is_plain ? EFFECT_SUM : EFFECT_SPOIL, outwards ? operand : reg,
                        outwards ? reg : operand, 0);
    else if (is_plain && outwards)
        instruction_add(instruction, EFFECT_STORE, reg, operand, fields->displacement);
    else if (is_plain)
        instruction_add(instruction, fields->opcode == 0x8d ? EFFECT_SUM : EFFECT_LOAD, reg,
                        operand, fields->displacement);
    else if (!outwards)
        instruction_add(instruction, EFFECT_SPOIL, reg, 0, 0);
}

/* add, or, adc, sbb, and, sub, xor and cmp, which are numbered in that order. */
static void decode_arithmetic(const struct x86_fields *fields, struct instruction *instruction)
{
    enum { ADD = 0, SUB = 5, CMP = 7 };
    bool has_immediate = fields->opcode > 0x80;
    unsigned operation = (has_immediate ? fields->reg : fields->opcode >> 3) & 7;
    bool to_reg = !has_immediate && (fields->opcode & 2);
    if (operation == CMP || (fields->in_memory && !to_reg))
        return;
    unsigned target = dwarf_numbers[to_reg ? fields->reg : fields->operand];
    if (has_immediate && fields->is_wide && (operation == ADD || operation == SUB))
        instruction_add(instruction, EFFECT_SUM, target, target,
                        operation == ADD ? fields->immediate : -fields->immediate);
    else
        instruction_add(instruction, EFFECT_SPOIL, target, 0, 0);
}

static void decode(const struct code *code, uint64_t address, struct instruction *instruction)
{
    struct bytes bytes = code_at(code, address);
    struct x86_fields fields;
    *instruction = (struct instruction){.flow = FLOW_STOP};
    if (!x86_split(&bytes, &fields))
        return;
    instruction->size = bytes.at;
    instruction->flow = FLOW_NEXT;
    instruction->is_padding = !fields.is_vector && fields.opcode == (fields.map ? 0x1f : 0x90) &&
                              fields.map <= 1; /* nop */
    instruction->target = address + bytes.at + fields.immediate;
    /* The PLT's header pushes a word on top of the stub's and jumps to the loader, which pops both.
     */
    if (fields.map == 0 && fields.opcode == 0xff && fields.reg == 4 &&
        code_matches(code, address - 6, "\xff\x35", 2))
        instruction_add(instruction, EFFECT_SUM, RSP, RSP, 2 * WORD);
    if (fields.is_vector || decode_flow(&fields, instruction) || fields.map != 0 ||
        decode_push_or_pop(&fields, instruction))
        return;
    unsigned opcode = fields.opcode;
    if (opcode == 0x89 || opcode == 0x8b || opcode == 0x8d)
        decode_move(&fields, instruction);
    else if (opcode == 0x81 || opcode == 0x83 || (opcode < 0x40 && (opcode & 5) == 1))
        decode_arithmetic(&fields, instruction);
}

static bool is_system_call(const struct code *code, uint64_t address)
{
    return code_matches(code, address, "\x0f\x05", 2);
}

/* glibc describes its stub in .eh_frame; musl does not. The stack pointer is at a ucontext_t. */
static uint64_t recognize_sigreturn(const struct code *code, uint64_t address, struct rule *rule)
{
    /* mov $15, %rax; syscall */
    static const unsigned char stub[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    static const unsigned saved[] = {R8,  R9,  R10, R11, R12, R13, R14, R15, RDI,
                                     RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP};
    if (is_system_call(code, address))
        address -= sizeof stub - 2;
    if (!code_matches(code, address, stub, sizeof stub))
        return 0;
    rule->return_register = RIP;
    rule->cfa = recovery_of(RECOVER_SUM, RSP, SIGNAL_REGISTERS_AT);
    for (size_t i = 0; i < sizeof saved / sizeof saved[0]; i++)
        rule_add(rule, saved[i], recovery_of(RECOVER_AT_SUM, BASE_CFA, i * WORD));
    return address;
}

static uint64_t plt_slot(const struct code *code, uint64_t address)
{
    static const unsigned char endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    if (code_matches(code, address, endbr64, sizeof endbr64))
        address += sizeof endbr64;
    struct bytes bytes = code_at(code, address);
    struct x86_fields fields;
    bool jumps = x86_split(&bytes, &fields) && fields.map == 0 && fields.opcode == 0xff &&
                 fields.reg == 4 && fields.operand == X86_RIP_BASE;
    return jumps ? address + bytes.at + fields.displacement : 0;
}

const struct architecture architecture_x86_64 = {
    .machine = EM_X86_64,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .program_counter = RIP,
    .return_register = RIP,
    .has_link_register = false,
    .callee_saved = REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) | REGISTER_BIT(R13) |
                    REGISTER_BIT(R14) | REGISTER_BIT(R15),
    .address_mask = address_mask,
    .decode = decode,
    .recognize_sigreturn = recognize_sigreturn,
    .is_system_call = is_system_call,
    .plt_slot = plt_slot,
};

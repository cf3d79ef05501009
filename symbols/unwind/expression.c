/* The part of DWARF's stack machine (DWARF 5, section 2.5) that call frame information may use. */
#include "unwind/frame.h"

#include <dwarf.h>

#define MAX_DEPTH 32
#define RED_ZONE_SIZE 128
#define MAX_OPERATIONS 256 /* an expression can loop */

/* Any fault sets `program.failed`. */
struct machine {
    const struct frame *frame;
    struct bytes program;
    size_t depth;
    uint64_t stack[MAX_DEPTH];
};

static void push(struct machine *machine, uint64_t value)
{
    machine->program.failed |= machine->depth == MAX_DEPTH;
    if (machine->depth < MAX_DEPTH)
        machine->stack[machine->depth++] = value;
}

static uint64_t peek(struct machine *machine, size_t below_top)
{
    machine->program.failed |= below_top >= machine->depth;
    return below_top < machine->depth ? machine->stack[machine->depth - 1 - below_top] : 0;
}

static uint64_t pop(struct machine *machine)
{
    uint64_t value = peek(machine, 0);
    machine->depth -= machine->depth > 0;
    return value;
}

static void push_register(struct machine *machine, uint64_t number)
{
    const struct frame *frame = machine->frame;
    uint64_t value = frame->pc;
    if (number != frame->architecture->program_counter && !frame_register(frame, number, &value))
        machine->program.failed = true;
    push(machine, value + bytes_sleb(&machine->program));
}

static void dereference(struct machine *machine, unsigned size)
{
    const struct frame *frame = machine->frame;
    uint64_t address = pop(machine);
    uint64_t value = frame->stack_start - address - 1 < RED_ZONE_SIZE ? frame->red_zone : 0;
    if (size == 0 || size > sizeof value || (value == 0 && !frame_read(frame, address, &value)))
        machine->program.failed = true;
    else
        push(machine, value & UINT64_MAX >> (64 - 8 * size));
}

/* Each of these four gives false for an operation that is not of its kind. */

static bool run_source(struct machine *machine, uint8_t code)
{
    struct bytes *program = &machine->program;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        push(machine, code - (unsigned)DW_OP_lit0);
    } else if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
        size_t size = (size_t)1 << (code - DW_OP_const1u) / 2;
        push(machine, code & 1 ? bytes_signed(program, size) : bytes_unsigned(program, size));
    } else if (code == DW_OP_constu || code == DW_OP_consts) {
        push(machine, bytes_leb(program, code == DW_OP_consts));
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
        push_register(machine, code - (unsigned)DW_OP_breg0);
    } else if (code == DW_OP_bregx) {
        push_register(machine, bytes_uleb(program));
    } else if (code == DW_OP_dup || code == DW_OP_over || code == DW_OP_pick) {
        push(machine, peek(machine, code == DW_OP_pick ? bytes_byte(program) : code == DW_OP_over));
    } else {
        return false;
    }
    return true;
}

static bool run_control(struct machine *machine, uint8_t code)
{
    if (code == DW_OP_skip || code == DW_OP_bra) {
        uint64_t distance = bytes_signed(&machine->program, 2);
        if (code == DW_OP_skip || pop(machine) != 0)
            bytes_seek(&machine->program, machine->program.at + distance);
    } else if (code == DW_OP_swap || code == DW_OP_rot) {
        uint64_t top = pop(machine);
        uint64_t second = pop(machine);
        uint64_t third = code == DW_OP_rot ? pop(machine) : 0;
        push(machine, top);
        if (code == DW_OP_rot)
            push(machine, third);
        push(machine, second);
    } else if (code == DW_OP_drop) {
        (void)pop(machine);
    } else {
        return code == DW_OP_nop;
    }
    return true;
}

static bool run_unary(struct machine *machine, uint8_t code)
{
    if (code == DW_OP_deref || code == DW_OP_deref_size) {
        dereference(machine, code == DW_OP_deref ? 8 : bytes_byte(&machine->program));
    } else if (code == DW_OP_plus_uconst) {
        push(machine, pop(machine) + bytes_uleb(&machine->program));
    } else if (code == DW_OP_not) {
        push(machine, ~pop(machine));
    } else if (code == DW_OP_neg || code == DW_OP_abs) {
        uint64_t value = pop(machine);
        push(machine, code == DW_OP_neg || value >> 63 ? -value : value);
    } else {
        return false;
    }
    return true;
}

static bool combine(uint8_t code, uint64_t left, uint64_t right, uint64_t *result)
{
    int64_t signed_left = (int64_t)left;
    int64_t signed_right = (int64_t)right;
    if ((code == DW_OP_div || code == DW_OP_mod) && right == 0)
        return false;
    /* clang-format off */
    switch (code) {
    case DW_OP_and:   *result = left & right; break;
    case DW_OP_or:    *result = left | right; break;
    case DW_OP_xor:   *result = left ^ right; break;
    case DW_OP_plus:  *result = left + right; break;
    case DW_OP_minus: *result = left - right; break;
    case DW_OP_mul:   *result = left * right; break;
    case DW_OP_mod:   *result = left % right; break;
    case DW_OP_div:   *result = signed_right == -1 ? -left : (uint64_t)(signed_left / signed_right);
                      break;
    case DW_OP_shl:   *result = right < 64 ? left << right : 0; break;
    case DW_OP_shr:   *result = right < 64 ? left >> right : 0; break;
    case DW_OP_shra:  *result = (uint64_t)(signed_left >> (right < 64 ? right : 63)); break;
    case DW_OP_eq:    *result = left == right; break;
    case DW_OP_ne:    *result = left != right; break;
    case DW_OP_lt:    *result = signed_left < signed_right; break;
    case DW_OP_le:    *result = signed_left <= signed_right; break;
    case DW_OP_gt:    *result = signed_left > signed_right; break;
    case DW_OP_ge:    *result = signed_left >= signed_right; break;
    default:          return false;
    }
    /* clang-format on */
    return true;
}

static bool run_binary(struct machine *machine, uint8_t code)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    uint64_t result;
    if (!combine(code, left, right, &result))
        return false;
    push(machine, result);
    return true;
}

bool expression_evaluate(const struct frame *frame, struct bytes program, const uint64_t *first,
                         uint64_t *result)
{
    struct machine machine = {.frame = frame, .program = program};
    if (first)
        push(&machine, *first);
    for (int count = 0; bytes_remain(&machine.program); count++) {
        uint8_t code = bytes_byte(&machine.program);
        if (count == MAX_OPERATIONS ||
            !(run_source(&machine, code) || run_control(&machine, code) ||
              run_unary(&machine, code) || run_binary(&machine, code)))
            return false;
    }
    *result = pop(&machine);
    return !machine.program.failed;
}

/* Runs call frame instructions (DWARF 5, section 6.4.2). They have no jumps, so a program ends. */
#include "unwind/cfi.h"

#include <dwarf.h>

#define MAX_REMEMBERED_ROWS 16

/* The offset of an expression is within the table here, and within the rule afterwards. */
struct row {
    struct recovery cfa;
    struct recovery columns[REGISTER_COUNT];
};

struct interpreter {
    const struct cfi *cfi;
    const struct cfi_entry *entry;
    struct bytes bytes;
    uint64_t location;
    struct row row;
    struct row initial;
    size_t remembered_count;
    struct row remembered[MAX_REMEMBERED_ROWS];
};

/* Floating-point and vector registers have higher numbers, and no caller's frame needs them. */
static void set_column(struct interpreter *state, uint64_t column, struct recovery recovery)
{
    if (column < REGISTER_COUNT)
        state->row.columns[column] = recovery;
}

static void restore_column(struct interpreter *state, uint64_t column)
{
    if (column < REGISTER_COUNT)
        state->row.columns[column] = state->initial.columns[column];
}

static struct recovery from_register(uint64_t number, uint64_t offset)
{
    return recovery_of(RECOVER_SUM, number < REGISTER_COUNT ? number : UINT64_MAX, offset);
}

static struct recovery from_cfa(struct interpreter *state, enum recovery_kind kind, uint64_t steps)
{
    return recovery_of(kind, BASE_CFA, steps * state->entry->data_factor);
}

static struct recovery read_expression(struct interpreter *state, enum recovery_kind kind)
{
    uint64_t size = bytes_uleb(&state->bytes);
    struct recovery recovery =
        recovery_of(size <= UINT8_MAX ? kind : RECOVER_NOTHING, 0, state->bytes.at);
    recovery.size = (uint8_t)size;
    bytes_take(&state->bytes, size);
    return recovery;
}

/* Each of these three gives false for an instruction that is not of its kind. */

static bool run_column_instruction(struct interpreter *state, uint8_t code)
{
    struct bytes *bytes = &state->bytes;
    uint64_t column = bytes_uleb(bytes);
    struct recovery recovery = {.kind = RECOVER_SAME};
    if (code == DW_CFA_restore_extended) {
        restore_column(state, column);
        return true;
    }
    if (code == DW_CFA_offset_extended || code == DW_CFA_offset_extended_sf)
        recovery =
            from_cfa(state, RECOVER_AT_SUM, bytes_leb(bytes, code != DW_CFA_offset_extended));
    else if (code == DW_CFA_val_offset || code == DW_CFA_val_offset_sf)
        recovery = from_cfa(state, RECOVER_SUM, bytes_leb(bytes, code != DW_CFA_val_offset));
    else if (code == DW_CFA_GNU_negative_offset_extended)
        recovery = from_cfa(state, RECOVER_AT_SUM, -bytes_uleb(bytes));
    else if (code == DW_CFA_register)
        recovery = from_register(bytes_uleb(bytes), 0);
    else if (code == DW_CFA_expression)
        recovery = read_expression(state, RECOVER_AT_EXPRESSION);
    else if (code == DW_CFA_val_expression)
        recovery = read_expression(state, RECOVER_EXPRESSION);
    else if (code == DW_CFA_undefined) /* a size of 1 tells this from a rule that we gave up on */
        recovery = (struct recovery){.kind = RECOVER_NOTHING, .size = 1};
    else if (code != DW_CFA_same_value)
        return false;
    set_column(state, column, recovery);
    return true;
}

static bool run_cfa_instruction(struct interpreter *state, uint8_t code)
{
    struct bytes *bytes = &state->bytes;
    struct recovery *cfa = &state->row.cfa;
    uint64_t base = cfa->kind == RECOVER_SUM ? cfa->base : UINT64_MAX;
    uint64_t offset = cfa->kind == RECOVER_SUM ? (uint64_t)cfa->offset : 0;
    if (code == DW_CFA_def_cfa_expression) {
        *cfa = read_expression(state, RECOVER_EXPRESSION);
        return true;
    }
    bool sets_base =
        code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_register;
    if (sets_base)
        base = bytes_uleb(bytes);
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset)
        offset = bytes_uleb(bytes);
    else if (code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf)
        offset = bytes_sleb(bytes) * state->entry->data_factor;
    else if (!sets_base)
        return false;
    *cfa = from_register(base, offset);
    return true;
}

static bool run_row_instruction(struct interpreter *state, uint8_t code)
{
    struct bytes *bytes = &state->bytes;
    if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4)
        state->location += bytes_unsigned(bytes, (size_t)1 << (code - DW_CFA_advance_loc1)) *
                           state->entry->code_factor;
    else if (code == DW_CFA_set_loc)
        state->location = cfi_read_pointer(state->cfi, bytes, state->entry->pointer_encoding);
    else if (code == DW_CFA_remember_state && state->remembered_count < MAX_REMEMBERED_ROWS)
        state->remembered[state->remembered_count++] = state->row;
    else if (code == DW_CFA_restore_state && state->remembered_count > 0)
        state->row = state->remembered[--state->remembered_count];
    else if (code == DW_CFA_GNU_args_size)
        (void)bytes_uleb(bytes);
    else /* Signatures are stripped from every return address, whatever negate_ra_state says. */
        return code == DW_CFA_nop || code == DW_CFA_AARCH64_negate_ra_state;
    return true;
}

static bool run(struct interpreter *state, struct bytes program, uint64_t address)
{
    state->bytes = program;
    while (bytes_remain(&state->bytes) && state->location <= address) {
        uint8_t code = bytes_byte(&state->bytes);
        uint8_t operand = code & 0x3f;
        if (code - operand == DW_CFA_advance_loc)
            state->location += operand * state->entry->code_factor;
        else if (code - operand == DW_CFA_offset)
            set_column(state, operand, from_cfa(state, RECOVER_AT_SUM, bytes_uleb(&state->bytes)));
        else if (code - operand == DW_CFA_restore)
            restore_column(state, operand);
        else if (!run_row_instruction(state, code) && !run_cfa_instruction(state, code) &&
                 !run_column_instruction(state, code))
            return false;
    }
    return !state->bytes.failed;
}

/* Moves an expression into the rule, which outlives the table. */
static struct recovery detach(const struct cfi *cfi, struct recovery recovery, struct rule *rule,
                              size_t *used)
{
    if (recovery.kind != RECOVER_EXPRESSION && recovery.kind != RECOVER_AT_EXPRESSION)
        return recovery;
    if (recovery.size > RULE_EXPRESSION_BYTES - *used)
        return (struct recovery){.kind = RECOVER_NOTHING};
    memcpy(rule->expressions + *used, cfi->content.data + recovery.offset, recovery.size);
    recovery.offset = (int32_t)*used;
    *used += recovery.size;
    return recovery;
}

bool cfi_find_rule(const struct cfi *cfi, const struct cfi_entry *entry, uint64_t address,
                   struct rule *rule)
{
    struct interpreter state; /* the remembered rows are large, and written before they are read */
    state.cfi = cfi;
    state.entry = entry;
    state.location = entry->start;
    state.row = state.initial = (struct row){.cfa.kind = RECOVER_NOTHING};
    state.remembered_count = 0;
    if (entry->return_register >= REGISTER_COUNT || !run(&state, entry->common_program, address))
        return false;
    state.initial = state.row;
    if (!run(&state, entry->program, address))
        return false;
    struct recovery returns = state.row.columns[entry->return_register];
    if (returns.kind == RECOVER_NOTHING && returns.size == 1) {
        rule->kind = RULE_ROOT;
        return true;
    }
    size_t used = 0;
    rule->kind = RULE_GENERAL;
    rule->flags = entry->is_signal_frame ? RULE_SIGNAL : 0;
    rule->return_register = (uint8_t)entry->return_register;
    rule->cfa = detach(cfi, state.row.cfa, rule, &used);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (state.row.columns[i].kind != RECOVER_SAME)
            rule_add(rule, i, detach(cfi, state.row.columns[i], rule, &used));
    }
    return true;
}

/* Applies rules. A register that cannot be recovered is an error only once a rule needs it. */
#include "unwind/frame.h"

#define WORD UINT64_C(8)

static void add_shortcut(const struct architecture *architecture, struct rule *rule)
{
    const struct recovery *cfa = &rule->cfa;
    bool is_from_frame_pointer = cfa->base == architecture->frame_pointer;
    if (rule->kind != RULE_GENERAL || rule->flags != 0 || cfa->kind != RECOVER_SUM ||
        cfa->offset <= 0 || (cfa->base != architecture->stack_pointer && !is_from_frame_pointer))
        return;
    struct shortcut shortcut = {(uint32_t)cfa->offset & INT32_MAX, is_from_frame_pointer, 0, 0};
    for (size_t i = 0; i < rule->count; i++) {
        const struct recovery *saved = &rule->recoveries[i];
        if (saved->kind != RECOVER_AT_SUM || saved->base != BASE_CFA || saved->offset >= 0 ||
            saved->offset < INT16_MIN || saved->target == architecture->stack_pointer)
            return;
        if (saved->target == rule->return_register)
            shortcut.return_offset = (int16_t)saved->offset;
        if (saved->target == architecture->frame_pointer)
            shortcut.frame_pointer_offset = (int16_t)saved->offset;
    }
    if (shortcut.return_offset != 0)
        rule->shortcut = shortcut;
}

/* On AArch64, glibc's table for lazy binding leaves out the two words that the PLT pushed. It gives
 * itself away by having the return address, the second of them, above the frame. */
static void include_plt_words(const struct architecture *architecture, struct rule *rule)
{
    bool is_short = false;
    for (size_t i = 0; i < rule->count; i++) {
        const struct recovery *saved = &rule->recoveries[i];
        if (saved->target == architecture->stack_pointer)
            return;
        is_short |= saved->target == rule->return_register && saved->kind == RECOVER_AT_SUM &&
                    saved->base == BASE_CFA && saved->offset == WORD;
    }
    if (is_short)
        rule_add(rule, architecture->stack_pointer, recovery_of(RECOVER_SUM, BASE_CFA, 2 * WORD));
}

void rule_finish(const struct architecture *architecture, struct rule *rule)
{
    if (architecture->has_link_register && rule->flags == 0)
        include_plt_words(architecture, rule);
    add_shortcut(architecture, rule);
}

/* The register that held the return address says nothing of the caller's own. */
static void arrive(struct frame *frame, unsigned return_register, uint64_t stack_pointer)
{
    frame->pc = frame->registers[return_register] & frame->address_mask;
    frame->floor = frame->registers[frame->architecture->stack_pointer] = stack_pointer;
    frame->known |= REGISTER_BIT(frame->architecture->stack_pointer);
    frame->known &= ~REGISTER_BIT(return_register);
}

/* The value, or for the AT kinds its address. `cfa` is NULL while that is what is being found. */
static bool compute(const struct frame *frame, const struct rule *rule,
                    const struct recovery *recovery, const uint64_t *cfa, uint64_t *result)
{
    if (recovery->kind == RECOVER_EXPRESSION || recovery->kind == RECOVER_AT_EXPRESSION)
        return expression_evaluate(
            frame, bytes_of(rule->expressions + recovery->offset, recovery->size), cfa, result);
    uint64_t base = cfa ? *cfa : 0;
    if (recovery->kind == RECOVER_NOTHING ||
        !((cfa && recovery->base == BASE_CFA) || frame_register(frame, recovery->base, &base)))
        return false;
    *result = base + (uint64_t)recovery->offset;
    return true;
}

static bool recover(const struct frame *frame, const struct rule *rule,
                    const struct recovery *recovery, uint64_t cfa, uint64_t *value)
{
    if (!compute(frame, rule, recovery, &cfa, value))
        return false;
    if (recovery->kind != RECOVER_AT_SUM && recovery->kind != RECOVER_AT_EXPRESSION)
        return true;
    /* Through an epilogue, GCC's tables go on naming the slots of registers that have been popped.
     * Those lie below the stack pointer, outside the copy, and the register has its value back. */
    if (frame->interrupted && *value < frame->stack_start)
        return frame_register(frame, recovery->target, value);
    return frame_read(frame, *value, value);
}

/* On AArch64 the stack pointer is lost after a step by frame pointer, and a frame with scalable
 * vectors has a size that no snapshot tells. But x29 points at where the function saved it. */
static bool find_cfa_by_pointer(const struct frame *frame, const struct rule *rule, uint64_t *cfa)
{
    const struct architecture *architecture = frame->architecture;
    for (size_t i = 0; architecture->has_link_register && i < rule->count; i++) {
        const struct recovery *saved = &rule->recoveries[i];
        if (saved->target == architecture->frame_pointer && saved->kind == RECOVER_AT_SUM &&
            saved->base == BASE_CFA && frame_register(frame, saved->target, cfa)) {
            *cfa -= (uint64_t)saved->offset;
            return true;
        }
    }
    return false;
}

static bool step_generally(struct frame *frame, const struct rule *rule)
{
    const struct frame callee = *frame;
    unsigned stack_pointer = frame->architecture->stack_pointer;
    uint64_t cfa;
    if (!compute(&callee, rule, &rule->cfa, NULL, &cfa) &&
        !find_cfa_by_pointer(&callee, rule, &cfa))
        return false;
    frame->registers[stack_pointer] = cfa;
    frame->known |= REGISTER_BIT(stack_pointer);
    for (size_t i = 0; i < rule->count; i++) {
        const struct recovery *recovery = &rule->recoveries[i];
        if (recover(&callee, rule, recovery, cfa, &frame->registers[recovery->target]))
            frame->known |= REGISTER_BIT(recovery->target);
        else
            frame->known &= ~REGISTER_BIT(recovery->target);
    }
    uint64_t needed = REGISTER_BIT(stack_pointer) | REGISTER_BIT(rule->return_register);
    uint64_t reached = frame->registers[stack_pointer];
    frame->interrupted = rule->flags & RULE_SIGNAL;
    bool may_stay = callee.interrupted && !frame->interrupted;
    if ((frame->known & needed) != needed || reached < callee.floor ||
        (reached == callee.floor && !may_stay))
        return false;
    arrive(frame, rule->return_register, reached);
    return true;
}

bool frame_step(struct frame *frame, const struct rule *rule)
{
    if (frame->floor - frame->stack_start > frame->stack_size)
        return false;
    return rule->kind == RULE_FRAME_POINTER ? frame_step_by_pointer(frame)
                                            : step_generally(frame, rule);
}

/* The frame pointer points at the caller's, and the return address follows that. Where the function
 * saved other registers is not known. */
bool frame_step_by_pointer(struct frame *frame)
{
    const struct architecture *architecture = frame->architecture;
    uint64_t record = 0;
    if (!frame_register(frame, architecture->frame_pointer, &record) || record % WORD != 0 ||
        record < frame->floor ||
        !frame_read(frame, record, &frame->registers[architecture->frame_pointer]) ||
        !frame_read(frame, record + WORD, &frame->registers[architecture->return_register]))
        return false;
    frame->interrupted = false;
    frame->known = REGISTER_BIT(architecture->frame_pointer);
    arrive(frame, architecture->return_register, record + 2 * WORD);
    /* AArch64 lets the pair lie anywhere in the frame. */
    if (architecture->has_link_register)
        frame->known &= ~REGISTER_BIT(architecture->stack_pointer);
    return true;
}

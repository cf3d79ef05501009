/* One frame of a snapshot, and the step to its caller. Pure arithmetic on the copied stack. */
#ifndef UNWIND_FRAME_H
#define UNWIND_FRAME_H

#include "unwind/architecture.h"

struct frame {
    const struct architecture *architecture;
    uint64_t address_mask;
    const unsigned char *stack;
    uint64_t stack_start;
    uint64_t stack_size;

    uint64_t pc;
    bool interrupted; /* `pc` is the next instruction, and not a return address */
    uint64_t floor;   /* the stack pointer, or the least that it can be if it is not known */
    uint64_t known;   /* register bits */
    uint64_t registers[REGISTER_COUNT];
    uint64_t red_zone; /* what an expression finds just below the copy; 0 for nothing */
};

static inline bool frame_read(const struct frame *frame, uint64_t address, uint64_t *value)
{
    uint64_t at = address - frame->stack_start;
    if (at > frame->stack_size || frame->stack_size - at < sizeof *value)
        return false;
    memcpy(value, frame->stack + at, sizeof *value);
    return true;
}

static inline bool frame_register(const struct frame *frame, uint64_t number, uint64_t *value)
{
    if (number >= REGISTER_COUNT || !(frame->known & REGISTER_BIT(number)))
        return false;
    *value = frame->registers[number];
    return true;
}

/* Mends what is known to be wrong in tables, and gives the rule its shortcut if it has one. */
void rule_finish(const struct architecture *architecture, struct rule *rule);

/* These make `frame` its caller's. After a failure it is of no further use. Every step but the one
 * from an interrupted function moves up the stack, so a walk ends. */
bool frame_step(struct frame *frame, const struct rule *rule);
bool frame_step_by_pointer(struct frame *frame);

/* Evaluates a DWARF expression, with `*first` on its stack unless that is NULL. */
bool expression_evaluate(const struct frame *frame, struct bytes program, const uint64_t *first,
                         uint64_t *result);

#endif

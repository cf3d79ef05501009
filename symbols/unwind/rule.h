/* A rule: how to get from a frame to its caller's, at one address.
 *
 * Registers have their DWARF numbers. The canonical frame address (CFA) is the caller's stack
 * pointer, unless the rule recovers that another way. A register that the rule does not mention
 * keeps its value. A rule holds no pointer, so equal rules are equal bytes and are shared. */
#ifndef UNWIND_RULE_H
#define UNWIND_RULE_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER_COUNT 33 /* those of a snapshot, and AArch64's pc */
#define REGISTER_BIT(number) (UINT64_C(1) << (number))
#define BASE_CFA REGISTER_COUNT
#define RULE_EXPRESSION_BYTES 192

enum rule_kind {
    RULE_FRAME_POINTER, /* nothing is known of the code */
    RULE_ROOT,          /* the entry of the program, the thread or the loader */
    RULE_GENERAL        /* the CFA and the recoveries hold */
};

enum rule_flags {
    RULE_SIGNAL = 1,   /* the frame above was interrupted, and made no call */
    RULE_INFERRED = 2, /* from the machine code: if it leads nowhere, try the frame pointer */
    RULE_CLONE = 4     /* just after the clone system call: in the new thread, this is the root */
};

enum recovery_kind {
    RECOVER_SAME,
    RECOVER_NOTHING,
    RECOVER_SUM,           /* base + offset */
    RECOVER_AT_SUM,        /* the word at that address */
    RECOVER_EXPRESSION,    /* the value of the `size` bytes of DWARF at `offset` */
    RECOVER_AT_EXPRESSION, /* the word at that address */
};

struct recovery {
    uint8_t target; /* a register */
    uint8_t kind;   /* a recovery_kind */
    uint8_t base;   /* a register or BASE_CFA */
    uint8_t size;
    int32_t offset;
};

/* All that most rules say of the pc, the stack pointer and the frame pointer. Those three are all
 * that most stacks need. */
struct shortcut {
    uint32_t cfa_offset : 31; /* 0 if there is no shortcut */
    uint32_t is_from_frame_pointer : 1;
    int16_t return_offset;        /* from the CFA */
    int16_t frame_pointer_offset; /* 0 if it keeps its value */
};

struct rule {
    uint8_t kind;  /* a rule_kind */
    uint8_t flags; /* rule_flags */
    uint8_t return_register;
    uint8_t count;
    struct shortcut shortcut;
    struct recovery cfa;
    struct recovery recoveries[REGISTER_COUNT];
    unsigned char expressions[RULE_EXPRESSION_BYTES];
};

static inline bool rule_offset_fits(uint64_t offset)
{
    return offset + (UINT64_C(1) << 31) <= UINT32_MAX;
}

/* Gives up on the value if the offset is absurd. */
static inline struct recovery recovery_of(enum recovery_kind kind, uint64_t base, uint64_t offset)
{
    if (base > BASE_CFA || !rule_offset_fits(offset))
        return (struct recovery){.kind = RECOVER_NOTHING};
    return (struct recovery){0, (uint8_t)kind, (uint8_t)base, 0, (int32_t)offset};
}

/* Each register at most once. */
static inline void rule_add(struct rule *rule, unsigned target, struct recovery recovery)
{
    recovery.target = (uint8_t)target;
    rule->recoveries[rule->count++] = recovery;
}

#endif

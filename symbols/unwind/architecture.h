/* What differs between processors. Every architecture compiles on every host, to be tested there.
 */
#ifndef UNWIND_ARCHITECTURE_H
#define UNWIND_ARCHITECTURE_H

#include "files/bytes.h"
#include "unwind/rule.h"

/* Machine code, and where it lies in its module. */
struct code {
    const unsigned char *data;
    size_t size;
    uint64_t address;
};

/* The code from `address` on; nothing if that is outside it. */
static inline struct bytes code_at(const struct code *code, uint64_t address)
{
    uint64_t skipped = address - code->address;
    return skipped < code->size ? bytes_of(code->data + skipped, code->size - skipped)
                                : bytes_of(NULL, 0);
}

static inline bool code_matches(const struct code *code, uint64_t address, const void *pattern,
                                size_t size)
{
    struct bytes bytes = code_at(code, address);
    const unsigned char *found = bytes_take(&bytes, size);
    return found && memcmp(found, pattern, size) == 0;
}

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* to the target or to the next instruction */
    FLOW_JUMP,
    FLOW_TAIL_CALL, /* an indirect jump as a PLT makes them */
    FLOW_RETURN,
    FLOW_STOP /* a trap, any other indirect jump, or no instruction at all */
};

enum effect_kind {
    EFFECT_SUM,   /* subject = base + offset */
    EFFECT_LOAD,  /* subject = the word at base + offset */
    EFFECT_STORE, /* the word at base + offset = subject */
    EFFECT_SPOIL  /* subject = something that cannot be followed */
};

struct effect {
    enum effect_kind kind;
    unsigned subject;
    unsigned base;
    uint64_t offset;
};

/* An instruction, as far as it bears on the stack pointer and on saving and restoring registers. */
struct instruction {
    size_t size;
    enum flow flow;
    bool is_padding;
    bool is_indirect; /* a call or jump whose target is not in the instruction */
    uint64_t target;
    size_t effect_count;
    struct effect effects[4];
};

static inline void instruction_add(struct instruction *instruction, enum effect_kind kind,
                                   unsigned subject, unsigned base, uint64_t offset)
{
    instruction->effects[instruction->effect_count++] =
        (struct effect){kind, subject, base, offset};
}

struct architecture {
    uint16_t machine; /* as in the ELF header */
    unsigned stack_pointer;
    unsigned frame_pointer;
    unsigned program_counter;
    unsigned return_register; /* the link register, or the column that stands for one */
    bool has_link_register;
    uint64_t callee_saved; /* register bits */

    /* The bits of a saved return address that are the address, and no signature. */
    uint64_t (*address_mask)(void);

    /* A return or a tail call leaves the return address in `return_register`, and the stack pointer
     * as the caller will have it. */
    void (*decode)(const struct code *code, uint64_t address, struct instruction *instruction);

    /* If `address` is in the stub that a signal handler returns to, fills an empty rule and gives
     * the stub's start. Else gives 0. */
    uint64_t (*recognize_sigreturn)(const struct code *code, uint64_t address, struct rule *rule);

    /* Whether there is a system call at `address`. Its result comes in register 0. */
    bool (*is_system_call)(const struct code *code, uint64_t address);

    /* The slot of the global offset table through which the PLT stub at `address` jumps, or 0. */
    uint64_t (*plt_slot)(const struct code *code, uint64_t address);
};

extern const struct architecture architecture_x86_64;
extern const struct architecture architecture_aarch64;

static inline const struct architecture *architecture_of_host(void)
{
#if defined(__x86_64__)
    return &architecture_x86_64;
#elif defined(__aarch64__)
    return &architecture_aarch64;
#else
#error "skopa runs on x86-64 and AArch64"
#endif
}

#endif

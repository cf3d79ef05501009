/* Single steps on both architectures, whichever the host is, over stacks laid out by hand. */
#include "harness.h"
#include "unwind/frame.h"
#include "unwind/inference.h"

#include <dwarf.h>

#define STACK UINT64_C(0x7000)
#define CODE UINT64_C(0x1000)
#define SIGNED(address) (UINT64_C(0x002b) << 48 | (address))

enum { RBX = 3, RBP = 6, RSP = 7, RIP = 16 };
enum { X19 = 19, FP = 29, LR = 30, SP = 31 };

static uint64_t stack[80];

static struct frame leaf(const struct architecture *architecture)
{
    struct frame frame = {.architecture = architecture, .address_mask = UINT64_MAX >> 16};
    frame.stack = (const unsigned char *)stack;
    frame.stack_start = frame.floor = STACK;
    frame.stack_size = sizeof stack;
    frame.pc = CODE;
    frame.interrupted = true;
    frame.known = REGISTER_BIT(architecture->program_counter) - 1;
    frame.registers[architecture->stack_pointer] = STACK;
    return frame;
}

/* Steps from `at` bytes into the code. */
static bool step_in(struct frame *frame, const void *bytes, size_t size, size_t at)
{
    struct code code = {bytes, size, CODE};
    struct rule rule = {.kind = RULE_GENERAL};
    if (!inference_find_rule(frame->architecture, &code, CODE + at, !frame->interrupted, &rule))
        return false;
    return frame_step(frame, &rule);
}

static const uint32_t aarch64_function[] = {
    0xd503233f, /* paciasp */
    0xa9bd7bfd, /* stp x29, x30, [sp, -48]! */
    0x910003fd, /* mov x29, sp */
    0xf9000bf3, /* str x19, [sp, 16] */
    0x94000100, /* bl */
    0xb5ffffe0, /* cbnz x0, back to the bl */
    0xf9400bf3, /* ldr x19, [sp, 16] */
    0xa8c37bfd, /* ldp x29, x30, [sp], 48 */
    0xd50323bf, /* autiasp */
    0xd65f03c0, /* ret */
};

TEST(an_aarch64_leaf_returns_through_its_link_register)
{
    struct frame frame = leaf(&architecture_aarch64);
    frame.registers[LR] = SIGNED(0x4444);
    REQUIRE(step_in(&frame, aarch64_function, sizeof aarch64_function, 4));
    CHECK_EQUAL(frame.pc, 0x4444);
    CHECK_EQUAL(frame.registers[SP], STACK);
    /* Its caller cannot have left its own return address there too. */
    CHECK(!step_in(&frame, aarch64_function, sizeof aarch64_function, 36));
}

TEST(an_aarch64_return_address_loses_its_signature)
{
    struct frame frame = leaf(&architecture_aarch64);
    stack[0] = 0x7100;
    stack[1] = SIGNED(0x4444);
    stack[2] = 19;
    REQUIRE(step_in(&frame, aarch64_function, sizeof aarch64_function, 20));
    CHECK_EQUAL(frame.pc, 0x4444);
    CHECK_EQUAL(frame.registers[SP], STACK + 48);
    CHECK_EQUAL(frame.registers[FP], 0x7100);
    CHECK_EQUAL(frame.registers[X19], 19);
}

TEST(an_aarch64_stack_pointer_is_found_again_after_a_frame_pointer_step)
{
    struct frame frame = leaf(&architecture_aarch64);
    frame.registers[FP] = STACK;
    stack[0] = STACK + 160;
    stack[1] = 0x4444;
    stack[21] = 0x5555;
    REQUIRE(frame_step_by_pointer(&frame));
    CHECK_EQUAL(frame.pc, 0x4444);
    REQUIRE(step_in(&frame, aarch64_function, sizeof aarch64_function, 20));
    CHECK_EQUAL(frame.pc, 0x5555);
    CHECK_EQUAL(frame.registers[SP], STACK + 160 + 48);
}

/* `second` is the offset of the stub's second instruction. */
static void check_sigreturn(struct frame frame, const void *stub, size_t size, size_t second,
                            size_t sp_word)
{
    struct code code = {stub, size, CODE};
    struct rule rule = {.kind = RULE_GENERAL, .flags = RULE_SIGNAL};
    stack[sp_word] = STACK + sizeof stack;
    stack[sp_word + 1] = 0x4444;
    CHECK_EQUAL(frame.architecture->recognize_sigreturn(&code, CODE, &(struct rule){0}), CODE);
    REQUIRE(frame.architecture->recognize_sigreturn(&code, CODE + second, &rule) == CODE);
    REQUIRE(frame_step(&frame, &rule));
    CHECK(frame.interrupted);
    CHECK_EQUAL(frame.pc, 0x4444);
    CHECK_EQUAL(frame.floor, STACK + sizeof stack);
}

/* The places are those of the kernel's struct rt_sigframe. */
TEST(a_signal_frame_with_no_unwind_entry_is_known_by_its_code)
{
    check_sigreturn(leaf(&architecture_aarch64), (uint32_t[]){0xd2801168, 0xd4000001}, 8, 4,
                    560 / 8);
    check_sigreturn(leaf(&architecture_x86_64), "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9, 7, 160 / 8);
}

TEST(a_call_that_never_returns_gives_no_rule)
{
    /* call abort; and then the next function: push %rbx; call; pop %rbx; ret */
    const char code[] = "\xe8\0\0\0\0\x53\xe8\0\0\0\0\x5b\xc3";
    struct frame frame = leaf(&architecture_x86_64);
    CHECK(!step_in(&frame, code, sizeof code - 1, 0));
    stack[0] = 33;
    stack[1] = 0x4444;
    REQUIRE(step_in(&frame, code, sizeof code - 1, 6));
    CHECK_EQUAL(frame.pc, 0x4444);
    CHECK_EQUAL(frame.registers[RBX], 33);
}

TEST(a_plt_with_no_unwind_entry_is_unwound_through_lazy_binding)
{
    /* The header: push; jmp; nopl. A stub: jmp; push; jmp to the header. */
    const char code[] = "\xff\x35\0\0\0\0\xff\x25\0\0\0\0\x0f\x1f\x40\0"
                        "\xff\x25\0\0\0\0\x68\0\0\0\0\xe9\xe0\xff\xff\xff";
    const size_t places[][2] = {{16, 0}, {22, 0}, {27, 1}, {0, 1}, {6, 2}}; /* and words pushed */
    for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
        struct frame frame = leaf(&architecture_x86_64);
        CHECK(step_in(&frame, code, sizeof code - 1, places[i][0]));
        CHECK_EQUAL(frame.registers[RSP], STACK + 8 * (places[i][1] + 1));
    }
}

TEST(a_frame_pointer_must_point_up_into_the_copy)
{
    const uint64_t bad[] = {0, STACK - 16, STACK + 4, STACK + sizeof stack - 8, UINT64_MAX - 7};
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        struct frame frame = leaf(&architecture_x86_64);
        frame.registers[RBP] = bad[i];
        CHECK(!frame_step_by_pointer(&frame));
    }
    struct frame frame = leaf(&architecture_x86_64);
    frame.registers[RBP] = stack[2] = STACK + 16; /* a record that points at itself */
    CHECK(frame_step_by_pointer(&frame));
    CHECK_EQUAL(frame.registers[RSP], STACK + 32);
    CHECK(!frame_step_by_pointer(&frame));
}

#define EVALUATE(...)                                                                              \
    evaluate((const unsigned char[]){__VA_ARGS__}, sizeof((const unsigned char[]){__VA_ARGS__}))
#define FAILS 987654321

static uint64_t evaluate(const unsigned char *program, size_t size)
{
    struct frame frame = leaf(&architecture_x86_64);
    uint64_t result;
    return expression_evaluate(&frame, bytes_of(program, size), NULL, &result) ? result : FAILS;
}

TEST(expressions_compute_and_bad_ones_fail)
{
    stack[1] = 0x1122334455667788;
    CHECK_EQUAL(EVALUATE(DW_OP_breg7, 8, DW_OP_deref), 0x1122334455667788);
    CHECK_EQUAL(EVALUATE(DW_OP_breg7, 8, DW_OP_deref_size, 2), 0x7788);
    CHECK_EQUAL(EVALUATE(DW_OP_breg0 + RIP, 0x7f), CODE - 1);
    CHECK_EQUAL(EVALUATE(DW_OP_const1s, 0xf9, DW_OP_lit2, DW_OP_div), -3);
    CHECK_EQUAL(EVALUATE(DW_OP_const2u, 0, 0x80, DW_OP_neg, DW_OP_lit4, DW_OP_shra), -0x800);
    CHECK_EQUAL(EVALUATE(DW_OP_lit1, DW_OP_lit2, DW_OP_lit7, DW_OP_rot, DW_OP_drop, DW_OP_minus),
                6);
    CHECK_EQUAL(EVALUATE(DW_OP_lit5, DW_OP_lit1, DW_OP_bra, 1, 0, DW_OP_lit9), 5);
    CHECK_EQUAL(EVALUATE(DW_OP_skip, 0xfd, 0xff), FAILS);
    CHECK_EQUAL(EVALUATE(DW_OP_lit1, DW_OP_skip, 0xfc, 0xff), FAILS);
    CHECK_EQUAL(EVALUATE(DW_OP_lit1, DW_OP_lit0, DW_OP_mod), FAILS);
    CHECK_EQUAL(EVALUATE(DW_OP_lit1, DW_OP_plus), FAILS);
    CHECK_EQUAL(EVALUATE(DW_OP_breg7, 0x78, DW_OP_deref), FAILS);
    CHECK_EQUAL(EVALUATE(DW_OP_bregx, 46, 0), FAILS);
    CHECK_EQUAL(EVALUATE(DW_OP_const4u, 1), FAILS);
}

/* Takes a backtrace on through Python's trampolines, at which libgcc stops for want of a table.
 *
 * Registering tables with libgcc would change how the program's own exceptions unwind, and outlast
 * the code. Instead the unwinder is started again under a frame whose table says that its caller is
 * the trampoline's. */
#include "agent.h"

#include <dlfcn.h>
#include <unwind.h>

#ifdef __x86_64__

#define FRAME_POINTER 6

typedef _Unwind_Reason_Code unwinder(_Unwind_Trace_Fn visit, void *context);

static struct {
    unwinder *backtrace;
    __typeof__(_Unwind_GetIP) *get_address;
    __typeof__(_Unwind_GetCFA) *get_stack_pointer;
    __typeof__(_Unwind_GetGR) *get_register;
} libgcc;

struct climb {
    void **addresses;
    size_t count;
    size_t capacity;
    bool skips; /* the frame of unwind_from */
    /* Of the last frame. */
    const uintptr_t *stack_pointer;
    uintptr_t frame_pointer;
};

/* Calls `backtrace` as though from a frame that ends at `end`, with the return address just below
 * that, and whose caller has this frame pointer. */
__attribute__((visibility("hidden"))) void unwind_from(_Unwind_Trace_Fn visit, void *context,
                                                       unwinder *backtrace, const void *end,
                                                       uintptr_t frame_pointer);
__asm__(".pushsection .text\n"
        ".globl unwind_from\n"
        ".hidden unwind_from\n"
        ".type unwind_from, @function\n"
        "unwind_from:\n"
        "  .cfi_startproc\n"
        "  push %rbx\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  push %rbp\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  push %rbp\n"
        "  .cfi_adjust_cfa_offset 8\n"
        "  mov %rcx, %rbx\n"
        "  mov %r8, %rbp\n"
        "  .cfi_def_cfa %rbx, 0\n"
        "  call *%rdx\n"
        "  pop %rbp\n"
        "  .cfi_def_cfa %rsp, 24\n"
        "  pop %rbp\n"
        "  .cfi_adjust_cfa_offset -8\n"
        "  pop %rbx\n"
        "  .cfi_adjust_cfa_offset -8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size unwind_from, . - unwind_from\n"
        ".popsection\n");

void trampolines_connect(void)
{
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!library) {
        (void)dlerror(); /* or the program would take the failure for its own */
        return;
    }
    *(void **)&libgcc.get_address = dlsym(library, "_Unwind_GetIP");
    *(void **)&libgcc.get_stack_pointer = dlsym(library, "_Unwind_GetCFA");
    *(void **)&libgcc.get_register = dlsym(library, "_Unwind_GetGR");
    *(void **)&libgcc.backtrace = dlsym(library, "_Unwind_Backtrace");
}

/* libgcc has read there too, to look for a signal's frame. Each further byte is read only if the
 * one before shows that the code goes on. */
static bool begins_with(const void *address, const char *code)
{
    const volatile char *at = address;
    while (*code && *at == *code)
        at++, code++;
    return *code == '\0';
}

/* add $8,%rsp; ret */
static bool is_plain(const void *address)
{
    return begins_with(address, "\x48\x83\xc4\x08\xc3");
}

/* pop %rbp; ret */
static bool is_framed(const void *address)
{
    return begins_with(address, "\x5d\xc3");
}

bool trampoline_is_at(const void *address)
{
    return libgcc.backtrace && address && (is_plain(address) || is_framed(address));
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct climb *climb = argument;
    if (climb->skips) {
        climb->skips = false;
        return _URC_NO_REASON;
    }
    /* NOLINTBEGIN(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
    void *address = (void *)libgcc.get_address(context);
    const uintptr_t *stack_pointer = (const uintptr_t *)libgcc.get_stack_pointer(context);
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (!address || climb->count == climb->capacity ||
        (stack_pointer == climb->stack_pointer && address == climb->addresses[climb->count - 1]))
        return _URC_END_OF_STACK;
    climb->addresses[climb->count++] = address;
    climb->stack_pointer = stack_pointer;
    climb->frame_pointer = libgcc.get_register(context, FRAME_POINTER);
    return _URC_NO_REASON;
}

/* Other code with no table may end in the same way. Its frame is then the same too. */
__attribute__((no_sanitize("address"))) size_t trampolines_backtrace(void **addresses,
                                                                     size_t capacity)
{
    struct climb climb = {.addresses = addresses, .capacity = capacity};
    (void)libgcc.backtrace(visit, &climb);
    for (size_t before = 0; before < climb.count && climb.count < capacity &&
                            trampoline_is_at(addresses[climb.count - 1]);) {
        before = climb.count;
        climb.skips = true;
        unwind_from(visit, &climb, libgcc.backtrace, climb.stack_pointer + 2,
                    is_framed(addresses[before - 1]) ? *climb.stack_pointer : climb.frame_pointer);
    }
    return climb.count;
}

#else

void trampolines_connect(void)
{
}

bool trampoline_is_at(const void *address)
{
    (void)address;
    return false;
}

size_t trampolines_backtrace(void **addresses, size_t capacity)
{
    (void)addresses, (void)capacity;
    return 0;
}

#endif

/* A trampoline has no unwind entry, and need not keep a frame pointer. But its size tells which of
 * a few it is, so its code can be followed without a look at the process. */
#include "jit/python.h"

#include "unwind/inference.h"

#include <skopa/plugin.h>

#include <elf.h>

#define ENDBR "\xf3\x0f\x1e\xfa"
/* sub $8,%rsp; call *%rcx; add $8,%rsp; ret */
#define X86_PLAIN "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
/* push %rbp; mov %rsp,%rbp; call *%rcx; pop %rbp; ret */
#define X86_FRAMED "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"
/* stp x29,x30,[sp,-16]!; mov x29,sp; blr x3; ldp x29,x30,[sp],16 */
#define ARM_BODY "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91\x60\x00\x3f\xd6\xfd\x7b\xc1\xa8"
#define ARM_RET "\xc0\x03\x5f\xd6"
#define PACIASP "\x3f\x23\x03\xd5"
#define AUTIASP "\xbf\x23\x03\xd5"

#define TRAMPOLINE(machine, bytes)                                                                 \
    {                                                                                              \
        (machine),                                                                                 \
        {                                                                                          \
            (const unsigned char *)(bytes), sizeof(bytes) - 1, 0                                   \
        }                                                                                          \
    }

static const struct {
    uint16_t machine;
    struct code code;
} trampolines[] = {
    TRAMPOLINE(EM_X86_64, X86_PLAIN),
    TRAMPOLINE(EM_X86_64, ENDBR X86_PLAIN),
    TRAMPOLINE(EM_X86_64, X86_FRAMED),
    TRAMPOLINE(EM_X86_64, ENDBR X86_FRAMED),
    TRAMPOLINE(EM_AARCH64, ARM_BODY ARM_RET),
    TRAMPOLINE(EM_AARCH64, PACIASP ARM_BODY AUTIASP ARM_RET),
};

bool python_find_rule(const struct architecture *architecture, uint64_t size, uint64_t offset,
                      bool after_call, struct rule *rule)
{
    for (size_t i = 0; i < SKOPA_COUNT_OF(trampolines); i++) {
        const struct code *code = &trampolines[i].code;
        if (trampolines[i].machine == architecture->machine && code->size == size &&
            inference_find_rule(architecture, code, offset, after_call, rule)) {
            rule->kind = RULE_GENERAL;
            return true;
        }
    }
    return false;
}

void python_fold(struct trace *trace)
{
    struct site **sites = trace->sites;
    uint32_t kept = 0;
    uint32_t first = 0; /* of the kept frames above the latest Python function; 0 before any */
    for (uint32_t i = 0; i < trace->count; i++) {
        struct site *site = sites[i];
        bool is_python = python_is_name(site->name);
        if (is_python && kept > first) {
            const struct module *interpreter = sites[--kept]->module;
            uint32_t plain = kept;
            while (plain > first && sites[plain - 1]->module == interpreter)
                plain--;
            kept = first > 0 && plain == first ? first : kept;
        }
        sites[kept++] = site;
        first = is_python ? kept : first;
    }
    trace->count = kept;
}

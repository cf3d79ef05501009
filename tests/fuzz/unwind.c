/* An input is one section. It is taken as .eh_frame, as .debug_frame and as machine code, on each
 * architecture. Every rule that comes of it is applied, and must fail or lead up the stack. */
#include "fuzz.h"
#include "unwind/cfi.h"
#include "unwind/frame.h"
#include "unwind/inference.h"

#include <skopa/plugin.h>

#define ADDRESS 0x1000
#define STACK_START 0x7000
#define STACK_WORDS 64
#define MOST_ENTRIES 16
#define PLACES 8 /* that are tried in the code */

static const struct architecture *const architectures[] = {&architecture_x86_64,
                                                           &architecture_aarch64};

static void apply(const struct architecture *architecture, struct rule *rule, bool interrupted)
{
    static uint64_t stack[STACK_WORDS];
    for (uint64_t i = 0; i < STACK_WORDS && !stack[STACK_WORDS - 1]; i++)
        stack[i] = STACK_START + 8 * (i + 3);
    struct frame frame = {.architecture = architecture,
                          .address_mask = UINT64_MAX,
                          .stack = (const unsigned char *)stack,
                          .stack_start = STACK_START,
                          .stack_size = sizeof stack,
                          .pc = ADDRESS,
                          .interrupted = interrupted,
                          .floor = STACK_START,
                          .known = REGISTER_BIT(architecture->program_counter) - 1};
    for (uint64_t i = 0; i < REGISTER_COUNT; i++)
        frame.registers[i] = i == architecture->stack_pointer ? STACK_START : STACK_START + 16 * i;
    rule_finish(architecture, rule);
    EXPECT(rule->count <= REGISTER_COUNT && rule->return_register < REGISTER_COUNT);
    if (rule->kind != RULE_GENERAL || !frame_step(&frame, rule))
        return;
    EXPECT(frame.floor > STACK_START || (frame.floor == STACK_START && interrupted));
    const struct shortcut *shortcut = &rule->shortcut;
    if (shortcut->cfa_offset != 0 && !shortcut->is_from_frame_pointer)
        EXPECT(frame.floor == STACK_START + (uint64_t)shortcut->cfa_offset);
}

/* Gives the end of the function there, or 0. */
static uint64_t look_up(const struct cfi *cfi, uint64_t address)
{
    struct cfi_entry entry;
    uint64_t gap_start = 0;
    uint64_t gap_end = UINT64_MAX;
    if (!cfi_find(cfi, address, &entry, &gap_start, &gap_end)) {
        EXPECT(gap_start <= address && address <= gap_end);
        return 0;
    }
    EXPECT(entry.start <= address && address < entry.end);
    struct rule found = {0};
    if (!cfi_find_rule(cfi, &entry, address, &found))
        return entry.end;
    for (size_t i = 0; i < SKOPA_COUNT_OF(architectures); i++) {
        struct rule rule = found;
        apply(architectures[i], &rule, address % 2);
    }
    return entry.end;
}

static void take_as_table(const uint8_t *bytes, size_t size, const char *name,
                          void (*load)(struct cfi *cfi, const struct elf_file *file))
{
    Elf64_Shdr section = {.sh_type = SHT_PROGBITS, .sh_addr = ADDRESS, .sh_size = size};
    const struct elf_file file = {.memory = fuzz_copy(bytes, size),
                                  .stamp.size = size,
                                  .header.e_ident[EI_CLASS] = ELFCLASS64,
                                  .sections = {&section, 1, 1},
                                  .section_names = {fuzz_copy(name, strlen(name) + 1), 1}};
    struct cfi cfi;
    load(&cfi, &file);
    /* Without the zero byte that follows a blob. */
    free(cfi.content.data);
    cfi.content.data = file.memory;
    for (size_t i = 0; i < cfi.index.count && i < MOST_ENTRIES; i++) {
        uint64_t start = cfi.index.items[i].start;
        uint64_t end = look_up(&cfi, start);
        (void)look_up(&cfi, start + (end - start) / 2);
        (void)look_up(&cfi, end - 1);
        (void)look_up(&cfi, end);
    }
    cfi_free(&cfi);
    free(file.section_names.data);
}

static void take_as_code(const struct architecture *architecture, const struct code *code)
{
    for (uint64_t at = 0; at < code->size;) {
        struct instruction instruction;
        architecture->decode(code, ADDRESS + at, &instruction);
        EXPECT(instruction.effect_count <= SKOPA_COUNT_OF(instruction.effects));
        EXPECT(instruction.flow == FLOW_STOP ||
               (instruction.size > 0 && instruction.size <= code->size - at));
        at += instruction.size ? instruction.size : 1;
    }
    for (uint64_t place = 0; place < PLACES; place++) {
        uint64_t address = ADDRESS + (code->size * place / PLACES & ~UINT64_C(3));
        struct rule rule = {.kind = RULE_GENERAL};
        if (inference_find_rule(architecture, code, address, place % 2, &rule))
            apply(architecture, &rule, place % 2 == 0);
        rule = (struct rule){.kind = RULE_GENERAL, .flags = RULE_SIGNAL};
        if (architecture->recognize_sigreturn(code, address, &rule))
            apply(architecture, &rule, false);
        uint64_t height;
        (void)inference_find_height(architecture, code, address, architecture->frame_pointer,
                                    &height);
        EXPECT(inference_run_start(architecture, code, address) - ADDRESS <= address - ADDRESS);
        (void)architecture->plt_slot(code, address);
        (void)architecture->is_system_call(code, address);
    }
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return false;
    take_as_table(bytes, size, ".eh_frame", cfi_load_eh_frame);
    take_as_table(bytes, size, ".debug_frame", cfi_load_debug_frame);
    for (size_t i = 0; i < SKOPA_COUNT_OF(architectures); i++)
        take_as_code(architectures[i], &(struct code){bytes, size, ADDRESS});
    return true;
}

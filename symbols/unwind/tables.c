/* The unwind tables are read at once, while the file is known to be there. Machine code is needed
 * only in the gaps between their entries, and is read then. */
#include "unwind/tables.h"

#include "unwind/cfi.h"
#include "unwind/inference.h"

#define CODE_REACH UINT64_C(32768) /* bytes either way that inference can see at least */
#define LEADING_NOP_SIZE 4         /* on AArch64, assembly functions may begin with one */
#define MAX_PADDING 64
#define MAX_CLONE_SIZE 128
#define CLONE_REACH 8 /* bytes after the system call that both threads run */

struct extent {
    uint64_t start;
    uint64_t end;
};

struct tables {
    struct module *module;
    const struct architecture *architecture;
    bool is_native;
    bool is_program; /* one that is linked dynamically */
    uint64_t entry;  /* where the kernel starts this file, if it can; else 0 */
    SKOPA_ARRAY(Elf64_Phdr) segments;
    SKOPA_ARRAY(struct extent) code_sections;
    struct cfi frames[2]; /* .eh_frame, then .debug_frame */
    struct blob code;     /* the latest that was read */
    uint64_t code_address;
};

/* Also true if the dynamic section is damaged. */
static bool has_tag(const struct elf_file *file, uint64_t wanted)
{
    const Elf64_Phdr *segment = elf_file_segment(file, PT_DYNAMIC);
    if (!segment)
        return false;
    struct blob dynamic = elf_file_copy(file, segment->p_offset, segment->p_filesz);
    struct bytes bytes = bytes_of(dynamic.data, dynamic.size);
    uint64_t tag;
    do {
        tag = bytes_unsigned(&bytes, 8);
        bytes_take(&bytes, 8);
    } while (tag != DT_NULL && tag != wanted);
    free(dynamic.data);
    return tag == wanted || bytes.failed;
}

/* A library's header names an entry too, which is just the start of its code. The loader and static
 * programs need no library, and other programs name the loader. */
static bool can_be_started(const struct elf_file *file)
{
    return elf_file_segment(file, PT_INTERP) || !has_tag(file, DT_NEEDED);
}

static bool copy_layout(struct tables *tables, const struct elf_file *file)
{
    if (!SKOPA_ARRAY_RESERVE(&tables->segments, file->segments.count) ||
        !SKOPA_ARRAY_RESERVE(&tables->code_sections, file->sections.count))
        return false;
    for (size_t i = 0; i < file->segments.count; i++) {
        if (file->segments.items[i].p_type == PT_LOAD)
            tables->segments.items[tables->segments.count++] = file->segments.items[i];
    }
    for (size_t i = 0; i < file->sections.count; i++) {
        const Elf64_Shdr *section = &file->sections.items[i];
        if (section->sh_flags & SHF_EXECINSTR)
            tables->code_sections.items[tables->code_sections.count++] =
                (struct extent){section->sh_addr, section->sh_addr + section->sh_size};
    }
    return true;
}

static int read_tables(struct tables *tables, const struct elf_file *file)
{
    if (!copy_layout(tables, file))
        return ENOMEM;
    tables->is_native =
        elf_file_is_64_bit(file) && file->header.e_machine == tables->architecture->machine;
    if (tables->module->kind == MODULE_FILE && can_be_started(file))
        tables->entry = file->header.e_entry;
    tables->is_program = elf_file_segment(file, PT_INTERP) && !has_tag(file, DT_SONAME);
    cfi_load_eh_frame(&tables->frames[0], file);
    cfi_load_debug_frame(&tables->frames[1], file);
    return elf_file_is_unchanged(file) ? 0 : MODULE_CHANGED;
}

struct tables *tables_load(struct module *module, const struct architecture *architecture,
                           int *problem)
{
    struct elf_file file;
    *problem = module_open(module, false, &file);
    if (*problem)
        return NULL;
    struct tables *tables = calloc(1, sizeof *tables);
    if (tables)
        *tables = (struct tables){.module = module, .architecture = architecture};
    *problem = tables ? read_tables(tables, &file) : ENOMEM;
    if (*problem == 0) {
        module_hand_over(module, &file);
        return tables;
    }
    elf_file_close(&file);
    tables_free(tables);
    return NULL;
}

void tables_free(struct tables *tables)
{
    if (!tables)
        return;
    SKOPA_ARRAY_FREE(&tables->segments);
    SKOPA_ARRAY_FREE(&tables->code_sections);
    cfi_free(&tables->frames[0]);
    cfi_free(&tables->frames[1]);
    free(tables->code.data);
    free(tables);
}

static const Elf64_Phdr *find_segment(const struct tables *tables, uint64_t offset)
{
    const Elf64_Phdr *found = NULL;
    for (size_t i = 0; i < tables->segments.count; i++) {
        const Elf64_Phdr *segment = &tables->segments.items[i];
        if (offset - segment->p_offset < segment->p_filesz && (!found || segment->p_flags & PF_X))
            found = segment;
    }
    return found;
}

/* The section that holds `address`, or else its segment. */
static struct extent find_extent(const struct tables *tables, const Elf64_Phdr *segment,
                                 uint64_t address)
{
    for (size_t i = 0; i < tables->code_sections.count; i++) {
        struct extent section = tables->code_sections.items[i];
        if (section.start <= address && address < section.end)
            return section;
    }
    return (struct extent){segment->p_vaddr, segment->p_vaddr + segment->p_filesz};
}

static struct extent around(struct extent gap, uint64_t address, uint64_t reach)
{
    return (struct extent){address - gap.start > reach ? address - reach : gap.start,
                           gap.end - address > reach ? address + reach : gap.end};
}

/* The code of a gap near `address`, or none. Reads more than is needed, for the sites to come. */
static struct code read_code(struct tables *tables, const Elf64_Phdr *segment, struct extent gap,
                             uint64_t address)
{
    struct extent needed = around(gap, address, CODE_REACH);
    if (needed.start < tables->code_address ||
        needed.end - tables->code_address > tables->code.size) {
        struct extent wanted = around(gap, address, 2 * CODE_REACH);
        struct elf_file file;
        if (module_open(tables->module, false, &file) != 0)
            return (struct code){0};
        free(tables->code.data);
        tables->code = elf_file_copy(&file, wanted.start - segment->p_vaddr + segment->p_offset,
                                     wanted.end - wanted.start);
        tables->code_address = wanted.start;
        if (!elf_file_is_unchanged(&file))
            tables->code.size = 0;
        elf_file_close(&file);
    }
    if (tables->code.size == 0)
        return (struct code){0};
    return (struct code){tables->code.data + (needed.start - tables->code_address),
                         needed.end - needed.start, needed.start};
}

/* Whether a root begins at `address`, or after some padding. */
static bool is_before_root(const struct cfi *cfi, uint64_t address)
{
    struct cfi_entry entry;
    struct extent padding = {address, address + MAX_PADDING};
    if (!cfi_find(cfi, address, &entry, &padding.start, &padding.end) &&
        !cfi_find(cfi, padding.end, &entry, &padding.start, &padding.end))
        return false;
    struct rule rule = {0};
    return cfi_find_rule(cfi, &entry, entry.start, &rule) && rule.kind == RULE_ROOT;
}

/* After the clone system call, two threads run the same few instructions on different stacks. In
 * glibc that code ends where the new thread's own begins, and that is marked as a root. */
static bool is_after_clone(struct tables *tables, const Elf64_Phdr *segment, struct extent region,
                           uint64_t address)
{
    if (region.end - region.start > MAX_CLONE_SIZE ||
        !is_before_root(&tables->frames[0], region.end))
        return false;
    struct code code = read_code(tables, segment, region, address);
    for (uint64_t back = 2; back <= CLONE_REACH; back++) {
        if (tables->architecture->is_system_call(&code, address - back))
            return true;
    }
    return false;
}

static void describe_gap(struct tables *tables, const Elf64_Phdr *segment, struct extent gap,
                         bool in_call, struct site *site, struct rule *rule)
{
    const struct architecture *architecture = tables->architecture;
    struct code code = read_code(tables, segment, gap, site->address);
    uint64_t pc = site->address + in_call;
    uint64_t entry = tables->entry;
    uint64_t stub = architecture->recognize_sigreturn(&code, pc, rule);
    site->label = inference_run_start(architecture, &code, site->address);
    if (entry != 0 && site->label <= entry + LEADING_NOP_SIZE && entry <= site->address) {
        site->kind = SITE_FUNCTION;
        site->start = site->label = entry;
        rule->kind = RULE_ROOT;
    } else if (stub != 0) {
        site->kind = SITE_FUNCTION;
        site->start = site->label = stub;
        rule->kind = RULE_GENERAL;
        rule->flags = RULE_SIGNAL;
    } else if (inference_find_rule(architecture, &code, pc, in_call, rule)) {
        rule->kind = RULE_GENERAL;
        rule->flags = RULE_INFERRED;
    }
}

/* Gives the table that has an entry for `address`, or NULL. Sets `region` to the entry's function,
 * or else narrows it to the gap. */
static const struct cfi *find_entry(const struct tables *tables, uint64_t address,
                                    struct cfi_entry *entry, struct extent *region)
{
    for (size_t i = 0; i < sizeof tables->frames / sizeof tables->frames[0]; i++) {
        if (cfi_find(&tables->frames[i], address, entry, &region->start, &region->end)) {
            *region = (struct extent){entry->start, entry->end};
            return &tables->frames[i];
        }
    }
    return NULL;
}

bool tables_describe(struct tables *tables, uint64_t offset, bool in_call, struct site *site,
                     struct rule *rule)
{
    const Elf64_Phdr *segment = find_segment(tables, offset);
    if (!segment)
        return false;
    uint64_t address = offset - segment->p_offset + segment->p_vaddr;
    struct extent region = find_extent(tables, segment, address);
    struct cfi_entry entry;
    const struct cfi *cfi = find_entry(tables, address, &entry, &region);
    if (address < region.start || address >= region.end)
        return false;
    *site = (struct site){.module = tables->module, .address = address, .start = region.start};
    site->kind = cfi ? SITE_FUNCTION : SITE_GAP;
    site->label = cfi ? region.start : address;
    if (!tables->is_native)
        return true;
    if (!cfi)
        describe_gap(tables, segment, region, in_call, site, rule);
    else if (entry.start == tables->entry)
        rule->kind = RULE_ROOT;
    else
        (void)cfi_find_rule(cfi, &entry, address, rule);
    if (!in_call && is_after_clone(tables, segment, region, address))
        rule->flags |= RULE_CLONE;
    /* No call comes before the stub that a signal handler returns to: the address is its start. */
    if (rule->flags & RULE_SIGNAL)
        site->address += in_call;
    return true;
}

struct function_code tables_read_function(struct tables *tables, uint64_t address)
{
    for (size_t i = 0; tables->is_native && i < tables->segments.count; i++) {
        const Elf64_Phdr *segment = &tables->segments.items[i];
        if (address - segment->p_vaddr >= segment->p_filesz)
            continue;
        struct extent region = find_extent(tables, segment, address);
        struct cfi_entry entry;
        bool has_entry = find_entry(tables, address, &entry, &region) != NULL;
        if (address < region.start || address >= region.end)
            break;
        struct code code = read_code(tables, segment, region, address);
        return (struct function_code){code, has_entry && code.size == region.end - region.start,
                                      tables->is_program};
    }
    return (struct function_code){0};
}

/* A PLT stub has no symbol. It jumps through a slot, and the slot's relocation names the function.
 * Linkers lay stubs out in many ways, so each is decoded rather than counted. */
#include "naming/symbol_table.h"

#include "search.h"
#include "unwind/architecture.h"

/* A large library has millions of relative relocations; those with a symbol are sorted last. */
#define MAX_RELOCATIONS UINT64_C(16384)
#define MAX_STUB_SIZE 24

struct stub {
    uint64_t slot;
    struct symbol symbol;
};

struct stubs {
    SKOPA_ARRAY(struct stub) all;
};

static bool find_stubs(struct stubs *stubs, const struct elf_file *file, const char *name)
{
    const struct architecture *architecture = architecture_of_host();
    const Elf64_Shdr *section = elf_file_section(file, name);
    struct blob content = elf_file_copy_section(file, section);
    if (!section || !content.data)
        return true;
    struct code code = {content.data, content.size, section->sh_addr};
    struct stub *stub = NULL;
    bool good = true;
    for (size_t at = 0; at < code.size; at += 8) {
        uint64_t slot = architecture->plt_slot(&code, code.address + at);
        if (slot == 0)
            continue;
        if (stub && code.address + at - stub->symbol.start < stub->symbol.size)
            stub->symbol.size = code.address + at - stub->symbol.start;
        stub = SKOPA_ARRAY_PUSH(&stubs->all);
        good = stub;
        if (!stub)
            break;
        uint64_t size = code.size - at < MAX_STUB_SIZE ? code.size - at : MAX_STUB_SIZE;
        *stub = (struct stub){slot, {code.address + at, size, NULL, STT_FUNC, true}};
    }
    free(content.data);
    return good;
}

/* One with no symbol is for a function that picks its implementation, and gives its address. */
static const char *name_of(const struct symbol_table *table, const struct raw_symbols *dynamic,
                           const Elf64_Rela *relocation)
{
    Elf64_Sym entry;
    if (raw_symbols_get(dynamic, ELF64_R_SYM(relocation->r_info), &entry))
        return (const char *)dynamic->strings.data + entry.st_name;
    uint64_t address = (uint64_t)relocation->r_addend;
    size_t below = COUNT_UP_TO(&table->symbols, address);
    const struct symbol *symbol = below ? &table->symbols.items[below - 1] : NULL;
    return symbol && symbol->start == address ? symbol->name : NULL;
}

static void name_stubs(struct stubs *stubs, const struct symbol_table *table,
                       const struct raw_symbols *dynamic, struct blob relocations)
{
    for (size_t at = 0; at + sizeof(Elf64_Rela) <= relocations.size; at += sizeof(Elf64_Rela)) {
        Elf64_Rela relocation;
        memcpy(&relocation, relocations.data + at, sizeof relocation);
        size_t below = COUNT_UP_TO(&stubs->all, relocation.r_offset);
        if (below > 0 && stubs->all.items[below - 1].slot == relocation.r_offset)
            stubs->all.items[below - 1].symbol.name = name_of(table, dynamic, &relocation);
    }
    free(relocations.data);
}

static struct blob copy_last_relocations(const struct elf_file *file, const Elf64_Shdr *section)
{
    if (!section)
        return (struct blob){0};
    uint64_t count = section->sh_size / sizeof(Elf64_Rela);
    uint64_t skipped = count > MAX_RELOCATIONS ? count - MAX_RELOCATIONS : 0;
    return elf_file_copy(file, section->sh_offset + skipped * sizeof(Elf64_Rela),
                         (count - skipped) * sizeof(Elf64_Rela));
}

bool symbol_table_add_stubs(struct symbol_table *table, const struct elf_file *file)
{
    if (!elf_file_is_64_bit(file) || file->header.e_machine != architecture_of_host()->machine)
        return true;
    struct stubs stubs = {0};
    struct raw_symbols dynamic = {0};
    bool good = find_stubs(&stubs, file, ".plt") && find_stubs(&stubs, file, ".plt.sec") &&
                find_stubs(&stubs, file, ".plt.got") &&
                symbol_table_read_raw(table, file, SHT_DYNSYM, &dynamic) &&
                SKOPA_ARRAY_RESERVE(&table->stubs, stubs.all.count);
    if (good) {
        SKOPA_ARRAY_SORT(&stubs.all, search_compare);
        name_stubs(&stubs, table, &dynamic,
                   copy_last_relocations(file, elf_file_section(file, ".rela.dyn")));
        name_stubs(&stubs, table, &dynamic,
                   elf_file_copy_section(file, elf_file_section(file, ".rela.plt")));
        for (size_t i = 0; i < stubs.all.count; i++) {
            if (stubs.all.items[i].symbol.name)
                table->stubs.items[table->stubs.count++] = stubs.all.items[i].symbol;
        }
        SKOPA_ARRAY_SORT(&table->stubs, search_compare);
    }
    free(dynamic.entries.data);
    SKOPA_ARRAY_FREE(&stubs.all);
    return good;
}

/* Reading, sorting and searching symbols. */
#include "naming/symbol_table.h"

#include "search.h"

#define MAX_NESTED_SYMBOLS 16

bool symbol_table_read_raw(struct symbol_table *table, const struct elf_file *file, uint32_t type,
                           struct raw_symbols *raw)
{
    *raw = (struct raw_symbols){.is_64_bit = elf_file_is_64_bit(file)};
    const Elf64_Shdr *section = elf_file_section_of_type(file, type);
    if (!section || section->sh_link >= file->sections.count)
        return true;
    struct blob *strings = SKOPA_ARRAY_PUSH(&table->strings);
    if (!strings)
        return false;
    raw->strings = *strings = elf_file_copy_section(file, &file->sections.items[section->sh_link]);
    raw->entries = elf_file_copy_section(file, section);
    return true;
}

static size_t raw_count(const struct raw_symbols *raw)
{
    return raw->entries.size / (raw->is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
}

bool raw_symbols_get(const struct raw_symbols *raw, uint64_t index, Elf64_Sym *entry)
{
    if (index >= raw_count(raw))
        return false;
    if (raw->is_64_bit) {
        memcpy(entry, raw->entries.data + index * sizeof *entry, sizeof *entry);
    } else {
        Elf32_Sym narrow;
        memcpy(&narrow, raw->entries.data + index * sizeof narrow, sizeof narrow);
        *entry = (Elf64_Sym){narrow.st_name,  narrow.st_info,  narrow.st_other,
                             narrow.st_shndx, narrow.st_value, narrow.st_size};
    }
    return entry->st_name < raw->strings.size && raw->strings.data[entry->st_name] != '\0';
}

/* Assembly often gives its functions no type. Nor have the markers that tools leave in code: "$x"
 * on AArch64, and local labels such as ".annobin_main.c". */
static bool is_function(const struct elf_file *file, const Elf64_Sym *entry, const char *name)
{
    unsigned type = ELF64_ST_TYPE(entry->st_info);
    if (entry->st_shndx == SHN_UNDEF || entry->st_value == 0)
        return false;
    if (type == STT_FUNC || type == STT_GNU_IFUNC)
        return true;
    return type == STT_NOTYPE && name[0] != '$' && name[0] != '.' &&
           entry->st_shndx < file->sections.count &&
           file->sections.items[entry->st_shndx].sh_flags & SHF_EXECINSTR;
}

bool symbol_table_add(struct symbol_table *table, const struct elf_file *file, uint32_t type)
{
    struct raw_symbols raw;
    bool good = symbol_table_read_raw(table, file, type, &raw) &&
                SKOPA_ARRAY_RESERVE(&table->symbols, table->symbols.count + raw_count(&raw));
    for (size_t i = 0; good && i < raw_count(&raw); i++) {
        Elf64_Sym entry;
        if (!raw_symbols_get(&raw, i, &entry))
            continue;
        const char *name = (const char *)raw.strings.data + entry.st_name;
        if (!is_function(file, &entry, name))
            continue;
        table->symbols.items[table->symbols.count++] =
            (struct symbol){entry.st_value, entry.st_size, name, entry.st_info, false};
        table->is_full |= type == SHT_SYMTAB && ELF64_ST_BIND(entry.st_info) == STB_LOCAL;
    }
    free(raw.entries.data);
    return good;
}

/* Lower is better. The name that programmers call is exported, is the current version (a single @
 * marks an old one), and has the fewest underscores: malloc, not __libc_malloc. */
static uint64_t rank(const struct symbol *symbol)
{
    size_t length = strcspn(symbol->name, "@");
    const uint64_t faults[] = {
        ELF64_ST_TYPE(symbol->info) != STT_FUNC,
        ELF64_ST_BIND(symbol->info) == STB_LOCAL,
        symbol->name[length] == '@' && symbol->name[length + 1] != '@',
        strspn(symbol->name, "_"),
    };
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        value = value << 8 | (faults[i] & 0xff);
    return value << 32 | (uint32_t)length;
}

static void merge(struct symbol *kept, const struct symbol *alias)
{
    uint64_t size = alias->size > kept->size ? alias->size : kept->size;
    uint64_t kept_rank = rank(kept);
    uint64_t alias_rank = rank(alias);
    if (alias_rank < kept_rank || (alias_rank == kept_rank && strcmp(alias->name, kept->name) < 0))
        *kept = *alias;
    kept->size = size;
}

void symbol_table_sort(struct symbol_table *table)
{
    SKOPA_ARRAY_SORT(&table->symbols, search_compare);
    struct symbol *symbols = table->symbols.items;
    size_t kept = 0;
    for (size_t i = 0; i < table->symbols.count; i++) {
        struct symbol *last = kept > 0 ? &symbols[kept - 1] : NULL;
        if (last && last->start == symbols[i].start)
            merge(last, &symbols[i]);
        else if (!last || symbols[i].size > 0 || symbols[i].start - last->start >= last->size)
            symbols[kept++] = symbols[i]; /* but not a label inside a function */
    }
    table->symbols.count = kept;
}

/* A symbol with no size ends where its unwind entry does, or where the next one begins. Only a full
 * table shows that no other function begins in between. */
static bool reaches(const struct symbol_table *table, const struct symbol *symbol,
                    const struct site *site)
{
    if (site->kind == SITE_FUNCTION && symbol->start == site->start)
        return true;
    return table->is_full && symbol->start >= site->start;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, const struct site *site)
{
    size_t below = COUNT_UP_TO(&table->stubs, site->address);
    const struct symbol *stub = below ? &table->stubs.items[below - 1] : NULL;
    if (stub && site->address - stub->start < stub->size)
        return stub;
    below = COUNT_UP_TO(&table->symbols, site->address);
    for (size_t i = 1; i <= below && i <= MAX_NESTED_SYMBOLS; i++) {
        const struct symbol *symbol = &table->symbols.items[below - i];
        if (symbol->size > 0 ? site->address - symbol->start < symbol->size
                             : i == 1 && reaches(table, symbol, site))
            return symbol;
    }
    return NULL;
}

void symbol_table_free(struct symbol_table *table)
{
    for (size_t i = 0; i < table->strings.count; i++)
        free(table->strings.items[i].data);
    SKOPA_ARRAY_FREE(&table->strings);
    SKOPA_ARRAY_FREE(&table->symbols);
    SKOPA_ARRAY_FREE(&table->stubs);
    table->is_full = false;
}

/* A module's function symbols, merged from all the tables that it has, and found by address. */
#ifndef NAMING_SYMBOL_TABLE_H
#define NAMING_SYMBOL_TABLE_H

#include "files/elf_file.h"
#include "trace.h"

struct symbol {
    uint64_t start;
    uint64_t size; /* 0 if unknown, as for much assembly */
    const char *name;
    uint8_t info; /* as in ELF */
    bool is_stub; /* not the function itself, but the PLT's jump to it */
};

/* All zero is an empty one. */
struct symbol_table {
    SKOPA_ARRAY(struct symbol) symbols;
    SKOPA_ARRAY(struct symbol) stubs;
    SKOPA_ARRAY(struct blob) strings;
    bool is_full; /* has the functions that are not exported, too */
};

/* One of a file's tables, as it lies there. */
struct raw_symbols {
    struct blob entries;
    struct blob strings; /* owned by the symbol_table */
    bool is_64_bit;
};

/* These give false when out of memory. A table that cannot be read counts as empty. */

/* Adds the functions in the file's section of `type`, SHT_SYMTAB or SHT_DYNSYM. */
bool symbol_table_add(struct symbol_table *table, const struct elf_file *file, uint32_t type);

/* Adds the PLT's stubs, to a table that is sorted. */
bool symbol_table_add_stubs(struct symbol_table *table, const struct elf_file *file);

/* free() the entries. */
bool symbol_table_read_raw(struct symbol_table *table, const struct elf_file *file, uint32_t type,
                           struct raw_symbols *raw);

/* False if there is no such entry, or it has no name. */
bool raw_symbols_get(const struct raw_symbols *raw, uint64_t index, Elf64_Sym *entry);

/* Readies the table for finding, and keeps the best name of each address. */
void symbol_table_sort(struct symbol_table *table);

/* The function that a site is in, or NULL: never one that is merely near. */
const struct symbol *symbol_table_find(const struct symbol_table *table, const struct site *site);

void symbol_table_free(struct symbol_table *table);

#endif

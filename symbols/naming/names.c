/* Symbols are merged from the binary and its debug file; lines come from the one that has them. */
#include "naming/names.h"

#include "naming/debug_file.h"

void names_explain(const struct module *module, int problem, skopa_error *notice)
{
    if (problem == MODULE_CHANGED) {
        skopa_fail(notice, SKOPA_ERROR_NOT_FOUND,
                   "%s was replaced while in use, so its functions have no names", module->path);
        skopa_advise(notice, "Do not rebuild or update it during a run, or profile a copy.");
    } else if (problem == ENOENT) {
        skopa_fail(notice, SKOPA_ERROR_NOT_FOUND,
                   "%s was gone before skopa could read it, so its functions have no names",
                   module->path);
        skopa_advise(notice, "Keep the file until the run ends. If it exists only inside a "
                             "container, run skopa in there.");
    } else if (problem == ENOEXEC) {
        skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED,
                   "%s is not an ELF file, so its functions have no names", module->path);
    } else {
        skopa_fail_errno(notice, problem, "cannot read %s to name its functions", module->path);
        if (notice->code == SKOPA_ERROR_DENIED)
            skopa_advise(notice, "Ask its owner for permission to read it: chmod a+r");
    }
}

static void load_source(struct names *names, const struct module *module,
                        const struct elf_file *file, const char *path, skopa_error *notice)
{
    if (!elf_file_section(file, ".debug_info"))
        return;
    struct elf_file shared;
    bool has_shared = debug_file_open_shared(module, file, path, &shared);
    int problem;
    names->source = source_load(file, has_shared ? &shared : NULL, &problem);
    if (has_shared)
        elf_file_close(&shared);
    if (problem == ENOEXEC) {
        skopa_fail(notice, SKOPA_ERROR_INVALID,
                   "the debug information in %s is damaged, so there are no source lines", path);
        skopa_advise(notice, "Build or install it again.");
    } else if (problem == EFBIG) {
        skopa_fail(notice, SKOPA_ERROR_LIMIT,
                   "%s has over 4 GiB of debug information, so there are no source lines", path);
        skopa_advise(notice, "Build it with -g1, which keeps lines and inlined functions.");
    } else if (problem) {
        skopa_fail_errno(notice, problem, "cannot read the source lines in %s", path);
    } else if (!has_shared && elf_file_section(file, ".gnu_debugaltlink")) {
        skopa_fail(notice, SKOPA_ERROR_NOT_FOUND,
                   "part of the debug information of %s is missing, and with it inlined functions",
                   module->path);
        skopa_advise(notice, "Install the file that this names: readelf -p .gnu_debugaltlink %s",
                     path);
    }
}

/* These give 0 or a problem. */

static int load_separate(struct names *names, const struct module *module,
                         const struct elf_file *binary, skopa_error *notice)
{
    struct elf_file debug;
    char path[PATH_MAX];
    if (!debug_file_open(module, binary, &debug, path)) {
        if (path[0] == '\0')
            return 0;
        skopa_fail(notice, SKOPA_ERROR_INVALID, "%s is for another build of %s, and was not used",
                   path, module->path);
        skopa_advise(notice, "Make it again from this build: objcopy --only-keep-debug");
        return 0;
    }
    bool good = names->symbols.is_full || symbol_table_add(&names->symbols, &debug, SHT_SYMTAB);
    if (!names->source)
        load_source(names, module, &debug, path, notice);
    int problem = !good ? ENOMEM : elf_file_is_unchanged(&debug) ? 0 : MODULE_CHANGED;
    elf_file_close(&debug);
    return problem;
}

static int load_embedded(struct names *names, const struct elf_file *binary)
{
    struct elf_file embedded;
    if (!debug_file_open_embedded(binary, &embedded))
        return 0;
    bool good = symbol_table_add(&names->symbols, &embedded, SHT_SYMTAB);
    elf_file_close(&embedded);
    return good ? 0 : ENOMEM;
}

static int load_all(struct names *names, const struct module *module, const struct elf_file *binary,
                    skopa_error *notice)
{
    struct symbol_table *symbols = &names->symbols;
    build_id_format(&binary->build_id, names->build_id);
    if (!symbol_table_add(symbols, binary, SHT_SYMTAB) ||
        !symbol_table_add(symbols, binary, SHT_DYNSYM))
        return ENOMEM;
    load_source(names, module, binary, module->path, notice);
    int problem = 0;
    if (!elf_file_section(binary, ".debug_info"))
        problem = load_separate(names, module, binary, notice);
    if (!problem && !symbols->is_full)
        problem = load_embedded(names, binary);
    if (problem)
        return problem;
    symbol_table_sort(symbols);
    if (!symbol_table_add_stubs(symbols, binary))
        return ENOMEM;
    return elf_file_is_unchanged(binary) ? 0 : MODULE_CHANGED;
}

static void forget(struct names *names)
{
    symbol_table_free(&names->symbols);
    source_free(names->source);
    names->source = NULL;
}

struct names *names_load(struct module *module, skopa_error *notice)
{
    notice->code = SKOPA_OK;
    struct names *names = calloc(1, sizeof *names);
    if (!names)
        return NULL;
    build_id_format(&module->build_id, names->build_id);
    struct elf_file binary;
    int problem = module_open(module, true, &binary);
    if (!problem) {
        problem = load_all(names, module, &binary, notice);
        elf_file_close(&binary);
    }
    if (problem) {
        forget(names);
        names_explain(module, problem, notice);
    }
    return names;
}

void names_free(struct names *names)
{
    if (names)
        forget(names);
    free(names);
}

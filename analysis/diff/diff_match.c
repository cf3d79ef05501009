/* Finding what is the same thing in different runs, though builds rename files and renumber code.
 *
 * A function is known by its name alone, so that it may move between modules. Its module counts
 * only if some run has that name in two. */
#include "diff/diff.h"

#include <ctype.h>
#include <math.h>

/* Text is the diff's, so the same text has the same address. */
struct key {
    const char *name;
    const void *scope;
    uintptr_t kind;
};

struct usage {
    uint32_t run;
    const struct diff_module *module;
    bool is_ambiguous;
};

/* Without its version: libz of libz.so.1.2.13, python3 of python3.11, libc of libc-2.31.so. */
static size_t stem_length(const char *name, bool *is_library)
{
    const char *suffix = strstr(name, ".so");
    while (suffix && suffix[3] != '\0' && suffix[3] != '.')
        suffix = strstr(suffix + 1, ".so");
    *is_library = suffix != NULL;
    size_t length = 0;
    while (name[length] && name + length != suffix &&
           !(length > 0 && strchr(".-", name[length]) && isdigit((unsigned char)name[length + 1])))
        length++;
    return length;
}

struct diff_module *diff_module(struct diff *diff, const char *name)
{
    if (!name || !*name)
        return NULL;
    bool is_library;
    struct diff_module *module =
        skopa_map_put(&diff->modules, name, stem_length(name, &is_library), NULL);
    diff->failed |= !module;
    if (module)
        module->is_program = !is_library && name[0] != '[';
    return module && module->same ? module->same : module;
}

static bool is_only_on(const struct diff_module *module, int side)
{
    return module->is_on[side] && !module->is_on[!side] && !module->same;
}

static void join_modules(struct diff_module *base, struct diff_module *renamed)
{
    renamed->same = base;
    base->is_on[DIFF_NEW] = true;
    base->is_rebuilt |= renamed->is_rebuilt || base->build_id != renamed->build_id;
}

/* Of the modules that only one side has, those of one build are the same, and so are the two
 * busiest programs. */
static void find_renamed_modules(struct diff *diff)
{
    uint32_t count = skopa_map_count(&diff->modules);
    struct diff_module *busiest[DIFF_SIDES] = {NULL};
    for (uint32_t id = 1; id <= count; id++) {
        struct diff_module *module = skopa_map_value(&diff->modules, id);
        for (uint32_t other = 1; is_only_on(module, DIFF_NEW) && other < id; other++) {
            struct diff_module *base = skopa_map_value(&diff->modules, other);
            if (is_only_on(base, DIFF_BASE) && base->build_id && base->build_id == module->build_id)
                join_modules(base, module);
        }
    }
    for (uint32_t id = 1; id <= count; id++) {
        struct diff_module *module = skopa_map_value(&diff->modules, id);
        int side = module->is_on[DIFF_NEW];
        if (module->is_program && is_only_on(module, side) &&
            (!busiest[side] || module->time[side] > busiest[side]->time[side]))
            busiest[side] = module;
    }
    if (busiest[DIFF_BASE] && busiest[DIFF_NEW])
        join_modules(busiest[DIFF_BASE], busiest[DIFF_NEW]);
}

/* The "+0xb83d0" of a function that has no name but its module's and that; or NULL. */
static const char *address_of(const struct diff_entry *entry)
{
    size_t length = entry->scope ? strlen(entry->scope) : 0;
    bool is_address = length > 0 && strncmp(entry->name, entry->scope, length) == 0 &&
                      strncmp(entry->name + length, "+0x", strlen("+0x")) == 0;
    return is_address ? entry->name + length : NULL;
}

static bool is_compiler_word(const char *word, size_t length)
{
    static const char *const words[] = {"cold",     "part",       "isra",   "constprop",   "llvm",
                                        "lto_priv", "localalias", "__uniq", "specialized", "kd"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(words); i++) {
        if (strlen(words[i]) == length && strncmp(word, words[i], length) == 0)
            return true;
    }
    return false;
}

/* Without what a compiler appends and numbers anew in each build: solve.isra.0, gemm.kd, the 3 of
 * main._omp_fn.3. A word alone may be a Python method, so it goes only from a kernel's name. */
static void add_bare_name(skopa_buffer *out, const char *name, bool is_kernel)
{
    const char *clone = strstr(name, " [clone .");
    size_t length = clone ? (size_t)(clone - name) : strlen(name);
    bool is_numbered = is_kernel;
    for (const char *dot; (dot = memrchr(name, '.', length)) && dot > name;) {
        size_t rest = length - (size_t)(dot + 1 - name);
        bool is_number = rest > 0 && strspn(dot + 1, "0123456789") >= rest;
        bool is_cold = rest == strlen("cold") && memchr(name, '.', (size_t)(dot - name)) &&
                       isdigit((unsigned char)dot[-1]);
        if (!is_number && !((is_numbered || is_cold) && is_compiler_word(dot + 1, rest)))
            break;
        is_numbered |= is_number;
        length = (size_t)(dot - name);
    }
    skopa_buffer_append(out, name, length);
    /* A parallel region is a body of its own. */
    if (clone && strstr(clone, "._omp_fn"))
        skopa_buffer_add_text(out, " [clone ._omp_fn]");
}

/* Gives an entry the name to show, and returns its key. */
static struct key name_entry(struct diff *diff, struct diff_entry *entry, skopa_buffer *scratch)
{
    struct key key = {entry->name, entry->scope, entry->kind};
    entry->bare_name = entry->name;
    if (entry->kind != DIFF_FUNCTION && entry->kind != DIFF_KERNEL)
        return key;
    const struct diff_module *module = diff_module(diff, entry->scope);
    const char *address = address_of(entry);
    key.scope = module;
    if (address && module && !module->is_rebuilt) {
        key.name = diff_keep(diff, address);
        return key;
    }
    scratch->size = 0;
    add_bare_name(scratch, address ? DIFF_UNNAMED : entry->name, entry->kind == DIFF_KERNEL);
    diff->failed |= scratch->failed;
    key.name = entry->bare_name = diff_keep(diff, skopa_buffer_text(scratch));
    return key;
}

static void note_usage(struct diff *diff, skopa_map *usages, struct key key, uint32_t run)
{
    bool added;
    struct usage *usage = skopa_map_put(usages, &key.name, sizeof key.name, &added);
    diff->failed |= !usage;
    /* An address, [unnamed] and [unknown] tell nothing without their module. */
    if (usage)
        *usage = (struct usage){run, key.scope,
                                usage->is_ambiguous || key.name[0] == '+' || key.name[0] == '[' ||
                                    (!added && usage->run == run && usage->module != key.scope)};
}

static struct diff_row *find_row(struct diff *diff, struct key key)
{
    bool added;
    struct diff_row *row = skopa_map_put(&diff->matches, &key, sizeof key, &added);
    if (!row || !added)
        return row;
    row->kind = (enum diff_kind)key.kind;
    row->id = skopa_map_count(&diff->matches);
    for (size_t run = 0; run < diff->runs.count; run++)
        row->amounts[run].value = diff->runs.items[run].has[row->kind] ? 0 : NAN;
    struct diff_row **listed = SKOPA_ARRAY_PUSH(&diff->rows);
    if (listed)
        *listed = row;
    return listed ? row : NULL;
}

/* The later run names the row, so it reads as the new build does. */
static void add_to_row(struct diff *diff, struct diff_entry *entry, struct key key)
{
    struct diff_row *row = entry->row = find_row(diff, key);
    diff->failed |= !row;
    if (!row)
        return;
    int side = diff_side_of(diff, entry->run);
    struct amount *amount = &row->amounts[entry->run];
    if (!diff->runs.items[entry->run].has[row->kind])
        amount->value = 0;
    amount->value += entry->amount.value;
    amount->variance += entry->amount.variance;
    row->calls[side] += entry->calls / (double)diff->run_counts[side];
    row->name = entry->bare_name;
    row->scope = entry->scope;
    row->unit = entry->unit;
}

bool diff_match(struct diff *diff, skopa_error *error)
{
    struct key *keys = calloc(diff->entries.count + 1, sizeof *keys);
    if (!keys)
        return skopa_fail_memory(error);
    skopa_map usages = {.value_size = sizeof(struct usage)};
    skopa_buffer scratch = {0};
    diff->matches.value_size = sizeof(struct diff_row) + diff->runs.count * sizeof(struct amount);
    find_renamed_modules(diff);
    for (size_t i = 0; i < diff->entries.count; i++) {
        keys[i] = name_entry(diff, &diff->entries.items[i], &scratch);
        if (keys[i].kind == DIFF_FUNCTION)
            note_usage(diff, &usages, keys[i], diff->entries.items[i].run);
    }
    for (size_t i = 0; !diff->failed && i < diff->entries.count; i++) {
        const struct usage *usage = skopa_map_get(&usages, &keys[i].name, sizeof keys[i].name);
        if (keys[i].kind == DIFF_FUNCTION && usage && !usage->is_ambiguous)
            keys[i].scope = NULL;
        add_to_row(diff, &diff->entries.items[i], keys[i]);
    }
    skopa_buffer_free(&scratch);
    skopa_map_free(&usages);
    free(keys);
    return !diff->failed || skopa_fail_memory(error);
}

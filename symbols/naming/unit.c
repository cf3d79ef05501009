/* libdw's own dwarf_getscopes walks the whole unit again for each address. */
#include "naming/unit.h"

#include "search.h"

#include <dwarf.h>

#define MAX_NESTING 256
#define MAX_REFERENCES 16

bool ranges_add(struct ranges *ranges, Dwarf_Die *entry, uint64_t owner)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        /* The linker moves the functions that it discards to address 0 or 1. */
        if (start <= 1 || start >= end)
            continue;
        struct range *range = SKOPA_ARRAY_PUSH(&ranges->all);
        if (!range)
            return false;
        *range = (struct range){start, end, owner};
    }
    return true;
}

static bool is_code(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
}

static bool is_scope(int tag)
{
    return is_code(tag) || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_module || tag == DW_TAG_try_block ||
           tag == DW_TAG_catch_block;
}

static bool add_scope(struct unit *unit, Dwarf_Die *entry, int tag, uint32_t parent)
{
    struct scope *scope = SKOPA_ARRAY_PUSH(&unit->scopes);
    if (!scope)
        return false;
    *scope = (struct scope){dwarf_dieoffset(entry), parent, tag};
    return !is_code(tag) || ranges_add(&unit->ranges, entry, unit->scopes.count - 1);
}

/* `*reached` only rises, so that damaged links between siblings cannot make the walk repeat. */
static bool walk(struct unit *unit, Dwarf_Die *around, uint32_t parent, int depth,
                 Dwarf_Off *reached)
{
    Dwarf_Die entry;
    if (depth == MAX_NESTING || dwarf_child(around, &entry) != 0)
        return true;
    do {
        if (dwarf_dieoffset(&entry) <= *reached)
            return true;
        *reached = dwarf_dieoffset(&entry);
        int tag = dwarf_tag(&entry);
        if (is_scope(tag) && !add_scope(unit, &entry, tag, parent))
            return false;
        uint32_t inner = is_scope(tag) ? (uint32_t)unit->scopes.count - 1 : parent;
        if ((is_scope(tag) || is_block(tag)) && !walk(unit, &entry, inner, depth + 1, reached))
            return false;
    } while (dwarf_siblingof(&entry, &entry) == 0);
    return true;
}

static int compare_ranges(const void *left, const void *right)
{
    int order = search_compare(left, right);
    return order ? order
                 : search_compare(&((const struct range *)left)->owner,
                                  &((const struct range *)right)->owner);
}

struct unit *units_reach(struct units *units, Dwarf_Die *entry)
{
    Dwarf_Die root;
    if (!dwarf_diecu(entry, &root, NULL, NULL))
        return NULL;
    bool added;
    units->all.value_size = sizeof(struct unit);
    struct unit *unit = skopa_map_put(&units->all, &root.addr, sizeof root.addr, &added);
    units->failed |= !unit;
    if (unit && added) {
        Dwarf_Off reached = 0;
        unit->root = root;
        units->failed |= !walk(unit, &unit->root, NO_SCOPE, 0, &reached);
        SKOPA_ARRAY_SORT(&unit->ranges.all, compare_ranges);
    }
    return unit;
}

void units_free(struct units *units)
{
    for (uint32_t id = 1; id <= skopa_map_count(&units->all); id++) {
        struct unit *unit = skopa_map_value(&units->all, id);
        SKOPA_ARRAY_FREE(&unit->scopes);
        SKOPA_ARRAY_FREE(&unit->ranges.all);
    }
    skopa_map_free(&units->all);
}

bool unit_entry(struct unit *unit, uint32_t scope, Dwarf_Die *entry)
{
    return scope != NO_SCOPE &&
           dwarf_offdie(dwarf_cu_getdwarf(unit->root.cu), unit->scopes.items[scope].offset, entry);
}

/* Ranges nest, so the last that begins before an address is the one sought or lies inside it. */
uint32_t unit_find(struct unit *unit, uint64_t address)
{
    size_t below = COUNT_UP_TO(&unit->ranges.all, address);
    if (below == 0)
        return NO_SCOPE;
    const struct range *range = &unit->ranges.all.items[below - 1];
    uint32_t scope = (uint32_t)range->owner;
    if (address < range->end)
        return scope;
    for (Dwarf_Die entry; unit_entry(unit, scope, &entry); scope = unit->scopes.items[scope].parent)
        if (dwarf_haspc(&entry, address) == 1)
            return scope;
    return NO_SCOPE;
}

/* After link-time optimisation or dwz, something may be declared in another unit than it is in. */
static bool find_declaring_scope(struct units *units, Dwarf_Die entry, Dwarf_Die *around)
{
    Dwarf_Attribute link;
    for (int i = 0; i < MAX_REFERENCES && (dwarf_attr(&entry, DW_AT_abstract_origin, &link) ||
                                           dwarf_attr(&entry, DW_AT_specification, &link));
         i++) {
        if (!dwarf_formref_die(&link, &entry))
            return false;
    }
    struct unit *unit = units_reach(units, &entry);
    uint64_t offset = dwarf_dieoffset(&entry);
    size_t below = unit ? COUNT_UP_TO(&unit->scopes, offset) : 0;
    const struct scope *scope = below ? &unit->scopes.items[below - 1] : NULL;
    return scope && scope->offset == offset && unit_entry(unit, scope->parent, around);
}

static void add_qualified_name(struct units *units, Dwarf_Die *entry, int depth, skopa_buffer *name)
{
    Dwarf_Die around;
    if (depth < MAX_REFERENCES && find_declaring_scope(units, *entry, &around)) {
        add_qualified_name(units, &around, depth + 1, name);
        skopa_buffer_add_text(name, "::");
    }
    const char *own = dwarf_diename(entry);
    if (!own)
        own = dwarf_tag(entry) == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed type}";
    skopa_buffer_add_text(name, own);
}

/* In C a linkage name is an alias that the programmer never wrote, such as __GI___libc_malloc. */
static bool is_c(Dwarf_Die *entry)
{
    enum { LANGUAGE_C17 = 0x2c }; /* newer than libdw's header may be */
    Dwarf_Die root;
    int language = dwarf_diecu(entry, &root, NULL, NULL) ? dwarf_srclang(&root) : -1;
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == LANGUAGE_C17;
}

/* GCC gives no linkage name to what is local to a file, lambdas included. Without their scopes, all
 * of those would be one function named operator(). */
void units_add_name(struct units *units, Dwarf_Die *function, skopa_buffer *name)
{
    Dwarf_Attribute attribute;
    const char *linkage = NULL;
    if (!is_c(function) && (dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute) ||
                            dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute)))
        linkage = dwarf_formstring(&attribute);
    if (linkage)
        skopa_buffer_add_text(name, linkage);
    else if (dwarf_diename(function))
        add_qualified_name(units, function, 0, name);
}

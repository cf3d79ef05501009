/* .debug_aranges leads from an address to its unit. Clang writes none unless asked, so a program
 * may have it for some units or for none: the first miss reads the ranges of every unit instead. */
#include "naming/source.h"

#include "naming/dwarf_image.h"
#include "naming/unit.h"
#include "search.h"

#include <dwarf.h>

struct source {
    struct dwarf_image image;
    struct dwarf_image shared;
    Dwarf_Aranges *listed; /* or NULL */
    struct ranges ranges;  /* of all units, each owned by the offset of its root */
    bool has_ranges;
    struct units units;
};

struct source *source_load(const struct elf_file *file, const struct elf_file *shared, int *problem)
{
    struct source *source = calloc(1, sizeof *source);
    *problem = source ? dwarf_image_open(&source->image, file) : ENOMEM;
    if (*problem) {
        source_free(source);
        return NULL;
    }
    if (shared && dwarf_image_open(&source->shared, shared) == 0)
        dwarf_setalt(source->image.dwarf, source->shared.dwarf);
    size_t count;
    if (dwarf_getaranges(source->image.dwarf, &source->listed, &count) != 0)
        source->listed = NULL;
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    units_free(&source->units);
    SKOPA_ARRAY_FREE(&source->ranges.all);
    dwarf_image_close(&source->image);
    dwarf_image_close(&source->shared);
    free(source);
}

static bool read_ranges(struct source *source)
{
    Dwarf *dwarf = source->image.dwarf;
    Dwarf_Off next;
    size_t header_size;
    source->has_ranges = true;
    for (Dwarf_Off at = 0; dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0;
         at = next) {
        Dwarf_Die root;
        if (dwarf_offdie(dwarf, at + header_size, &root) &&
            !ranges_add(&source->ranges, &root, at + header_size))
            return false;
    }
    SKOPA_ARRAY_SORT(&source->ranges.all, search_compare);
    return true;
}

/* The offset of the root of the unit that holds `address`, or 0. */
static Dwarf_Off find_root(struct source *source, uint64_t address)
{
    Dwarf_Arange *listed = source->listed ? dwarf_getarange_addr(source->listed, address) : NULL;
    Dwarf_Addr start;
    Dwarf_Off root;
    if (listed && dwarf_getarangeinfo(listed, &start, NULL, &root) == 0 && start > 1)
        return root;
    if (!source->has_ranges && !read_ranges(source))
        source->units.failed = true;
    size_t below = COUNT_UP_TO(&source->ranges.all, address);
    const struct range *range = below ? &source->ranges.all.items[below - 1] : NULL;
    return range && address < range->end ? range->owner : 0;
}

static struct unit *find_unit(struct source *source, uint64_t address)
{
    Dwarf_Off offset = find_root(source, address);
    Dwarf_Die root;
    return offset != 0 && dwarf_offdie(source->image.dwarf, offset, &root)
               ? units_reach(&source->units, &root)
               : NULL;
}

struct position {
    const char *file; /* or NULL */
    uint64_t line;
};

static struct position position_of_address(struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->root, address);
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct position){0};
    return (struct position){dwarf_linesrc(row, NULL, NULL), (uint32_t)line};
}

static struct position position_of_call(struct unit *unit, Dwarf_Die *call)
{
    struct position position = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_getsrcfiles(&unit->root, &files, NULL) == 0)
        position.file = dwarf_filesrc(files, file, NULL, NULL);
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &position.line) != 0)
        position.line = 0;
    return position;
}

/* `function` may be NULL. With no position either, so may the source and the unit. */
static void add_place(struct places *places, struct source *source, struct unit *unit,
                      Dwarf_Die *function, struct position position)
{
    skopa_buffer *text = &places->text;
    struct place *place = SKOPA_ARRAY_PUSH(&places->all);
    text->failed |= !place;
    if (!place)
        return;
    place->line = position.line <= INT32_MAX ? (uint32_t)position.line : 0;
    place->function = text->size;
    if (function)
        units_add_name(&source->units, function, text);
    skopa_buffer_add_char(text, '\0');
    place->file = text->size;
    if (position.file && position.file[0] != '/') {
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute));
        if (folder && folder[0] == '/')
            skopa_buffer_printf(text, "%s/", folder);
    }
    if (position.file)
        skopa_buffer_add_text(text, position.file);
    skopa_buffer_add_char(text, '\0');
}

static void add_places(struct places *places, struct source *source, struct unit *unit,
                       uint64_t address)
{
    struct position position = position_of_address(unit, address);
    Dwarf_Die entry;
    for (uint32_t scope = unit_find(unit, address); unit_entry(unit, scope, &entry);
         scope = unit->scopes.items[scope].parent) {
        add_place(places, source, unit, &entry, position);
        if (unit->scopes.items[scope].tag != DW_TAG_inlined_subroutine)
            return;
        position = position_of_call(unit, &entry);
    }
    add_place(places, source, unit, NULL, position);
}

void source_locate(struct source *source, uint64_t address, struct places *places)
{
    places->all.count = 0;
    places->text.size = 0;
    struct unit *unit = source ? find_unit(source, address) : NULL;
    if (unit)
        add_places(places, source, unit, address);
    else
        add_place(places, NULL, NULL, NULL, (struct position){0});
    places->text.failed |= source && source->units.failed;
}

void places_free(struct places *places)
{
    SKOPA_ARRAY_FREE(&places->all);
    skopa_buffer_free(&places->text);
}

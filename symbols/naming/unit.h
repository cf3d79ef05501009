/* The functions of one compilation unit, inlined ones too, indexed by one walk over its DWARF. */
#ifndef NAMING_UNIT_H
#define NAMING_UNIT_H

#include <skopa/util/buffer.h>

#include <elfutils/libdw.h>

#define NO_SCOPE UINT32_MAX

/* A function, an inlined call, a namespace or a class. */
struct scope {
    uint64_t offset; /* of its entry */
    uint32_t parent; /* the index of the scope around it, or NO_SCOPE */
    int tag;
};

/* Addresses, and the index or offset of what they belong to. */
struct range {
    uint64_t start;
    uint64_t end;
    uint64_t owner;
};

struct ranges {
    SKOPA_ARRAY(struct range) all;
};

struct unit {
    Dwarf_Die root;
    SKOPA_ARRAY(struct scope) scopes; /* by offset */
    struct ranges ranges;             /* by start, the outer first */
};

/* Appends the addresses of an entry. False when out of memory. */
bool ranges_add(struct ranges *ranges, Dwarf_Die *entry, uint64_t owner);

/* Fills a unit that is all zero but for its root. False when out of memory. */
bool unit_index(struct unit *unit);
void unit_free(struct unit *unit);

/* The innermost function or inlined call at `address`, or NO_SCOPE. */
uint32_t unit_find(struct unit *unit, uint64_t address);

bool unit_entry(struct unit *unit, uint32_t scope, Dwarf_Die *entry);

/* Appends a function's name: as the linker knows it if possible, so that an inlined copy and an
 * ordinary one are one function. Appends nothing if it has none. */
void unit_add_name(struct unit *unit, Dwarf_Die *function, skopa_buffer *name);

#endif

/* The functions of each compilation unit, inlined ones too, indexed by one walk over its DWARF. */
#ifndef NAMING_UNIT_H
#define NAMING_UNIT_H

#include <skopa/util/buffer.h>
#include <skopa/util/map.h>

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

/* All zero is empty. */
struct units {
    skopa_map all; /* where its root lies in memory, to a unit */
    bool failed;   /* memory ran out */
};

/* Appends the addresses of an entry. False when out of memory. */
bool ranges_add(struct ranges *ranges, Dwarf_Die *entry, uint64_t owner);

/* The unit that an entry is in, indexed on first use. NULL if it is damaged or memory runs out. */
struct unit *units_reach(struct units *units, Dwarf_Die *entry);
void units_free(struct units *units);

/* The innermost function or inlined call at `address`, or NO_SCOPE. */
uint32_t unit_find(struct unit *unit, uint64_t address);

bool unit_entry(struct unit *unit, uint32_t scope, Dwarf_Die *entry);

/* Appends a function's name: as the linker knows it if possible, so that an inlined copy and an
 * ordinary one are one function. Appends nothing if it has none. */
void units_add_name(struct units *units, Dwarf_Die *function, skopa_buffer *name);

#endif

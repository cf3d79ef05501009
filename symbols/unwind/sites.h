/* A process's mappings make an address a place in a file. That becomes a site in up to three steps:
 * a direct-mapped cache, which all processes share; the table of all sites; and, once per site, the
 * module's tables. */
#ifndef UNWIND_SITES_H
#define UNWIND_SITES_H

#include "jit/jit.h"
#include "unwind/space.h"
#include "unwind/tables.h"

#define CACHE_BITS 15

struct cache_entry {
    const struct module *module; /* NULL if it is not to be found again */
    uint64_t place;              /* twice the offset in the file, and 1 if that is inside a call */
    struct site *site;
    struct shortcut shortcut; /* the site's, two loads sooner */
};

struct site_key {
    struct module *module;
    uint64_t offset;
    uint64_t in_call;
};

struct sites {
    const struct architecture *architecture;
    struct shelf shelf;
    skopa_map all;   /* site_key to site */
    skopa_map rules; /* a set */
    struct jit jit;
    skopa_map jit_names;      /* a set */
    struct module unreported; /* of such code outside the known mappings */
    struct site nowhere;
    bool failed; /* for want of memory */
    struct cache_entry cache[1 << CACHE_BITS];
};

/* The process and the moment that a snapshot is of. */
struct scene {
    struct sites *sites;
    const struct space *space;
    uint64_t time;
};

extern const struct rule frame_pointer_rule;

/* `sites` is all zero before. */
void sites_init(struct sites *sites, const struct architecture *architecture,
                const struct spaces *spaces);
void sites_free(struct sites *sites);

/* A site that is new is read by way of the process `pid` or its parent. */
struct site *sites_reach(struct sites *sites, const struct site_key *key, int32_t pid,
                         int32_t parent);

/* NULL if nothing executable is mapped there. */
struct site *scene_find(const struct scene *scene, uint64_t pc, bool in_call);

/* For code outside any file, whether or not the process's mappings are known. */
struct site *sites_reach_memory(struct sites *sites, const struct site_key *key, int32_t pid);

/* As tables_read_function, in the module of `site`. */
struct function_code scene_read_function(const struct scene *scene, const struct site *site,
                                         uint64_t address);

static inline bool is_same_function(const struct site *one, const struct site *other)
{
    return one->module == other->module && one->start == other->start;
}

static inline const struct rule *rule_of(const struct site *site)
{
    return site->rule ? site->rule : &frame_pointer_rule;
}

/* NULL if there is none. */
static inline const struct mapping *scene_mapping(const struct scene *scene, uint64_t address)
{
    const struct layout *layout = scene->space ? scene->space->layout : NULL;
    return layout ? layout_find(layout, address, scene->time) : NULL;
}

/* Makes `entry` describe the site at the pc. NULL if there is no site. */
const struct cache_entry *scene_fill(const struct scene *scene, struct cache_entry *entry,
                                     uint64_t pc, bool in_call);

/* The result is valid until the next call. NULL if nothing executable is mapped at the pc.
 * `mapping` is what scene_mapping gives for the instruction or the call. */
static inline const struct cache_entry *scene_look_up_in(const struct scene *scene,
                                                         const struct mapping *mapping, uint64_t pc,
                                                         bool in_call)
{
    if (!mapping)
        return scene_fill(scene, &scene->sites->cache[0], pc, in_call);
    uint64_t offset = pc - in_call - mapping->start + mapping->file_offset;
    /* Each frame's step waits for this, so the offset is only folded. */
    uint64_t hash = offset ^ offset >> CACHE_BITS ^ (uintptr_t)mapping->module;
    struct cache_entry *entry = &scene->sites->cache[hash % (1 << CACHE_BITS)];
    uint64_t place = 2 * offset + in_call;
    if (entry->place == place && entry->module == mapping->module)
        return entry;
    *entry = (struct cache_entry){.place = place};
    return scene_fill(scene, entry, pc, in_call);
}

static inline const struct cache_entry *scene_look_up(const struct scene *scene, uint64_t pc,
                                                      bool in_call)
{
    return scene_look_up_in(scene, scene_mapping(scene, pc - in_call), pc, in_call);
}

#endif

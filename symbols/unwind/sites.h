/* An address becomes a site in up to three steps: a direct-mapped cache of process addresses; the
 * process's mappings and the table of all sites; and, once per site, the module's tables. */
#ifndef UNWIND_SITES_H
#define UNWIND_SITES_H

#include "jit/jit.h"
#include "unwind/space.h"
#include "unwind/tables.h"

#define CACHE_BITS 13

struct cache_entry {
    uint64_t pc;
    uint64_t tag; /* the layout's version, and whether `pc` is a return address; 0 when empty */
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
    uint64_t version; /* 0 if the snapshot is older than the layout, and so cannot use the cache */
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

/* The result is valid until the next call. NULL if nothing executable is mapped at the pc. */
static inline const struct cache_entry *scene_look_up(const struct scene *scene, uint64_t pc,
                                                      bool in_call)
{
    uint64_t tag = scene->version << 1 | in_call;
    /* Each frame's step waits for this, so the pc is only folded. */
    uint64_t hash = pc ^ pc >> CACHE_BITS ^ tag * 2477;
    struct cache_entry *entry = &scene->sites->cache[hash % (1 << CACHE_BITS)];
    if (entry->pc == pc && entry->tag == tag && scene->version != 0)
        return entry;
    struct site *site = scene_find(scene, pc, in_call);
    if (!site)
        return NULL;
    /* Code made at run time changes its meaning with no change of mappings. */
    tag = site->module->kind == MODULE_ANONYMOUS ? 0 : tag;
    *entry = (struct cache_entry){pc, tag, site, rule_of(site)->shortcut};
    return entry;
}

#endif

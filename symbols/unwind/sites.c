/* Makes each site once. */
#include "unwind/sites.h"

#include "unwind/frame.h"

const struct rule frame_pointer_rule = {.kind = RULE_FRAME_POINTER};

void sites_init(struct sites *sites, const struct architecture *architecture)
{
    sites->architecture = architecture;
    sites->all.value_size = sizeof(struct site);
    sites->nowhere.kind = SITE_UNKNOWN;
}

void sites_free(struct sites *sites)
{
    for (size_t i = 0; i < sites->shelf.modules.count; i++)
        tables_free(sites->shelf.modules.items[i]->tables);
    SKOPA_ARRAY_FREE(&sites->shelf.modules);
    skopa_map_free(&sites->all);
    skopa_map_free(&sites->rules);
}

static struct tables *reach_tables(struct sites *sites, struct module *module)
{
    if (module->tables || module->unreadable)
        return module->tables;
    for (struct module *idle; (idle = shelf_evict(&sites->shelf));) {
        tables_free(idle->tables);
        idle->tables = NULL;
    }
    int problem;
    struct tables *tables = tables_load(module, sites->architecture, &problem);
    if (!tables) {
        atomic_store(&module->problem, problem);
        module->unreadable = true;
    } else if (shelf_add(&sites->shelf, module)) {
        module->tables = tables;
    } else {
        tables_free(tables);
        sites->failed = true;
    }
    return module->tables;
}

/* NULL if the module has no code there that can be read. */
static struct site *add_site(struct sites *sites, const struct site_key *key)
{
    struct tables *tables = reach_tables(sites, key->module);
    struct site site;
    struct rule rule = {0};
    if (!tables || !tables_describe(tables, key->offset, key->in_call, &site, &rule))
        return NULL;
    rule_finish(sites->architecture, &rule);
    uint32_t id = skopa_map_intern(&sites->rules, &rule, sizeof rule, NULL);
    struct site *added = id ? skopa_map_put(&sites->all, key, sizeof *key, NULL) : NULL;
    if (!added) {
        sites->failed = true;
        return NULL;
    }
    site.rule = skopa_map_key(&sites->rules, id);
    *added = site;
    return added;
}

struct site *sites_reach(struct sites *sites, const struct site_key *key, int32_t pid,
                         int32_t parent)
{
    struct site *site = skopa_map_get(&sites->all, key, sizeof *key);
    if (!site) {
        atomic_store(&key->module->pid, pid);
        atomic_store(&key->module->parent, parent);
        site = add_site(sites, key);
    }
    return site ? site : &key->module->unknown;
}

struct site *scene_find(const struct scene *scene, uint64_t pc, bool in_call)
{
    const struct space *space = scene->space;
    uint64_t address = pc - in_call;
    const struct mapping *mapping =
        space && space->layout ? layout_find(space->layout, address, scene->time) : NULL;
    if (!mapping)
        return NULL;
    struct site_key key = {mapping->module, address - mapping->start + mapping->file_offset,
                           in_call};
    return sites_reach(scene->sites, &key, (int32_t)space->pid, space->parent);
}

struct function_code scene_read_function(const struct scene *scene, const struct site *site,
                                         uint64_t address)
{
    if (site->kind == SITE_UNKNOWN)
        return (struct function_code){0};
    atomic_store(&site->module->pid, (int32_t)scene->space->pid);
    atomic_store(&site->module->parent, scene->space->parent);
    struct tables *tables = reach_tables(scene->sites, site->module);
    return tables ? tables_read_function(tables, address) : (struct function_code){0};
}

/* Makes each site once. */
#include "unwind/sites.h"

#include "jit/python.h"
#include "unwind/frame.h"

const struct rule frame_pointer_rule = {.kind = RULE_FRAME_POINTER};

void sites_init(struct sites *sites, const struct architecture *architecture,
                const struct spaces *spaces)
{
    jit_init(&sites->jit, spaces);
    sites->architecture = architecture;
    sites->all.value_size = sizeof(struct site);
    sites->unreported.kind = MODULE_ANONYMOUS;
    sites->unreported.path = "[anonymous]";
    sites->unreported.unreadable = true;
    sites->nowhere.kind = SITE_UNKNOWN;
}

void sites_free(struct sites *sites)
{
    for (size_t i = 0; i < sites->shelf.modules.count; i++)
        tables_free(sites->shelf.modules.items[i]->tables);
    SKOPA_ARRAY_FREE(&sites->shelf.modules);
    skopa_map_free(&sites->all);
    skopa_map_free(&sites->rules);
    skopa_map_free(&sites->jit_names);
    jit_free(&sites->jit);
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

static struct site *keep_site(struct sites *sites, const struct site_key *key, struct site site,
                              struct rule *rule)
{
    rule_finish(sites->architecture, rule);
    uint32_t id = skopa_map_intern(&sites->rules, rule, sizeof *rule, NULL);
    struct site *added = id ? skopa_map_put(&sites->all, key, sizeof *key, NULL) : NULL;
    if (!added) {
        sites->failed = true;
        return NULL;
    }
    site.rule = skopa_map_key(&sites->rules, id);
    *added = site;
    return added;
}

/* NULL if the module has no code there that can be read. */
static struct site *add_site(struct sites *sites, const struct site_key *key)
{
    struct tables *tables = reach_tables(sites, key->module);
    struct site site = {0};
    struct rule rule = {0};
    if (!tables || !tables_describe(tables, key->offset, key->in_call, &site, &rule))
        return NULL;
    return keep_site(sites, key, site, &rule);
}

/* A name has one site, wherever its code lies; but Python's have one for each rule. NULL if
 * the code has no name. */
static struct site *reach_jit_site(const struct scene *scene, struct module *module, uint64_t pc,
                                   bool in_call)
{
    struct sites *sites = scene->sites;
    struct jit_code code = jit_find(&sites->jit, scene->space, pc - in_call, scene->time);
    uint32_t name =
        code.name ? skopa_map_intern(&sites->jit_names, code.name, strlen(code.name), NULL) : 0;
    if (name == 0)
        return NULL;
    bool is_trampoline = python_is_name(code.name) && code.size <= UINT8_MAX;
    uint64_t place = is_trampoline ? code.size << 8 | (pc - code.start) : 0;
    struct site_key key = {module, (uint64_t)name << 16 | place, is_trampoline && in_call};
    struct site *site = skopa_map_get(&sites->all, &key, sizeof key);
    if (site)
        return site;
    struct rule rule = {0};
    if (!is_trampoline ||
        !python_find_rule(sites->architecture, code.size, pc - code.start, in_call, &rule))
        rule = frame_pointer_rule;
    struct site added = {.module = module,
                         .start = name,
                         .name = skopa_map_key(&sites->jit_names, name),
                         .kind = SITE_JIT};
    return keep_site(sites, &key, added, &rule);
}

struct site *sites_reach(struct sites *sites, const struct site_key *key, int32_t pid,
                         int32_t parent)
{
    if (key->module->kind == MODULE_ANONYMOUS)
        return &key->module->unknown;
    struct site *site = skopa_map_get(&sites->all, key, sizeof *key);
    if (!site) {
        atomic_store(&key->module->pid, pid);
        atomic_store(&key->module->parent, parent);
        site = add_site(sites, key);
    }
    return site ? site : &key->module->unknown;
}

struct site *sites_reach_memory(struct sites *sites, const struct site_key *key, int32_t pid)
{
    const struct space unreported = {.pid = (uint32_t)pid};
    const struct space *space = spaces_find(sites->jit.spaces, pid, FOREVER);
    const struct scene scene = {sites, space ? space : &unreported, clock_now()};
    struct site *site =
        reach_jit_site(&scene, key->module, key->offset + key->in_call, key->in_call);
    return site ? site : &key->module->unknown;
}

struct site *scene_find(const struct scene *scene, uint64_t pc, bool in_call)
{
    const struct space *space = scene->space;
    uint64_t address = pc - in_call;
    const struct mapping *mapping = scene_mapping(scene, address);
    /* A collector that reads the loader's list knows of files alone. */
    if (!mapping)
        return space ? reach_jit_site(scene, &scene->sites->unreported, pc, in_call) : NULL;
    if (mapping->module->kind == MODULE_ANONYMOUS) {
        struct site *site = reach_jit_site(scene, mapping->module, pc, in_call);
        return site ? site : &mapping->module->unknown;
    }
    struct site_key key = {mapping->module, address - mapping->start + mapping->file_offset,
                           in_call};
    return sites_reach(scene->sites, &key, (int32_t)space->pid, space->parent);
}

const struct cache_entry *scene_fill(const struct scene *scene, struct cache_entry *entry,
                                     uint64_t pc, bool in_call)
{
    struct site *site = scene_find(scene, pc, in_call);
    if (!site)
        return NULL;
    /* Code made at run time changes, and another process may get at a file that this one cannot. */
    bool lasts = site->kind == SITE_FUNCTION || site->kind == SITE_GAP;
    entry->module = lasts ? site->module : NULL;
    entry->site = site;
    entry->shortcut = rule_of(site)->shortcut;
    return entry;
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

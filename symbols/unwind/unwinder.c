/* An address becomes a site in up to three steps: a direct-mapped cache of process addresses; the
 * process's mappings and the table of all sites; and, once per site, the module's tables. */
#include "unwind/unwinder.h"

#include "unwind/frame.h"
#include "unwind/space.h"
#include "unwind/tables.h"

#define CACHE_BITS 13
#define UNFILLED_BYTES 128
#define MAX_SEARCHED_BYTES 4096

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

struct unwinder {
    const struct architecture *architecture;
    uint64_t address_mask;
    struct modules *modules;
    struct spaces spaces;
    struct shelf shelf;
    skopa_map sites; /* site_key to site */
    skopa_map rules; /* a set */
    struct site nowhere;
    bool failed;
    struct cache_entry cache[1 << CACHE_BITS];
};

/* The process and the moment that a snapshot is of. */
struct scene {
    const struct space *space;
    uint64_t time;
    uint64_t version; /* 0 if the snapshot is older than the layout, and so cannot use the cache */
};

static const struct rule frame_pointer_rule = {.kind = RULE_FRAME_POINTER};

struct unwinder *unwinder_create(struct modules *modules, const struct architecture *architecture)
{
    struct unwinder *unwinder = calloc(1, sizeof *unwinder);
    if (!unwinder)
        return NULL;
    unwinder->architecture = architecture;
    unwinder->address_mask = architecture->address_mask();
    unwinder->modules = modules;
    unwinder->sites.value_size = sizeof(struct site);
    unwinder->nowhere.kind = SITE_UNKNOWN;
    return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    for (size_t i = 0; i < unwinder->shelf.modules.count; i++)
        tables_free(unwinder->shelf.modules.items[i]->tables);
    SKOPA_ARRAY_FREE(&unwinder->shelf.modules);
    spaces_free(&unwinder->spaces);
    skopa_map_free(&unwinder->sites);
    skopa_map_free(&unwinder->rules);
    free(unwinder);
}

static struct tables *reach_tables(struct unwinder *unwinder, struct module *module)
{
    if (module->tables || module->unreadable)
        return module->tables;
    for (struct module *idle; (idle = shelf_evict(&unwinder->shelf));) {
        tables_free(idle->tables);
        idle->tables = NULL;
    }
    int problem;
    struct tables *tables = tables_load(module, unwinder->architecture, &problem);
    if (!tables) {
        atomic_store(&module->problem, problem);
        module->unreadable = true;
    } else if (shelf_add(&unwinder->shelf, module)) {
        module->tables = tables;
    } else {
        tables_free(tables);
        unwinder->failed = true;
    }
    return module->tables;
}

/* NULL if the module has no code there that can be read. */
static struct site *add_site(struct unwinder *unwinder, const struct site_key *key)
{
    struct tables *tables = reach_tables(unwinder, key->module);
    struct site site;
    struct rule rule = {0};
    if (!tables || !tables_describe(tables, key->offset, key->in_call, &site, &rule))
        return NULL;
    rule_finish(unwinder->architecture, &rule);
    uint32_t id = skopa_map_intern(&unwinder->rules, &rule, sizeof rule, NULL);
    struct site *added = id ? skopa_map_put(&unwinder->sites, key, sizeof *key, NULL) : NULL;
    if (!added) {
        unwinder->failed = true;
        return NULL;
    }
    site.rule = skopa_map_key(&unwinder->rules, id);
    *added = site;
    return added;
}

/* A site that is new is read by way of the process `pid` or its parent. */
static struct site *reach_site(struct unwinder *unwinder, const struct site_key *key, int32_t pid,
                               int32_t parent)
{
    struct site *site = skopa_map_get(&unwinder->sites, key, sizeof *key);
    if (!site) {
        atomic_store(&key->module->pid, pid);
        atomic_store(&key->module->parent, parent);
        site = add_site(unwinder, key);
    }
    return site ? site : &key->module->unknown;
}

/* NULL if nothing executable is mapped there. */
static struct site *find_site(struct unwinder *unwinder, const struct scene *scene, uint64_t pc,
                              bool in_call)
{
    const struct space *space = scene->space;
    uint64_t address = pc - in_call;
    const struct mapping *mapping =
        space && space->layout ? layout_find(space->layout, address, scene->time) : NULL;
    if (!mapping)
        return NULL;
    struct site_key key = {mapping->module, address - mapping->start + mapping->file_offset,
                           in_call};
    return reach_site(unwinder, &key, (int32_t)space->pid, space->parent);
}

static const struct rule *rule_of(const struct site *site)
{
    return site->rule ? site->rule : &frame_pointer_rule;
}

/* The result is valid until the next call. NULL if nothing executable is mapped at the pc. */
static inline const struct cache_entry *
look_up(struct unwinder *unwinder, const struct scene *scene, uint64_t pc, bool in_call)
{
    uint64_t tag = scene->version << 1 | in_call;
    /* Each frame's step waits for this, so the pc is only folded. */
    uint64_t hash = pc ^ pc >> CACHE_BITS ^ tag * 2477;
    struct cache_entry *entry = &unwinder->cache[hash % (1 << CACHE_BITS)];
    if (entry->pc == pc && entry->tag == tag && scene->version != 0)
        return entry;
    struct site *site = find_site(unwinder, scene, pc, in_call);
    if (!site)
        return NULL;
    *entry = (struct cache_entry){pc, tag, site, rule_of(site)->shortcut};
    return entry;
}

/* A return address that is not in executable memory shows that a step went wrong. This leaves the
 * frame as it was then, for another try. */
static const struct cache_entry *try_step(struct unwinder *unwinder, const struct scene *scene,
                                          struct frame *frame, const struct rule *rule,
                                          uint64_t red_zone)
{
    struct frame caller = *frame;
    caller.red_zone = red_zone;
    const struct cache_entry *entry =
        frame_step(&caller, rule) ? look_up(unwinder, scene, caller.pc, !caller.interrupted) : NULL;
    if (entry) {
        *frame = caller;
        frame->red_zone = 0;
    }
    return entry;
}

/* OpenSSL's SHA-2 lowers its stack pointer as it works, and its table reads the original from just
 * below that, where no snapshot reaches. The frame holds a copy, though: the lowest word that
 * points up the stack to a return address. The newest part of the frame is passed over, since until
 * it is filled it may hold such a word from an earlier call. */
static const struct cache_entry *step_without_red_zone(struct unwinder *unwinder,
                                                       const struct scene *scene,
                                                       struct frame *frame, const struct rule *rule)
{
    const struct cache_entry *entry = NULL;
    uint64_t word;
    for (uint64_t at = UNFILLED_BYTES;
         !entry && at < MAX_SEARCHED_BYTES && frame_read(frame, frame->stack_start + at, &word);
         at += sizeof word) {
        uint64_t target = word - frame->stack_start;
        if (at < target && target < MAX_SEARCHED_BYTES && word % sizeof word == 0)
            entry = try_step(unwinder, scene, frame, rule, word);
    }
    return entry;
}

static const struct cache_entry *step(struct unwinder *unwinder, const struct scene *scene,
                                      struct frame *frame, const struct rule *rule)
{
    const struct cache_entry *entry = try_step(unwinder, scene, frame, rule, 0);
    if (!entry && rule->flags & RULE_INFERRED)
        return try_step(unwinder, scene, frame, &frame_pointer_rule, 0);
    if (!entry && rule->cfa.kind == RECOVER_EXPRESSION && frame->interrupted)
        return step_without_red_zone(unwinder, scene, frame, rule);
    return entry;
}

/* Adds callers to the trace for as long as they have shortcuts. Leaves `frame` behind. */
__attribute__((noinline)) /* its loop then has the registers to itself */
static void
run_ahead(struct unwinder *unwinder, const struct scene *scene, const struct frame *frame,
          const struct shortcut *shortcut, struct trace *trace)
{
    uint64_t sp;
    uint64_t fp;
    uint32_t count = trace->count;
    if (!frame_register(frame, unwinder->architecture->stack_pointer, &sp) ||
        !frame_register(frame, unwinder->architecture->frame_pointer, &fp))
        return;
    while (shortcut->cfa_offset != 0 && count < TRACE_MAX_DEPTH) {
        uint64_t cfa = (shortcut->is_from_frame_pointer ? fp : sp) + shortcut->cfa_offset;
        uint64_t pc;
        if (cfa <= sp || !frame_read(frame, cfa + (uint64_t)shortcut->return_offset, &pc) ||
            (shortcut->frame_pointer_offset != 0 &&
             !frame_read(frame, cfa + (uint64_t)shortcut->frame_pointer_offset, &fp)))
            break;
        const struct cache_entry *entry = look_up(unwinder, scene, pc & frame->address_mask, true);
        if (!entry)
            break;
        sp = cfa;
        shortcut = &entry->shortcut;
        trace->sites[count++] = entry->site;
    }
    trace->count = count;
}

static bool is_new_thread(const struct frame *frame, const struct rule *rule)
{
    uint64_t result;
    return rule->flags & RULE_CLONE && frame_register(frame, 0, &result) && result == 0;
}

/* Gives whether it reached a root. `trace` has room for TRACE_MAX_DEPTH sites. */
static bool walk(struct unwinder *unwinder, const struct scene *scene, struct frame *frame,
                 struct trace *trace)
{
    const struct cache_entry unmapped = {.site = &unwinder->nowhere};
    const struct cache_entry *entry = look_up(unwinder, scene, frame->pc, false);
    trace->count = 0;
    for (entry = entry ? entry : &unmapped; entry;) {
        uint32_t behind = trace->count;
        trace->sites[trace->count++] = entry->site;
        run_ahead(unwinder, scene, frame, &entry->shortcut, trace);
        const struct rule *rule = rule_of(trace->sites[trace->count - 1]);
        if (rule->kind == RULE_ROOT || is_new_thread(frame, rule))
            return true;
        /* This rule may need any register, so the frame catches up by the whole rules. */
        for (; behind + 1 < trace->count; behind++) {
            if (!frame_step(frame, trace->sites[behind]->rule))
                return false;
        }
        entry = trace->count < TRACE_MAX_DEPTH ? step(unwinder, scene, frame, rule) : NULL;
    }
    return false;
}

/* NULL when out of memory. */
static struct trace *begin_trace(skopa_buffer *output)
{
    return (void *)skopa_buffer_reserve(output, sizeof(struct trace) +
                                                    TRACE_MAX_DEPTH * sizeof(struct site *));
}

static void end_trace(skopa_buffer *output, struct trace *trace, bool reaches_root)
{
    trace->status = reaches_root ? SKOPA_STACK_COMPLETE : SKOPA_STACK_CUT;
    output->size += sizeof *trace + trace->count * sizeof(struct site *);
}

static void unwind(struct unwinder *unwinder, const struct snapshot_request *snapshot,
                   skopa_buffer *output)
{
    const struct architecture *architecture = unwinder->architecture;
    struct scene scene = {.time = snapshot->header.time};
    scene.space = spaces_find(&unwinder->spaces, snapshot->header.pid, scene.time);
    if (scene.space && scene.space->layout && scene.time >= scene.space->layout->changed)
        scene.version = scene.space->layout->version;

    uint64_t stack_pointer = snapshot->registers[architecture->stack_pointer];
    struct frame frame = {
        .architecture = architecture,
        .address_mask = unwinder->address_mask,
        .stack = snapshot->stack,
        .stack_start = stack_pointer,
        .stack_size = snapshot->stack_size,
        .pc = snapshot->pc,
        .interrupted = true,
        .floor = stack_pointer,
    };
    memcpy(frame.registers, snapshot->registers, sizeof snapshot->registers);
    /* With no register known, no step succeeds. */
    if (!(snapshot->flags & SKOPA_SNAPSHOT_32_BIT) &&
        snapshot->known_registers & REGISTER_BIT(architecture->stack_pointer))
        frame.known = snapshot->known_registers & (REGISTER_BIT(architecture->program_counter) - 1);

    struct trace *trace = begin_trace(output);
    if (trace)
        end_trace(output, trace, walk(unwinder, &scene, &frame, trace));
}

static struct module *find_module(struct unwinder *unwinder, const struct caller *caller,
                                  int32_t pid)
{
    skopa_mapping file = {.pid = pid,
                          .path = caller->path,
                          .inode = caller->inode,
                          .build_id_size = caller->build_id_size};
    memcpy(file.build_id, caller->build_id, sizeof file.build_id);
    return modules_find(unwinder->modules, &file, 0);
}

/* The program has unwound this stack itself. The rules only tell where it was interrupted, and
 * whether it got to a root. */
static void follow_callers(struct unwinder *unwinder, const struct callers_request *request,
                           skopa_buffer *output)
{
    struct trace *trace = begin_trace(output);
    if (!trace)
        return;
    int32_t pid = request->header.pid;
    const struct caller *caller = (const void *)(request + 1);
    const struct rule *rule = &frame_pointer_rule;
    struct module *module = NULL;
    uint32_t code = 0;
    trace->sites[0] = &unwinder->nowhere;
    trace->count = 1;
    for (uint32_t i = 0; i < request->count && i < TRACE_MAX_DEPTH; i++) {
        if ((!module || caller->code != code) && !(module = find_module(unwinder, caller, pid))) {
            unwinder->failed = true;
            return;
        }
        code = caller->code;
        bool is_interrupted = rule->flags & RULE_SIGNAL;
        struct site_key key = {module, caller->offset + is_interrupted, !is_interrupted};
        trace->sites[i] = reach_site(unwinder, &key, pid, 0);
        trace->count = i + 1;
        rule = rule_of(trace->sites[i]);
        caller = (const void *)((const char *)caller + caller->size);
    }
    end_trace(output, trace, rule->kind == RULE_ROOT);
}

static bool add_mapping(struct unwinder *unwinder, const struct map_request *request)
{
    skopa_mapping given = request->mapping;
    given.path = request->path;
    if (given.length == 0 || given.length > UINT64_MAX - given.start)
        return true;
    const struct space *space = spaces_find(&unwinder->spaces, given.pid, given.time);
    struct mapping mapping = {
        given.start, given.start + given.length, given.file_offset, given.time, FOREVER, NULL};
    mapping.module = modules_find(unwinder->modules, &given, space ? space->parent : 0);
    return mapping.module && spaces_map(&unwinder->spaces, given.pid, &mapping);
}

void unwinder_take(struct unwinder *unwinder, const struct request *request, skopa_buffer *trace)
{
    struct spaces *spaces = &unwinder->spaces;
    const void *whole = request;
    if (request->kind == REQUEST_SNAPSHOT)
        unwind(unwinder, whole, trace);
    else if (request->kind == REQUEST_CALLERS)
        follow_callers(unwinder, whole, trace);
    else if (request->kind == REQUEST_MAP)
        unwinder->failed |= !add_mapping(unwinder, whole);
    else if (request->kind == REQUEST_FORK)
        unwinder->failed |= !spaces_fork(
            spaces, request->time, ((const struct fork_request *)whole)->parent, request->pid);
    else if (request->kind == REQUEST_EXEC)
        unwinder->failed |= !spaces_exec(spaces, request->time, request->pid);
    else
        spaces_exit(spaces, request->time, request->pid);
    trace->failed |= unwinder->failed;
}

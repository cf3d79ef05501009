/* Keeps the address spaces, and chooses the means by which each stack is unwound. */
#include "unwind/unwinder.h"

#include "jit/python.h"
#include "unwind/joining.h"
#include "unwind/rummage.h"

struct unwinder {
    uint64_t address_mask;
    struct modules *modules;
    struct spaces spaces;
    struct clues clues;
    struct joiner joiner;
    bool failed;
    uint64_t floors[TRACE_MAX_DEPTH];
    struct sites sites;
};

struct unwinder *unwinder_create(struct modules *modules, const struct architecture *architecture)
{
    struct unwinder *unwinder = calloc(1, sizeof *unwinder);
    if (!unwinder)
        return NULL;
    unwinder->address_mask = architecture->address_mask();
    unwinder->modules = modules;
    sites_init(&unwinder->sites, architecture, &unwinder->spaces);
    clues_init(&unwinder->clues);
    return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    joiner_free(&unwinder->joiner);
    clues_free(&unwinder->clues);
    sites_free(&unwinder->sites);
    spaces_free(&unwinder->spaces);
    free(unwinder);
}

/* NULL when out of memory. */
static struct trace *begin_trace(skopa_buffer *output)
{
    return (void *)skopa_buffer_reserve(output, sizeof(struct trace) +
                                                    TRACE_MAX_DEPTH * sizeof(struct site *));
}

static void end_trace(skopa_buffer *output, struct trace *trace, enum skopa_stack_status status)
{
    trace->status = status;
    output->size += sizeof *trace + trace->count * sizeof(struct site *);
}

static struct frame leaf_of(const struct unwinder *unwinder,
                            const struct snapshot_request *snapshot)
{
    const struct architecture *architecture = unwinder->sites.architecture;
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
    return frame;
}

static enum skopa_stack_status find_callers(struct unwinder *unwinder, const struct scene *scene,
                                            const struct snapshot_request *snapshot,
                                            const struct walk *walk)
{
    struct frame frame = leaf_of(unwinder, snapshot);
    bool has_frame_pointer = frame.known & REGISTER_BIT(frame.architecture->frame_pointer);
    joiner_prefetch(&unwinder->joiner, snapshot->tid, &frame);
    if (walk_from(scene, &frame, walk)) {
        joiner_remember(&unwinder->joiner, scene, snapshot->tid, walk);
        return SKOPA_STACK_COMPLETE;
    }
    if (!has_frame_pointer)
        return rummage(&unwinder->clues, scene, &frame, walk);
    if (!(snapshot->flags & SKOPA_SNAPSHOT_PARTIAL))
        return SKOPA_STACK_CUT;
    frame = leaf_of(unwinder, snapshot);
    const struct cut_stack cut = {scene, &unwinder->clues, snapshot->tid, &frame, walk};
    return joiner_join(&unwinder->joiner, &cut) ? SKOPA_STACK_JOINED : SKOPA_STACK_CUT;
}

static void unwind(struct unwinder *unwinder, const struct snapshot_request *snapshot,
                   skopa_buffer *output)
{
    struct scene scene = {.sites = &unwinder->sites, .time = snapshot->header.time};
    scene.space = spaces_find(&unwinder->spaces, snapshot->header.pid, scene.time);
    const struct walk walk = {begin_trace(output), unwinder->floors};
    if (!walk.trace)
        return;
    walk.trace->count = 0;
    enum skopa_stack_status status = find_callers(unwinder, &scene, snapshot, &walk);
    walk.trace->notice = jit_review(&unwinder->sites.jit, scene.space, walk.trace, scene.time);
    if (skopa_map_count(&unwinder->sites.jit_names) > 0)
        python_fold(walk.trace);
    end_trace(output, walk.trace, status);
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
    trace->sites[0] = &unwinder->sites.nowhere;
    trace->count = 1;
    trace->notice = NULL;
    for (uint32_t i = 0; i < request->count && i < TRACE_MAX_DEPTH; i++) {
        if ((!module || caller->code != code) && !(module = find_module(unwinder, caller, pid))) {
            unwinder->failed = true;
            return;
        }
        code = caller->code;
        bool is_interrupted = rule->flags & RULE_SIGNAL;
        struct site_key key = {module, caller->offset + is_interrupted, !is_interrupted};
        trace->sites[i] = module->kind == MODULE_ANONYMOUS
                              ? sites_reach_memory(&unwinder->sites, &key, pid)
                              : sites_reach(&unwinder->sites, &key, pid, 0);
        trace->count = i + 1;
        rule = rule_of(trace->sites[i]);
        caller = (const void *)((const char *)caller + caller->size);
    }
    python_fold(trace);
    end_trace(output, trace, rule->kind == RULE_ROOT ? SKOPA_STACK_COMPLETE : SKOPA_STACK_CUT);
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
    if (!mapping.module || !spaces_map(&unwinder->spaces, given.pid, &mapping))
        return false;
    if (mapping.module->kind == MODULE_ANONYMOUS && strcmp(given.path, "[vsyscall]") != 0)
        jit_expect(&unwinder->sites.jit, spaces_find(&unwinder->spaces, given.pid, given.time));
    return true;
}

static bool begin_space(struct unwinder *unwinder, const struct request *request)
{
    struct spaces *spaces = &unwinder->spaces;
    const struct fork_request *fork = (const void *)request;
    bool good;
    if (request->kind == REQUEST_FORK)
        good = spaces_fork(spaces, request->time, fork->parent, request->pid);
    else if (request->kind == REQUEST_ENTER)
        good = spaces_enter(spaces, request->time, fork->parent, request->pid);
    else
        good = spaces_exec(spaces, request->time, request->pid);
    if (good)
        jit_begin(&unwinder->sites.jit, spaces_find(spaces, request->pid, request->time));
    return good;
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
    else if (request->kind == REQUEST_FORK || request->kind == REQUEST_EXEC ||
             request->kind == REQUEST_ENTER)
        unwinder->failed |= !begin_space(unwinder, request);
    else if (request->kind == REQUEST_REMOVE_MAPS)
        unwinder->failed |=
            !jit_remove_maps(&unwinder->sites.jit, ((const struct removal_request *)whole)->prefix);
    else if (request->kind == REQUEST_LEAVE)
        spaces_leave(spaces, request->time, request->pid);
    else
        spaces_exit(spaces, request->time, request->pid);
    trace->failed |= unwinder->failed || unwinder->sites.failed;
}

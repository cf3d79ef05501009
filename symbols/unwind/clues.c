/* Reads the instruction before a return address, and whole functions for how they end and for what
 * they do to the stack pointer. */
#include "unwind/clues.h"

#include "unwind/inference.h"

#define MAX_CALL_SIZE 7 /* without prefixes, which change nothing here */

struct call {
    bool is_direct;
    bool is_indirect; /* read backwards, x86 code can be both */
    bool leaves_module;
    bool may_jump_on;
    uint64_t target;
};

void clues_init(struct clues *clues)
{
    *clues = (struct clues){.calls.value_size = sizeof(struct call),
                            .frames.value_size = sizeof(struct frame_size)};
}

void clues_free(struct clues *clues)
{
    skopa_map_free(&clues->calls);
    skopa_map_free(&clues->frames);
}

/* Also true if some of the function cannot be seen. */
static bool may_have(const struct architecture *architecture, const struct function_code *function,
                     bool (*matches)(const struct architecture *architecture,
                                     const struct code *code,
                                     const struct instruction *instruction))
{
    const struct code *code = &function->code;
    struct instruction instruction;
    for (uint64_t at = 0; function->is_whole && at < code->size; at += instruction.size) {
        architecture->decode(code, code->address + at, &instruction);
        if (instruction.size == 0 || matches(architecture, code, &instruction))
            return true;
    }
    return !function->is_whole;
}

static bool jumps_out(const struct architecture *architecture, const struct code *code,
                      const struct instruction *instruction)
{
    (void)architecture;
    if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH)
        return instruction->target - code->address >= code->size;
    return instruction->is_indirect && instruction->flow != FLOW_CALL;
}

/* As alloca and realignment do. */
static bool moves_stack_freely(const struct architecture *architecture, const struct code *code,
                               const struct instruction *instruction)
{
    (void)code;
    for (size_t i = 0; i < instruction->effect_count; i++) {
        const struct effect *effect = &instruction->effects[i];
        if (effect->subject == architecture->stack_pointer && effect->kind != EFFECT_STORE &&
            (effect->kind != EFFECT_SUM || (effect->base != architecture->stack_pointer &&
                                            effect->base != architecture->frame_pointer)))
            return true;
    }
    return false;
}

static struct call read_call(const struct scene *scene, const struct site *site)
{
    const struct architecture *architecture = scene->sites->architecture;
    struct function_code function = scene_read_function(scene, site, site->address);
    struct call call = {.is_indirect = function.code.size == 0};
    for (uint64_t size = 1; size <= MAX_CALL_SIZE; size++) {
        struct instruction instruction;
        architecture->decode(&function.code, site->address + 1 - size, &instruction);
        if (instruction.flow != FLOW_CALL || instruction.size != size)
            continue;
        call.is_indirect |= instruction.is_indirect;
        if (!instruction.is_indirect && !call.is_direct) {
            call.is_direct = true;
            call.target = instruction.target;
        }
    }
    if (!call.is_direct)
        return call;
    function = scene_read_function(scene, site, call.target);
    bool is_stub = architecture->plt_slot(&function.code, call.target) != 0;
    call.leaves_module = is_stub && function.is_in_program && !call.is_indirect;
    call.is_indirect |= is_stub;
    call.is_direct = function.code.size > 0 && !is_stub;
    call.may_jump_on = call.is_direct && may_have(architecture, &function, jumps_out);
    return call;
}

/* The answer's place, or NULL when out of memory. */
static void *recall(skopa_map *answers, const struct scene *scene, const struct site *site,
                    bool *is_new)
{
    uintptr_t key = (uintptr_t)site;
    void *answer = skopa_map_put(answers, &key, sizeof key, is_new);
    scene->sites->failed |= !answer;
    return answer;
}

static struct call find_call(struct clues *clues, const struct scene *scene,
                             const struct site *site)
{
    bool is_new;
    struct call *call = recall(&clues->calls, scene, site, &is_new);
    if (call && is_new)
        *call = read_call(scene, site);
    return call ? *call : (struct call){0};
}

enum link clues_link(struct clues *clues, const struct scene *scene, const struct site *callee,
                     const struct site *caller)
{
    /* The kernel calls a signal's handler. */
    if ((rule_of(callee)->flags | rule_of(caller)->flags) & RULE_SIGNAL)
        return LINK_OPEN;
    struct call call = find_call(clues, scene, caller);
    if (call.is_direct && caller->module == callee->module && call.target == callee->start)
        return LINK_DIRECT;
    if (call.is_indirect && !(call.leaves_module && caller->module == callee->module))
        return LINK_OPEN;
    return call.may_jump_on ? LINK_TAIL : LINK_NONE;
}

bool clues_confirm(struct clues *clues, const struct scene *scene, const struct trace *trace,
                   uint32_t first)
{
    for (uint32_t i = first; i < trace->count; i++) {
        if (clues_link(clues, scene, trace->sites[i - 1], trace->sites[i]) == LINK_NONE)
            return false;
    }
    return true;
}

uint64_t clues_target(struct clues *clues, const struct scene *scene, const struct site *caller)
{
    struct call call = find_call(clues, scene, caller);
    return call.is_direct ? call.target : 0;
}

struct frame_size clues_frame_size(struct clues *clues, const struct scene *scene,
                                   const struct site *site, bool in_call, unsigned base)
{
    const struct architecture *architecture = scene->sites->architecture;
    bool is_new;
    struct frame_size *size = recall(&clues->frames, scene, site, &is_new);
    if (!size || !is_new)
        return size ? *size : (struct frame_size){0};
    struct function_code function = scene_read_function(scene, site, site->address);
    uint64_t height;
    if (function.code.address == site->start &&
        inference_find_height(architecture, &function.code, site->address + in_call, base, &height))
        *size = (struct frame_size){height, !may_have(architecture, &function, moves_stack_freely)};
    return *size;
}

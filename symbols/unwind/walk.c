/* Most frames go by their shortcuts, in a tight loop. The rest go by their whole rules. */
#include "unwind/walk.h"

#define UNFILLED_BYTES 128
#define MAX_SEARCHED_BYTES 4096

/* A return address that is not in executable memory shows that a step went wrong. This leaves the
 * frame as it was then, for another try. */
static const struct cache_entry *try_step(const struct scene *scene, struct frame *frame,
                                          const struct rule *rule, uint64_t red_zone)
{
    struct frame caller = *frame;
    caller.red_zone = red_zone;
    const struct cache_entry *entry =
        frame_step(&caller, rule) ? scene_look_up(scene, caller.pc, !caller.interrupted) : NULL;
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
static const struct cache_entry *step_without_red_zone(const struct scene *scene,
                                                       struct frame *frame, const struct rule *rule)
{
    const struct cache_entry *entry = NULL;
    uint64_t word;
    for (uint64_t at = UNFILLED_BYTES;
         !entry && at < MAX_SEARCHED_BYTES && frame_read(frame, frame->stack_start + at, &word);
         at += sizeof word) {
        uint64_t target = word - frame->stack_start;
        if (at < target && target < MAX_SEARCHED_BYTES && word % sizeof word == 0)
            entry = try_step(scene, frame, rule, word);
    }
    return entry;
}

static const struct cache_entry *step(const struct scene *scene, struct frame *frame,
                                      const struct rule *rule)
{
    const struct cache_entry *entry = try_step(scene, frame, rule, 0);
    if (!entry && rule->flags & RULE_INFERRED)
        return try_step(scene, frame, &frame_pointer_rule, 0);
    if (!entry && rule->cfa.kind == RECOVER_EXPRESSION && frame->interrupted)
        return step_without_red_zone(scene, frame, rule);
    return entry;
}

/* Mappings that have been replaced may overlap each other. */
static bool is_surely_in(const struct mapping *mapping, uint64_t address)
{
    return mapping && mapping->until == FOREVER && mapping->start <= address &&
           address < mapping->end;
}

/* Adds callers to the trace for as long as they have shortcuts. Leaves `frame` behind. */
__attribute__((noinline)) /* its loop then has the registers to itself */
static void
run_ahead(const struct scene *scene, const struct frame *frame, const struct shortcut *shortcut,
          const struct walk *walk)
{
    struct trace *trace = walk->trace;
    uint64_t sp;
    uint64_t fp;
    uint32_t count = trace->count;
    const struct mapping *mapping = NULL;
    if (!frame_register(frame, frame->architecture->stack_pointer, &sp) ||
        !frame_register(frame, frame->architecture->frame_pointer, &fp))
        return;
    while (shortcut->cfa_offset != 0 && count < TRACE_MAX_DEPTH) {
        uint64_t cfa = (shortcut->is_from_frame_pointer ? fp : sp) + shortcut->cfa_offset;
        uint64_t pc;
        if (cfa <= sp || !frame_read(frame, cfa + (uint64_t)shortcut->return_offset, &pc) ||
            (shortcut->frame_pointer_offset != 0 &&
             !frame_read(frame, cfa + (uint64_t)shortcut->frame_pointer_offset, &fp)))
            break;
        pc &= frame->address_mask;
        if (!is_surely_in(mapping, pc - 1))
            mapping = scene_mapping(scene, pc - 1);
        const struct cache_entry *entry = scene_look_up_in(scene, mapping, pc, true);
        if (!entry)
            break;
        sp = cfa;
        shortcut = &entry->shortcut;
        walk->floors[count] = sp;
        trace->sites[count++] = entry->site;
    }
    trace->count = count;
}

static bool is_new_thread(const struct frame *frame, const struct rule *rule)
{
    uint64_t result;
    return rule->flags & RULE_CLONE && frame_register(frame, 0, &result) && result == 0;
}

bool walk_from(const struct scene *scene, struct frame *frame, const struct walk *walk)
{
    struct trace *trace = walk->trace;
    const struct cache_entry unmapped = {.site = &scene->sites->nowhere};
    const struct cache_entry *entry = scene_look_up(scene, frame->pc, !frame->interrupted);
    for (entry = entry ? entry : &unmapped; entry && trace->count < TRACE_MAX_DEPTH;) {
        uint32_t behind = trace->count;
        walk->floors[trace->count] = frame->floor;
        trace->sites[trace->count++] = entry->site;
        run_ahead(scene, frame, &entry->shortcut, walk);
        const struct rule *rule = rule_of(trace->sites[trace->count - 1]);
        if (rule->kind == RULE_ROOT || is_new_thread(frame, rule))
            return true;
        /* This rule may need any register, so the frame catches up by the whole rules. */
        for (; behind + 1 < trace->count; behind++) {
            if (!frame_step(frame, trace->sites[behind]->rule)) {
                frame->known = 0;
                return false;
            }
        }
        entry = trace->count < TRACE_MAX_DEPTH ? step(scene, frame, rule) : NULL;
    }
    return false;
}

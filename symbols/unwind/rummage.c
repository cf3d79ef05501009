/* The function's own code tells the register's height above the stack pointer. Where the frame has
 * no fixed size, that is only where a search begins, through memory that may hold the frames of
 * calls long over. So a guess must lead to a root, by calls that the code can have made. */
#include "unwind/rummage.h"

#define WORD UINT64_C(8)
#define MAX_SEARCHED_BYTES (UINT64_C(8) << 20)
#define MAX_WALKS 64
#define MAX_START_UP_FRAMES 3
#define MAX_FRAME_RECORD_HEIGHT 4096

struct rummager {
    struct clues *clues;
    const struct scene *scene;
    const struct frame *frame;
    const struct walk *walk;
    uint32_t count; /* of the frames that are sure; the last is `site` */
    const struct site *site;
};

/* Gives the site of the caller that a value of the register leads to, or NULL. */
static struct site *guess(const struct rummager *rummager, const struct rule *rule, unsigned base,
                          uint64_t value, struct frame *caller)
{
    *caller = *rummager->frame;
    caller->registers[base] = value;
    caller->known |= REGISTER_BIT(base);
    const struct cache_entry *entry =
        frame_step(caller, rule) ? scene_look_up(rummager->scene, caller->pc, true) : NULL;
    return entry ? entry->site : NULL;
}

static bool recurs(const struct rummager *rummager)
{
    const struct trace *trace = rummager->walk->trace;
    for (uint32_t i = rummager->count; i < trace->count; i++) {
        if (is_same_function(trace->sites[i], rummager->site))
            return true;
    }
    return false;
}

/* Old frames that lead on to the live ones show where they meet, most often at the function's own
 * return address: some other function seems to have been called by a call to this one. */
static bool takes_its_place(const struct rummager *rummager)
{
    const struct trace *trace = rummager->walk->trace;
    const struct site *site = rummager->site;
    for (uint32_t i = rummager->count + 1; i < trace->count; i++) {
        if (!is_same_function(trace->sites[i - 1], site) &&
            clues_link(rummager->clues, rummager->scene, site, trace->sites[i]) == LINK_DIRECT)
            return true;
    }
    return false;
}

/* Whether only the C library's start-up code lies above it, as it does above main or a thread's
 * function. That leaves no room for old frames. */
static bool is_entry(const struct rummager *rummager)
{
    const struct trace *trace = rummager->walk->trace;
    bool is_short = trace->count - rummager->count <= MAX_START_UP_FRAMES;
    for (uint32_t i = rummager->count; is_short && i + 1 < trace->count; i++)
        is_short = trace->sites[i]->module != rummager->site->module;
    return is_short;
}

static bool leads_to_root(const struct rummager *rummager, struct frame *caller)
{
    struct trace *trace = rummager->walk->trace;
    uint32_t first = trace->count;
    return walk_from(rummager->scene, caller, rummager->walk) &&
           clues_confirm(rummager->clues, rummager->scene, trace, first + 1);
}

static enum link try_height(const struct rummager *rummager, unsigned base, uint64_t height,
                            struct frame *caller)
{
    const struct site *site =
        guess(rummager, rummager->site->rule, base, rummager->frame->floor + height, caller);
    return site ? clues_link(rummager->clues, rummager->scene, rummager->site, site) : LINK_NONE;
}

static uint64_t room_above(const struct frame *frame, uint64_t most)
{
    uint64_t used = frame->floor - frame->stack_start;
    uint64_t room = used < frame->stack_size ? frame->stack_size - used : 0;
    return room < most ? room : most;
}

/* A stack that passes through the function again may be its recursion, or what is left of a call
 * that it made before its frame grew. No clue tells them apart for sure. And a call through a
 * pointer or the PLT fits any function. */
static enum skopa_stack_status search(const struct rummager *rummager, unsigned base,
                                      uint64_t height)
{
    enum skopa_stack_status status = SKOPA_STACK_COMPLETE;
    uint64_t room = room_above(rummager->frame, MAX_SEARCHED_BYTES);
    for (int walks = 0; height < room && walks < MAX_WALKS; height += WORD) {
        struct frame caller;
        enum link link = try_height(rummager, base, height, &caller);
        if (link == LINK_NONE)
            continue;
        walks++;
        if (leads_to_root(rummager, &caller) && !takes_its_place(rummager)) {
            if (!recurs(rummager))
                return link == LINK_DIRECT || (walks == 1 && is_entry(rummager))
                           ? status
                           : SKOPA_STACK_JOINED;
            status = SKOPA_STACK_JOINED;
            if (link == LINK_DIRECT)
                return status;
        }
        rummager->walk->trace->count = rummager->count;
    }
    return SKOPA_STACK_CUT;
}

static enum skopa_stack_status find_base(const struct rummager *rummager, unsigned base)
{
    struct frame_size size = clues_frame_size(rummager->clues, rummager->scene, rummager->site,
                                              !rummager->frame->interrupted, base);
    struct frame caller;
    if (!size.is_exact || try_height(rummager, base, size.height, &caller) == LINK_NONE)
        return search(rummager, base, size.height);
    return walk_from(rummager->scene, &caller, rummager->walk) ? SKOPA_STACK_COMPLETE
                                                               : SKOPA_STACK_CUT;
}

/* On AArch64 a leaf keeps its return address in a register. Its caller's frame record lies just
 * above it, and leads on from there; the call that the record returns to may name that caller. */
static enum skopa_stack_status pass_lost_caller(const struct rummager *rummager)
{
    const struct scene *scene = rummager->scene;
    struct trace *trace = rummager->walk->trace;
    uint64_t room = room_above(rummager->frame, MAX_FRAME_RECORD_HEIGHT);
    int32_t leaf_size = rummager->site->rule->cfa.offset;
    for (uint64_t height = leaf_size > 0 ? (uint64_t)leaf_size : 0; height < room; height += WORD) {
        struct frame caller;
        struct site *site =
            guess(rummager, &frame_pointer_rule, rummager->frame->architecture->frame_pointer,
                  rummager->frame->floor + height, &caller);
        if (!site)
            continue;
        uint64_t target = clues_target(rummager->clues, scene, site);
        struct site *lost =
            target ? scene_find(scene, caller.pc - 1 - site->address + target, false) : NULL;
        trace->sites[trace->count++] = lost ? lost : &scene->sites->nowhere;
        if (clues_link(rummager->clues, scene, trace->sites[rummager->count], site) != LINK_NONE &&
            leads_to_root(rummager, &caller))
            return SKOPA_STACK_JOINED;
        trace->count = rummager->count;
    }
    return SKOPA_STACK_CUT;
}

enum skopa_stack_status rummage(struct clues *clues, const struct scene *scene,
                                const struct frame *frame, const struct walk *walk)
{
    const struct architecture *architecture = frame->architecture;
    uint32_t count = walk->trace->count;
    const struct rummager rummager = {clues, scene, frame,
                                      walk,  count, walk->trace->sites[count - 1]};
    const struct rule *rule = rule_of(rummager.site);
    if (rule->kind != RULE_GENERAL || !(frame->known & REGISTER_BIT(architecture->stack_pointer)) ||
        count + 1 >= TRACE_MAX_DEPTH)
        return SKOPA_STACK_CUT;
    unsigned base = rule->cfa.kind == RECOVER_SUM ? rule->cfa.base : architecture->frame_pointer;
    if (base < REGISTER_COUNT && !(frame->known & REGISTER_BIT(base)))
        return find_base(&rummager, base);
    bool lacks_link = architecture->has_link_register && count == 1 &&
                      !(frame->known & REGISTER_BIT(architecture->return_register));
    return lacks_link ? pass_lost_caller(&rummager) : SKOPA_STACK_CUT;
}

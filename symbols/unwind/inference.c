/* Whatever a function has done to the stack, it undoes before it returns, and on every path alike.
 * So one path to a return is run with symbolic values, and what the registers hold there is the
 * rule. Unlike reading a prologue, this needs no symbol to say where the function begins.
 *
 * Only the instructions that move the stack pointer or copy whole registers are modelled. That is
 * enough: a callee-saved register that the path does not restore was never changed. */
#include "unwind/inference.h"

#include <skopa/util/array.h>

#define MAX_INSTRUCTIONS 20000
#define MAX_WAITING_PATHS 128
#define MAX_STORES 32
#define RETURN UINT64_MAX

/* In terms of the registers and the memory where the path began. */
struct value {
    enum recovery_kind kind; /* NOTHING, SUM or AT_SUM */
    unsigned base;
    uint64_t offset;
};

struct store {
    struct value address;
    struct value content;
};

struct path {
    uint64_t address;
    struct value registers[REGISTER_COUNT];
    struct value stack_at_call; /* the highest stack pointer at which a call was made */
    struct value last_stack;    /* the stack pointer when it could last be followed */
    size_t store_count;
    struct store stores[MAX_STORES];
};

struct search {
    const struct architecture *architecture;
    const struct code *code;
    uint64_t goal;          /* an address, or RETURN */
    unsigned char *visited; /* a bit for each byte of the code */
    size_t instruction_count;
    SKOPA_ARRAY(struct path) waiting;
};

static const struct value nothing = {RECOVER_NOTHING, 0, 0};

static struct value sum(struct value value, uint64_t offset)
{
    value.offset += offset;
    return value.kind == RECOVER_SUM || offset == 0 ? value : nothing;
}

static struct store *find_store(struct path *path, struct value address)
{
    for (size_t i = 0; i < path->store_count; i++) {
        struct store *store = &path->stores[i];
        if (store->address.base == address.base && store->address.offset == address.offset)
            return store;
    }
    return NULL;
}

static struct value load(struct path *path, struct value address)
{
    if (address.kind != RECOVER_SUM)
        return nothing;
    const struct store *store = find_store(path, address);
    return store ? store->content : (struct value){RECOVER_AT_SUM, address.base, address.offset};
}

static void apply(struct path *path, const struct effect *effect)
{
    struct value *subject = &path->registers[effect->subject];
    struct value operand = sum(path->registers[effect->base], effect->offset);
    if (effect->kind == EFFECT_SUM) {
        *subject = operand;
    } else if (effect->kind == EFFECT_LOAD) {
        *subject = load(path, operand);
    } else if (effect->kind == EFFECT_SPOIL) {
        *subject = nothing;
    } else if (operand.kind == RECOVER_SUM) {
        /* Registers are saved first, so the stores that find no room are not the ones needed. */
        struct store *store = find_store(path, operand);
        if (!store && path->store_count < MAX_STORES)
            store = &path->stores[path->store_count++];
        if (store)
            *store = (struct store){operand, *subject};
    }
}

static void apply_call(const struct architecture *architecture, struct path *path)
{
    uint64_t kept = architecture->callee_saved | REGISTER_BIT(architecture->stack_pointer);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (!(kept & REGISTER_BIT(i)))
            path->registers[i] = nothing;
    }
    struct value now = path->registers[architecture->stack_pointer];
    struct value *highest = &path->stack_at_call;
    if (highest->kind != RECOVER_SUM || (now.kind == RECOVER_SUM && now.base == highest->base &&
                                         (int64_t)(now.offset - highest->offset) > 0))
        *highest = now;
}

/* A call that never returns is followed by some other function, which is balanced in itself. The
 * path then claims that the call was made with no frame at all, which the ABI rules out. */
static bool ran_past_the_end(const struct path *path, struct value cfa)
{
    struct value call = path->stack_at_call;
    return call.kind == RECOVER_SUM && call.base == cfa.base &&
           (int64_t)(cfa.offset - call.offset) < 16;
}

static struct recovery recovery_for(struct value value, struct value cfa)
{
    if (value.kind == RECOVER_AT_SUM && value.base == cfa.base)
        return recovery_of(RECOVER_AT_SUM, BASE_CFA, value.offset - cfa.offset);
    return recovery_of(value.kind, value.base, value.offset);
}

static bool conclude(const struct architecture *architecture, const struct path *path,
                     struct rule *rule)
{
    struct value cfa = path->registers[architecture->stack_pointer];
    struct value returns = path->registers[architecture->return_register];
    if (cfa.kind != RECOVER_SUM || returns.kind == RECOVER_NOTHING || ran_past_the_end(path, cfa))
        return false;
    rule->return_register = (uint8_t)architecture->return_register;
    rule->cfa = recovery_of(RECOVER_SUM, cfa.base, cfa.offset);
    uint64_t wanted = architecture->callee_saved | REGISTER_BIT(architecture->return_register);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        struct value value = path->registers[i];
        bool is_same = value.kind == RECOVER_SUM && value.base == i && value.offset == 0;
        if ((wanted & REGISTER_BIT(i)) && !is_same)
            rule_add(rule, i, recovery_for(value, cfa));
    }
    return true;
}

/* False if the address is outside the code, was seen before, or the search has run too long. */
static bool visit(struct search *search, uint64_t address)
{
    uint64_t at = address - search->code->address;
    if (at >= search->code->size || search->visited[at / 8] & 1U << at % 8)
        return false;
    search->visited[at / 8] |= (unsigned char)(1U << at % 8);
    return ++search->instruction_count <= MAX_INSTRUCTIONS;
}

static void leave_waiting(struct search *search, const struct path *path, uint64_t address)
{
    struct path *other =
        search->waiting.count < MAX_WAITING_PATHS ? SKOPA_ARRAY_PUSH(&search->waiting) : NULL;
    if (other) {
        *other = *path;
        other->address = address;
    }
}

/* Whether the path comes to the goal. */
static bool follow(struct search *search, struct path *path)
{
    const struct value *stack = &path->registers[search->architecture->stack_pointer];
    while (visit(search, path->address)) {
        if (stack->kind == RECOVER_SUM)
            path->last_stack = *stack;
        if (path->address == search->goal)
            return true;
        struct instruction instruction;
        search->architecture->decode(search->code, path->address, &instruction);
        for (size_t i = 0; i < instruction.effect_count; i++)
            apply(path, &instruction.effects[i]);
        path->address += instruction.size;
        if (instruction.flow == FLOW_CALL)
            apply_call(search->architecture, path);
        else if (instruction.flow == FLOW_BRANCH)
            leave_waiting(search, path, instruction.target);
        else if (instruction.flow == FLOW_JUMP)
            path->address = instruction.target;
        else if (instruction.flow != FLOW_NEXT)
            return search->goal == RETURN && instruction.flow != FLOW_STOP;
    }
    return false;
}

static struct search begin_search(const struct architecture *architecture, const struct code *code,
                                  uint64_t from, uint64_t goal)
{
    struct search search = {architecture, code, goal, calloc(code->size / 8 + 1, 1), 0, {0}};
    struct path path = {.stack_at_call = nothing};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        path.registers[i] = (struct value){RECOVER_SUM, i, 0};
    if (search.visited)
        leave_waiting(&search, &path, from);
    return search;
}

/* Gives another path that comes to the goal, if there is one. */
static bool find_path(struct search *search, struct path *path)
{
    while (search->waiting.count > 0) {
        *path = search->waiting.items[--search->waiting.count];
        if (follow(search, path))
            return true;
    }
    return false;
}

static void end_search(struct search *search)
{
    free(search->visited);
    SKOPA_ARRAY_FREE(&search->waiting);
}

bool inference_find_rule(const struct architecture *architecture, const struct code *code,
                         uint64_t address, bool after_call, struct rule *rule)
{
    struct search search = begin_search(architecture, code, address, RETURN);
    if (after_call && search.waiting.count > 0)
        apply_call(architecture, search.waiting.items);
    bool found = false;
    for (struct path path; !found && find_path(&search, &path);)
        found = conclude(architecture, &path, rule);
    end_search(&search);
    return found;
}

bool inference_find_height(const struct architecture *architecture, const struct code *code,
                           uint64_t address, unsigned base, uint64_t *height)
{
    struct search search = begin_search(architecture, code, code->address, address);
    struct path path;
    bool found = find_path(&search, &path);
    end_search(&search);
    if (!found)
        return false;
    struct value held = path.registers[base];
    *height = held.offset - path.last_stack.offset;
    return held.kind == RECOVER_SUM && held.base == path.last_stack.base && *height <= INT32_MAX;
}

uint64_t inference_run_start(const struct architecture *architecture, const struct code *code,
                             uint64_t address)
{
    if (address - code->address >= code->size)
        return address;
    uint64_t start = code->address;
    enum flow previous = FLOW_STOP;
    for (uint64_t at = start;;) {
        struct instruction instruction;
        architecture->decode(code, at, &instruction);
        uint64_t next = at + (instruction.size ? instruction.size : 1);
        if (next > address)
            return start;
        /* Padding after a call suggests that the call does not return. */
        bool is_between = instruction.is_padding && (start == at || previous == FLOW_CALL);
        previous = instruction.flow;
        if (is_between ||
            (previous != FLOW_NEXT && previous != FLOW_CALL && previous != FLOW_BRANCH))
            start = next;
        at = next;
    }
}

/* Building the call graph in one walk over the catalog's tree of stacks, so that the work grows
 * with the number of stacks and not with their depth. The walk needs no stack of its own. */
#include "calls/calls.h"

#include "compare.h"
#include "table/number.h"

/* Function ids count from 1; these stand for a caller that is not there. */
#define CALLER_ROOT 0
#define CALLER_CUT UINT32_MAX

/* Time that counts only at the outermost of the nodes that are open for it. */
struct sum {
    uint64_t total;
    uint32_t open;
};

struct edge {
    uint32_t callee;
    uint32_t caller;
};

/* By stack id; node 0 is above all roots. Only nodes with samples at or under them are linked. */
struct node {
    uint64_t total;
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t function;
    uint32_t edge;
    uint32_t line;
};

struct walk {
    const struct profile *profile;
    struct calls *calls; /* until they are sorted, the function with id N is at index N - 1 */
    bool is_detailed;    /* it finds callers and lines */
    struct node *nodes;
    skopa_map functions; /* the ids of name and module to a sum */
    skopa_map edges;     /* an edge to a sum */
    skopa_map lines;     /* the ids of function and file, and the line, to a sum */
};

static const skopa_stack *stack_of(const struct walk *walk, skopa_stack_id id)
{
    return walk->profile->catalog->stack(walk->profile->catalog, id);
}

static void link_nodes(struct walk *walk)
{
    const struct profile *profile = walk->profile;
    for (uint32_t id = (uint32_t)profile->stacks.count - 1; id > 0; id--) {
        struct node *node = &walk->nodes[id];
        if (profile->stacks.items[id].count == 0 && !node->first_child)
            continue;
        struct node *parent = &walk->nodes[stack_of(walk, id)->caller];
        node->total = number_sum(node->total, profile->stacks.items[id].weight);
        parent->total = number_sum(parent->total, node->total);
        node->next_sibling = parent->first_child;
        parent->first_child = id;
    }
}

static bool add_function(struct calls *calls, struct function function)
{
    struct function *added = SKOPA_ARRAY_PUSH(&calls->functions);
    if (added)
        *added = function;
    return added != NULL;
}

/* 0 when out of memory. */
static uint32_t find_function(struct walk *walk, uint32_t frame_id)
{
    const skopa_catalog *catalog = walk->profile->catalog;
    const skopa_frame *frame = catalog->frame(catalog, frame_id);
    skopa_string_id key[] = {frame->function, frame->module};
    bool added;
    uint32_t id = skopa_map_intern(&walk->functions, key, sizeof key, &added);
    if (!added)
        return id;
    struct function function = {.name = catalog->string(catalog, frame->function),
                                .symbol = catalog->string(catalog, frame->symbol),
                                .module = catalog->string(catalog, frame->module),
                                .is_sampled = true,
                                .is_known = true};
    return add_function(walk->calls, function) ? id : 0;
}

/* 0 when out of memory. Until they are sorted, the line with id N is at index N - 1. */
static uint32_t find_line(struct walk *walk, uint32_t function, uint32_t frame_id)
{
    const skopa_catalog *catalog = walk->profile->catalog;
    const skopa_frame *frame = catalog->frame(catalog, frame_id);
    uint32_t key[] = {function, frame->file, frame->file ? frame->line : 0};
    bool added;
    uint32_t id = skopa_map_intern(&walk->lines, key, sizeof key, &added);
    if (!added)
        return id;
    struct function_line *line = SKOPA_ARRAY_PUSH(&walk->calls->lines);
    if (line)
        *line = (struct function_line){
            .file = catalog->string(catalog, frame->file), .line = key[2], .function = function};
    return line ? id : 0;
}

static uint64_t open_sum(struct sum *sum, uint64_t total)
{
    if (sum->open++ == 0)
        sum->total = number_sum(sum->total, total);
    return sum->total;
}

static bool enter_details(struct walk *walk, skopa_stack_id id)
{
    const skopa_stack *stack = stack_of(walk, id);
    struct node *node = &walk->nodes[id];
    struct edge edge = {node->function, walk->nodes[stack->caller].function};
    if (!stack->caller)
        edge.caller = stack->status == SKOPA_STACK_CUT ? CALLER_CUT : CALLER_ROOT;
    node->edge = skopa_map_intern(&walk->edges, &edge, sizeof edge, NULL);
    node->line = find_line(walk, node->function, stack->frame);
    if (!node->edge || !node->line)
        return false;
    const struct tally *tally = &walk->profile->stacks.items[id];
    (void)open_sum(skopa_map_value(&walk->edges, node->edge), node->total);
    struct function_line *line = &walk->calls->lines.items[node->line - 1];
    line->self_ns = number_sum(line->self_ns, tally->weight);
    line->samples += tally->count;
    line->total_ns = open_sum(skopa_map_value(&walk->lines, node->line), node->total);
    return true;
}

static bool enter_node(struct walk *walk, skopa_stack_id id)
{
    struct node *node = &walk->nodes[id];
    node->function = find_function(walk, stack_of(walk, id)->frame);
    if (!node->function)
        return false;
    const struct tally *tally = &walk->profile->stacks.items[id];
    struct function *function = &walk->calls->functions.items[node->function - 1];
    function->self_ns = number_sum(function->self_ns, tally->weight);
    function->samples += tally->count;
    function->total_ns = open_sum(skopa_map_value(&walk->functions, node->function), node->total);
    return !walk->is_detailed || enter_details(walk, id);
}

/* Leaves a node, and those above it that have no more children. Returns the next to enter, or 0. */
static skopa_stack_id leave_nodes(struct walk *walk, skopa_stack_id id)
{
    for (; id; id = stack_of(walk, id)->caller) {
        const struct node *node = &walk->nodes[id];
        ((struct sum *)skopa_map_value(&walk->functions, node->function))->open--;
        if (walk->is_detailed) {
            ((struct sum *)skopa_map_value(&walk->edges, node->edge))->open--;
            ((struct sum *)skopa_map_value(&walk->lines, node->line))->open--;
        }
        if (node->next_sibling)
            return node->next_sibling;
    }
    return 0;
}

static int compare_callers(const void *first, const void *second)
{
    const struct caller *one = first;
    const struct caller *other = second;
    if (one->callee != other->callee)
        return one->callee < other->callee ? -1 : 1;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    int order = compare_text(one->name, other->name);
    return order ? order : compare_text(one->module, other->module);
}

static int compare_lines(const void *first, const void *second)
{
    const struct function_line *one = first;
    const struct function_line *other = second;
    if (one->function != other->function)
        return one->function < other->function ? -1 : 1;
    int order = compare_text(one->file, other->file);
    return order ? order : compare_rising(one->line, other->line);
}

static int compare_functions(const void *first, const void *second)
{
    const struct function *one = first;
    const struct function *other = second;
    if (one->self_ns != other->self_ns)
        return one->self_ns > other->self_ns ? -1 : 1;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    int order = compare_text(one->name, other->name);
    return order ? order : compare_text(one->module, other->module);
}

static bool list_callers(struct walk *walk)
{
    struct calls *calls = walk->calls;
    if (!SKOPA_ARRAY_RESIZE(&calls->callers, skopa_map_count(&walk->edges)))
        return false;
    for (uint32_t id = 1; id <= calls->callers.count; id++) {
        const struct edge *edge = skopa_map_key(&walk->edges, id);
        const struct sum *sum = skopa_map_value(&walk->edges, id);
        struct caller caller = {.name = edge->caller == CALLER_CUT ? "[cut]" : "[root]",
                                .total_ns = sum->total,
                                .callee = edge->callee};
        if (edge->caller != CALLER_ROOT && edge->caller != CALLER_CUT) {
            const struct function *function = &calls->functions.items[edge->caller - 1];
            caller.name = function->name;
            caller.module = function->module;
            caller.whole_ns = function->total_ns;
        }
        calls->callers.items[id - 1] = caller;
    }
    skopa_map_free(&walk->edges); /* sorting takes a copy */
    SKOPA_ARRAY_SORT(&calls->callers, compare_callers);
    for (size_t i = 0; i < calls->callers.count; i++) {
        struct function *function = &calls->functions.items[calls->callers.items[i].callee - 1];
        if (function->caller_count++ == 0)
            function->callers = &calls->callers.items[i];
    }
    return true;
}

static void list_lines(struct calls *calls)
{
    SKOPA_ARRAY_SORT(&calls->lines, compare_lines);
    for (size_t i = 0; i < calls->lines.count; i++) {
        struct function *function = &calls->functions.items[calls->lines.items[i].function - 1];
        if (function->line_count++ == 0)
            function->lines = &calls->lines.items[i];
    }
}

static bool add_sampled_functions(struct calls *calls, const struct profile *profile,
                                  bool is_detailed)
{
    struct walk walk = {.profile = profile,
                        .calls = calls,
                        .is_detailed = is_detailed,
                        .nodes = calloc(profile->stacks.count, sizeof(struct node)),
                        .functions.value_size = sizeof(struct sum),
                        .edges.value_size = sizeof(struct sum),
                        .lines.value_size = sizeof(struct sum)};
    if (!walk.nodes)
        return false;
    link_nodes(&walk);
    skopa_stack_id id = walk.nodes[0].first_child;
    while (id && enter_node(&walk, id))
        id = walk.nodes[id].first_child ? walk.nodes[id].first_child : leave_nodes(&walk, id);
    free(walk.nodes);
    bool good = id == 0 && list_callers(&walk);
    if (good)
        list_lines(calls);
    skopa_map_free(&walk.lines);
    skopa_map_free(&walk.functions);
    skopa_map_free(&walk.edges);
    return good;
}

/* Time that belongs to no stack. */
static bool add_remainder(struct calls *calls, const char *name, bool is_known, struct tally tally)
{
    return add_function(calls, (struct function){.name = name,
                                                 .is_sampled = tally.count > 0,
                                                 .is_known = is_known,
                                                 .self_ns = tally.weight,
                                                 .total_ns = tally.weight,
                                                 .samples = tally.count});
}

static bool build(struct calls *calls, const struct profile *profile, bool is_detailed,
                  skopa_error *error)
{
    struct cpu_time time = profile_cpu_time(profile);
    *calls = (struct calls){.time = time};
    bool good = profile->stacks.count == 0 || add_sampled_functions(calls, profile, is_detailed);
    if (good && profile->stacks.count > 0 && profile->stacks.items[0].count > 0)
        good = add_remainder(calls, "[no stack]", true, profile->stacks.items[0]);
    good = good &&
           add_remainder(calls, "[kernel]", time.is_kernel_known, (struct tally){time.kernel, 0}) &&
           add_remainder(calls, "[unsampled]", time.is_known, (struct tally){time.unsampled, 0});
    SKOPA_ARRAY_SORT(&calls->functions, compare_functions);
    return good || skopa_fail_memory(error);
}

bool calls_build(struct calls *calls, const struct profile *profile, skopa_error *error)
{
    return build(calls, profile, true, error);
}

bool calls_build_functions(struct calls *calls, const struct profile *profile, skopa_error *error)
{
    return build(calls, profile, false, error);
}

void calls_free(struct calls *calls)
{
    SKOPA_ARRAY_FREE(&calls->functions);
    SKOPA_ARRAY_FREE(&calls->callers);
    SKOPA_ARRAY_FREE(&calls->lines);
}

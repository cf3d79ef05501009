/* Choosing the functions and calls to draw. */
#include "graph.h"

#include "table/number.h"

#define NEARLY_ALL 0.95

/* By stack id. A node's id is its index plus 1. */
struct place {
    uint32_t node;        /* the id of the leaf's, or 0 if that is hidden */
    skopa_stack_id above; /* the nearest caller that is drawn, or 0 */
};

struct detour {
    uint64_t total_ns;
    skopa_stack_id counted; /* the last stack that was added, so that recursion counts once */
};

/* Equal text has one address. */
static uint32_t find_node(const skopa_map *ids, const char *name, const char *module)
{
    const char *key[] = {name, module};
    return skopa_map_find(ids, key, sizeof key);
}

static bool index_nodes(const struct graph *graph, skopa_map *ids)
{
    skopa_map_free(ids);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct function *function = graph->nodes.items[i].function;
        const char *key[] = {function->name, function->module};
        if (!skopa_map_intern(ids, key, sizeof key, NULL))
            return false;
    }
    return true;
}

/* The caller that a function has nearly all its time from, and that spends nearly all its own time
 * there; or NULL. */
static struct graph_node *find_sole_caller(const struct graph *graph, const skopa_map *ids,
                                           const struct function *function)
{
    const struct caller *largest = function->callers;
    uint32_t id = largest ? find_node(ids, largest->name, largest->module) : 0;
    struct graph_node *caller = id ? &graph->nodes.items[id - 1] : NULL;
    if (!caller || caller->function == function)
        return NULL;
    double whole = (double)largest->total_ns / NEARLY_ALL;
    return whole >= (double)function->total_ns && whole >= (double)caller->function->total_ns
               ? caller
               : NULL;
}

static bool is_junction(const struct function *function)
{
    return function->caller_count > 1 &&
           (double)function->callers[1].total_ns > (1 - NEARLY_ALL) * (double)function->total_ns;
}

static void mark_links(struct graph *graph, const skopa_map *ids)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct graph_node *caller = find_sole_caller(graph, ids, graph->nodes.items[i].function);
        if (caller && find_sole_caller(graph, ids, caller->function) &&
            !is_junction(caller->function))
            caller->is_link = true;
    }
}

/* Ties keep the order of `calls`, which is by self time. */
static int compare_totals(const void *first, const void *second)
{
    const struct function *one = ((const struct graph_node *)first)->function;
    const struct function *other = ((const struct graph_node *)second)->function;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    return (one > other) - (one < other);
}

static int compare_worth(const void *first, const void *second)
{
    int order =
        ((const struct graph_node *)first)->is_link - ((const struct graph_node *)second)->is_link;
    return order ? order : compare_totals(first, second);
}

/* Where there are too many, a third of the places go by self time and links go last, or deep chains
 * of callers would crowd out the very functions that do the work. */
static bool choose_nodes(struct graph *graph, const struct calls *calls, struct pruning pruning,
                         skopa_map *ids)
{
    size_t with_time = 0;
    size_t hot = 0;
    for (size_t i = 0; i < calls->functions.count; i++) {
        const struct function *function = &calls->functions.items[i];
        with_time += function->total_ns > 0;
        if (function->total_ns == 0 || (double)function->total_ns < pruning.node_ns)
            continue;
        struct graph_node *node = SKOPA_ARRAY_PUSH(&graph->nodes);
        if (!node)
            return false;
        node->function = function;
        hot += function->self_ns > 0 && (double)function->self_ns >= pruning.node_ns &&
               3 * hot < pruning.max_nodes;
    }
    if (graph->nodes.items && graph->nodes.count > pruning.max_nodes) {
        if (!index_nodes(graph, ids))
            return false;
        mark_links(graph, ids);
        qsort(graph->nodes.items + hot, graph->nodes.count - hot, sizeof(struct graph_node),
              compare_worth);
        graph->nodes.count = pruning.max_nodes;
    }
    graph->hidden_nodes = with_time - graph->nodes.count;
    SKOPA_ARRAY_SORT(&graph->nodes, compare_totals);
    return index_nodes(graph, ids);
}

static bool add_edge(struct graph *graph, struct graph_edge edge)
{
    struct graph_edge *added = SKOPA_ARRAY_PUSH(&graph->edges);
    if (added)
        *added = edge;
    return added != NULL;
}

static bool add_calls(struct graph *graph, const skopa_map *ids)
{
    for (uint32_t callee = 0; callee < graph->nodes.count; callee++) {
        const struct function *function = graph->nodes.items[callee].function;
        for (size_t i = 0; i < function->caller_count; i++) {
            const struct caller *caller = &function->callers[i];
            uint32_t id = find_node(ids, caller->name, caller->module);
            bool is_cut = !caller->module && strcmp(caller->name, "[cut]") == 0;
            struct graph_edge edge = {id ? id - 1 : GRAPH_CUT, callee, false, caller->total_ns};
            if ((id || is_cut) && !add_edge(graph, edge))
                return false;
        }
    }
    return true;
}

static bool count_detours(const struct profile *profile, const struct place *places,
                          skopa_stack_id sampled, skopa_map *detours)
{
    const skopa_catalog *catalog = profile->catalog;
    for (skopa_stack_id id = sampled; id; id = places[id].above) {
        const skopa_stack *stack = catalog->stack(catalog, id);
        skopa_stack_id above = places[id].above;
        if (!places[id].node || above == stack->caller ||
            (!above && stack->status != SKOPA_STACK_CUT))
            continue;
        uint32_t key[] = {above ? places[above].node - 1 : GRAPH_CUT, places[id].node - 1};
        struct detour *detour = skopa_map_put(detours, key, sizeof key, NULL);
        if (!detour)
            return false;
        if (detour->counted != sampled)
            *detour = (struct detour){
                number_sum(detour->total_ns, profile->stacks.items[sampled].weight), sampled};
    }
    return true;
}

/* The ways from one node to another through hidden functions, which only the stacks can tell. */
static bool add_detours(struct graph *graph, const struct profile *profile, const skopa_map *ids)
{
    const skopa_catalog *catalog = profile->catalog;
    skopa_map detours = {.value_size = sizeof(struct detour)};
    struct place *places = calloc(profile->stacks.count + 1, sizeof *places);
    bool good = places != NULL;
    for (skopa_stack_id id = 1; good && id < profile->stacks.count; id++) {
        const skopa_stack *stack = catalog->stack(catalog, id);
        const skopa_frame *frame = catalog->frame(catalog, stack->frame);
        const struct place *caller = &places[stack->caller];
        places[id] = (struct place){find_node(ids, catalog->string(catalog, frame->function),
                                              catalog->string(catalog, frame->module)),
                                    caller->node ? stack->caller : caller->above};
        good =
            profile->stacks.items[id].weight == 0 || count_detours(profile, places, id, &detours);
    }
    for (uint32_t id = 1; good && id <= skopa_map_count(&detours); id++) {
        const uint32_t *key = skopa_map_key(&detours, id);
        const struct detour *detour = skopa_map_value(&detours, id);
        good = add_edge(graph, (struct graph_edge){key[0], key[1], true, detour->total_ns});
    }
    skopa_map_free(&detours);
    free(places);
    return good;
}

static int compare_edges(const void *first, const void *second)
{
    const struct graph_edge *one = first;
    const struct graph_edge *other = second;
    if (one->callee != other->callee)
        return one->callee < other->callee ? -1 : 1;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    if (one->caller != other->caller)
        return one->caller < other->caller ? -1 : 1;
    return one->is_indirect - other->is_indirect;
}

/* A node keeps its largest edge from another however small that is, so as not to pass for a root.
 */
static void prune_edges(struct graph *graph, double edge_ns)
{
    SKOPA_ARRAY_SORT(&graph->edges, compare_edges);
    size_t kept = 0;
    uint32_t reached = UINT32_MAX;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct graph_edge edge = graph->edges.items[i];
        bool is_first = edge.callee != reached && edge.caller != edge.callee;
        if (!is_first && (double)edge.total_ns < edge_ns)
            continue;
        reached = is_first ? edge.callee : reached;
        graph->has_cut |= edge.caller == GRAPH_CUT;
        graph->edges.items[kept++] = edge;
    }
    graph->edges.count = kept;
}

bool graph_build(struct graph *graph, const struct profile *profile, const struct calls *calls,
                 struct pruning pruning)
{
    *graph = (struct graph){0};
    skopa_map ids = {0};
    bool good = choose_nodes(graph, calls, pruning, &ids) && add_calls(graph, &ids) &&
                add_detours(graph, profile, &ids);
    prune_edges(graph, pruning.edge_ns);
    skopa_map_free(&ids);
    return good;
}

void graph_free(struct graph *graph)
{
    SKOPA_ARRAY_FREE(&graph->nodes);
    SKOPA_ARRAY_FREE(&graph->edges);
}

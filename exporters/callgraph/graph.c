/* Choosing the functions and calls to draw. */
#include "graph.h"

/* Ties keep the order of `calls`, which is by self time. */
static int compare_nodes(const void *first, const void *second)
{
    const struct function *one = ((const struct graph_node *)first)->function;
    const struct function *other = ((const struct graph_node *)second)->function;
    if (one->total_ns != other->total_ns)
        return one->total_ns > other->total_ns ? -1 : 1;
    return (one > other) - (one < other);
}

/* Up to half of the places go by self time, or a deep chain of callers would crowd out the very
 * functions that do the work. */
static bool choose_nodes(struct graph *graph, const struct calls *calls, struct pruning pruning)
{
    if (!SKOPA_ARRAY_RESERVE(&graph->nodes, calls->functions.count))
        return false;
    struct graph_node *nodes = graph->nodes.items;
    size_t count = 0;
    size_t with_time = 0;
    size_t hot = 0;
    for (size_t i = 0; i < calls->functions.count; i++) {
        const struct function *function = &calls->functions.items[i];
        with_time += function->total_ns > 0;
        if (function->total_ns == 0 || (double)function->total_ns < pruning.node_ns)
            continue;
        nodes[count++] = (struct graph_node){function, 0};
        hot += function->self_ns > 0 && (double)function->self_ns >= pruning.node_ns &&
               2 * hot < pruning.max_nodes;
    }
    if (count > pruning.max_nodes) {
        qsort(nodes + hot, count - hot, sizeof *nodes, compare_nodes);
        count = pruning.max_nodes;
    }
    graph->nodes.count = count;
    graph->hidden_nodes = with_time - count;
    SKOPA_ARRAY_SORT(&graph->nodes, compare_nodes);
    return true;
}

static bool is_end_of_stack(const struct caller *caller, const char *name)
{
    return !caller->module && strcmp(caller->name, name) == 0;
}

/* A node keeps the edge from its largest visible caller however small that is, so that it does not
 * pass for a root. `ids` gives each node's index plus 1. */
static bool add_edges_to(struct graph *graph, uint32_t callee, const skopa_map *ids, double edge_ns)
{
    const struct function *function = graph->nodes.items[callee].function;
    bool is_reached = false;
    size_t hidden = 0;
    for (size_t i = 0; i < function->caller_count; i++) {
        const struct caller *caller = &function->callers[i];
        const char *key[] = {caller->name, caller->module};
        uint32_t id = skopa_map_find(ids, key, sizeof key);
        if (!id && !is_end_of_stack(caller, "[cut]")) {
            bool is_root = is_end_of_stack(caller, "[root]");
            is_reached |= is_root;
            hidden += !is_root;
            continue;
        }
        uint32_t index = id ? id - 1 : GRAPH_CUT;
        if ((double)caller->total_ns < edge_ns && (is_reached || index == callee))
            continue;
        struct graph_edge *edge = SKOPA_ARRAY_PUSH(&graph->edges);
        if (!edge)
            return false;
        *edge = (struct graph_edge){index, callee, caller->total_ns};
        is_reached |= index != callee;
        graph->has_cut |= index == GRAPH_CUT;
    }
    graph->nodes.items[callee].hidden_callers = is_reached ? 0 : hidden;
    return true;
}

bool graph_build(struct graph *graph, const struct calls *calls, struct pruning pruning)
{
    *graph = (struct graph){0};
    skopa_map ids = {0};
    bool good = choose_nodes(graph, calls, pruning);
    for (size_t i = 0; good && i < graph->nodes.count; i++) {
        const struct function *function = graph->nodes.items[i].function;
        const char *key[] = {function->name, function->module};
        good = skopa_map_intern(&ids, key, sizeof key, NULL) != 0;
    }
    for (uint32_t i = 0; good && i < graph->nodes.count; i++)
        good = add_edges_to(graph, i, &ids, pruning.edge_ns);
    skopa_map_free(&ids);
    return good;
}

void graph_free(struct graph *graph)
{
    SKOPA_ARRAY_FREE(&graph->nodes);
    SKOPA_ARRAY_FREE(&graph->edges);
}

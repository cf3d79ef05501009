/* The part of the call graph that is worth drawing. Pruning hides nodes and edges; it never changes
 * the time of those that stay. */
#ifndef CALLGRAPH_GRAPH_H
#define CALLGRAPH_GRAPH_H

#include "calls/calls.h"

/* In place of a caller: those that a cut stack lacks. */
#define GRAPH_CUT UINT32_MAX

struct pruning {
    double node_ns;
    double edge_ns;
    size_t max_nodes;
};

struct graph_node {
    const struct function *function;
    bool is_link; /* it only hands its caller's time on to one callee */
};

struct graph_edge {
    uint32_t caller; /* the index of a node */
    uint32_t callee;
    bool is_indirect; /* hidden functions lie between the two */
    uint64_t total_ns;
};

struct graph {
    SKOPA_ARRAY(struct graph_node) nodes; /* by falling total time */
    SKOPA_ARRAY(struct graph_edge) edges;
    size_t hidden_nodes;
    bool has_cut;
};

/* False when out of memory. Free `graph` even then. It points into `calls`, which is built from
 * `profile`. */
bool graph_build(struct graph *graph, const struct profile *profile, const struct calls *calls,
                 struct pruning pruning);
void graph_free(struct graph *graph);

#endif

/* The part of the call graph that is worth drawing. Pruning hides nodes and edges; it never changes
 * the time of those that stay. */
#ifndef CALLGRAPH_GRAPH_H
#define CALLGRAPH_GRAPH_H

#include "calls.h"

/* In place of a node's index: the callers that a cut stack lacks. */
#define GRAPH_CUT UINT32_MAX

struct pruning {
    double node_ns;
    double edge_ns;
    size_t max_nodes;
};

struct graph_node {
    const struct function *function;
    size_t hidden_callers; /* 0 unless no edge leads here from another node */
};

struct graph_edge {
    uint32_t caller;
    uint32_t callee;
    uint64_t total_ns;
};

struct graph {
    SKOPA_ARRAY(struct graph_node) nodes; /* by falling total time */
    SKOPA_ARRAY(struct graph_edge) edges;
    size_t hidden_nodes;
    bool has_cut;
};

/* False when out of memory. Free `graph` even then. It points into `calls`. */
bool graph_build(struct graph *graph, const struct calls *calls, struct pruning pruning);
void graph_free(struct graph *graph);

#endif

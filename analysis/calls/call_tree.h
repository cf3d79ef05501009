/* Stacks merged by function into one tree, which is what a flame graph draws.
 *
 * A function is a name in a module. The tree keeps its own copy of all text, so that it can take
 * several runs, one after the other. Time is kept apart by series: one thread's CPU or waiting
 * time, or one run's CPU time. What no stack holds has nodes of its own, so that the CPU time adds
 * up to that of calls.h.
 *
 *   struct call_tree tree = call_tree_make();
 *   good = call_tree_add_threads(&tree, &totals, &profile, error) &&
 *          call_tree_fit(&tree, CALL_TREE_NODES, error) &&
 *          call_tree_write(&tree, NULL, sink, error);
 *   call_tree_free(&tree); */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "calls/stack_totals.h"

/* So many nodes fit a page: plain ones, and ones with a struct call_change. */
#define CALL_TREE_NODES 2000000
#define CALL_TREE_CHANGED_NODES 50000
/* The threads that get series of their own, for each activity. The lighter ones share one. */
#define CALL_TREE_THREADS 128

enum call_kind {
    CALL_CODE,
    CALL_REMAINDER, /* [kernel], [unsampled], [unseen] and [no stack] */
    CALL_CUT,       /* [cut], in place of the missing outer part of a stack */
    CALL_PRUNED,    /* [pruned], in place of what call_tree_fit left out */
    CALL_REASON     /* [lock] and the like, as the leaf of a wait */
};

struct call_function {
    enum call_kind kind;
    const char *name;
    const char *module; /* or NULL */
};

/* Ids count from 1. Node 0 is the root, which has no function. */
struct call_node {
    uint32_t parent; /* less than the node's own id */
    uint32_t function;
};

/* The time of one series in one node itself. */
struct call_weight {
    uint32_t node;
    uint32_t series; /* an index */
    struct tally tally;
};

struct call_series {
    enum activity activity;
    uint32_t threads; /* 0 for a whole run, and for the time that is no one thread's */
    int32_t pid;      /* these four describe a single thread */
    int32_t tid;
    const char *name; /* or NULL, as the next */
    const char *process;
    bool has_rank; /* it is a single thread of a job */
    uint32_t rank;
    uint64_t total;
};

/* Others read the members; only the functions below change them. */
struct call_tree {
    skopa_map texts;
    skopa_map functions; /* each value is a struct call_function */
    skopa_map nodes;     /* each key is a struct call_node */
    skopa_map weights;   /* each value is a struct call_weight */
    SKOPA_ARRAY(struct call_series) series;
    double pruned_below; /* a share of the time, or 0 if the tree is whole */
};

struct call_tree call_tree_make(void);
void call_tree_free(struct call_tree *tree);

/* Adds a series for each thread's CPU time and waiting time, and one for each remainder, though for
 * CPU time only if all of it is known. `totals` and `profile` have consumed the same run. */
bool call_tree_add_threads(struct call_tree *tree, const struct stack_totals *totals,
                           const struct profile *profile, skopa_error *error);

/* Adds exactly one series: the run's CPU time. */
bool call_tree_add_run(struct call_tree *tree, const struct profile *profile, skopa_error *error);

/* The highest id of a node. */
static inline uint32_t call_tree_count(const struct call_tree *tree)
{
    return skopa_map_count(&tree->nodes);
}

static inline const struct call_node *call_tree_node(const struct call_tree *tree, uint32_t id)
{
    return skopa_map_key(&tree->nodes, id);
}

static inline const struct call_function *call_tree_function(const struct call_tree *tree,
                                                             uint32_t id)
{
    return skopa_map_value(&tree->functions, id);
}

/* Sets sums[id] to the series' time at and under each node, from 0 to call_tree_count. */
void call_tree_sum(const struct call_tree *tree, uint32_t series, struct tally *sums);

/* Prunes the lightest stacks until the tree has at most so many nodes, and its tables take about
 * 6 MB at most. No time is lost: a pruned stack keeps its heavy outer part, then has [pruned], and
 * then its leaf, if that function is hot. It changes the ids, so call it before using any.
 */
bool call_tree_fit(struct call_tree *tree, uint32_t most_nodes, skopa_error *error);

/* How the time at and under a node differs between two sides. */
struct call_change {
    double base_share;
    double new_share;
    bool is_beyond_noise;
};

/* Writes the tables that web/flame.js draws; call_tree_tables.c describes them. `changes` is NULL,
 * or makes the graph differential and has one for each id from 0 to call_tree_count. */
bool call_tree_write(const struct call_tree *tree, const struct call_change *changes,
                     struct table_sink *sink, skopa_error *error);

/* How many characters a function's number takes in those tables. */
unsigned call_tree_digits(const struct call_tree *tree);

/* For the files that build trees. Each gives 0 or false when out of memory. */
uint32_t call_tree_name(struct call_tree *tree, struct call_function function);
uint32_t call_tree_descend(struct call_tree *tree, uint32_t parent, uint32_t function);
bool call_tree_weigh(struct call_tree *tree, struct call_weight weight);
bool call_tree_add_series(struct call_tree *tree, struct call_series series);

#endif

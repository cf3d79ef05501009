/* Pruning a tree that is too large for a page: the least share that a node needs in order to stay
 * rises until the tree fits. CPU time and waiting time count alike, however much there is of each.
 */
#include "calls/call_tree.h"

#include <math.h>

#define MOST_BYTES 6000000
/* What a page spends on a row of flame_stacks, and on a function besides its text. */
#define ROW_BYTES 22
#define FUNCTION_BYTES 16
#define FIRST_LEAST_SHARE 1e-7
/* A leaf that stays is repeated under each [pruned], so it has to be heavier than a node. */
#define LEAF_FACTOR 64
#define HOT_LEAF_SHARE 0.005

struct pruning {
    const struct call_tree *whole;
    double *node_shares; /* by id: at and under it */
    double *leaf_shares; /* by function: in itself */

    /* Of one attempt. */
    struct call_tree pruned;
    uint32_t *kept; /* by node: the new id of itself, or of the nearest ancestor that stays */
};

static bool fits(const struct call_tree *tree, uint32_t most_nodes)
{
    uint64_t bytes = (uint64_t)call_tree_count(tree) * call_tree_digits(tree) +
                     (uint64_t)skopa_map_count(&tree->weights) * ROW_BYTES +
                     (uint64_t)skopa_map_count(&tree->functions) * FUNCTION_BYTES;
    for (uint32_t id = 1; id <= skopa_map_count(&tree->texts); id++)
        bytes += skopa_map_key_size(&tree->texts, id);
    return call_tree_count(tree) <= most_nodes && bytes <= MOST_BYTES;
}

static void find_shares(const struct pruning *pruning)
{
    const struct call_tree *tree = pruning->whole;
    double totals[ACTIVITIES] = {0};
    for (size_t i = 0; i < tree->series.count; i++)
        totals[tree->series.items[i].activity] += (double)tree->series.items[i].total;
    for (uint32_t id = 1; id <= skopa_map_count(&tree->weights); id++) {
        const struct call_weight *weight = skopa_map_value(&tree->weights, id);
        double total = totals[tree->series.items[weight->series].activity];
        double share = total > 0 ? (double)weight->tally.weight / total : 0;
        pruning->node_shares[weight->node] += share;
        pruning->leaf_shares[call_tree_node(tree, weight->node)->function] += share;
    }
    for (uint32_t id = call_tree_count(tree); id > 0; id--)
        pruning->node_shares[call_tree_node(tree, id)->parent] += pruning->node_shares[id];
}

static uint32_t count_staying(const struct pruning *pruning, double least)
{
    uint32_t count = 0;
    for (uint32_t id = 1; id <= call_tree_count(pruning->whole); id++)
        count += pruning->node_shares[id] >= least;
    return count;
}

static uint32_t descend(struct pruning *pruning, uint32_t parent, struct call_function function)
{
    return call_tree_descend(&pruning->pruned, parent, call_tree_name(&pruning->pruned, function));
}

/* Where the time of a node goes; 0 when out of memory. */
static uint32_t place(struct pruning *pruning, uint32_t id, double least)
{
    if (pruning->node_shares[id] >= least)
        return pruning->kept[id];
    const struct call_node *node = call_tree_node(pruning->whole, id);
    struct call_function leaf = *call_tree_function(pruning->whole, node->function);
    bool keeps_leaf = pruning->leaf_shares[node->function] >=
                      fmax(least, fmin(least * LEAF_FACTOR, HOT_LEAF_SHARE));
    if (keeps_leaf && pruning->node_shares[node->parent] >= least)
        return descend(pruning, pruning->kept[id], leaf);
    uint32_t gap =
        descend(pruning, pruning->kept[id], (struct call_function){CALL_PRUNED, "[pruned]", NULL});
    return gap && keeps_leaf ? descend(pruning, gap, leaf) : gap;
}

/* No later weight can make it fit, so an attempt ends here, before it takes as much memory as the
 * whole tree. Not the last attempt, which is kept whether or not it fits. */
static bool has_too_many_weights(const struct call_tree *tree)
{
    return skopa_map_count(&tree->weights) > MOST_BYTES / ROW_BYTES;
}

static bool prune(struct pruning *pruning, double least)
{
    const struct call_tree *whole = pruning->whole;
    call_tree_free(&pruning->pruned);
    pruning->pruned.pruned_below = fmin(least, 1);
    bool good = true;
    for (size_t i = 0; good && i < whole->series.count; i++)
        good = call_tree_add_series(&pruning->pruned, whole->series.items[i]);
    for (uint32_t id = 1; good && id <= call_tree_count(whole); id++) {
        const struct call_node *node = call_tree_node(whole, id);
        pruning->kept[id] = pruning->kept[node->parent];
        if (pruning->node_shares[id] >= least) {
            pruning->kept[id] =
                descend(pruning, pruning->kept[id], *call_tree_function(whole, node->function));
            good = pruning->kept[id] != 0;
        }
    }
    for (uint32_t id = 1; good && id <= skopa_map_count(&whole->weights); id++) {
        if (least <= ACTIVITIES && has_too_many_weights(&pruning->pruned))
            break;
        struct call_weight weight = *(struct call_weight *)skopa_map_value(&whole->weights, id);
        weight.node = place(pruning, weight.node, least);
        good = call_tree_weigh(&pruning->pruned, weight);
    }
    return good;
}

/* An attempt costs a pass over all the weights, so none is made that would prune no node, or keep
 * too many. Past a share of ACTIVITIES nothing stays. */
static bool prune_to_fit(struct pruning *pruning, uint32_t most_nodes)
{
    bool is_last = false;
    for (int doublings = 0; !is_last; doublings++) {
        double least = ldexp(FIRST_LEAST_SHARE, doublings);
        uint32_t staying = count_staying(pruning, least);
        is_last = least > ACTIVITIES;
        if (!is_last && (staying > most_nodes || staying == call_tree_count(pruning->whole)))
            continue;
        if (!prune(pruning, least))
            return false;
        if (fits(&pruning->pruned, most_nodes))
            break;
    }
    return true;
}

bool call_tree_fit(struct call_tree *tree, uint32_t most_nodes, skopa_error *error)
{
    if (fits(tree, most_nodes))
        return true;
    size_t nodes = (size_t)call_tree_count(tree) + 1;
    struct pruning pruning = {
        .whole = tree,
        .node_shares = calloc(nodes, sizeof(double)),
        .leaf_shares = calloc((size_t)skopa_map_count(&tree->functions) + 1, sizeof(double)),
        .pruned = call_tree_make(),
        .kept = calloc(nodes, sizeof(uint32_t))};
    bool good = pruning.node_shares && pruning.leaf_shares && pruning.kept;
    if (good)
        find_shares(&pruning);
    good = good && prune_to_fit(&pruning, most_nodes);
    call_tree_free(good ? tree : &pruning.pruned);
    if (good)
        *tree = pruning.pruned;
    free(pruning.node_shares);
    free(pruning.leaf_shares);
    free(pruning.kept);
    return good || skopa_fail_memory(error);
}

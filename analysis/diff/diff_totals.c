/* A node's id is greater than its parent's, so one pass down and one up visit the whole tree. */
#include "diff/diff_totals.h"

struct diff_node {
    const struct diff_row
        *row; /* NULL where a caller has the same, so that recursion counts once */
    bool is_steady;
    struct amount sum;
};

static const struct diff_row *row_of(const struct diff_totals *totals, uint32_t node)
{
    return totals->rows[call_tree_node(&totals->diff->tree, node)->function];
}

bool diff_totals_begin(struct diff_totals *totals, const struct diff *diff)
{
    const struct call_tree *tree = &diff->tree;
    *totals = (struct diff_totals){
        diff, diff_rows_of_tree(diff),
        calloc((size_t)call_tree_count(tree) + 1, sizeof(struct diff_node)),
        calloc((diff->rows.count + 1) * diff->runs.count, sizeof(struct amount))};
    if (!totals->rows || !totals->nodes || !totals->amounts)
        return false;
    for (uint32_t id = 1; id <= call_tree_count(tree); id++) {
        uint32_t caller = call_tree_node(tree, id)->parent;
        while (caller && row_of(totals, caller) != row_of(totals, id))
            caller = call_tree_node(tree, caller)->parent;
        totals->nodes[id].row = caller ? NULL : row_of(totals, id);
    }
    return true;
}

void diff_totals_free(struct diff_totals *totals)
{
    free((void *)totals->rows);
    free(totals->nodes);
    free(totals->amounts);
}

static void add(struct amount *sum, struct amount amount)
{
    sum->value += amount.value;
    sum->variance += amount.variance;
}

static struct amount sum_run(struct diff_totals *totals, size_t run)
{
    const struct diff *diff = totals->diff;
    const struct call_tree *tree = &diff->tree;
    struct diff_node *nodes = totals->nodes;
    for (uint32_t id = 0; id <= call_tree_count(tree); id++)
        nodes[id].sum = (struct amount){0};
    for (uint32_t id = 1; id <= skopa_map_count(&tree->weights); id++) {
        const struct call_weight *weight = skopa_map_value(&tree->weights, id);
        if (weight->series == run && nodes[weight->node].is_steady)
            nodes[weight->node].sum = diff_amount_of(diff, run, weight->tally);
    }
    for (uint32_t id = call_tree_count(tree); id > 0; id--) {
        add(&nodes[call_tree_node(tree, id)->parent].sum, nodes[id].sum);
        if (nodes[id].row)
            add(&diff_totals_of(totals, nodes[id].row)[run], nodes[id].sum);
    }
    return nodes[0].sum;
}

void diff_totals_sum(struct diff_totals *totals, struct amount *steady)
{
    const struct diff *diff = totals->diff;
    struct diff_node *nodes = totals->nodes;
    memset(totals->amounts, 0, (diff->rows.count + 1) * diff->runs.count * sizeof(struct amount));
    nodes[0].is_steady = true;
    for (uint32_t id = 1; id <= call_tree_count(&diff->tree); id++)
        nodes[id].is_steady = nodes[call_tree_node(&diff->tree, id)->parent].is_steady &&
                              (!nodes[id].row || nodes[id].row->is_steady);
    for (size_t run = 0; run < diff->runs.count; run++)
        steady[run] = sum_run(totals, run);
}

/* The differential flame graph: the runs' stacks under their matched names, with each node measured
 * against the functions that stayed steady. */
#include "diff/diff.h"

#include <math.h>

struct diff_row **diff_rows_of_tree(const struct diff *diff)
{
    uint32_t count = skopa_map_count(&diff->tree.functions);
    struct diff_row **rows = calloc((size_t)count + 1, sizeof(struct diff_row *));
    skopa_map named = {.value_size = sizeof(struct diff_row *)};
    bool good = rows != NULL;
    for (size_t i = 0; good && i < diff->entries.count; i++) {
        const struct diff_entry *entry = &diff->entries.items[i];
        if (entry->kind != DIFF_FUNCTION)
            continue;
        const char *key[] = {entry->name, entry->scope};
        struct diff_row **row = skopa_map_put(&named, key, sizeof key, NULL);
        good = row != NULL;
        if (good)
            *row = entry->row;
    }
    for (uint32_t id = 1; good && skopa_map_count(&named) > 0 && id <= count; id++) {
        const struct call_function *function = call_tree_function(&diff->tree, id);
        const char *key[] = {diff_find_text(diff, function->name),
                             diff_find_text(diff, function->module)};
        struct diff_row *const *row = skopa_map_get(&named, key, sizeof key);
        rows[id] = row ? *row : NULL;
    }
    skopa_map_free(&named);
    if (!good)
        free((void *)rows);
    return good ? rows : NULL;
}

/* For each function of the runs' tree, sets the id of its matched name in `tree`. */
static bool match_functions(const struct diff *diff, struct call_tree *tree, uint32_t *functions)
{
    struct diff_row **rows = diff_rows_of_tree(diff);
    bool good = rows != NULL;
    for (uint32_t id = 1; good && id <= skopa_map_count(&diff->tree.functions); id++) {
        struct call_function function = *call_tree_function(&diff->tree, id);
        if (rows[id])
            function = (struct call_function){function.kind, rows[id]->name, rows[id]->scope};
        functions[id] = call_tree_name(tree, function);
        good = functions[id] != 0;
    }
    free((void *)rows);
    return good;
}

static bool merge_by_match(const struct diff *diff, struct call_tree *tree)
{
    const struct call_tree *runs = &diff->tree;
    uint32_t *functions = calloc((size_t)skopa_map_count(&runs->functions) + 1, sizeof *functions);
    uint32_t *nodes = calloc((size_t)call_tree_count(runs) + 1, sizeof *nodes);
    bool good = functions && nodes && match_functions(diff, tree, functions);
    for (size_t i = 0; good && i < runs->series.count; i++)
        good = call_tree_add_series(tree, runs->series.items[i]);
    for (uint32_t id = 1; good && id <= call_tree_count(runs); id++) {
        const struct call_node *node = call_tree_node(runs, id);
        nodes[id] = call_tree_descend(tree, nodes[node->parent], functions[node->function]);
        good = nodes[id] != 0;
    }
    for (uint32_t id = 1; good && id <= skopa_map_count(&runs->weights); id++) {
        struct call_weight weight = *(struct call_weight *)skopa_map_value(&runs->weights, id);
        weight.node = nodes[weight.node];
        good = call_tree_weigh(tree, weight);
    }
    free(functions);
    free(nodes);
    return good;
}

/* Each array of amounts is by run. A node has a part of the risk that is its share, so the risk
 * holds for each level of the graph. */
static struct call_change judge_node(const struct diff *diff, const struct noise *noise,
                                     const struct amount *node, const struct amount *root)
{
    double shares[DIFF_SIDES];
    for (int side = 0; side < DIFF_SIDES; side++)
        shares[side] =
            noise_mean(noise, node, side).value / fmax(1, noise_mean(noise, root, side).value);
    struct contrast contrast = noise_compare_ratios(
        noise, node, diff->reference.items, diff->options.risk * (shares[0] + shares[1]) / 2);
    double moved = shares[DIFF_NEW] - shares[DIFF_BASE];
    return (struct call_change){shares[DIFF_BASE], shares[DIFF_NEW],
                                contrast.is_beyond_noise && moved * contrast.score > 0};
}

static bool judge_nodes(const struct diff *diff, const struct call_tree *tree,
                        struct call_change *changes)
{
    size_t count = (size_t)call_tree_count(tree) + 1;
    size_t runs = diff->runs.count;
    struct noise noise = noise_of_callers(diff->noise);
    struct tally *sums = calloc(count, sizeof *sums);
    struct amount *amounts = calloc(count * runs + 1, sizeof *amounts);
    bool good = sums && amounts;
    for (size_t run = 0; good && run < runs; run++) {
        call_tree_sum(tree, (uint32_t)run, sums);
        for (size_t id = 0; id < count; id++)
            amounts[id * runs + run] = diff_amount_of(diff, run, sums[id]);
    }
    for (size_t id = 0; good && id < count; id++)
        changes[id] = judge_node(diff, &noise, &amounts[id * runs], amounts);
    free(sums);
    free(amounts);
    return good;
}

bool diff_write_tree(const struct diff *diff, struct table_sink *sink, skopa_error *error)
{
    for (size_t run = 0; run < diff->runs.count; run++) {
        if (!diff->runs.items[run].has[DIFF_FUNCTION])
            return true;
    }
    struct call_tree tree = call_tree_make();
    bool good = (merge_by_match(diff, &tree) || skopa_fail_memory(error)) &&
                call_tree_fit(&tree, CALL_TREE_CHANGED_NODES, error);
    struct call_change *changes = calloc((size_t)call_tree_count(&tree) + 1, sizeof *changes);
    good = good && ((changes && judge_nodes(diff, &tree, changes)) || skopa_fail_memory(error)) &&
           call_tree_write(&tree, changes, sink, error);
    free(changes);
    call_tree_free(&tree);
    return good;
}

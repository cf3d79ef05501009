/* A call tree as tables, in a few bytes for each node.
 *
 *   flame_functions  function, module, kind. Rows count from 0, as do those of the next.
 *   flame_series     activity, threads, pid, tid, name, process, total_ns, rank
 *   flame_stacks     shared, frames, series, ns, count: a row for each weight, depth first. Its
 *                    stack is the outer `shared` frames of the row before, and then `frames`: the
 *                    functions' numbers in base 64, each with as many digits as the last one needs.
 *   flame_pruning    least_share; a row only if the tree was pruned
 *   flame_changes    base_share, new_share, beyond_noise: of the root, and then of each frame in
 *                    the order of `frames`. Only a differential graph has it. */
#include "calls/call_tree.h"

#define DIGIT_BITS 6
static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* By node id. */
struct link {
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t first_weight;
    uint32_t depth;
};

struct order {
    const struct call_tree *tree;
    struct link *links;
    uint32_t *next_weights; /* by weight id: another of the same node */
};

unsigned call_tree_digits(const struct call_tree *tree)
{
    unsigned digits = 1;
    while (skopa_map_count(&tree->functions) > UINT64_C(1) << (digits * DIGIT_BITS))
        digits++;
    return digits;
}

static void link_nodes(const struct order *order)
{
    const struct call_tree *tree = order->tree;
    for (uint32_t id = call_tree_count(tree); id > 0; id--) {
        struct link *parent = &order->links[call_tree_node(tree, id)->parent];
        order->links[id].next_sibling = parent->first_child;
        parent->first_child = id;
    }
    for (uint32_t id = 1; id <= call_tree_count(tree); id++)
        order->links[id].depth = order->links[call_tree_node(tree, id)->parent].depth + 1;
    for (uint32_t id = skopa_map_count(&tree->weights); id > 0; id--) {
        const struct call_weight *weight = skopa_map_value(&tree->weights, id);
        order->next_weights[id] = order->links[weight->node].first_weight;
        order->links[weight->node].first_weight = id;
    }
}

/* Depth first; 0 after the last. */
static uint32_t next_node(const struct order *order, uint32_t id)
{
    if (order->links[id].first_child)
        return order->links[id].first_child;
    while (id && !order->links[id].next_sibling)
        id = call_tree_node(order->tree, id)->parent;
    return order->links[id].next_sibling;
}

static bool write_functions(const struct call_tree *tree, struct table_sink *sink,
                            skopa_error *error)
{
    static const char *const kinds[] = {[CALL_CODE] = "code",
                                        [CALL_REMAINDER] = "remainder",
                                        [CALL_CUT] = "cut",
                                        [CALL_PRUNED] = "pruned",
                                        [CALL_REASON] = "reason"};
    static const struct column columns[] = {
        {"function", CELL_TEXT, NULL}, {"module", CELL_TEXT, NULL}, {"kind", CELL_TEXT, NULL}};
    static const struct table table = TABLE("flame_functions", columns);
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = 1; good && id <= skopa_map_count(&tree->functions); id++) {
        const struct call_function *function = call_tree_function(tree, id);
        const struct cell cells[] = {cell_text(function->name), cell_text(function->module),
                                     cell_text(kinds[function->kind])};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

static bool write_series(const struct call_tree *tree, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {
        {"activity", CELL_TEXT, NULL},     {"threads", CELL_UNSIGNED, "count"},
        {"pid", CELL_SIGNED, NULL},        {"tid", CELL_SIGNED, NULL},
        {"name", CELL_TEXT, NULL},         {"process", CELL_TEXT, NULL},
        {"total_ns", CELL_UNSIGNED, "ns"}, {"rank", CELL_UNSIGNED, NULL}};
    static const struct table table = TABLE("flame_series", columns);
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && i < tree->series.count; i++) {
        const struct call_series *series = &tree->series.items[i];
        const struct cell cells[] = {
            cell_text(series->activity == ACTIVITY_CPU ? "cpu" : "waiting"),
            cell_unsigned(series->threads),
            cell_if(series->threads == 1, cell_signed(series->pid)),
            cell_if(series->threads == 1, cell_signed(series->tid)),
            cell_text(series->name),
            cell_text(series->process),
            cell_unsigned(series->total),
            cell_if(series->has_rank, cell_unsigned(series->rank))};
        good = sink->row(sink, cells, error);
    }
    return good && sink->end(sink, error);
}

/* `frames` are those that no row has had yet, down to the node's own. */
static bool write_weights(const struct order *order, uint32_t node, skopa_buffer *frames,
                          struct table_sink *sink, skopa_error *error)
{
    const struct link *link = &order->links[node];
    bool good = !frames->failed || skopa_fail_memory(error);
    for (uint32_t id = link->first_weight; good && id; id = order->next_weights[id]) {
        const struct call_weight *weight = skopa_map_value(&order->tree->weights, id);
        const struct cell cells[] = {
            cell_unsigned(link->depth - frames->size / call_tree_digits(order->tree)),
            cell_text(skopa_buffer_text(frames)), cell_unsigned(weight->series),
            cell_unsigned(weight->tally.weight), cell_unsigned(weight->tally.count)};
        good = sink->row(sink, cells, error);
        frames->size = 0;
    }
    return good;
}

static bool write_stacks(const struct order *order, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"shared", CELL_UNSIGNED, NULL},
                                            {"frames", CELL_TEXT, PACKED_UNIT},
                                            {"series", CELL_UNSIGNED, NULL},
                                            {"ns", CELL_UNSIGNED, "ns"},
                                            {"count", CELL_UNSIGNED, "count"}};
    static const struct table table = TABLE("flame_stacks", columns);
    unsigned digits = call_tree_digits(order->tree);
    skopa_buffer frames = {0};
    bool good = sink->begin(sink, &table, error);
    for (uint32_t id = next_node(order, 0); good && id; id = next_node(order, id)) {
        uint64_t number = call_tree_node(order->tree, id)->function - 1;
        for (unsigned digit = digits; digit-- > 0;)
            skopa_buffer_add_char(&frames,
                                  DIGITS[(number >> (digit * DIGIT_BITS)) % (1U << DIGIT_BITS)]);
        good = write_weights(order, id, &frames, sink, error);
    }
    skopa_buffer_free(&frames);
    return good && sink->end(sink, error);
}

static bool write_pruning(const struct call_tree *tree, struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"least_share", CELL_REAL, "share"}};
    static const struct table table = TABLE("flame_pruning", columns);
    const struct cell cell = cell_real(tree->pruned_below);
    return sink->begin(sink, &table, error) &&
           (tree->pruned_below <= 0 || sink->row(sink, &cell, error)) && sink->end(sink, error);
}

static bool write_changes(const struct order *order, const struct call_change *changes,
                          struct table_sink *sink, skopa_error *error)
{
    static const struct column columns[] = {{"base_share", CELL_REAL, "share"},
                                            {"new_share", CELL_REAL, "share"},
                                            {"beyond_noise", CELL_UNSIGNED, NULL}};
    static const struct table table = TABLE("flame_changes", columns);
    bool good = sink->begin(sink, &table, error);
    uint32_t id = 0;
    do {
        const struct cell cells[] = {cell_real(changes[id].base_share),
                                     cell_real(changes[id].new_share),
                                     cell_unsigned(changes[id].is_beyond_noise)};
        good = good && sink->row(sink, cells, error);
        id = next_node(order, id);
    } while (good && id);
    return good && sink->end(sink, error);
}

bool call_tree_write(const struct call_tree *tree, const struct call_change *changes,
                     struct table_sink *sink, skopa_error *error)
{
    struct order order = {tree, calloc((size_t)call_tree_count(tree) + 1, sizeof(struct link)),
                          calloc((size_t)skopa_map_count(&tree->weights) + 1, sizeof(uint32_t))};
    bool good = order.links && order.next_weights;
    if (good)
        link_nodes(&order);
    else
        (void)skopa_fail_memory(error);
    good = good && write_functions(tree, sink, error) && write_series(tree, sink, error) &&
           write_stacks(&order, sink, error) && write_pruning(tree, sink, error) &&
           (!changes || write_changes(&order, changes, sink, error));
    free(order.links);
    free(order.next_weights);
    return good;
}

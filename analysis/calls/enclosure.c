/* Each function's weight, and how deep it lies on average. */
#include "calls/enclosure.h"

#include "table/number.h"

struct candidate {
    uint64_t weight;
    double weighted_depth;
    uint32_t last_stack; /* so that recursion counts once */
};

static bool add_stack(const skopa_catalog *catalog, skopa_map *candidates, skopa_stack_id id,
                      uint64_t weight)
{
    for (const skopa_stack *stack = catalog->stack(catalog, id); stack;
         stack = catalog->stack(catalog, stack->caller)) {
        skopa_string_id function = catalog->frame(catalog, stack->frame)->function;
        struct candidate *candidate = skopa_map_put(candidates, &function, sizeof function, NULL);
        if (!candidate)
            return false;
        if (candidate->last_stack != id)
            *candidate =
                (struct candidate){number_sum(candidate->weight, weight),
                                   candidate->weighted_depth + (double)weight * stack->depth, id};
    }
    return true;
}

/* A function with no symbol is called MODULE+0xSTART. */
static const char *choose(const skopa_catalog *catalog, const skopa_map *candidates, uint64_t total)
{
    const char *chosen = NULL;
    double deepest = 0;
    for (uint32_t id = 1; id <= skopa_map_count(candidates); id++) {
        const struct candidate *candidate = skopa_map_value(candidates, id);
        const skopa_string_id *function = skopa_map_key(candidates, id);
        const char *name = catalog->string(catalog, *function);
        if (candidate->weight <= total / 2 || strstr(name, "+0x"))
            continue;
        double depth = candidate->weighted_depth / (double)candidate->weight;
        if (depth > deepest) {
            deepest = depth;
            chosen = name;
        }
    }
    return chosen;
}

bool enclosure_find(const skopa_catalog *catalog, const skopa_map *weights, const char **name)
{
    skopa_map candidates = {.value_size = sizeof(struct candidate)};
    uint64_t total = 0;
    bool good = true;
    for (uint32_t id = 1; good && id <= skopa_map_count(weights); id++) {
        const skopa_stack_id *stack = skopa_map_key(weights, id);
        const uint64_t *weight = skopa_map_value(weights, id);
        total = number_sum(total, *weight);
        good = add_stack(catalog, &candidates, *stack, *weight);
    }
    *name = choose(catalog, &candidates, total);
    skopa_map_free(&candidates);
    return good;
}

/* Merging a capture's stacks into the tree. Each stack of the catalog is visited once, so the work
 * does not grow with their depth. */
#include "calls/call_tree.h"

#include "compare.h"
#include "table/number.h"

struct call_tree call_tree_make(void)
{
    return (struct call_tree){.functions.value_size = sizeof(struct call_function),
                              .weights.value_size = sizeof(struct call_weight)};
}

void call_tree_free(struct call_tree *tree)
{
    skopa_map_free(&tree->texts);
    skopa_map_free(&tree->functions);
    skopa_map_free(&tree->nodes);
    skopa_map_free(&tree->weights);
    SKOPA_ARRAY_FREE(&tree->series);
}

/* Replaces text, unless NULL, by the tree's one copy of it. */
static bool keep_text(struct call_tree *tree, const char **text)
{
    if (!*text)
        return true;
    uint32_t id = skopa_map_intern(&tree->texts, *text, strlen(*text), NULL);
    if (id)
        *text = skopa_map_key(&tree->texts, id);
    return id != 0;
}

uint32_t call_tree_name(struct call_tree *tree, struct call_function function)
{
    if (!keep_text(tree, &function.name) || !keep_text(tree, &function.module))
        return 0;
    const uintptr_t key[] = {function.kind, (uintptr_t)function.name, (uintptr_t)function.module};
    uint32_t id = skopa_map_intern(&tree->functions, key, sizeof key, NULL);
    if (id)
        *(struct call_function *)skopa_map_value(&tree->functions, id) = function;
    return id;
}

uint32_t call_tree_descend(struct call_tree *tree, uint32_t parent, uint32_t function)
{
    struct call_node node = {parent, function};
    return function ? skopa_map_intern(&tree->nodes, &node, sizeof node, NULL) : 0;
}

static struct tally add_tallies(struct tally one, struct tally other)
{
    return (struct tally){number_sum(one.weight, other.weight), one.count + other.count};
}

bool call_tree_weigh(struct call_tree *tree, struct call_weight weight)
{
    const uint32_t key[] = {weight.node, weight.series};
    struct call_weight *sum =
        weight.node ? skopa_map_put(&tree->weights, key, sizeof key, NULL) : NULL;
    if (!sum)
        return false;
    *sum = (struct call_weight){weight.node, weight.series, add_tallies(sum->tally, weight.tally)};
    struct call_series *series = &tree->series.items[weight.series];
    series->total = number_sum(series->total, weight.tally.weight);
    return true;
}

bool call_tree_add_series(struct call_tree *tree, struct call_series series)
{
    struct call_series *added = keep_text(tree, &series.name) && keep_text(tree, &series.process)
                                    ? SKOPA_ARRAY_PUSH(&tree->series)
                                    : NULL;
    series.total = 0;
    if (added)
        *added = series;
    return added != NULL;
}

void call_tree_sum(const struct call_tree *tree, uint32_t series, struct tally *sums)
{
    memset(sums, 0, ((size_t)call_tree_count(tree) + 1) * sizeof *sums);
    for (uint32_t id = 1; id <= skopa_map_count(&tree->weights); id++) {
        const struct call_weight *weight = skopa_map_value(&tree->weights, id);
        if (weight->series == series)
            sums[weight->node] = weight->tally;
    }
    for (uint32_t id = call_tree_count(tree); id > 0; id--) {
        uint32_t parent = call_tree_node(tree, id)->parent;
        sums[parent] = add_tallies(sums[parent], sums[id]);
    }
}

/* One run on its way into the tree. The arrays hold 0 for what is not there yet. */
struct merge {
    struct call_tree *tree;
    const skopa_catalog *catalog;
    SKOPA_ARRAY(uint32_t) nodes;     /* by stack id */
    SKOPA_ARRAY(uint32_t) functions; /* by frame id */
    SKOPA_ARRAY(skopa_stack_id) path;
};

static void merge_free(struct merge *merge)
{
    SKOPA_ARRAY_FREE(&merge->nodes);
    SKOPA_ARRAY_FREE(&merge->functions);
    SKOPA_ARRAY_FREE(&merge->path);
}

static uint32_t mark(struct call_tree *tree, uint32_t parent, enum call_kind kind, const char *name)
{
    return call_tree_descend(tree, parent,
                             call_tree_name(tree, (struct call_function){kind, name, NULL}));
}

static uint32_t find_function(struct merge *merge, uint32_t frame_id)
{
    const skopa_catalog *catalog = merge->catalog;
    uint32_t *function = SKOPA_ARRAY_REACH(&merge->functions, frame_id);
    if (function && !*function) {
        const skopa_frame *frame = catalog->frame(catalog, frame_id);
        *function = call_tree_name(merge->tree,
                                   (struct call_function){CALL_CODE,
                                                          catalog->string(catalog, frame->function),
                                                          catalog->string(catalog, frame->module)});
    }
    return function ? *function : 0;
}

static uint32_t find_node(struct merge *merge, skopa_stack_id id)
{
    const skopa_catalog *catalog = merge->catalog;
    const skopa_stack *leaf = catalog->stack(catalog, id);
    if (!leaf)
        return mark(merge->tree, 0, CALL_REMAINDER, "[no stack]");
    if (id >= merge->nodes.count && !SKOPA_ARRAY_RESIZE(&merge->nodes, (size_t)id + 1))
        return 0;
    for (; id && !merge->nodes.items[id]; id = catalog->stack(catalog, id)->caller) {
        skopa_stack_id *step = SKOPA_ARRAY_PUSH(&merge->path);
        if (!step)
            return 0;
        *step = id;
    }
    uint32_t node = merge->nodes.items[id];
    if (!id && leaf->status == SKOPA_STACK_CUT) {
        node = mark(merge->tree, 0, CALL_CUT, "[cut]");
        if (!node)
            return 0;
    }
    while (merge->path.count > 0) {
        id = merge->path.items[--merge->path.count];
        node = call_tree_descend(merge->tree, node,
                                 find_function(merge, catalog->stack(catalog, id)->frame));
        if (!node)
            return 0;
        merge->nodes.items[id] = node;
    }
    return node;
}

static uint32_t last_series(const struct call_tree *tree)
{
    return (uint32_t)tree->series.count - 1;
}

static bool add_remainder(struct call_tree *tree, const char *name, uint64_t ns)
{
    return ns == 0 ||
           call_tree_weigh(tree, (struct call_weight){mark(tree, 0, CALL_REMAINDER, name),
                                                      last_series(tree),
                                                      {ns, 0}});
}

static bool add_cpu_remainders(struct call_tree *tree, const struct profile *profile)
{
    struct cpu_time time = profile_cpu_time(profile);
    return call_tree_add_series(tree, (struct call_series){.activity = ACTIVITY_CPU}) &&
           add_remainder(tree, "[kernel]", time.kernel) &&
           add_remainder(tree, "[unsampled]", time.unsampled);
}

static bool add_unseen_waits(struct call_tree *tree, const struct profile *profile, uint64_t seen)
{
    uint64_t waiting = 0;
    for (size_t id = 1; id < profile->threads.threads.count; id++)
        waiting = number_sum(waiting, profile->threads.threads.items[id].spent[SPENT_WAITING]);
    return call_tree_add_series(tree, (struct call_series){.activity = ACTIVITY_WAITING}) &&
           add_remainder(tree, "[unseen]", waiting > seen ? waiting - seen : 0);
}

bool call_tree_add_run(struct call_tree *tree, const struct profile *profile, skopa_error *error)
{
    struct merge merge = {.tree = tree, .catalog = profile->catalog};
    bool good = add_cpu_remainders(tree, profile);
    for (skopa_stack_id id = 0; good && id < profile->stacks.count; id++) {
        struct tally tally = profile->stacks.items[id];
        good = tally.count == 0 ||
               call_tree_weigh(
                   tree, (struct call_weight){find_node(&merge, id), last_series(tree), tally});
    }
    merge_free(&merge);
    return good || skopa_fail_memory(error);
}

struct thread_share {
    skopa_track_id track;
    uint64_t ns;
};

static int compare_shares(const void *first, const void *second)
{
    const struct thread_share *one = first;
    const struct thread_share *other = second;
    int order = compare_falling(one->ns, other->ns);
    return order ? order : compare_falling(other->track, one->track);
}

static struct call_series describe_thread(const skopa_catalog *catalog, skopa_track_id id,
                                          enum activity activity)
{
    struct call_series series = {.activity = activity, .threads = 1};
    const skopa_track *thread = catalog->track(catalog, id);
    if (!thread)
        return series;
    series.pid = thread->pid;
    series.tid = thread->tid;
    series.has_rank = thread->rank != 0;
    series.rank = thread->rank ? catalog->rank(catalog, thread->rank)->number : 0;
    series.name = catalog->string(catalog, thread->name);
    const skopa_track *process = catalog->track(catalog, thread->parent);
    series.process = process ? catalog->string(catalog, process->name) : NULL;
    return series;
}

/* Adds the threads' series, the heaviest first, and sets `series` for each of so many tracks. */
static bool add_thread_series(struct call_tree *tree, const struct stack_totals *totals,
                              enum activity activity, uint32_t *series, size_t tracks)
{
    struct thread_share *shares = calloc(tracks, sizeof *shares);
    if (!shares)
        return false;
    for (size_t i = 0; i < stack_totals_count(totals); i++) {
        const struct stack_total *total = stack_totals_get(totals, i);
        struct thread_share *share = &shares[total->track];
        if (total->activity == activity)
            *share =
                (struct thread_share){total->track, number_sum(share->ns, total->tally.weight)};
    }
    qsort(shares, tracks, sizeof *shares, compare_shares);
    bool good = true;
    for (size_t i = 0; good && i < tracks && shares[i].ns > 0; i++) {
        if (i <= CALL_TREE_THREADS)
            good = call_tree_add_series(
                tree, describe_thread(totals->catalog, shares[i].track, activity));
        else
            tree->series.items[last_series(tree)] = (struct call_series){
                .activity = activity, .threads = (uint32_t)(i + 1 - CALL_TREE_THREADS)};
        series[shares[i].track] = last_series(tree);
    }
    free(shares);
    return good;
}

static bool add_total(struct merge *merge, const struct stack_total *total, uint32_t series)
{
    uint32_t node = find_node(merge, total->stack);
    const char *reason = merge->catalog->string(merge->catalog, total->reason);
    if (node && reason && *reason) {
        skopa_buffer name = {0};
        skopa_buffer_printf(&name, "[%s]", reason);
        node = name.failed ? 0 : mark(merge->tree, node, CALL_REASON, skopa_buffer_text(&name));
        skopa_buffer_free(&name);
    }
    return call_tree_weigh(merge->tree, (struct call_weight){node, series, total->tally});
}

static bool add_activity(struct merge *merge, const struct stack_totals *totals,
                         enum activity activity)
{
    size_t tracks = (size_t)merge->catalog->count(merge->catalog, SKOPA_CATALOG_TRACKS) + 1;
    uint32_t *series = calloc(tracks, sizeof *series);
    bool good = series && add_thread_series(merge->tree, totals, activity, series, tracks);
    for (size_t i = 0; good && i < stack_totals_count(totals); i++) {
        const struct stack_total *total = stack_totals_get(totals, i);
        if (total->activity == activity && total->tally.weight > 0)
            good = add_total(merge, total, series[total->track]);
    }
    free(series);
    return good;
}

bool call_tree_add_threads(struct call_tree *tree, const struct stack_totals *totals,
                           const struct profile *profile, skopa_error *error)
{
    struct merge merge = {.tree = tree, .catalog = totals->catalog};
    bool good = add_activity(&merge, totals, ACTIVITY_CPU) &&
                (!profile_cpu_time(profile).is_known || add_cpu_remainders(tree, profile)) &&
                add_activity(&merge, totals, ACTIVITY_WAITING) &&
                add_unseen_waits(tree, profile, totals->sums[ACTIVITY_WAITING].weight);
    merge_free(&merge);
    return good || skopa_fail_memory(error);
}

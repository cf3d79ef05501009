/* First the bundles, the sets of events that want to be together. Then each goes, largest first,
 * into the group that it adds least to. */
#include "common/counting/packer.h"

#include <skopa/util/formula.h>

#define NO_EVENT UINT16_MAX

struct bundle {
    struct members members;
    bool is_by_function;
    size_t number; /* keeps the sort stable */
};

struct packer {
    const struct order *order;
    const struct packer_pmu *pmu;
    SKOPA_ARRAY(struct bundle) bundles;
    bool failed;
};

/* One formula. A mask has a bit for each of its names. */
struct reading {
    skopa_formula formula;
    uint16_t events[SKOPA_FORMULA_MAX_NAMES]; /* NO_EVENT for what is counted elsewhere */
    bool is_by_function;
};

static bool add_member(struct members *members, uint16_t event)
{
    for (size_t i = 0; i < members->count; i++) {
        if (members->events[i] == event)
            return true;
    }
    if (members->count == SKOPA_MAX_GROUP)
        return false;
    members->events[members->count++] = event;
    return true;
}

static bool fits(const struct packer_pmu *pmu, const struct members *members)
{
    return members->count <= 2 ||
           (members->count <= pmu->capacity && pmu->runs(pmu->context, members));
}

static void add_bundle(struct packer *packer, struct members members, bool is_by_function)
{
    struct bundle *bundle = SKOPA_ARRAY_PUSH(&packer->bundles);
    if (bundle)
        *bundle = (struct bundle){members, is_by_function, packer->bundles.count};
    packer->failed |= !bundle;
}

static bool try_bundle(struct packer *packer, const struct reading *reading, uint32_t mask)
{
    struct members members = {1, {0}};
    for (size_t name = 0; name < reading->formula.name_count; name++) {
        uint16_t event = reading->events[name];
        if ((mask >> name & 1) && event != NO_EVENT && !add_member(&members, event))
            return false;
    }
    if (!fits(packer->pmu, &members))
        return false;
    add_bundle(packer, members, reading->is_by_function);
    return true;
}

/* A ratio inside one that fits gets a bundle too, which then adds nothing to their group. */
static void bundle_ratios(struct packer *packer, const struct reading *reading)
{
    const skopa_formula *formula = &reading->formula;
    uint32_t masks[SKOPA_FORMULA_MAX_STEPS] = {0}; /* the names beneath each step */
    size_t stack[SKOPA_FORMULA_MAX_STEPS] = {0};
    size_t depth = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const skopa_formula_step *step = &formula->steps[i];
        if (step->operation == 'v') {
            masks[i] = UINT32_C(1) << step->name;
        } else if (step->operation != 'n' && depth >= 2) {
            depth -= 2;
            masks[i] = masks[stack[depth]] | masks[stack[depth + 1]];
        }
        stack[depth++] = i;
    }
    uint32_t placed = 0;
    for (size_t i = formula->step_count; i-- > 0;) {
        if (formula->steps[i].operation == '/' && try_bundle(packer, reading, masks[i]))
            placed |= masks[i];
    }
    for (size_t name = 0; name < formula->name_count; name++) {
        if (!(placed >> name & 1))
            (void)try_bundle(packer, reading, UINT32_C(1) << name);
    }
}

static uint16_t find_event(const struct order *order, skopa_formula_name name)
{
    for (size_t i = 0; i < order->event_count; i++) {
        if (skopa_formula_name_is(name, order->events[i].name, strlen(order->events[i].name)))
            return (uint16_t)i;
    }
    return NO_EVENT;
}

static void bundle_metric(struct packer *packer, const struct order_metric *metric)
{
    struct reading reading = {.is_by_function = metric->is_by_function};
    skopa_error ignored;
    if (metric->reason || !metric->formula ||
        !skopa_formula_parse(metric->formula, &reading.formula, &ignored))
        return;
    for (size_t name = 0; name < reading.formula.name_count; name++) {
        uint16_t event = reading.events[name] =
            find_event(packer->order, reading.formula.names[name]);
        if (event != NO_EVENT && !packer->pmu->is_usable[event])
            return;
    }
    if (!try_bundle(packer, &reading, UINT32_MAX))
        bundle_ratios(packer, &reading);
}

static int compare_bundles(const void *one, const void *other)
{
    const struct bundle *left = one, *right = other;
    if (left->is_by_function != right->is_by_function)
        return left->is_by_function ? -1 : 1;
    if (left->members.count != right->members.count)
        return left->members.count > right->members.count ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

static bool join(const struct members *group, const struct members *bundle, struct members *joined)
{
    *joined = *group;
    bool has_room = true;
    for (size_t i = 0; has_room && i < bundle->count; i++)
        has_room = add_member(joined, bundle->events[i]);
    return has_room;
}

static bool place(const struct packer_pmu *pmu, const struct members *bundle,
                  struct packing *packing)
{
    for (size_t growth = 0; growth < bundle->count; growth++) {
        for (size_t i = 0; i < packing->groups.count; i++) {
            struct members *group = &packing->groups.items[i];
            struct members joined;
            if (join(group, bundle, &joined) && joined.count == group->count + growth &&
                (growth == 0 || fits(pmu, &joined))) {
                *group = joined;
                return true;
            }
        }
    }
    struct members *group = SKOPA_ARRAY_PUSH(&packing->groups);
    if (group)
        *group = *bundle;
    return group != NULL;
}

bool packer_pack(const struct order *order, const struct packer_pmu *pmu, struct packing *packing)
{
    *packing = (struct packing){0};
    struct packer packer = {.order = order, .pmu = pmu};
    for (size_t i = 0; i < order->metric_count; i++)
        bundle_metric(&packer, &order->metrics[i]);
    for (size_t i = 0; i < order->event_count; i++) {
        if (pmu->is_usable[i])
            add_bundle(&packer, (struct members){i ? 2 : 1, {0, (uint16_t)i}}, false);
    }
    SKOPA_ARRAY_SORT(&packer.bundles, compare_bundles);
    for (size_t i = 0; !packer.failed && i < packer.bundles.count; i++) {
        const struct bundle *bundle = &packer.bundles.items[i];
        packer.failed = !place(pmu, &bundle->members, packing);
        if (bundle->is_by_function)
            packing->by_function_count = packing->groups.count;
    }
    SKOPA_ARRAY_FREE(&packer.bundles);
    return !packer.failed;
}

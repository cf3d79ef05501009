/* Ranking the places where threads slept or spun. What no wait accounts for has a row too. */
#include "threads/thread_report.h"

#include "compare.h"
#include "table/abridge.h"
#include "table/number.h"

#define NAME_WIDTH 60
#define UNSEEN "[too short to be looked at, or closed to skopa]"

/* The samples of one call into a runtime, wherever in it they fell. */
struct spin {
    uint64_t weight;
    skopa_stack_id heaviest;
};

static bool add_row(struct thread_report *report, struct wait_row row)
{
    if (row.ns == 0)
        return true;
    struct wait_row *added = SKOPA_ARRAY_PUSH(&report->waits);
    if (added)
        *added = row;
    report->waited = number_sum(report->waited, row.ns);
    return added != NULL;
}

static bool add_sleeps(struct thread_report *report)
{
    const struct thread_times *times = &report->profile->threads;
    const skopa_catalog *catalog = times->catalog;
    bool is_any_estimated = false;
    bool good = true;
    for (uint32_t id = 1; good && id <= skopa_map_count(&times->waits); id++) {
        const struct wait_key *key = skopa_map_key(&times->waits, id);
        const struct wait_total *total = skopa_map_value(&times->waits, id);
        is_any_estimated |= total->is_estimated;
        good = add_row(report, (struct wait_row){WAIT_ASLEEP, catalog->string(catalog, key->reason),
                                                 catalog->string(catalog, key->call), key->stack,
                                                 *runtimes_role(&times->runtimes, key->stack),
                                                 total->weight, total->is_estimated});
    }
    uint64_t waiting = report->spent[SPENT_WAITING];
    return good &&
           add_row(report, (struct wait_row){
                               .kind = WAIT_UNSEEN,
                               .reason = "unseen",
                               .is_estimated = is_any_estimated,
                               .ns = waiting > report->waited ? waiting - report->waited : 0});
}

static bool group_spins(const struct profile *profile, skopa_map *spins, uint64_t *total)
{
    const skopa_catalog *catalog = profile->catalog;
    const struct tally *samples = profile->stacks.items;
    for (skopa_stack_id id = 1; id < profile->stacks.count; id++) {
        const struct stack_role *role =
            samples[id].weight ? runtimes_role(&profile->threads.runtimes, id) : NULL;
        if (!role || role->runtime == RUNTIME_NONE)
            continue;
        const skopa_stack *entry = catalog->stack(catalog, role->entry);
        const uint32_t key[] = {entry->caller, catalog->frame(catalog, entry->frame)->function};
        struct spin *spin = skopa_map_put(spins, key, sizeof key, NULL);
        if (!spin)
            return false;
        spin->weight = number_sum(spin->weight, samples[id].weight);
        if (!spin->heaviest || samples[id].weight > samples[spin->heaviest].weight)
            spin->heaviest = id;
        *total = number_sum(*total, samples[id].weight);
    }
    return true;
}

static bool add_spins(struct thread_report *report)
{
    const struct runtimes *runtimes = &report->profile->threads.runtimes;
    skopa_map spins = {.value_size = sizeof(struct spin)};
    uint64_t total = 0;
    bool good = group_spins(report->profile, &spins, &total);
    for (uint32_t id = 1; good && id <= skopa_map_count(&spins); id++) {
        const struct spin *spin = skopa_map_value(&spins, id);
        const struct stack_role *role = runtimes_role(runtimes, spin->heaviest);
        uint64_t ns = number_scale(report->spent[SPENT_SPINNING], spin->weight, total);
        good = add_row(report, (struct wait_row){WAIT_SPINNING, "spin",
                                                 runtimes_function(runtimes, role->entry),
                                                 spin->heaviest, *role, ns, true});
    }
    skopa_map_free(&spins);
    return good;
}

static int compare_waits(const void *first, const void *second)
{
    const struct wait_row *one = first;
    const struct wait_row *other = second;
    int order = compare_falling(one->ns, other->ns);
    return order ? order : compare_falling(other->stack, one->stack);
}

bool waits_rank(struct thread_report *report)
{
    bool good = report->threads.count == 0 || (add_sleeps(report) && add_spins(report));
    SKOPA_ARRAY_SORT(&report->waits, compare_waits);
    return good;
}

/* The runtime whose name stands for a frame: one of its own that has no symbol, or lies around the
 * program's code. */
static const char *stand_in(const struct runtimes *runtimes, skopa_stack_id stack, bool is_first)
{
    return is_first && !strstr(runtimes_function(runtimes, stack), "+0x")
               ? NULL
               : runtime_name(runtimes_owner(runtimes, stack));
}

void wait_row_add_place(skopa_buffer *text, const struct runtimes *runtimes,
                        const struct wait_row *row, size_t most, size_t room)
{
    if (row->kind == WAIT_UNSEEN || !row->stack) {
        skopa_buffer_add_text(text, row->kind == WAIT_UNSEEN ? UNSEEN : "[no stack]");
        return;
    }
    const skopa_catalog *catalog = runtimes->catalog;
    skopa_stack_id id = row->role.place ? row->role.call : row->role.entry;
    const char *last_runtime = NULL;
    id = id ? id : row->stack;
    for (size_t count = 0; id; id = catalog->stack(catalog, id)->caller) {
        const char *function = runtimes_function(runtimes, id);
        const char *runtime = stand_in(runtimes, id, count == 0);
        if (!runtime || runtime != last_runtime) {
            skopa_buffer_add_text(text, count > 0 ? " <- " : "");
            size_t start = text->size;
            if (runtime)
                skopa_buffer_printf(text, "[%s]", runtime);
            else
                abridge_name(text, function, NAME_WIDTH);
            if (count++ == most || (count > 1 && text->size + strlen(" <- ...") > room)) {
                text->size = start;
                skopa_buffer_add_text(text, "...");
                return;
            }
        }
        last_runtime = runtime;
        if (id == row->role.start || strcmp(function, "main") == 0)
            return;
    }
    if (catalog->stack(catalog, row->stack)->status == SKOPA_STACK_CUT)
        skopa_buffer_add_text(text, " <- [cut]");
}

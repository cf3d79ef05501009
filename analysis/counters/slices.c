/* Totals are found in two steps. The cycles, which every group counts, are scaled up by task time;
 * any other event is then scaled up by the cycles. */
#include "counters/slices.h"

#include "table/number.h"

#include <math.h>

struct group_sums {
    uint64_t enabled;
    uint64_t duration;
    uint64_t longest;
    uint64_t start; /* of its first slice */
    uint64_t end;
    uint64_t first_round;
    uint64_t last_round;
    uint16_t lacking; /* a bit for each position that a slice had no count for */
    bool is_split;
    struct series running;
    struct series counts[SKOPA_MAX_GROUP];
};

/* All the groups of a core. */
struct core_sums {
    uint64_t enabled;
    uint64_t duration;
    uint64_t longest;
    uint64_t start;
    uint64_t end;
    uint64_t first_round;
    uint64_t last_round;
    uint64_t round_ns;
    size_t group_count;
    bool is_split;
    const char *cycles; /* what every group begins with, or NULL */
};

/* The groups that hold a company. */
struct sample {
    struct series running;
    struct series cycles;
    struct series counts;
};

struct slices slices_make(const skopa_catalog *catalog)
{
    return (struct slices){facts_window(catalog), {.value_size = sizeof(struct group_sums)}};
}

void slices_free(struct slices *slices)
{
    skopa_map_free(&slices->groups);
}

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t most(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

bool slices_add(struct slices *slices, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const skopa_value *counts = &values[SKOPA_SLICE_COUNTS];
    const struct span span = {&slices->window, record->time, values[SKOPA_SLICE_DURATION].u,
                              values[SKOPA_SLICE_UNSELECTED].u};
    uint64_t id = values[SKOPA_SLICE_GROUP].u;
    uint64_t round = values[SKOPA_SLICE_ROUND].u;
    if (id >= MOST_COUNTER_GROUPS)
        return true;
    bool added;
    struct group_sums *sums = skopa_map_put(&slices->groups, &id, sizeof id, &added);
    if (!sums)
        return false;
    if (added)
        sums->start = sums->first_round = UINT64_MAX;
    sums->enabled = number_sum(sums->enabled, span_part(&span, values[SKOPA_SLICE_ENABLED].u));
    sums->duration = number_sum(sums->duration, span_part(&span, span.duration));
    sums->longest = most(sums->longest, span.duration);
    sums->start = least(sums->start, most(span.time, slices->window.from));
    sums->end = most(sums->end, least(number_sum(span.time, span.duration), slices->window.to));
    sums->first_round = least(sums->first_round, round);
    sums->last_round = most(sums->last_round, round);
    sums->is_split |= span_is_split(&span);
    if (counts[0].u == SKOPA_MISSING_UNSIGNED || values[SKOPA_SLICE_RUNNING].u == 0)
        return true;
    series_add(&sums->running, round, &span, values[SKOPA_SLICE_RUNNING].u);
    for (unsigned i = 0; i < SKOPA_MAX_GROUP; i++) {
        if (counts[i].u == SKOPA_MISSING_UNSIGNED)
            sums->lacking |= (uint16_t)(1U << i);
        else
            series_add(&sums->counts[i], round, &span, counts[i].u);
    }
    return true;
}

/* The next of the core's groups from `*index` on, or NULL. */
static const struct group_definition *next_group(const struct core_slices *core, size_t *index)
{
    while (*index < definitions_group_count(core->definitions)) {
        const struct group_definition *group = definitions_group(core->definitions, (*index)++);
        if (is_same_text(group->core, core->core))
            return group;
    }
    return NULL;
}

static const struct group_sums *find_sums(const struct core_slices *core,
                                          const struct group_definition *group)
{
    return skopa_map_get(&core->slices->groups, &group->id, sizeof group->id);
}

static struct core_sums add_up(const struct core_slices *core)
{
    struct core_sums all = {.start = UINT64_MAX, .first_round = UINT64_MAX};
    const struct group_definition *group;
    for (size_t i = 0; (group = next_group(core, &i));) {
        const struct group_sums *sums = find_sums(core, group);
        bool is_alike = all.group_count++ == 0 || is_same_text(all.cycles, group->names[0]);
        all.cycles = is_alike ? group->names[0] : NULL;
        all.round_ns = most(all.round_ns, group->round_ns);
        if (!sums)
            continue;
        all.enabled = number_sum(all.enabled, sums->enabled);
        all.duration = number_sum(all.duration, sums->duration);
        all.longest = most(all.longest, sums->longest);
        all.start = least(all.start, sums->start);
        all.end = most(all.end, sums->end);
        all.first_round = least(all.first_round, sums->first_round);
        all.last_round = most(all.last_round, sums->last_round);
        all.is_split |= sums->is_split;
    }
    return all;
}

const char *slices_cycles(const struct core_slices *core)
{
    return add_up(core).cycles;
}

bool slices_are_elsewhere(const struct core_slices *core)
{
    const struct core_sums all = add_up(core);
    return all.group_count > 0 && all.enabled == 0 && skopa_map_count(&core->slices->groups) > 0;
}

bool slices_declare(const struct core_slices *core, skopa_formula_name name)
{
    const struct group_definition *group;
    for (size_t i = 0; (group = next_group(core, &i));) {
        if (group_position(group, name) >= 0)
            return true;
    }
    return false;
}

/* The group's sums, if it ran and holds them all. */
static const struct group_sums *find_holder(const struct core_slices *core,
                                            const struct group_definition *group,
                                            const struct company *company)
{
    const struct group_sums *sums = find_sums(core, group);
    for (size_t i = 0; sums && i < company->count; i++) {
        int position = group_position(group, company->names[i]);
        if (position < 0 || sums->lacking >> position & 1)
            return NULL;
    }
    return sums && sums->running.total > 0 ? sums : NULL;
}

bool slices_hold(const struct core_slices *core, const struct company *company)
{
    const struct group_definition *group;
    for (size_t i = 0; (group = next_group(core, &i));) {
        if (find_holder(core, group, company))
            return true;
    }
    return false;
}

static void gather(const struct core_slices *core, const struct company *company,
                   skopa_formula_name name, struct sample *sample)
{
    const struct group_definition *group;
    *sample = (struct sample){0};
    for (size_t i = 0; (group = next_group(core, &i));) {
        const struct group_sums *sums = find_holder(core, group, company);
        int position = group_position(group, name);
        if (!sums || position < 0)
            continue;
        series_merge(&sample->running, &sums->running);
        series_merge(&sample->cycles, &sums->counts[0]);
        series_merge(&sample->counts, &sums->counts[position]);
    }
}

/* Turns may have been lengthened since `round_ns` was declared, and each may last half as long
 * again as their mean. */
static uint64_t sure_round(const struct core_slices *core, const struct core_sums *all)
{
    uint64_t turns = 0;
    const struct group_definition *group;
    for (size_t i = 0; (group = next_group(core, &i));) {
        const struct group_sums *sums = find_sums(core, group);
        turns += sums ? sums->last_round - sums->first_round + 1 : 0;
    }
    uint64_t seen = turns ? number_scale(all->duration, all->group_count, turns) : 0;
    return number_scale(most(all->round_ns, seen), 3, 2);
}

static struct estimate explain_absence(const struct core_slices *core, const struct core_sums *all)
{
    if (all->enabled == 0)
        return estimate_missing("the program was not seen to run on this kind of core");
    skopa_buffer why = {0};
    if (all->last_round - all->first_round > 1 || all->group_count == 1) {
        skopa_buffer_add_text(&why, "its group never counted while the program ran; another "
                                    "profiler may hold the hardware counters");
    } else {
        skopa_buffer_add_text(&why, "its group had no turn in the ");
        number_add_duration(&why, (double)all->duration);
        skopa_buffer_add_text(&why, " that were counted; a run of ");
        number_add_duration(&why, (double)sure_round(core, all));
        skopa_buffer_add_text(&why, " would have covered it");
    }
    struct estimate missing =
        estimate_missing("%s", why.failed ? "its group never ran" : skopa_buffer_text(&why));
    missing.coverage = 0;
    skopa_buffer_free(&why);
    return missing;
}

static void scale(const struct core_slices *core, const struct core_sums *all,
                  const struct sample *sample, struct measure *measure)
{
    const struct measure time = {.count = all->enabled};
    double coverage = (double)sample->running.total / (double)all->enabled;
    if (!all->cycles || sample->cycles.total == 0) {
        measure_scale(measure, &sample->counts, &sample->running, &time, coverage);
        return;
    }
    struct sample everywhere;
    struct measure cycles;
    gather(core, &(struct company){0}, formula_name_of(all->cycles), &everywhere);
    measure_scale(&cycles, &everywhere.counts, &everywhere.running, &time,
                  fmin(1, (double)everywhere.running.total / (double)all->enabled));
    measure_scale(measure, &sample->counts, &sample->cycles, &cycles, coverage);
}

/* A lost slice takes its task time with it, so nothing is scaled up for it. */
static void allow_for_losses(const struct core_slices *core, const struct core_sums *all,
                             struct measure *measure)
{
    uint64_t expected = core->expected_ns ? core->expected_ns : all->end - all->start;
    if (core->lost == 0 || all->duration == 0 || all->duration >= expected)
        return;
    uint64_t gaps = least(expected - all->duration, number_scale(core->lost, all->longest, 1));
    measure->unseen = number_scale(measure->count, gaps, all->duration);
    measure->estimate.status = ESTIMATE_ESTIMATED;
    measure->estimate.coverage *= (double)all->duration / (double)(all->duration + gaps);
    estimate_explain(&measure->estimate,
                     "records were lost and the slices have gaps, so totals may be too low");
}

void slices_measure(const struct core_slices *core, const struct company *company,
                    skopa_formula_name name, struct measure *measure)
{
    const struct core_sums all = add_up(core);
    struct sample sample;
    gather(core, company, name, &sample);
    if (sample.running.total == 0) {
        measure_refuse(measure, explain_absence(core, &all));
        return;
    }
    /* As when its only turn fell within the exec, and the kernel's work is not counted. */
    if (sample.running.total < all.enabled && all.cycles && sample.cycles.total == 0 &&
        sample.counts.total == 0) {
        measure_refuse(measure, estimate_missing("its group's turns had none of the program's "
                                                 "cycles; a longer run would cover it"));
        measure->estimate.coverage = 0;
        return;
    }
    if (sample.running.total < all.enabled) {
        scale(core, &all, &sample, measure);
        estimate_explain(&measure->estimate, all.group_count > 1
                                                 ? "it took turns with other events"
                                                 : "its group did not count all the time");
    } else {
        measure_take(measure, &sample.counts);
    }
    if (measure->below > 0 || measure->above > 0)
        estimate_explain(&measure->estimate,
                         all.is_split ? "an end of the window falls within a slice"
                                      : "it was not read at every edge of the selection");
    allow_for_losses(core, &all, measure);
}

/* An event's count is treated as a metric whose formula is that event alone. */
#include "counters/function_metrics.h"

#include "compare.h"
#include "counters/function_estimate.h"
#include "counters/metrics.h"

#include <math.h>

struct subject {
    struct metric_definition definition;
    skopa_formula formula;
};

struct entry {
    uint32_t id;
    const char *function;
    const char *module;
    double share;
};

typedef SKOPA_ARRAY(struct subject) subject_list;
typedef SKOPA_ARRAY(struct entry) entry_list;

static int compare_entries(const void *first, const void *second)
{
    const struct entry *one = first;
    const struct entry *other = second;
    if (one->share != other->share)
        return one->share > other->share ? -1 : 1;
    return compare_rising(one->id, other->id);
}

static bool list_functions(const struct sampled_core *core, entry_list *entries)
{
    const struct function_counts *counts = core->counts;
    const skopa_catalog *catalog = counts->catalog;
    for (uint32_t id = 1; id <= skopa_map_count(&counts->functions); id++) {
        const struct function_key *key = skopa_map_key(&counts->functions, id);
        double share = function_share(core, id);
        if (isnan(share))
            continue;
        struct entry *entry = SKOPA_ARRAY_PUSH(entries);
        if (!entry)
            return false;
        *entry = (struct entry){
            id, key->function ? catalog->string(catalog, key->function) : "[no stack]",
            catalog->string(catalog, key->module), share};
    }
    SKOPA_ARRAY_SORT(entries, compare_entries);
    return true;
}

static bool offer(const struct sampled_core *core, const struct subject *subject,
                  subject_list *subjects)
{
    if (!sampled_core_covers(core, &subject->formula))
        return true;
    struct subject *kept = SKOPA_ARRAY_PUSH(subjects);
    if (kept)
        *kept = *subject;
    return kept != NULL;
}

/* False if it was refused, or one of its events was: a sample would show that as zero. */
static bool parse_metric(const struct profile *profile, const struct metric_definition *metric,
                         skopa_formula *formula)
{
    struct estimate why;
    if (!estimate_parse(metric, formula, &why))
        return false;
    for (size_t i = 0; i < formula->name_count; i++) {
        const struct counted_event *event =
            counted_events_find(&profile->events, formula->names[i], metric->core);
        if (event && event->refusal)
            return false;
    }
    return true;
}

static bool list_subjects(const struct profile *profile, const struct sampled_core *core,
                          subject_list *subjects)
{
    bool good = true;
    for (size_t i = 0; good && i < counted_events_count(&profile->events); i++) {
        const struct counted_event *event = counted_events_get(&profile->events, i);
        const struct subject subject = {
            {.name = event->name, .core = core->name, .unit = event->unit, .maximum = NAN},
            {1, 1, {{.operation = 'v'}}, {formula_name_of(event->name)}}};
        if (is_same_text(event->core, core->name) && !event->refusal)
            good = offer(core, &subject, subjects);
    }
    for (size_t i = 0; good && i < definitions_metric_count(&profile->definitions); i++) {
        struct subject subject = {.definition = *definitions_metric(&profile->definitions, i)};
        if (is_same_text(subject.definition.core, core->name) &&
            parse_metric(profile, &subject.definition, &subject.formula))
            good = offer(core, &subject, subjects);
    }
    return good;
}

static bool write_row(const struct sampled_core *core, const struct entry *entry,
                      const struct subject *subject, struct table_sink *sink, skopa_error *error)
{
    const struct estimate estimate =
        function_estimate(core, entry->id, &subject->definition, &subject->formula);
    struct cell cells[2 + ESTIMATE_COLUMN_COUNT] = {cell_text(entry->function),
                                                    cell_text(entry->module)};
    estimate_fill_cells(&subject->definition, &estimate, cells + 2);
    return sink->row(sink, cells, error);
}

static bool write_core(const struct profile *profile, const char *name, struct table_sink *sink,
                       skopa_error *error)
{
    struct sampled_core core;
    entry_list entries = {0};
    subject_list subjects = {0};
    bool good = (sampled_core_make(&core, profile, name) && list_functions(&core, &entries) &&
                 list_subjects(profile, &core, &subjects)) ||
                skopa_fail_memory(error);
    for (size_t i = 0; good && i < entries.count; i++) {
        for (size_t j = 0; good && j < subjects.count; j++)
            good = write_row(&core, &entries.items[i], &subjects.items[j], sink, error);
    }
    sampled_core_free(&core);
    SKOPA_ARRAY_FREE(&subjects);
    SKOPA_ARRAY_FREE(&entries);
    return good;
}

static bool begins_core(const struct definitions *definitions, size_t index)
{
    const char *core = definitions_group(definitions, index)->core;
    for (size_t i = index; i-- > 0;) {
        if (is_same_text(definitions_group(definitions, i)->core, core))
            return false;
    }
    return true;
}

bool function_metrics_write(const struct profile *profile, struct table_sink *sink,
                            skopa_error *error)
{
    static const struct column columns[] = {
        {"function", CELL_TEXT, NULL}, {"module", CELL_TEXT, NULL}, ESTIMATE_COLUMNS(CELL_REAL)};
    static const struct table table = TABLE("function_metrics", columns);
    const struct definitions *definitions = &profile->definitions;
    bool is_sampled = profile->function_counts.groups.count > 0;
    bool good = sink->begin(sink, &table, error);
    for (size_t i = 0; good && is_sampled && i < definitions_group_count(definitions); i++) {
        if (begins_core(definitions, i))
            good = write_core(profile, definitions_group(definitions, i)->core, sink, error);
    }
    return good && sink->end(sink, error);
}

static int compare_culprits(const void *first, const void *second)
{
    const struct culprit *one = first;
    const struct culprit *other = second;
    if (one->share != other->share)
        return one->share > other->share ? -1 : 1;
    return strcmp(one->function, other->function);
}

/* The parts and the whole are estimated apart, so the parts may add up to more. */
static void divide_blame(culprit_list *culprits, double whole)
{
    double parts = 0;
    for (size_t i = 0; i < culprits->count; i++)
        parts += culprits->items[i].share;
    for (size_t i = 0; parts > 0 && i < culprits->count; i++)
        culprits->items[i].share /= fmax(parts, whole);
    SKOPA_ARRAY_SORT(culprits, compare_culprits);
}

bool function_metrics_rank(const struct profile *profile, const struct metric_definition *metric,
                           culprit_list *culprits, skopa_error *error)
{
    struct sampled_core core;
    skopa_formula formula;
    entry_list entries = {0};
    bool good = sampled_core_make(&core, profile, metric->core);
    if (good && parse_metric(profile, metric, &formula) && sampled_core_covers(&core, &formula))
        good = list_functions(&core, &entries) && SKOPA_ARRAY_RESERVE(culprits, entries.count);
    for (size_t i = 0; good && i < entries.count; i++) {
        const struct entry *entry = &entries.items[i];
        const struct estimate within = function_estimate(&core, entry->id, metric, &formula);
        if (within.status != ESTIMATE_MISSING)
            culprits->items[culprits->count++] =
                (struct culprit){.function = entry->function,
                                 .module = entry->module,
                                 .cycle_share = entry->share,
                                 .share = entry->share * fmax(within.value, 0),
                                 .within = within};
    }
    sampled_core_free(&core);
    SKOPA_ARRAY_FREE(&entries);
    divide_blame(culprits, metric_estimate(profile, metric).value);
    return good || skopa_fail_memory(error);
}

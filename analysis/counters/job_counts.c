/* Folding each rank's measures into sums when the next rank begins. A question adds the latest
 * rank's to a copy, so it may come at any time. */
#include "counters/job_counts.h"

#include "counters/counters.h"
#include "counters/metrics.h"
#include "ranks/jobs.h"

#include <inttypes.h>

/* An event, or the events of a formula, over the ranks that have them all. */
struct sum {
    size_t width;
    struct measure *measures;
    size_t companies; /* the most that any rank took */
    uint32_t ranks;
    uint32_t absent;      /* so many never ran on its kind of core, and rightly add nothing */
    uint32_t lacking;     /* the id of the first rank that failed to give it, or 0 */
    struct estimate lack; /* why that one did, or else why an absent one has none */
};

/* Equal strings of a catalog are one string. */
struct sum_key {
    const char *core;
    const char *event;
    const char *formula;
};

struct job_counts {
    struct profile latest; /* of one rank */
    uint32_t rank;
    uint64_t selected;
    skopa_map sums;
    skopa_map cores;      /* for each kind, the number of earlier ranks that have it */
    uint32_t known_ranks; /* how many of those name any kind */
};

struct job_counts *job_counts_create(const skopa_catalog *catalog)
{
    struct job_counts *counts = malloc(sizeof *counts);
    if (counts)
        *counts = (struct job_counts){.latest = profile_make_of_rank(catalog),
                                      .sums.value_size = sizeof(struct sum),
                                      .cores.value_size = sizeof(uint32_t)};
    return counts;
}

void job_counts_destroy(struct job_counts *counts)
{
    if (!counts)
        return;
    for (uint32_t id = 1; id <= skopa_map_count(&counts->sums); id++)
        free(((struct sum *)skopa_map_value(&counts->sums, id))->measures);
    skopa_map_free(&counts->sums);
    skopa_map_free(&counts->cores);
    profile_free(&counts->latest);
    free(counts);
}

static void add_rank(const struct job_counts *counts, struct sum *sum, const char *core,
                     const struct measure *measures, size_t companies)
{
    for (size_t i = 0; i < sum->width; i++) {
        const struct estimate *estimate = &measures[i].estimate;
        if (estimate->status != ESTIMATE_MISSING)
            continue;
        const struct core_slices slices = profile_slices(&counts->latest, core);
        bool is_absent = core && !estimate->refused && slices_are_elsewhere(&slices);
        sum->absent += is_absent;
        if (!sum->lacking) {
            sum->lack = *estimate;
            sum->lacking = is_absent ? 0 : counts->rank;
        }
        return;
    }
    for (size_t i = 0; i < sum->width; i++) {
        if (sum->ranks == 0)
            sum->measures[i] = measures[i];
        else
            measure_add(&sum->measures[i], &measures[i]);
    }
    sum->companies = companies > sum->companies ? companies : sum->companies;
    sum->ranks++;
}

static void add_event(const struct job_counts *counts, struct sum *sum,
                      const struct counted_event *event)
{
    struct measure measure;
    counter_measure_alone(&counts->latest, event, &measure);
    measure.estimate.refused = event->refusal ? event->name : NULL;
    add_rank(counts, sum, event->core, &measure, 1);
}

static void add_metric(const struct job_counts *counts, struct sum *sum,
                       const struct metric_definition *metric, const skopa_formula *formula)
{
    struct measure measures[SKOPA_FORMULA_MAX_NAMES];
    size_t companies = metric_measure(&counts->latest, metric, formula, measures);
    add_rank(counts, sum, metric->core, measures, companies);
}

static struct sum_key key_of_event(const struct counted_event *event)
{
    return (struct sum_key){event->core, event->name, NULL};
}

static struct sum_key key_of_metric(const struct metric_definition *metric)
{
    return (struct sum_key){metric->core, metric->name, metric->formula};
}

/* NULL or false when out of memory, here and below. */
static struct sum *reach_sum(struct job_counts *counts, struct sum_key key, size_t width)
{
    struct sum *sum = skopa_map_put(&counts->sums, &key, sizeof key, NULL);
    if (sum && !sum->measures) {
        sum->width = width;
        sum->measures = calloc(width + 1, sizeof *sum->measures);
    }
    return sum && sum->measures ? sum : NULL;
}

/* The index of the first event of that kind of core, or with NULL of any kind; else their count. */
static size_t find_core(const struct counted_events *events, const char *core)
{
    size_t i = 0;
    for (; i < counted_events_count(events); i++) {
        const char *own = counted_events_get(events, i)->core;
        if (own && (!core || own == core))
            break;
    }
    return i;
}

static bool fold_events(struct job_counts *counts)
{
    const struct counted_events *events = &counts->latest.events;
    for (size_t i = 0; i < counted_events_count(events); i++) {
        const struct counted_event *event = counted_events_get(events, i);
        struct sum *sum = reach_sum(counts, key_of_event(event), 1);
        uint32_t *ranks =
            skopa_map_put(&counts->cores, (const void *)&event->core, sizeof event->core, NULL);
        if (!sum || !ranks)
            return false;
        add_event(counts, sum, event);
        *ranks += event->core && find_core(events, event->core) == i;
    }
    counts->known_ranks += find_core(events, NULL) < counted_events_count(events);
    return true;
}

static bool fold_metrics(struct job_counts *counts)
{
    const struct definitions *definitions = &counts->latest.definitions;
    for (size_t i = 0; i < definitions_metric_count(definitions); i++) {
        const struct metric_definition *metric = definitions_metric(definitions, i);
        skopa_formula formula;
        struct estimate why;
        if (!estimate_parse(metric, &formula, &why))
            continue;
        struct sum *sum = reach_sum(counts, key_of_metric(metric), formula.name_count);
        if (!sum)
            return false;
        add_metric(counts, sum, metric, &formula);
    }
    return true;
}

uint64_t job_counts_selected(const struct job_counts *counts)
{
    return counts->latest.selected > counts->selected ? counts->latest.selected : counts->selected;
}

bool job_counts_add(struct job_counts *counts, const skopa_record *record)
{
    const skopa_catalog *catalog = counts->latest.catalog;
    uint32_t rank = jobs_rank_of(catalog, record->track);
    if (rank != counts->rank) {
        if (!fold_events(counts) || !fold_metrics(counts))
            return false;
        counts->selected = job_counts_selected(counts);
        profile_free(&counts->latest);
        counts->latest = profile_make_of_rank(catalog);
        counts->rank = rank;
    }
    return profile_add(&counts->latest, record);
}

/* How many ranks should have a core's events: all that were read, but those known to run on other
 * kinds alone. */
static uint32_t count_expected(const struct job_counts *counts, const char *core)
{
    const skopa_catalog *catalog = counts->latest.catalog;
    const struct counted_events *events = &counts->latest.events;
    uint32_t read = 0;
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_RANKS); id++) {
        uint32_t state = catalog->rank(catalog, id)->state;
        read += state == SKOPA_RANK_COMPLETE || state == SKOPA_RANK_INCOMPLETE ||
                (state == SKOPA_RANK_PENDING && id == counts->rank);
    }
    if (!core)
        return read;
    const uint32_t *with = skopa_map_get(&counts->cores, (const void *)&core, sizeof core);
    uint32_t elsewhere = counts->known_ranks - (with ? *with : 0) +
                         (find_core(events, NULL) < counted_events_count(events) &&
                          find_core(events, core) == counted_events_count(events));
    return read > elsewhere ? read - elsewhere : 0;
}

static struct sum copy_sum(const struct job_counts *counts, struct sum_key key, size_t width,
                           struct measure *measures)
{
    const struct sum *earlier = skopa_map_get(&counts->sums, &key, sizeof key);
    struct sum sum = earlier ? *earlier : (struct sum){.width = width};
    if (earlier)
        memcpy(measures, earlier->measures, width * sizeof *measures);
    sum.measures = measures;
    return sum;
}

static void conclude(const struct job_counts *counts, const struct sum *sum, const char *core)
{
    const skopa_catalog *catalog = counts->latest.catalog;
    uint32_t expected = count_expected(counts, core);
    for (size_t i = 0; i < sum->width; i++) {
        struct estimate *estimate = &sum->measures[i].estimate;
        if (sum->ranks == 0) {
            measure_refuse(&sum->measures[i], sum->lack.status == ESTIMATE_MISSING
                                                  ? sum->lack
                                                  : estimate_missing("no rank counted it"));
        } else if (sum->ranks + sum->absent < expected) {
            estimate->status = ESTIMATE_ESTIMATED;
            estimate->flags |= ESTIMATE_PARTIAL;
            estimate->coverage *= (double)sum->ranks / (double)(expected - sum->absent);
            estimate_explain(estimate, "only %" PRIu32 " of %" PRIu32 " ranks counted it",
                             sum->ranks, expected - sum->absent);
            if (sum->lacking)
                estimate_explain(estimate, "on rank %" PRIu32 ": %s",
                                 catalog->rank(catalog, sum->lacking)->number, sum->lack.reason);
        }
    }
}

void job_counts_measure_event(const struct job_counts *counts, const struct counted_event *event,
                              struct measure *measure)
{
    const struct counted_events *events = &counts->latest.events;
    struct sum sum = copy_sum(counts, key_of_event(event), 1, measure);
    for (size_t i = 0; i < counted_events_count(events); i++) {
        const struct counted_event *own = counted_events_get(events, i);
        if (own->name == event->name && own->core == event->core)
            add_event(counts, &sum, own);
    }
    conclude(counts, &sum, event->core);
}

size_t job_counts_measure_metric(const struct job_counts *counts,
                                 const struct metric_definition *metric,
                                 const skopa_formula *formula, struct measure *measures)
{
    const struct definitions *definitions = &counts->latest.definitions;
    struct sum sum = copy_sum(counts, key_of_metric(metric), formula->name_count, measures);
    for (size_t i = 0; i < definitions_metric_count(definitions); i++) {
        const struct metric_definition *own = definitions_metric(definitions, i);
        if (own->name == metric->name && own->core == metric->core &&
            own->formula == metric->formula && !own->reason)
            add_metric(counts, &sum, own, formula);
    }
    conclude(counts, &sum, metric->core);
    return sum.companies;
}

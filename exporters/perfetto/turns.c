/* Slices are added up over a stretch of time, which is then drawn as one point of each graph. */
#include "turns.h"

#include <math.h>

/* A stretch ends with the first round that takes it past this. */
#define STRETCH_NS UINT64_C(100000000)

struct stretch {
    const char *core;
    uint64_t start;
    uint64_t end;
    uint64_t round;
    double duration; /* of its slices; 0 while it has none */
    double enabled;
    bool is_shared; /* some slice of the core so far did not count all the time */
};

struct tally {
    double running;
    double counts[SKOPA_MAX_GROUP]; /* NaN where a slice had none */
};

void turns_init(struct turns *turns, struct counters *counters, skopa_track_id track)
{
    *turns = (struct turns){.counters = counters,
                            .track = track,
                            .definitions = definitions_make(counters->trace->catalog),
                            .events = counted_events_make(counters->trace->catalog),
                            .groups.value_size = sizeof(struct tally),
                            .stretches.value_size = sizeof(struct stretch)};
}

void turns_free(struct turns *turns)
{
    definitions_free(&turns->definitions);
    counted_events_free(&turns->events);
    skopa_map_free(&turns->groups);
    skopa_map_free(&turns->stretches);
}

void turns_declare(struct turns *turns, enum published kind, const skopa_record *record)
{
    if (kind == PUBLISHED_COUNTER_EVENTS)
        (void)trace_had_memory(turns->counters->trace,
                               counted_events_declare(&turns->events, record));
    else if (kind == PUBLISHED_COUNTER_GROUPS)
        (void)trace_had_memory(turns->counters->trace,
                               definitions_add_member(&turns->definitions, record) &&
                                   counted_events_add_member(&turns->events, record));
    else if (kind == PUBLISHED_METRIC_FORMULAS)
        (void)trace_had_memory(turns->counters->trace,
                               definitions_add_metric(&turns->definitions, record));
}

static size_t count_groups(const struct turns *turns, const char *core)
{
    size_t count = 0;
    for (size_t i = 0; i < definitions_group_count(&turns->definitions); i++)
        count += is_same_text(definitions_group(&turns->definitions, i)->core, core);
    return count;
}

static bool takes_turns(const struct turns *turns, const struct stretch *stretch)
{
    return stretch->is_shared || count_groups(turns, stretch->core) > 1;
}

static struct tally *find_tally(const struct turns *turns, const struct stretch *stretch,
                                const struct group_definition *group)
{
    return is_same_text(group->core, stretch->core)
               ? skopa_map_get(&turns->groups, &group->id, sizeof group->id)
               : NULL;
}

/* The events' totals over the stretch, going by the groups that hold them all. False if none of
 * those ran. */
static bool estimate_together(const struct turns *turns, const struct stretch *stretch,
                              const skopa_formula_name *names, size_t count, double *totals)
{
    double running = 0;
    memset(totals, 0, count * sizeof *totals);
    for (size_t i = 0; i < definitions_group_count(&turns->definitions); i++) {
        const struct group_definition *group = definitions_group(&turns->definitions, i);
        const struct tally *tally = find_tally(turns, stretch, group);
        int positions[SKOPA_FORMULA_MAX_NAMES];
        size_t held = 0;
        while (tally && held < count && (positions[held] = group_position(group, names[held])) >= 0)
            held++;
        if (!tally || held < count)
            continue;
        running += tally->running;
        for (size_t name = 0; name < count; name++)
            totals[name] += tally->counts[positions[name]];
    }
    for (size_t name = 0; name < count; name++) {
        const struct counted_event *event =
            counted_events_find(&turns->events, names[name], stretch->core);
        bool is_known = running > 0 && event && !event->refusal;
        totals[name] = is_known ? totals[name] * (stretch->enabled / running) : NAN;
    }
    return running > 0;
}

static void plot(struct turns *turns, const struct stretch *stretch, const char *name,
                 struct point point)
{
    bool tells_core = stretch->core && count_groups(turns, stretch->core) <
                                           definitions_group_count(&turns->definitions);
    skopa_buffer title = {0};
    skopa_buffer_printf(&title, "%s%s%s", name, tells_core ? " on " : "",
                        tells_core ? stretch->core : "");
    point.time = stretch->start;
    if (isfinite(point.value))
        counters_plot(turns->counters, turns->track, trace_text(turns->counters->trace, &title),
                      &point);
    skopa_buffer_free(&title);
}

static void draw_events(struct turns *turns, const struct stretch *stretch)
{
    bool is_rate = takes_turns(turns, stretch);
    for (size_t i = 0; i < counted_events_count(&turns->events); i++) {
        const struct counted_event *event = counted_events_get(&turns->events, i);
        skopa_formula_name name = formula_name_of(event->name);
        double total;
        if (is_same_text(event->core, stretch->core) &&
            estimate_together(turns, stretch, &name, 1, &total))
            plot(turns, stretch, event->name,
                 (struct point){.interval = stretch->end - stretch->start,
                                .unit = is_rate ? "per second, estimated" : event->unit,
                                .value = is_rate ? total * 1e9 / stretch->duration : total});
    }
}

static void draw_metrics(struct turns *turns, const struct stretch *stretch)
{
    for (size_t i = 0; i < definitions_metric_count(&turns->definitions); i++) {
        const struct metric_definition *metric = definitions_metric(&turns->definitions, i);
        skopa_formula formula;
        struct estimate ignored;
        double totals[SKOPA_FORMULA_MAX_NAMES];
        if (!is_same_text(metric->core, stretch->core) ||
            !estimate_parse(metric, &formula, &ignored))
            continue;
        if (!estimate_together(turns, stretch, formula.names, formula.name_count, totals)) {
            for (size_t name = 0; name < formula.name_count; name++)
                (void)estimate_together(turns, stretch, &formula.names[name], 1, &totals[name]);
        }
        plot(turns, stretch, metric->name,
             (struct point){.unit = metric->unit,
                            .value = skopa_formula_evaluate(&formula, totals)});
    }
}

static void end_stretch(struct turns *turns, struct stretch *stretch)
{
    draw_events(turns, stretch);
    draw_metrics(turns, stretch);
    for (size_t i = 0; i < definitions_group_count(&turns->definitions); i++) {
        struct tally *tally = find_tally(turns, stretch, definitions_group(&turns->definitions, i));
        if (tally)
            *tally = (struct tally){0};
    }
    stretch->duration = stretch->enabled = 0;
}

static bool is_over(const struct stretch *stretch, uint64_t time, uint64_t round)
{
    return stretch->duration > 0 &&
           ((round != stretch->round && stretch->duration >= (double)STRETCH_NS) ||
            (time > stretch->end && time - stretch->end > STRETCH_NS));
}

static void add_counts(struct tally *tally, const skopa_value *values)
{
    const skopa_value *counts = &values[SKOPA_SLICE_COUNTS];
    if (counts[0].u == SKOPA_MISSING_UNSIGNED)
        return;
    tally->running += (double)values[SKOPA_SLICE_RUNNING].u;
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++)
        tally->counts[i] += counts[i].u == SKOPA_MISSING_UNSIGNED ? NAN : (double)counts[i].u;
}

void turns_add_slice(struct turns *turns, const skopa_record *record)
{
    const skopa_value *values = skopa_record_values(record);
    const struct group_definition *group =
        definitions_find_group(&turns->definitions, values[SKOPA_SLICE_GROUP].u);
    if (!group)
        return;
    const char *core = group->core ? group->core : "";
    struct stretch *stretch = skopa_map_put(&turns->stretches, core, strlen(core), NULL);
    struct tally *tally = skopa_map_put(&turns->groups, &group->id, sizeof group->id, NULL);
    if (!stretch || !tally) {
        (void)trace_had_memory(turns->counters->trace, false);
        return;
    }
    if (is_over(stretch, record->time, values[SKOPA_SLICE_ROUND].u))
        end_stretch(turns, stretch);
    if (stretch->duration == 0)
        stretch->start = record->time;
    stretch->core = group->core;
    stretch->end = layout_end(record, values[SKOPA_SLICE_DURATION].u);
    stretch->round = values[SKOPA_SLICE_ROUND].u;
    stretch->duration += (double)values[SKOPA_SLICE_DURATION].u;
    stretch->enabled += (double)values[SKOPA_SLICE_ENABLED].u;
    stretch->is_shared |= values[SKOPA_SLICE_RUNNING].u < values[SKOPA_SLICE_ENABLED].u;
    add_counts(tally, values);
    if (!takes_turns(turns, stretch))
        end_stretch(turns, stretch);
}

void turns_finish(struct turns *turns)
{
    for (uint32_t id = 1; id <= skopa_map_count(&turns->stretches); id++) {
        struct stretch *stretch = skopa_map_value(&turns->stretches, id);
        if (stretch->duration > 0)
            end_stretch(turns, stretch);
    }
}

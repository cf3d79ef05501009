/* The program is a row of stretches, in each of which every event has a constant rate. */
#include "simulation.h"

#include "common/counting/packer.h"
#include "common/counting/schedule.h"
#include "harness.h"

#include <skopa/plugin.h>

#include <math.h>

#define MS 1e6
#define SLICE UINT64_C(4000000)
#define CAPACITY 3
/* Of each slice, in which the groups are being switched. */
#define UNCOUNTED 0.01

#define CACHE_EVENTS(cache) cache, cache "_MISS"
#define CACHE_METRICS(cache) cache "_MISS / " cache, "1000 * " cache "_MISS / INST"

static const char *const events[SIMULATION_MAX_EVENTS] = {"CYCLES",
                                                          "INST",
                                                          "FE",
                                                          "BE",
                                                          "STALL",
                                                          "RETIRED",
                                                          "SPEC",
                                                          "MISPRED",
                                                          CACHE_EVENTS("L1D"),
                                                          CACHE_EVENTS("L1I"),
                                                          CACHE_EVENTS("L2"),
                                                          CACHE_EVENTS("LL"),
                                                          CACHE_EVENTS("TLB"),
                                                          CACHE_EVENTS("BR")};
#define SMALL_EVENTS 4
#define SMALL_FORMULAS 3

static const char *const formulas[] = {
    "INST / CYCLES",
    "100 * BE / (8 * CYCLES)",
    "FE / INST",
    "100 * RETIRED / SPEC * (1 - STALL / (8 * CYCLES))",
    "100 * ((1 - RETIRED / SPEC) * (1 - STALL / (8 * CYCLES)) + 4 * MISPRED / CYCLES)",
    CACHE_METRICS("L1D"),
    CACHE_METRICS("L1I"),
    CACHE_METRICS("L2"),
    CACHE_METRICS("LL"),
    CACHE_METRICS("TLB"),
    CACHE_METRICS("BR")};

/* For each nanosecond of a thread, in the two kinds of work. */
static const double rates[2][SIMULATION_MAX_EVENTS] = {
    {2.6, 7,    3,    6,     9,     8,      11, 0.02,  2,   0.004,
     1.5, 0.01, 0.02, 0.001, 0.002, 0.0002, 2,  0.001, 1.5, 0.02},
    {2.2, 1,     1,    15,   16,   1.1,   1.3, 0.002, 0.5, 0.05,
     0.3, 0.001, 0.06, 0.02, 0.02, 0.003, 0.5, 0.008, 0.2, 0.002}};

struct program {
    enum workload workload;
    uint64_t random;
    double round; /* the mean length of one */
    size_t kind;
    double left; /* of the stretch */
    double threads;
    double rates[SIMULATION_MAX_EVENTS];
};

static double between(struct program *program, double low, double high)
{
    return low + (high - low) * (double)(test_random(&program->random) % 1000000) / 1e6;
}

static double draw_length(struct program *program, bool is_burst)
{
    switch (program->workload) {
    case PHASED:
        return between(program, 50, 450) * MS;
    case LOCKED:
        return SLICE;
    case ROUND_LOCKED:
        return program->round / 2;
    case PARALLEL:
        return between(program, 2, 40) * MS;
    default:
        return is_burst ? 2 * MS : MS;
    }
}

static bool is_miss(size_t event)
{
    return event >= SIMULATION_FIRST_CACHE && event % 2 == 1;
}

static void begin_stretch(struct program *program)
{
    bool is_burst = program->workload == BURSTY && between(program, 0, 200) < 1;
    if (program->workload != STEADY && program->workload != BURSTY)
        program->kind ^= 1;
    program->left = draw_length(program, is_burst);
    program->threads = program->workload == PARALLEL && program->kind ? 16 : 1;
    for (size_t i = 0; i < SIMULATION_MAX_EVENTS; i++)
        program->rates[i] = rates[program->kind][i] * program->threads *
                            between(program, 0.8, 1.2) * (is_burst && is_miss(i) ? 100 : 1);
}

/* Adds to `counts`, and returns the task time. */
static double advance(struct program *program, double length, double *counts)
{
    double task_time = 0;
    while (length > 0) {
        if (program->left <= 0)
            begin_stretch(program);
        double step = fmin(length, program->left);
        for (size_t i = 0; i < SIMULATION_MAX_EVENTS; i++)
            counts[i] += program->rates[i] * step;
        task_time += program->threads * step;
        program->left -= step;
        length -= step;
    }
    return task_time;
}

/* A string's id is 1 more than its index among the events and then the formulas. */
static const char *find_string(const skopa_catalog *catalog, skopa_string_id id)
{
    (void)catalog;
    if (id > SIMULATION_MAX_EVENTS)
        return formulas[id - SIMULATION_MAX_EVENTS - 1];
    return id ? events[id - 1] : NULL;
}

/* A schema's id is its enum published. */
static const skopa_schema *find_schema(const skopa_catalog *catalog, uint32_t id)
{
    (void)catalog;
    return published_schema((enum published)id);
}

static const char *find_fact(const skopa_catalog *catalog, const char *key)
{
    (void)catalog;
    (void)key;
    return NULL;
}

static uint32_t count_nothing(const skopa_catalog *catalog, uint32_t part)
{
    (void)catalog;
    (void)part;
    return 0;
}

struct record {
    skopa_record header;
    skopa_value values[SKOPA_SLICE_COUNTS + SKOPA_MAX_GROUP];
};

static void feed(struct simulation *simulation, enum published kind, struct record *record)
{
    skopa_error error;
    const skopa_record *header = &record->header;
    record->header.schema = (skopa_schema_id)kind;
    REQUIRE_OK(profile_consume(&simulation->profile, &(skopa_batch){.records = &header, .count = 1},
                               &error),
               &error);
}

static bool fits(void *context, const struct members *members)
{
    (void)context;
    return members->count <= CAPACITY;
}

static struct packing declare(struct simulation *simulation, bool is_small)
{
    struct order_event wanted[SIMULATION_MAX_EVENTS];
    struct order_metric metrics[SKOPA_COUNT_OF(formulas)];
    bool is_usable[SIMULATION_MAX_EVENTS];
    const struct order order = {.events = wanted,
                                .event_count = is_small ? SMALL_EVENTS : SIMULATION_MAX_EVENTS,
                                .metrics = metrics,
                                .metric_count =
                                    is_small ? SMALL_FORMULAS : SKOPA_COUNT_OF(metrics)};
    for (size_t i = 0; i < order.event_count; i++) {
        wanted[i] = (struct order_event){.name = events[i]};
        is_usable[i] = true;
        feed(simulation, PUBLISHED_COUNTER_EVENTS,
             &(struct record){.values[SKOPA_EVENT_NAME].u = i + 1});
    }
    for (size_t i = 0; i < order.metric_count; i++) {
        metrics[i] = (struct order_metric){.name = formulas[i], .formula = formulas[i]};
        feed(simulation, PUBLISHED_METRIC_FORMULAS,
             &(struct record){.values = {[SKOPA_METRIC_NAME].u = SIMULATION_MAX_EVENTS + i + 1,
                                         [SKOPA_METRIC_FORMULA].u = SIMULATION_MAX_EVENTS + i + 1,
                                         [SKOPA_METRIC_MINIMUM].real = NAN,
                                         [SKOPA_METRIC_MAXIMUM].real = NAN}});
    }
    struct packing packing = {0};
    REQUIRE(packer_pack(&order, &(struct packer_pmu){is_usable, CAPACITY, fits, NULL}, &packing));
    for (size_t group = 0; group < packing.groups.count; group++) {
        const struct members *members = &packing.groups.items[group];
        for (size_t i = 0; i < members->count; i++)
            feed(simulation, PUBLISHED_COUNTER_GROUPS,
                 &(struct record){.values = {[SKOPA_MEMBER_NAME].u = members->events[i] + 1U,
                                             [SKOPA_MEMBER_GROUP].u = group,
                                             [SKOPA_MEMBER_POSITION].u = i}});
    }
    return packing;
}

static void count_turn(struct simulation *simulation, struct program *program,
                       const struct members *members, struct record *slice)
{
    double length = (double)slice->values[SKOPA_SLICE_DURATION].u;
    double counts[SIMULATION_MAX_EVENTS] = {0};
    double running = advance(program, length * (1 - UNCOUNTED), counts);
    double enabled = running + advance(program, length * UNCOUNTED, simulation->truth);
    for (size_t i = 0; i < SIMULATION_MAX_EVENTS; i++)
        simulation->truth[i] += counts[i];
    slice->values[SKOPA_SLICE_ENABLED].u = (uint64_t)enabled;
    slice->values[SKOPA_SLICE_RUNNING].u = (uint64_t)running;
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++)
        slice->values[SKOPA_SLICE_COUNTS + i].u = i < members->count
                                                      ? (uint64_t)round(counts[members->events[i]])
                                                      : SKOPA_MISSING_UNSIGNED;
    feed(simulation, PUBLISHED_COUNTER_SLICES, slice);
}

void simulation_run(struct simulation *simulation, struct scenario scenario, uint64_t seed)
{
    static const skopa_catalog catalog = {.count = count_nothing,
                                          .string = find_string,
                                          .schema = find_schema,
                                          .find_fact = find_fact};
    *simulation = (struct simulation){.profile = profile_make(&catalog)};
    struct packing packing = declare(simulation, scenario.is_small);
    size_t count = packing.groups.count;
    struct program program = {scenario.workload, seed * 7919, .round = (double)(count * SLICE)};
    struct schedule schedule;
    REQUIRE(schedule_open(&schedule, count, count, SLICE, seed));
    for (uint64_t time = 0; (double)time < scenario.seconds * 1000 * MS;) {
        size_t group = schedule_next(&schedule);
        uint64_t length = schedule_draw(&schedule, 0);
        struct record slice = {.header.time = time,
                               .values = {[SKOPA_SLICE_DURATION].u = length,
                                          [SKOPA_SLICE_GROUP].u = group,
                                          [SKOPA_SLICE_ROUND].u = schedule.round}};
        count_turn(simulation, &program, &packing.groups.items[group], &slice);
        time += length;
    }
    schedule_close(&schedule);
    SKOPA_ARRAY_FREE(&packing.groups);
}

double simulation_true_metric(const struct simulation *simulation, const char *text)
{
    skopa_formula formula;
    skopa_error error;
    double values[SKOPA_FORMULA_MAX_NAMES] = {0};
    REQUIRE_OK(skopa_formula_parse(text, &formula, &error), &error);
    for (size_t name = 0; name < formula.name_count; name++) {
        for (size_t i = 0; i < SIMULATION_MAX_EVENTS; i++) {
            if (skopa_formula_name_is(formula.names[name], events[i], strlen(events[i])))
                values[name] = simulation->truth[i];
        }
    }
    return skopa_formula_evaluate(&formula, values);
}

/* The table function_metrics, from captures whose truth is known. */
#include "fixture.h"
#include "process.h"

#include <skopa/metrics.h>
#include <skopa/plugin.h>

#define DATABASE "run/profile.sqlite"
#define PERIOD UINT64_C(1000)
#define CYCLES 1e9
#define NONE SKOPA_MISSING_UNSIGNED

/* One thread. Group 0 counts `stalls` and group 1 `misses`, each after the cycles. */
struct scene {
    struct fixture *fixture;
    skopa_track_id thread;
    uint64_t time;
    uint64_t turn;
    bool has_previous;
    uint64_t random;
};

static void declare_metric(struct fixture *fixture, const char *name, const char *formula,
                           const char *section)
{
    skopa_value values[SKOPA_METRIC_REASON + 1] = {fixture_text(fixture, name),
                                                   fixture_text(fixture, "core"),
                                                   fixture_text(fixture, formula),
                                                   fixture_text(fixture, "%"),
                                                   {.real = 0},
                                                   {.real = 100},
                                                   fixture_text(fixture, section)};
    fixture_record(fixture, skopa_schema_metric_formulas(), 0, 0, values);
}

static void leave_out_counts(skopa_value *counts)
{
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++)
        counts[i].u = NONE;
}

/* The whole program stalls for 60% of its cycles. */
static struct scene begin(void)
{
    struct fixture *fixture = fixture_begin("run");
    static const char *const names[] = {"cycles", "stalls", "cycles", "misses"};
    for (uint64_t i = 0; i < 4; i++)
        fixture_record(fixture, skopa_schema_counter_groups(), 0, 0,
                       FIXTURE_VALUES(fixture_text(fixture, names[i]),
                                      fixture_text(fixture, "core"), {.u = i / 2}, {.u = i % 2},
                                      {.u = 2 * MILLISECOND}));
    declare_metric(fixture, "backend_bound", "100 * stalls / cycles", SKOPA_SECTION_TOPDOWN);
    declare_metric(fixture, "frontend_bound", "10 * misses / cycles", SKOPA_SECTION_TOPDOWN);
    declare_metric(fixture, "retiring", "100 - 100 * stalls / cycles", SKOPA_SECTION_TOPDOWN);
    declare_metric(fixture, "misses_per_stall", "100 * misses / stalls", NULL);
    for (uint64_t i = 0; i < 100; i++) {
        skopa_value values[SKOPA_SLICE_COUNTS + SKOPA_MAX_GROUP] = {
            {.u = MILLISECOND}, {0}, {.u = i % 2}, {.u = i / 2}, {.u = MILLISECOND},
            {.u = MILLISECOND}};
        leave_out_counts(values + SKOPA_SLICE_COUNTS);
        values[SKOPA_SLICE_COUNTS].u = (uint64_t)(CYCLES / 100);
        values[SKOPA_SLICE_COUNTS + 1].u = (uint64_t)(0.6 * CYCLES / 100);
        fixture_record(fixture, skopa_schema_counter_slices(), 0, i * MILLISECOND, values);
    }
    return (struct scene){.fixture = fixture, .thread = fixture_thread(fixture, 7, 7, "app")};
}

static void next_turn(struct scene *scene)
{
    scene->turn++;
    scene->has_previous = false;
}

/* `count` is of the turn's second event, since the sample before. */
static void sample(struct scene *scene, const char *frames, uint64_t count)
{
    skopa_value values[SKOPA_COUNTED_COUNTS + SKOPA_MAX_GROUP] = {
        {.u = fixture_stack(scene->fixture, frames, SKOPA_STACK_CUT)},
        {.u = PERIOD},
        {.u = scene->turn % 2},
        {.u = scene->turn},
        {.u = scene->has_previous ? PERIOD : NONE}};
    leave_out_counts(values + SKOPA_COUNTED_COUNTS);
    if (scene->has_previous) {
        values[SKOPA_COUNTED_COUNTS].u = PERIOD;
        values[SKOPA_COUNTED_COUNTS + 1].u = count;
    }
    scene->has_previous = true;
    fixture_record(scene->fixture, skopa_schema_counter_samples(), scene->thread,
                   scene->time += PERIOD, values);
}

/* The delta that leads into the function holds what would ruin any rate that it was charged to. */
static void stay(struct scene *scene, const char *frames, int samples, uint64_t count)
{
    for (int i = 0; i < samples; i++)
        sample(scene, frames, i ? count : 1000 * PERIOD);
}

static void finish(struct scene *scene)
{
    fixture_finish(scene->fixture);
    SUCCEED(SKOPA("export", "run", "-e", "sqlite"));
}

static const char *cell(const char *columns, const char *function, const char *name)
{
    return process_query(DATABASE, test_format("select %s from function_metrics"
                                               " where function = '%s' and name = '%s'",
                                               columns, function, name));
}

/* `wide` has three quarters of the cycles, and `deep` stalls far more in its quarter. */
static void record_two_functions(void)
{
    struct scene scene = begin();
    for (; scene.turn < 40; next_turn(&scene)) {
        stay(&scene, "wide", 15, scene.turn % 2 ? 50 : 500);
        stay(&scene, "wide;deep~", 5, scene.turn % 2 ? 9 : 900);
    }
    finish(&scene);
}

TEST(deltas_with_both_ends_in_a_function_are_scaled_to_its_share_of_the_cycles)
{
    record_two_functions();
    CHECK_TEXT(cell("round(value), status", "wide", "cycles"), "750000000.0|estimated");
    CHECK_TEXT(cell("round(value)", "wide", "stalls"), "375000000.0");
    CHECK_TEXT(cell("round(value), module", "deep", "stalls"), "225000000.0|app");
    CHECK_TEXT(cell("round(value), flags", "deep", "backend_bound"), "90.0|");
    CHECK_TEXT(cell("round(value), flags", "deep", "misses_per_stall"), "1.0|combined");
    /* 4 deltas in each of 20 turns */
    CHECK_TEXT(cell("round(coverage * 250e6)", "deep", "stalls"), "80000.0");
}

TEST(the_counts_of_a_function_in_a_damaged_capture_are_partial)
{
    struct scene scene = begin();
    for (; scene.turn < 40; next_turn(&scene))
        stay(&scene, "wide", 15, 500);
    encoder_number_fact(scene.fixture->encoder, "lost_chunks", 1);
    finish(&scene);
    CHECK_TEXT(cell("round(value), low, flags, reason like '%damaged%'", "wide", "stalls"),
               "500000000.0||partial|1");
}

TEST(the_functions_behind_the_bottleneck_are_ranked_by_their_part_of_it)
{
    record_two_functions();
    const char *text = SUCCEED(SKOPA("report", "run", "--view", "metrics")).out;
    const char *list = strstr(text, "Functions behind backend_bound");
    REQUIRE(list && strstr(list, "62.5%") && strstr(list, "37.5%"));
    CHECK(strstr(list, "wide") < strstr(list, "deep"));
}

TEST(a_function_with_too_few_deltas_is_missing_and_a_brief_one_is_flagged)
{
    struct scene scene = begin();
    stay(&scene, "rare", 3, 100);
    for (; scene.turn < 40; next_turn(&scene)) {
        for (int i = 0; i < 5; i++) {
            stay(&scene, "fleeting", 1, 100);
            stay(&scene, "brief", 2, 100);
        }
    }
    finish(&scene);
    CHECK_TEXT(cell("value, status, reason", "rare", "stalls"),
               "|missing|the function was sampled 3 times, and it takes 10; run for longer");
    CHECK_TEXT(cell("status", "fleeting", "cycles"), "estimated");
    CHECK_TEXT(cell("value, status", "fleeting", "backend_bound"), "|missing");
    CHECK_CONTAINS(cell("reason", "fleeting", "backend_bound"), "too briefly");
    CHECK_TEXT(cell("flags", "brief", "backend_bound"), "mixed");
}

TEST(a_delta_whose_first_end_was_not_kept_is_not_charged)
{
    struct scene scene = begin();
    for (; scene.turn < 40; next_turn(&scene)) {
        stay(&scene, "work", 5, 100);
        scene.time += PERIOD;
        stay(&scene, "work", 5, 100);
    }
    finish(&scene);
    CHECK_TEXT(cell("round(value)", "work", "backend_bound"), "10.0");
}

TEST(an_event_that_was_never_seen_in_a_function_may_still_happen_there)
{
    struct scene scene = begin();
    for (; scene.turn < 40; next_turn(&scene))
        stay(&scene, "work", 5, 0);
    finish(&scene);
    CHECK_TEXT(cell("value, low, high > 0", "work", "stalls"), "0.0|0.0|1");
}

static uint64_t draw(struct scene *scene, uint64_t limit)
{
    scene->random = scene->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (scene->random >> 33) % limit;
}

/* Each turn falls within one of 60 functions, and has one rate throughout. Samples that were taken
 * for independent would give intervals a third as wide. */
TEST(intervals_hold_the_truth_although_the_samples_of_a_turn_are_alike)
{
    struct scene scene = begin();
    char name[8];
    for (; scene.turn < 6000; next_turn(&scene)) {
        (void)snprintf(name, sizeof name, "f%d", (int)draw(&scene, 60));
        stay(&scene, name, 10, 100 + draw(&scene, 401));
    }
    finish(&scene);
    const char *const truths[][2] = {{"cycles", "1e9 / 60"},
                                     {"stalls", "0.3 * 1e9 / 60"},
                                     {"backend_bound", "30"},
                                     {"retiring", "70"}};
    for (size_t i = 0; i < SKOPA_COUNT_OF(truths); i++) {
        const char *from = test_format("from function_metrics where name = '%s'", truths[i][0]);
        CHECK_BETWEEN(process_query_number(DATABASE, test_format("select sum(%s between low and "
                                                                 "high) %s",
                                                                 truths[i][1], from)),
                      54, 60);
        CHECK_BETWEEN(process_query_number(
                          DATABASE, test_format("select avg((high - low) / value) %s", from)),
                      0.05, 0.6);
    }
}

/* The turns find `first` in 22 of 40, which is 55% with a standard error of about 6%. */
static void record_with_time(int first_percent, int samples)
{
    struct scene scene = begin();
    for (; scene.turn < 40; next_turn(&scene))
        stay(&scene, scene.turn < 22 ? "first" : "second", 10, 100);
    for (int i = 0; i < samples; i++)
        fixture_sample(scene.fixture, scene.thread, scene.time += PERIOD,
                       100 * i < first_percent * samples ? "main;first" : "main;second",
                       MILLISECOND);
    finish(&scene);
}

TEST(cpu_samples_choose_a_count_within_its_interval)
{
    record_with_time(50, 5000);
    CHECK_TEXT(cell("round(value / 1e7), round((low + high) / 2)", "first", "cycles"),
               "50.0|550000000.0");
    CHECK_TEXT(cell("round(value / 1e6)", "first", "stalls"), "50.0");
    CHECK_TEXT(cell("round(value)", "first", "backend_bound"), "10.0");
}

/* Their standard error is 25%, so they have about a twentieth of the weight. */
TEST(few_cpu_samples_hardly_move_a_count)
{
    record_with_time(50, 4);
    CHECK_TEXT(cell("value between 546e6 and 549e6", "first", "cycles"), "1");
}

TEST(cpu_samples_cannot_move_a_count_out_of_its_interval)
{
    record_with_time(5, 100);
    CHECK_TEXT(cell("value between low and 500e6, round((low + high) / 2)", "first", "cycles"),
               "1|550000000.0");
}

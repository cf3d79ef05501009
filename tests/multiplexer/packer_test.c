/* Packing, on PMUs that are described by a rule. Events are letters, and c is the cycles. */
#include "common/counting/packer.h"
#include "harness.h"

#include <skopa/util/buffer.h>

#define LETTERS "cabdefghi"

struct pmu {
    size_t counters;
    const char *unusable;
    const char *rivals; /* these can use only one and the same counter */
    const char *fixed;  /* these have counters of their own */
};

static bool is_among(const char *letters, size_t event)
{
    return letters && strchr(letters, LETTERS[event]);
}

static bool runs(void *context, const struct members *members)
{
    const struct pmu *pmu = context;
    size_t general = 0;
    size_t rivals = 0;
    for (size_t i = 1; i < members->count; i++) {
        general += !is_among(pmu->fixed, members->events[i]);
        rivals += is_among(pmu->rivals, members->events[i]);
    }
    return general <= pmu->counters && rivals <= 1;
}

/* A formula that begins with ! is wanted by function, and a | follows the groups for those. */
static const char *pack(struct pmu pmu, size_t event_count, const char *const *formulas)
{
    struct order_event events[sizeof LETTERS];
    bool is_usable[sizeof LETTERS];
    for (size_t i = 0; i < event_count; i++) {
        events[i] = (struct order_event){.name = test_format("%c", LETTERS[i])};
        is_usable[i] = !is_among(pmu.unusable, i);
    }
    struct order_metric metrics[16];
    struct order order = {"core", NULL, events, event_count, metrics, 0};
    for (; *formulas; formulas++)
        metrics[order.metric_count++] = (struct order_metric){
            .formula = *formulas + (**formulas == '!'), .is_by_function = **formulas == '!'};
    struct packing packing;
    REQUIRE(packer_pack(&order, &(struct packer_pmu){is_usable, SKOPA_MAX_GROUP, runs, &pmu},
                        &packing));
    skopa_buffer text = {0};
    for (size_t i = 0; i < packing.groups.count; i++) {
        if (i > 0)
            skopa_buffer_add_text(&text, i == packing.by_function_count ? " | " : " ");
        for (size_t member = 0; member < packing.groups.items[i].count; member++)
            skopa_buffer_append(&text, &LETTERS[packing.groups.items[i].events[member]], 1);
    }
    SKOPA_ARRAY_FREE(&packing.groups);
    return test_keep(skopa_buffer_take(&text));
}

#define PACK(pmu, event_count, ...) pack(pmu, event_count, (const char *const[]){__VA_ARGS__, NULL})

static const struct pmu two = {.counters = 2};

TEST(events_that_fit_make_one_group)
{
    CHECK_TEXT(PACK(two, 1, NULL), "c");
    CHECK_TEXT(PACK((struct pmu){.counters = 6}, 5, "a / b", "d / e"), "cabde");
}

TEST(a_ratios_events_stay_together_though_one_is_then_counted_twice)
{
    CHECK_TEXT(PACK(two, 6, "a / b", "d / b", "B / A", "e / c", "f / c"), "cab cdb cef");
}

/* Arm's level 1: frontend, backend, retiring and bad speculation. */
TEST(top_down_on_two_counters_takes_three_groups)
{
    CHECK_TEXT(PACK(two, 7, "a / (c * 8) - b * 4 / c", "d / (8 * c)", "(1 - e / (c * 8)) * (f / g)",
                    "(1 - f / g) * (1 - e / (c * 8)) + b * 4 / c"),
               "cab cfg cde");
}

TEST(a_ratio_that_is_itself_too_wide_is_taken_apart)
{
    CHECK_TEXT(PACK(two, 5, "(a + b + d) / e"), "cab cde");
}

TEST(events_that_need_the_same_counter_are_kept_apart)
{
    CHECK_TEXT(PACK(((struct pmu){.counters = 4, .rivals = "abd"}), 5, "a / b", "d / e"),
               "cde ca cb");
}

TEST(an_event_with_a_counter_of_its_own_takes_no_room)
{
    CHECK_TEXT(
        PACK(((struct pmu){.counters = 2, .fixed = "a"}), 6, "b / a", "d / a", "e / a", "f / a"),
        "cbad ceaf");
}

TEST(a_metric_with_an_unusable_event_binds_no_others)
{
    CHECK_TEXT(PACK(((struct pmu){.counters = 2, .unusable = "b"}), 5, "(a + e) / b"), "cad ce");
}

TEST(what_is_counted_elsewhere_takes_no_counter)
{
    CHECK_TEXT(PACK(two, 4, "(a + d) / task-clock"), "cad cb");
}

TEST(the_metrics_by_function_fill_the_first_groups)
{
    CHECK_TEXT(PACK(two, 7, "a / b", "!d / c", "e / f", "!g / c"), "cdg | cab cef");
}

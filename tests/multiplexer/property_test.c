/* What docs/collectors/multiplexing.md promises of groups and turns, for seeded events, metrics and
 * PMUs. */
#include "common/counting/packer.h"
#include "common/counting/schedule.h"
#include "harness.h"

#include <skopa/util/buffer.h>

#include <math.h>

enum { SEEDS = 400, MOST_EVENTS = 40, MOST_METRICS = 12, MOST_RATIOS = 4, ROUNDS = 200 };

#define BIT(event) (UINT64_C(1) << (event))
#define CYCLES BIT(0)

/* Sets of events are bits. */
struct trial {
    uint64_t state;
    int counters;
    uint64_t usable;
    uint64_t fixed;                             /* these have counters of their own */
    uint64_t rivals;                            /* these can use only one and the same counter */
    uint64_t ratios[MOST_METRICS][MOST_RATIOS]; /* a metric is the sum of its own */
    struct order_event events[MOST_EVENTS];
    struct order_metric metrics[MOST_METRICS];
    struct order order;
    struct packing packing;
};

static size_t below(struct trial *trial, size_t limit)
{
    return (test_random(&trial->state) >> 16) % limit;
}

static uint64_t set_of(const struct members *members)
{
    uint64_t set = 0;
    for (size_t i = 0; i < members->count; i++)
        set |= BIT(members->events[i]);
    return set;
}

static bool can_count(const struct trial *trial, uint64_t set)
{
    return !(set & ~trial->usable) && __builtin_popcountll(set | CYCLES) <= SKOPA_MAX_GROUP &&
           __builtin_popcountll(set & ~trial->fixed) <= trial->counters &&
           __builtin_popcountll(set & trial->rivals) <= 1;
}

static bool runs(void *trial, const struct members *members)
{
    return can_count(trial, set_of(members));
}

static void make_events(struct trial *trial)
{
    trial->counters = 1 + (int)below(trial, below(trial, 2) ? 4 : 14);
    trial->order.event_count = 1 + below(trial, below(trial, 2) ? 8 : MOST_EVENTS);
    trial->usable = trial->fixed = CYCLES;
    for (size_t i = 0; i < trial->order.event_count; i++) {
        trial->events[i].name = test_format("e%zu", i);
        trial->usable |= below(trial, 20) ? BIT(i) : 0;
        trial->fixed |= below(trial, 10) ? 0 : BIT(i);
        trial->rivals |= below(trial, 8) ? 0 : BIT(i) & ~trial->fixed;
    }
}

static void make_metric(struct trial *trial, size_t index)
{
    skopa_buffer formula = {0};
    for (size_t i = 0, count = 1 + below(trial, MOST_RATIOS); i < count; i++) {
        size_t first = below(trial, trial->order.event_count);
        size_t second = below(trial, 3) ? first : below(trial, trial->order.event_count);
        size_t divisor = below(trial, trial->order.event_count);
        skopa_buffer_printf(&formula, "%s(e%zu + e%zu) / E%zu", i ? " + " : "", first, second,
                            divisor);
        trial->ratios[index][i] = BIT(first) | BIT(second) | BIT(divisor);
    }
    trial->metrics[index] = (struct order_metric){.formula = test_keep(skopa_buffer_take(&formula)),
                                                  .is_by_function = below(trial, 4) == 0};
}

static void pack(struct trial *trial, uint64_t seed)
{
    *trial = (struct trial){.state = seed,
                            .order = {.events = trial->events, .metrics = trial->metrics}};
    make_events(trial);
    trial->order.metric_count = below(trial, MOST_METRICS + 1);
    for (size_t i = 0; i < trial->order.metric_count; i++)
        make_metric(trial, i);
    bool is_usable[MOST_EVENTS];
    for (size_t i = 0; i < MOST_EVENTS; i++)
        is_usable[i] = trial->usable & BIT(i);
    REQUIRE(packer_pack(&trial->order,
                        &(struct packer_pmu){is_usable, SKOPA_MAX_GROUP, runs, trial},
                        &trial->packing));
}

static bool share_a_group(const struct trial *trial, uint64_t set, bool is_by_function)
{
    const struct packing *packing = &trial->packing;
    for (size_t i = 0; i < (is_by_function ? packing->by_function_count : packing->groups.count);
         i++) {
        if (!(set & ~set_of(&packing->groups.items[i])))
            return true;
    }
    return false;
}

TEST(seeded_groups_all_run_and_hold_every_usable_event)
{
    static struct trial trial;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        pack(&trial, seed);
        uint64_t counted = 0;
        for (size_t i = 0; i < trial.packing.groups.count; i++) {
            const struct members *group = &trial.packing.groups.items[i];
            CHECK(group->events[0] == 0 && can_count(&trial, set_of(group)));
            CHECK_EQUAL(__builtin_popcountll(set_of(group)), group->count);
            counted |= set_of(group);
        }
        CHECK_EQUAL(counted, trial.usable);
        if (can_count(&trial, trial.usable))
            CHECK_EQUAL(trial.packing.groups.count, 1);
        SKOPA_ARRAY_FREE(&trial.packing.groups);
    }
}

TEST(a_seeded_metric_or_else_each_of_its_ratios_shares_a_group_if_it_fits)
{
    static struct trial trial;
    unsigned split_count = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        pack(&trial, seed);
        for (size_t i = 0; i < trial.order.metric_count; i++) {
            const struct order_metric *metric = &trial.metrics[i];
            const uint64_t *ratios = trial.ratios[i];
            uint64_t whole = 0;
            for (size_t part = 0; part < MOST_RATIOS; part++)
                whole |= ratios[part];
            split_count += !can_count(&trial, whole);
            for (size_t part = 0; part < MOST_RATIOS && !(whole & ~trial.usable); part++) {
                uint64_t set = can_count(&trial, whole) ? whole : ratios[part];
                test_check(!can_count(&trial, set) ||
                               share_a_group(&trial, set, metric->is_by_function),
                           __FILE__, __LINE__, "seed %d: %s", (int)seed, metric->formula);
            }
        }
        SKOPA_ARRAY_FREE(&trial.packing.groups);
    }
    CHECK(split_count > SEEDS);
}

/* The program is busy in the first of every so many milliseconds as there are groups, which would
 * keep step with turns in a fixed order. Each group must see its share of both kinds of time. */
static void check_shares(size_t count, uint64_t seed)
{
    enum { LENGTH = 1000000, MOST_GROUPS = 16 };
    const uint64_t period = count * LENGTH;
    double on[MOST_GROUPS] = {0}, busy[MOST_GROUPS] = {0};
    struct schedule schedule;
    REQUIRE(count <= MOST_GROUPS && schedule_open(&schedule, count, count, LENGTH, seed));
    uint64_t now = 0, busy_so_far = 0;
    for (size_t turn = 0; turn < count * count * ROUNDS; turn++) {
        size_t group = schedule_next(&schedule);
        uint64_t length = schedule_draw(&schedule, 0);
        now += length;
        uint64_t busy_now = now / period * LENGTH + (now % period < LENGTH ? now % period : LENGTH);
        on[group] += (double)length;
        busy[group] += (double)(busy_now - busy_so_far);
        busy_so_far = busy_now;
    }
    /* Five standard deviations, of ROUNDS turns that meet the busy time. */
    for (size_t group = 0; group < count; group++) {
        CHECK_BETWEEN(on[group] * (double)count / (double)now, 1 - 1.5 / sqrt(ROUNDS),
                      1 + 1.5 / sqrt(ROUNDS));
        CHECK_BETWEEN(busy[group] * (double)count / (double)busy_so_far, 1 - 5 / sqrt(ROUNDS),
                      1 + 5 / sqrt(ROUNDS));
    }
    schedule_close(&schedule);
}

TEST(seeded_turns_give_each_group_its_share_of_a_rhythmic_program)
{
    for (uint64_t seed = 1; seed <= 64; seed++)
        check_shares(1 + seed % 16, seed);
}

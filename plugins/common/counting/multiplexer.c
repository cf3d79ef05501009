/* Joins the parts, and writes the slices that the rotation hands over. */
#include "common/counting/multiplexer.h"

#include "common/counting/declarations.h"
#include "common/counting/rotation.h"
#include "common/fact.h"
#include "common/pmu.h"
#include "common/system.h"

struct multiplexer {
    const skopa_host *host;
    struct declarations declarations;
    skopa_schema_id slice_schema;
    struct plan plans[PMU_MAX_KINDS];
    size_t plan_count;
    uint32_t group_count;
    struct attribution *attribution; /* or NULL */
    struct rotation *rotation;       /* NULL when nothing can be counted */
    slice_list slices;
};

static uint64_t read_setting(const struct multiplexer *multiplexer, const char *name)
{
    return (uint64_t)multiplexer->host->setting(multiplexer->host, name)->integer;
}

static bool make_plans(struct multiplexer *multiplexer, const struct order *orders, size_t count,
                       skopa_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (i == PMU_MAX_KINDS || orders[i].event_count > ORDER_MAX_EVENTS) {
            skopa_fail(error, SKOPA_ERROR_LIMIT,
                       "skopa counts up to %d events on each of up to %d kinds of core",
                       ORDER_MAX_EVENTS, PMU_MAX_KINDS);
            return skopa_advise(error, "Ask for fewer events and metrics.");
        }
        struct plan *plan = &multiplexer->plans[multiplexer->plan_count++];
        /* Each earlier plan has an id to spare: see plan_members. */
        if (!plan_make(plan, &orders[i], multiplexer->group_count + (uint32_t)i))
            return skopa_fail_memory(error);
        multiplexer->group_count += (uint32_t)plan_group_count(plan);
    }
    return true;
}

/* Sets each plan's sampled groups, and returns how many there are in all. */
static size_t choose_sampled(struct multiplexer *multiplexer, struct attribution_group *groups,
                             double *cycle_rate)
{
    size_t count = 0;
    for (size_t i = 0; i < multiplexer->plan_count; i++) {
        struct plan *plan = &multiplexer->plans[i];
        size_t wanted = plan->packing.by_function_count ? plan->packing.by_function_count
                                                        : plan_group_count(plan);
        plan->first_sampled = count;
        plan->sampled_count = wanted < ATTRIBUTION_MAX_GROUPS ? wanted : ATTRIBUTION_MAX_GROUPS;
        for (size_t group = 0; group < plan->sampled_count; group++)
            groups[count++] = plan_describe(plan, group);
        double rate = plan->sampled_count > 0 ? trial_measure_cycle_rate(&plan->trial) : 0;
        *cycle_rate = rate > *cycle_rate ? rate : *cycle_rate;
    }
    return count;
}

static void give_up_attribution(struct multiplexer *multiplexer, const skopa_error *why)
{
    multiplexer->host->notice(multiplexer->host, why);
    attribution_destroy(multiplexer->attribution);
    multiplexer->attribution = NULL;
    for (size_t i = 0; i < multiplexer->plan_count; i++)
        multiplexer->plans[i].sampled_count = 0;
}

static void create_attribution(struct multiplexer *multiplexer)
{
    struct attribution_group groups[PMU_MAX_KINDS * ATTRIBUTION_MAX_GROUPS];
    double cycle_rate = 0;
    size_t count = choose_sampled(multiplexer, groups, &cycle_rate);
    skopa_error why;
    if (multiplexer->host->attached_pid) {
        skopa_fail(&why, SKOPA_ERROR_UNSUPPORTED, "with --pid there are no metrics by function");
        skopa_advise(&why, "For those, start the program under skopa.");
    } else {
        multiplexer->attribution =
            attribution_create(multiplexer->host, groups, count, cycle_rate, &why);
    }
    if (!multiplexer->attribution)
        give_up_attribution(multiplexer, &why);
}

struct multiplexer *multiplexer_create(const skopa_host *host, const struct order *orders,
                                       size_t order_count, skopa_error *error)
{
    struct multiplexer *multiplexer = calloc(1, sizeof *multiplexer);
    if (!multiplexer) {
        skopa_fail_memory(error);
        return NULL;
    }
    multiplexer->host = host;
    if (declarations_open(&multiplexer->declarations, host, error) &&
        (multiplexer->slice_schema =
             host->define_schema(host, skopa_schema_counter_slices(), error)) &&
        make_plans(multiplexer, orders, order_count, error)) {
        if (multiplexer->group_count > 0 && read_setting(multiplexer, "by_function"))
            create_attribution(multiplexer);
        return multiplexer;
    }
    multiplexer_destroy(multiplexer);
    return NULL;
}

void multiplexer_destroy(struct multiplexer *multiplexer)
{
    if (!multiplexer)
        return;
    rotation_destroy(multiplexer->rotation);
    attribution_destroy(multiplexer->attribution);
    for (size_t i = 0; i < multiplexer->plan_count; i++)
        plan_free(&multiplexer->plans[i]);
    SKOPA_ARRAY_FREE(&multiplexer->slices);
    free(multiplexer);
}

static void report_doubts(const struct multiplexer *multiplexer)
{
    for (size_t i = 0; i < multiplexer->plan_count; i++) {
        const struct plan *plan = &multiplexer->plans[i];
        for (size_t group = 0; group < plan_group_count(plan); group++) {
            if (plan->groups[group].spread.is_doubtful) {
                spread_report(&plan->groups[group].spread, multiplexer->host);
                return;
            }
        }
    }
}

bool multiplexer_attach(struct multiplexer *multiplexer, const skopa_target *target,
                        skopa_error *error)
{
    uint64_t round_length = 0;
    if (multiplexer->group_count > 0) {
        (void)system_raise_limits();
        skopa_error why;
        if (multiplexer->attribution &&
            !attribution_attach(multiplexer->attribution, target->pid, &why))
            give_up_attribution(multiplexer, &why);
        const struct rotation_settings settings = {read_setting(multiplexer, "slice"),
                                                   read_setting(multiplexer, "interval"),
                                                   multiplexer->host->attached_pid != 0};
        multiplexer->rotation =
            rotation_create(multiplexer->plans, multiplexer->plan_count, multiplexer->attribution,
                            settings, target->pid, error);
        if (!multiplexer->rotation)
            return false;
        report_doubts(multiplexer);
        round_length = rotation_round_length(multiplexer->rotation);
    }
    for (size_t i = 0; i < multiplexer->plan_count; i++)
        declare_plan(&multiplexer->declarations, &multiplexer->plans[i], round_length,
                     multiplexer->host->now(multiplexer->host));
    return true;
}

bool multiplexer_start(struct multiplexer *multiplexer, skopa_error *error)
{
    return !multiplexer->rotation || rotation_start(multiplexer->rotation, error);
}

/* An event that the program causes is counted, whatever the known loop made of it. */
static void acquit(struct multiplexer *multiplexer, const struct slice *slice)
{
    struct plan *plan = &multiplexer->plans[slice->plan];
    const struct members *members = plan_members(plan, slice->group);
    for (size_t i = 0; i < members->count; i++) {
        struct trial_event *event = &plan->trial.events[members->events[i]];
        if (event->verdict == VERDICT_SILENT && slice->counts.values[i] > 0) {
            event->verdict = VERDICT_COUNTS;
            declare_event(&multiplexer->declarations, plan, members->events[i], slice->start);
        }
    }
}

static void write_slice(struct multiplexer *multiplexer, const struct slice *slice)
{
    const struct plan *plan = &multiplexer->plans[slice->plan];
    skopa_stream *stream = multiplexer->declarations.stream;
    acquit(multiplexer, slice);
    skopa_value *values = stream->add(stream, multiplexer->slice_schema, 0, slice->start);
    if (!values)
        return;
    values[SKOPA_SLICE_DURATION].u = slice->end - slice->start;
    values[SKOPA_SLICE_GROUP].u = plan->first_id + slice->group;
    values[SKOPA_SLICE_ROUND].u = slice->round;
    values[SKOPA_SLICE_ENABLED].u = slice->counts.enabled;
    values[SKOPA_SLICE_RUNNING].u = slice->counts.running;
    size_t counted = slice->has_counted ? plan_members(plan, slice->group)->count : 0;
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++)
        values[SKOPA_SLICE_COUNTS + i].u =
            i < counted ? slice->counts.values[i] : SKOPA_MISSING_UNSIGNED;
}

static bool write_slices(struct multiplexer *multiplexer, skopa_error *error)
{
    multiplexer->slices.count = 0;
    bool is_whole = rotation_take(multiplexer->rotation, &multiplexer->slices);
    for (size_t i = 0; i < multiplexer->slices.count; i++)
        write_slice(multiplexer, &multiplexer->slices.items[i]);
    return is_whole || skopa_fail_memory(error);
}

bool multiplexer_poll(struct multiplexer *multiplexer, skopa_error *error)
{
    skopa_stream *stream = multiplexer->declarations.stream;
    if (multiplexer->attribution && !attribution_poll(multiplexer->attribution, error))
        return false;
    /* A lost slice would take its task time with it, and slices are small enough to wait. */
    return !multiplexer->rotation || stream->congested(stream) || write_slices(multiplexer, error);
}

bool multiplexer_cut(struct multiplexer *multiplexer, uint64_t time, skopa_error *error)
{
    (void)error;
    if (multiplexer->rotation)
        rotation_cut(multiplexer->rotation, time);
    return true;
}

bool multiplexer_stop(struct multiplexer *multiplexer, skopa_error *error)
{
    if (!multiplexer->rotation)
        return true;
    struct rotation_account account = rotation_stop(multiplexer->rotation);
    fact_set_number(multiplexer->declarations.stream, "groups", multiplexer->group_count);
    fact_set_number(multiplexer->declarations.stream, "mean_slice_ns",
                    account.duration / account.turns);
    fact_set_number(multiplexer->declarations.stream, "rotation_cpu_ns", account.cost);
    return write_slices(multiplexer, error) &&
           (!multiplexer->attribution || attribution_stop(multiplexer->attribution, error));
}

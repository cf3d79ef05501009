/* Entries and exits are counted rather than trusted to alternate, and turns are numbered, so that a
 * transition that comes after its watermark still leaves the right state. */
#include "pipeline/filter.h"

#include "agent/switchboard.h"

#include <skopa/schemas.h>

/* Of 24 bytes each, in all the histories together. */
#define MAX_SPANS ((size_t)1 << 20)

struct pending {
    struct item_transition transition;
    uint64_t time;
};

struct owner {
    int64_t inside;
    struct history history;
};

static void write_interval(struct filter *filter, const struct span *span)
{
    uint64_t from = span->from > filter->state.start ? span->from : filter->state.start;
    if (span->to <= from)
        return;
    if (!filter->track) {
        skopa_track_info track = {
            .size = sizeof track, .kind = SKOPA_TRACK_GROUP, .name = "Selection"};
        filter->track = encoder_track(filter->encoder, &track);
    }
    struct {
        skopa_record header;
        skopa_value duration;
    } record = {{0, filter->state.schema, filter->track, from - filter->origin}, {span->to - from}};
    encoder_record(filter->encoder, skopa_schema_selection(), &record.header);
}

/* Returns whether a span has ended. */
static bool set(struct filter *filter, struct history *history, uint64_t time, bool on)
{
    size_t count = history->spans.count;
    if (!history_set(history, time, on))
        encoder_fail(filter->encoder);
    filter->span_count += history->spans.count - count;
    return history->spans.count > count;
}

static void update(struct filter *filter, uint64_t time)
{
    const struct item_selection *state = &filter->state;
    struct history *selected = &filter->selected;
    bool on =
        state->is_open && state->turns % 2 == 0 && (!state->has_regions || filter->inside > 0);
    if (set(filter, selected, time, on))
        write_interval(filter, &selected->spans.items[selected->spans.count - 1]);
}

void filter_activate(struct filter *filter, const struct item_selection *state,
                     struct encoder *encoder, uint64_t origin)
{
    *filter = (struct filter){.is_active = true,
                              .state = *state,
                              .owners.value_size = sizeof(struct owner),
                              .span_limit = MAX_SPANS,
                              .encoder = encoder,
                              .origin = origin};
    update(filter, 0);
}

void filter_add(struct filter *filter, const struct item_transition *transition)
{
    struct pending *pending = SKOPA_ARRAY_PUSH(&filter->pending);
    if (pending)
        pending->transition = *transition;
    else
        encoder_fail(filter->encoder);
}

static void move(struct filter *filter, uint32_t number, uint64_t time, int step)
{
    filter->inside += step;
    if (filter->state.scope == SCOPE_RUN)
        return;
    struct owner *owner = skopa_map_put(&filter->owners, &number, sizeof number, NULL);
    if (!owner) {
        encoder_fail(filter->encoder);
        return;
    }
    owner->inside += step;
    (void)set(filter, &owner->history, time, owner->inside > 0);
}

static void apply(struct filter *filter, const struct item_transition *transition, uint64_t time)
{
    struct item_selection *state = &filter->state;
    if (transition->kind == TRANSITION_ENTER || transition->kind == TRANSITION_LEAVE)
        move(filter, transition->value, time, transition->kind == TRANSITION_ENTER ? 1 : -1);
    else if (transition->kind != TRANSITION_TURN)
        state->is_open = transition->kind == TRANSITION_OPEN;
    else if (turns_follow(transition->value, state->turns))
        state->turns = transition->value;
    update(filter, time);
}

static void thin_out(struct filter *filter)
{
    history_thin_out(&filter->selected);
    filter->span_count = filter->selected.spans.count;
    for (uint32_t id = 1; id <= skopa_map_count(&filter->owners); id++) {
        struct owner *owner = skopa_map_value(&filter->owners, id);
        history_thin_out(&owner->history);
        filter->span_count += owner->history.spans.count;
    }
    /* Short histories do not shrink, and very many of them must not make this run all the time. */
    size_t next = filter->span_count + MAX_SPANS / 4;
    filter->span_limit = next > MAX_SPANS ? next : MAX_SPANS;
}

static int compare_times(const void *first, const void *second)
{
    uint64_t one = ((const struct pending *)first)->time;
    uint64_t other = ((const struct pending *)second)->time;
    return (one > other) - (one < other);
}

/* Converted anew each time: only up to the watermark does a tick have its final time. */
static void sort_pending(struct filter *filter, struct timeline *timeline)
{
    struct pending *all = filter->pending.items;
    bool is_sorted = true;
    for (size_t i = 0; i < filter->pending.count; i++) {
        const struct item_transition *transition = &all[i].transition;
        all[i].time =
            transition->at_edge ? transition->time : timeline_convert(timeline, transition->time);
        is_sorted &= i == 0 || all[i - 1].time <= all[i].time;
    }
    if (!is_sorted)
        SKOPA_ARRAY_SORT(&filter->pending, compare_times);
}

void filter_advance(struct filter *filter, struct timeline *timeline, uint64_t watermark)
{
    /* Before the new spans come, since the records that need those are still to be judged. */
    if (filter->span_count > filter->span_limit)
        thin_out(filter);
    sort_pending(filter, timeline);
    size_t kept = 0;
    for (size_t i = 0; i < filter->pending.count; i++) {
        const struct pending *pending = &filter->pending.items[i];
        if (pending->time <= watermark)
            apply(filter, &pending->transition, pending->time);
        else
            filter->pending.items[kept++] = *pending;
    }
    filter->pending.count = kept;
    filter->watermark = watermark;
    /* Now and then, so that a run that is killed has it too. */
    if (filter->others > 2 * filter->others_written)
        filter_write_others(filter);
}

void filter_write_others(struct filter *filter)
{
    if (filter->others > filter->others_written)
        encoder_number_fact(filter->encoder, "selection_others_ns", filter->others);
    filter->others_written = filter->others;
}

static enum verdict consult(struct history *history, uint64_t from, uint64_t to,
                            enum verdict if_off)
{
    if (history_is_blurred(history, from, to))
        return VERDICT_FORGOTTEN;
    return history_amount(history, from, to) > 0 ? VERDICT_KEEP : if_off;
}

enum verdict filter_judge(struct filter *filter, struct task task, uint64_t from, uint64_t to)
{
    enum verdict verdict = consult(&filter->selected, from, to, VERDICT_OUTSIDE);
    if (verdict != VERDICT_KEEP || !task.tid || !filter->state.has_regions ||
        filter->state.scope == SCOPE_RUN)
        return verdict;
    uint32_t number = filter->state.scope == SCOPE_THREAD ? task.tid : task.pid;
    struct owner *owner = skopa_map_get(&filter->owners, &number, sizeof number);
    return owner ? consult(&owner->history, from, to, VERDICT_OTHER_THREAD) : VERDICT_OTHER_THREAD;
}

void filter_free(struct filter *filter)
{
    for (uint32_t id = 1; id <= skopa_map_count(&filter->owners); id++)
        SKOPA_ARRAY_FREE(&((struct owner *)skopa_map_value(&filter->owners, id))->history.spans);
    skopa_map_free(&filter->owners);
    SKOPA_ARRAY_FREE(&filter->selected.spans);
    SKOPA_ARRAY_FREE(&filter->pending);
}

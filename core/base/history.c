/* Running totals make any interval's amount a matter of two binary searches. */
#include "base/history.h"

#define SPANS_IN_A_BLUR 16
#define NEAR 2

static uint64_t total_before(const struct history *history, size_t index)
{
    return index > 0 ? history->spans.items[index - 1].total : 0;
}

bool history_set(struct history *history, uint64_t time, bool on)
{
    uint64_t from = history->changed_at;
    if (on == history->is_on)
        return true;
    history->is_on = on;
    history->changed_at = time > from ? time : from;
    if (on || time <= from)
        return true;
    uint64_t total = total_before(history, history->spans.count) + time - from;
    struct span *span = SKOPA_ARRAY_PUSH(&history->spans);
    if (span)
        *span = (struct span){from, time, total};
    return span != NULL;
}

/* The index of the first span that ends after `time`, or their count. */
static size_t find_span(struct history *history, uint64_t time)
{
    size_t count = history->spans.count;
    /* Records come nearly in order, so the answer is mostly close to the last one. */
    size_t low = history->last_found > NEAR ? history->last_found - NEAR : 0;
    size_t high = history->last_found + NEAR;
    if (high >= count || history->spans.items[high].to <= time)
        high = count;
    if (low > high || (low > 0 && history->spans.items[low - 1].to > time))
        low = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (history->spans.items[middle].to > time)
            high = middle;
        else
            low = middle + 1;
    }
    history->last_found = low;
    return low;
}

static uint64_t total_until(struct history *history, uint64_t time)
{
    size_t index = find_span(history, time);
    uint64_t before = total_before(history, index);
    if (index == history->spans.count)
        return history->is_on && time > history->changed_at ? before + time - history->changed_at
                                                            : before;
    const struct span *span = &history->spans.items[index];
    if (time <= span->from)
        return before;
    double density = (double)(span->total - before) / (double)(span->to - span->from);
    return before + (uint64_t)((double)(time - span->from) * density);
}

uint64_t history_amount(struct history *history, uint64_t from, uint64_t to)
{
    return total_until(history, to) - total_until(history, from);
}

bool history_is_blurred(struct history *history, uint64_t from, uint64_t to)
{
    size_t index = find_span(history, from);
    if (index == history->spans.count)
        return false;
    const struct span *span = &history->spans.items[index];
    return from > span->from && to < span->to &&
           span->total - total_before(history, index) < span->to - span->from;
}

void history_thin_out(struct history *history)
{
    struct span *spans = history->spans.items;
    size_t count = history->spans.count;
    size_t kept = 0;
    for (size_t first = 0, next; first < count; first = next) {
        next = first + (first + SPANS_IN_A_BLUR <= count / 2 ? SPANS_IN_A_BLUR : 1);
        spans[kept++] = (struct span){spans[first].from, spans[next - 1].to, spans[next - 1].total};
    }
    history->spans.count = kept;
    if (kept > 0 && kept < count && (spans = realloc(spans, kept * sizeof *spans))) {
        history->spans.items = spans;
        history->spans.capacity = kept;
    }
}

/* Folding rounds into buckets. */
#include "series.h"

#include "table/number.h"

#include <skopa/util/random.h>

uint64_t span_part(const struct span *span, uint64_t amount)
{
    return window_part(span->window, span->time, span->duration,
                       selected_part(span->duration, span->unselected, amount));
}

bool span_is_split(const struct span *span)
{
    return window_part(span->window, span->time, span->duration, span->duration) != span->duration;
}

/* The same for every series, which keeps their covariance. */
static double sign_of(uint64_t round)
{
    return skopa_random_at(0, round) >> 63 ? 1 : -1;
}

void series_add(struct series *series, uint64_t round, const struct span *span, uint64_t amount)
{
    uint64_t part = span_part(span, amount);
    series->total = number_sum(series->total, part);
    if (span->unselected > 0 || span_is_split(span)) {
        series->below = number_sum(series->below, part);
        series->above = number_sum(series->above, amount - part);
    }
    series->sums[round % SERIES_BUCKETS] += (double)part;
    series->steps[round % SERIES_BUCKETS] += sign_of(round) * (double)part;
    series->steps[(round - 1) % SERIES_BUCKETS] -= sign_of(round - 1) * (double)part;
}

void series_merge(struct series *series, const struct series *other)
{
    series->total = number_sum(series->total, other->total);
    series->below = number_sum(series->below, other->below);
    series->above = number_sum(series->above, other->above);
    for (size_t i = 0; i < SERIES_BUCKETS; i++) {
        series->sums[i] += other->sums[i];
        series->steps[i] += other->steps[i];
    }
}

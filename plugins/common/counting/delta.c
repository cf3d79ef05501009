/* What a sampled group counted between two samples of one ring. */
#include "common/counting/delta.h"

bool delta_between(const struct delta_end *first, const struct delta_end *second, uint64_t slack,
                   uint64_t values[SKOPA_MAX_GROUP])
{
    const struct group_counts *before = &first->totals;
    const struct group_counts *after = &second->totals;
    if (first->tid != second->tid || first->group != second->group || first->turn != second->turn ||
        first->time >= second->time ||
        after->enabled - after->running > before->enabled - before->running + slack)
        return false;
    for (size_t i = 0; i < SKOPA_MAX_GROUP; i++) {
        if (after->values[i] < before->values[i])
            return false;
        values[i] = after->values[i] - before->values[i];
    }
    return values[0] > 0;
}

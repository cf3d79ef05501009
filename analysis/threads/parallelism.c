/* Spreading intervals over buckets. */
#include "threads/parallelism.h"

#include "table/number.h"

#define NARROWEST_NS UINT64_C(1000000)

uint64_t parallelism_width(const struct parallelism *parallelism)
{
    return NARROWEST_NS << parallelism->doublings;
}

static void widen(struct parallelism *parallelism)
{
    uint64_t(*buckets)[SPENT_KINDS] = parallelism->buckets;
    for (size_t i = 0; i < PARALLELISM_BUCKETS; i++) {
        for (size_t kind = 0; kind < SPENT_KINDS; kind++)
            buckets[i][kind] = i < PARALLELISM_BUCKETS / 2
                                   ? number_sum(buckets[2 * i][kind], buckets[2 * i + 1][kind])
                                   : 0;
    }
    parallelism->doublings++;
}

void parallelism_add(struct parallelism *parallelism, const struct window *window, uint64_t from,
                     uint64_t to, enum spent kind, uint64_t amount)
{
    if (from < window->from)
        return;
    from -= window->from;
    to -= window->from;
    uint64_t last = to > from ? to - 1 : from;
    while (last / parallelism_width(parallelism) >= PARALLELISM_BUCKETS)
        widen(parallelism);
    uint64_t width = parallelism_width(parallelism);
    uint64_t given = 0;
    for (uint64_t i = from / width; i <= last / width; i++) {
        uint64_t due =
            i == last / width ? amount : number_scale(amount, (i + 1) * width - from, to - from);
        parallelism->buckets[i][kind] = number_sum(parallelism->buckets[i][kind], due - given);
        given = due;
    }
}

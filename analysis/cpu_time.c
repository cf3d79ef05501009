/* Reconciling the samples with the CPU time really used. */
#include "profile.h"

#include "table/number.h"

/* The kernel's two accounts of CPU time differ a little even for the same tasks. */
#define CPU_TIME_SLACK_NS UINT64_C(10000000)
#define CPU_TIME_SLACK_DIVISOR 20
/* A selection's CPU time is trusted while no more than this part of it may lie outside. */
#define SELECTION_SLACK_DIVISOR 50

uint64_t cpu_time_choose(uint64_t rusage, uint64_t recorded)
{
    uint64_t most = number_sum(rusage, rusage / CPU_TIME_SLACK_DIVISOR + CPU_TIME_SLACK_NS);
    return recorded <= most ? rusage : recorded;
}

/* Adds what the samples leave of the time used. */
static void add_rest(struct cpu_time *time, uint64_t used, uint64_t sampled, uint64_t kernel)
{
    uint64_t rest = used > sampled ? used - sampled : 0;
    kernel = kernel < rest ? kernel : rest;
    time->total = number_sum(time->total, rest);
    time->kernel = number_sum(time->kernel, kernel);
    time->unsampled = number_sum(time->unsampled, rest - kernel);
}

/* One rank's surplus of samples must not offset another's lack, or a job would not be the sum of
 * its ranks. */
static void add_rest_of_ranks(struct cpu_time *time, const struct profile *profile)
{
    const skopa_catalog *catalog = profile->catalog;
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_RANKS); id++) {
        uint64_t user = 0;
        uint64_t kernel = 0;
        if (!facts_parse_number(catalog->find_rank_fact(catalog, id, "user_ns"), &user) ||
            !facts_parse_number(catalog->find_rank_fact(catalog, id, "kernel_ns"), &kernel))
            continue;
        const struct rank_time rank = id < profile->ranks.ranks.count
                                          ? profile->ranks.ranks.items[id]
                                          : (struct rank_time){0};
        add_rest(time, cpu_time_choose(number_sum(user, kernel), rank.cpu_time), rank.sampled,
                 kernel);
    }
}

struct cpu_time profile_cpu_time(const struct profile *profile)
{
    uint64_t user = 0;
    uint64_t kernel = 0;
    bool has_rusage = !profile->widening && !facts_selection(profile->catalog) &&
                      facts_number(profile->catalog, "user_ns", &user) &&
                      facts_number(profile->catalog, "kernel_ns", &kernel);
    uint64_t rusage = number_sum(user, kernel);
    struct cpu_time time = {.is_known = has_rusage || profile->has_cpu_time,
                            .is_kernel_known = has_rusage,
                            .is_from_rusage =
                                has_rusage && cpu_time_choose(rusage, profile->cpu_time) == rusage,
                            .total = profile->samples.weight,
                            .sampled = profile->samples.weight};
    (void)facts_number(profile->catalog, "selection_others_ns", &time.others);
    time.is_blurred = profile->cpu_time_doubt > profile->cpu_time / SELECTION_SLACK_DIVISOR;
    time.has_others = time.others > profile->cpu_time / SELECTION_SLACK_DIVISOR;
    time.is_known &= !time.is_blurred && !time.has_others;
    uint64_t used = time.is_from_rusage ? rusage
                    : time.is_known     ? profile->cpu_time - time.others
                                        : 0;
    if (has_rusage && profile->ranks.rank && !profile->ranks.is_out_of_order)
        add_rest_of_ranks(&time, profile);
    else
        add_rest(&time, used, time.sampled, kernel);
    return time;
}

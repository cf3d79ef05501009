/* Each metric is stated here by what it means, in the quantities of the simulated work. */
#include "answers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_METRICS 128
#define MAX_DOUBLINGS 3
#define HAD_NO_TURN "status = 'missing' AND reason LIKE '%its group%'"
/* Counts are whole numbers, and a short slice has few of a rare event. */
#define ROUNDING 0.005

static const struct {
    const char *name;
    double factor;
    enum quantity part, whole;
} ratios[] = {
    {"frontend_bound", 100, FRONTEND_BOUND, CYCLES},
    {"backend_bound", 100, BACKEND_BOUND, CYCLES},
    {"retiring", 100, RETIRING, CYCLES},
    {"bad_speculation", 100, BAD_SPECULATION, CYCLES},
    {"frontend_stalled_cycles", 100, FRONTEND_STALLS, CYCLES},
    {"backend_stalled_cycles", 100, BACKEND_STALLS, CYCLES},
    {"backend_mem_bound", 100, MEMORY_STALLS, BACKEND_STALLS},
    {"ipc", 1, INSTRUCTIONS, CYCLES},
    {"cpi", 1, CYCLES, INSTRUCTIONS},
    {"branch_misprediction_ratio", 1, BRANCH_MISSES, BRANCHES},
    {"branch_mpki", 1000, BRANCH_MISSES, INSTRUCTIONS},
    {"l1d_cache_miss_ratio", 1, L1D_MISSES, L1D_ACCESSES},
    {"l1d_cache_mpki", 1000, L1D_MISSES, INSTRUCTIONS},
    {"l1i_cache_miss_ratio", 1, L1I_MISSES, L1I_ACCESSES},
    {"l1i_cache_mpki", 1000, L1I_MISSES, INSTRUCTIONS},
    {"l2_cache_miss_ratio", 1, L2_MISSES, L2_ACCESSES},
    {"l2_cache_mpki", 1000, L2_MISSES, INSTRUCTIONS},
    {"l2d_cache_miss_ratio", 1, L2_MISSES, L2_ACCESSES},
    {"l2d_cache_mpki", 1000, L2_MISSES, INSTRUCTIONS},
    {"l3_cache_miss_ratio", 1, L3_MISSES, L3_ACCESSES},
    {"l3_cache_mpki", 1000, L3_MISSES, INSTRUCTIONS},
    {"ll_cache_read_miss_ratio", 1, LAST_LEVEL_READ_MISSES, LAST_LEVEL_READS},
    {"ll_cache_read_mpki", 1000, LAST_LEVEL_READ_MISSES, INSTRUCTIONS},
    {"l1i_tlb_miss_ratio", 1, ITLB_MISSES, ITLB_ACCESSES},
    {"l1i_tlb_mpki", 1000, ITLB_MISSES, INSTRUCTIONS},
    {"itlb_walk_ratio", 1, ITLB_WALKS, ITLB_ACCESSES},
    {"itlb_mpki", 1000, ITLB_WALKS, INSTRUCTIONS},
    {"l1d_tlb_miss_ratio", 1, DTLB_MISSES, DTLB_ACCESSES},
    {"l1d_tlb_mpki", 1000, DTLB_MISSES, INSTRUCTIONS},
    {"dtlb_walk_ratio", 1, DTLB_WALKS, DTLB_ACCESSES},
    {"dtlb_mpki", 1000, DTLB_WALKS, INSTRUCTIONS},
    {"load_percentage", 100, LOADS, EXECUTED},
    {"store_percentage", 100, STORES, EXECUTED},
    {"integer_dp_percentage", 100, INTEGER_OPERATIONS, EXECUTED},
    {"scalar_fp_percentage", 100, SCALAR_OPERATIONS, EXECUTED},
    {"simd_percentage", 100, VECTOR_OPERATIONS, EXECUTED},
};

static double ratio(size_t kind, enum quantity part, enum quantity whole)
{
    return pmu_rig_quantity(kind, part) / pmu_rig_quantity(kind, whole);
}

double true_metric(size_t kind, const char *name)
{
    for (size_t i = 0; i < sizeof ratios / sizeof *ratios; i++) {
        if (strcmp(name, ratios[i].name) == 0)
            return ratios[i].factor * ratio(kind, ratios[i].part, ratios[i].whole);
    }
    if (strcmp(name, "ll_cache_read_hit_ratio") == 0)
        return 1 - ratio(kind, LAST_LEVEL_READ_MISSES, LAST_LEVEL_READS);
    if (strcmp(name, "retired_ops_percent") == 0)
        return 100 * pmu_rig_count(kind, "OP_RETIRED") / pmu_rig_count(kind, "OP_SPEC");
    /* No core is shared. */
    return strcmp(name, "smt_contention") == 0 ? 0 : NAN;
}

struct outcome run_crew_once(const char *preset, const char *config, int threads, double seconds)
{
    profile_configure("");
    test_write_file("profile.yaml",
                    test_format("preset: %s\nexporters: {sqlite: {}}\n%s\n", preset, config));
    return SUCCEED(RUN(SKOPA_RUN, CREW, test_format("%d", threads), test_format("%g", seconds)));
}

static struct outcome run_crew_until(const char *preset, int threads, double seconds,
                                     const char *unwanted)
{
    for (int doublings = 0;; doublings++) {
        struct outcome outcome = run_crew_once(preset, "", threads, ldexp(seconds, doublings));
        if (doublings == MAX_DOUBLINGS ||
            NUMBER("SELECT count(*) FROM counters WHERE %s", unwanted) == 0)
            return outcome;
    }
}

struct outcome run_crew(const char *preset, int threads, double seconds)
{
    return run_crew_until(preset, threads, seconds, HAD_NO_TURN);
}

void run_crew_for_intervals(int threads, double seconds)
{
    run_crew_until("topdown", threads, seconds, HAD_NO_TURN " OR flags LIKE '%few_slices%'");
}

static double next_number(char **row)
{
    const char *cell = strsep(row, "|");
    return cell && *cell ? strtod(cell, NULL) : NAN;
}

const struct metric *read_metrics(const char *condition)
{
    struct metric *metrics = test_keep(calloc(MAX_METRICS + 1, sizeof *metrics));
    char *rows =
        test_keep(strdup(QUERY("SELECT name, value, low, high FROM metrics WHERE %s", condition)));
    for (struct metric *metric = metrics; rows && *rows; metric++) {
        REQUIRE(metric < metrics + MAX_METRICS);
        char *row = strsep(&rows, "\n");
        metric->name = strsep(&row, "|");
        metric->value = next_number(&row);
        metric->low = next_number(&row);
        metric->high = next_number(&row);
    }
    return metrics;
}

void check_each(const char *names, const char *condition)
{
    const char *found =
        QUERY("SELECT ' ' || group_concat(name, ' ') || ' ' FROM metrics WHERE %s", condition);
    for (char *rest = test_keep(strdup(names)); rest && *rest;) {
        const char *name = strsep(&rest, " ");
        bool is_found = strstr(found, test_format(" %s ", name)) != NULL;
        const char *rows = is_found ? "" : QUERY("SELECT * FROM metrics WHERE name = '%s'", name);
        test_check(is_found, __FILE__, __LINE__, "%s has no row where %s, but: %s", name, condition,
                   rows);
    }
}

void check_steady_metrics(size_t kind, const char *core, const char *names)
{
    const char *has_value = test_format("core = '%s' AND status != 'missing'", core);
    check_each(names, has_value);
    for (const struct metric *metric = read_metrics(has_value); metric->name; metric++) {
        double truth = true_metric(kind, metric->name);
        test_check(fabs(metric->value - truth) <= ROUNDING * truth, __FILE__, __LINE__,
                   "%s on %s is %g, and the truth %g", metric->name, core, metric->value, truth);
    }
    CHECK_TEXT(QUERY("SELECT name FROM metrics WHERE status = 'missing' AND "
                     "(value IS NOT NULL OR coalesce(reason, '') = '')"),
               "");
}

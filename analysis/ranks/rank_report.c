/* Settling which ranks are compared, and each subject's least, mean and most among them. */
#include "ranks/rank_report.h"

#include "compare.h"
#include "table/number.h"

#include <math.h>

/* Standard deviations, on top of those by which the largest of many is expected to stand out. */
#define NOISE_MARGIN 2
#define ENCLOSING_SHARE 0.9

static uint64_t rank_figure(const skopa_catalog *catalog, uint32_t id, const char *key)
{
    uint64_t value = RANK_UNKNOWN;
    (void)facts_parse_number(catalog->find_rank_fact(catalog, id, key), &value);
    return value;
}

static uint64_t wall_time(const struct profile *profile, uint32_t id)
{
    const skopa_catalog *catalog = profile->catalog;
    uint64_t end = rank_figure(catalog, id, "duration_ns");
    uint64_t start = rank_figure(catalog, id, "program_start_ns");
    if (end == RANK_UNKNOWN)
        return RANK_UNKNOWN;
    start = start <= end ? start : 0;
    return window_part(&profile->window, number_sum(catalog->rank(catalog, id)->start, start),
                       end - start, end - start);
}

static uint64_t cpu_time(const struct profile *profile, uint32_t id, const struct rank_time *time)
{
    const skopa_catalog *catalog = profile->catalog;
    uint64_t used =
        number_sum(rank_figure(catalog, id, "user_ns"), rank_figure(catalog, id, "kernel_ns"));
    if (used != RANK_UNKNOWN && !profile->widening && !facts_selection(catalog))
        return cpu_time_choose(used, time->cpu_time);
    return time->has_cpu_time && !facts_filter(catalog) ? time->cpu_time : RANK_UNKNOWN;
}

static bool was_sampled(const skopa_catalog *catalog, uint32_t id, const struct rank_time *time)
{
    const char *method = catalog->find_rank_fact(catalog, id, "pcsample.method");
    return time->samples > 0 || (method && strcmp(method, "off") != 0);
}

static struct rank_row describe_rank(const struct profile *profile, uint32_t id)
{
    static const char *const states[] = {[SKOPA_RANK_PENDING] = "incomplete",
                                         [SKOPA_RANK_COMPLETE] = "complete",
                                         [SKOPA_RANK_INCOMPLETE] = "incomplete",
                                         [SKOPA_RANK_MISSING] = "missing",
                                         [SKOPA_RANK_FILTERED] = "filtered"};
    const skopa_catalog *catalog = profile->catalog;
    const skopa_rank *rank = catalog->rank(catalog, id);
    const char *signal = catalog->find_rank_fact(catalog, id, "signal");
    const struct rank_time time =
        id < profile->ranks.ranks.count ? profile->ranks.ranks.items[id] : (struct rank_time){0};
    bool is_read = rank->state != SKOPA_RANK_MISSING && rank->state != SKOPA_RANK_FILTERED;
    bool is_killed = signal && rank->state == SKOPA_RANK_COMPLETE;
    bool is_sampled = is_read && was_sampled(catalog, id, &time);
    uint64_t cpu = is_read ? cpu_time(profile, id, &time) : RANK_UNKNOWN;
    uint64_t told = number_sum(time.loads[LOAD_WORK], time.loads[LOAD_MPI]);
    uint64_t other = cpu > told ? cpu - told : 0;
    bool has_gpu = is_read && skopa_map_count(&profile->gpu.kernels) > 0;
    return (struct rank_row){
        .number = rank->number,
        .state = is_killed ? "killed" : states[rank->state],
        .host = catalog->find_rank_fact(catalog, id, "host"),
        .problem = is_killed ? signal : rank->problem,
        .is_read = is_read,
        .wall = is_read ? wall_time(profile, id) : RANK_UNKNOWN,
        .cpu = cpu,
        .loads = {[LOAD_WORK] = is_sampled ? time.loads[LOAD_WORK] : RANK_UNKNOWN,
                  [LOAD_MPI] = is_sampled ? time.loads[LOAD_MPI] : RANK_UNKNOWN,
                  [LOAD_OTHER] = is_sampled && cpu != RANK_UNKNOWN ? other : RANK_UNKNOWN,
                  [LOAD_GPU] = has_gpu ? time.loads[LOAD_GPU] : RANK_UNKNOWN},
        .samples = is_sampled ? time.samples : RANK_UNKNOWN,
        .peak_memory = rank_figure(catalog, id, "max_rss_bytes")};
}

/* As after MPI_Abort. The launcher then kills the others, and this is the one to look at. */
static void note_failure(const skopa_catalog *catalog, uint32_t id, struct rank_row *row)
{
    uint64_t status = rank_figure(catalog, id, "exit_status");
    if (strcmp(row->state, "complete") != 0 || status == 0 || status > UINT8_MAX)
        return;
    (void)snprintf(row->exit_text, sizeof row->exit_text, "exit status %u", (unsigned)status);
    row->state = "failed";
    row->problem = row->exit_text;
}

/* When one rank dies the launcher kills the rest, and then those are all there is to compare. */
static void choose_peers(struct rank_report *report)
{
    const skopa_catalog *catalog = report->profile->catalog;
    struct rank_row *rows = report->rows.items;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        rows[i].is_peer = rows[i].is_read && rank_ending_of(catalog, i + 1) == RANK_WHOLE;
        report->read += rows[i].is_read;
        report->cut_short += rows[i].is_read && !rows[i].is_peer;
    }
    uint32_t whole = report->read - report->cut_short;
    report->has_only_whole_peers = whole >= 2 && whole >= report->cut_short;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        rows[i].is_peer |= rows[i].is_read && !report->has_only_whole_peers;
        report->peers += rows[i].is_peer;
        report->sampled_peers += rows[i].is_peer && rows[i].samples != RANK_UNKNOWN;
    }
}

/* A count of samples is at worst Poisson. The largest of N equal ones lies about sqrt(2 ln N)
 * standard deviations above their mean. Going by the most keeps a few stray samples within it. */
static double sampling_noise(const struct rank_report *report, uint64_t most)
{
    return (NOISE_MARGIN + sqrt(2 * log(fmax(report->read, 1)))) *
           sqrt((double)most * report->period);
}

struct spread rank_report_spread(const struct rank_report *report, uint32_t subject)
{
    const skopa_catalog *catalog = report->profile->catalog;
    const struct rank_subject *key = skopa_map_key(&report->profile->ranks.subjects, subject);
    const struct subject_time *time = &report->sums.subjects.items[subject];
    bool is_sampled = subject_is_sampled(key->kind);
    uint32_t peers = is_sampled ? report->sampled_peers : report->peers;
    struct spread spread = {.kind = key->kind,
                            .name = catalog->string(catalog, key->name),
                            .scope = catalog->string(catalog, key->scope),
                            .least = time->most,
                            .most = time->most,
                            .slowest = time->most ? &report->rows.items[time->slowest - 1] : NULL,
                            .noise = is_sampled ? sampling_noise(report, time->most) : 0};
    uint32_t peers_with_any = 0;
    for (enum rank_ending ending = 0; ending < RANK_ENDINGS; ending++) {
        uint32_t ranks = time->by_ending[ending].ranks;
        spread.ranks += ranks;
        if (ranks == 0 || (ending != RANK_WHOLE && report->has_only_whole_peers))
            continue;
        peers_with_any += ranks;
        spread.mean += (double)time->by_ending[ending].sum / peers;
        if (time->by_ending[ending].least < spread.least)
            spread.least = time->by_ending[ending].least;
    }
    if (peers_with_any < peers)
        spread.least = 0;
    if (peers == 0)
        spread.mean = (double)spread.most;
    spread.encloses_all = key->kind == SUBJECT_FUNCTION_TOTAL &&
                          spread.mean >= ENCLOSING_SHARE * report->loads[LOAD_WORK].mean;
    return spread;
}

static struct spread spread_of_load(const struct rank_report *report, enum rank_load load)
{
    static const char *const names[RANK_LOADS] = {
        [LOAD_WORK] = "work", [LOAD_MPI] = "MPI", [LOAD_OTHER] = "other", [LOAD_GPU] = "kernels"};
    struct spread spread = {.name = names[load], .least = RANK_UNKNOWN};
    uint32_t peers = 0;
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct rank_row *row = &report->rows.items[i];
        uint64_t time = row->loads[load];
        if (time == RANK_UNKNOWN)
            continue;
        spread.ranks += time > 0;
        if (time > spread.most) {
            spread.most = time;
            spread.slowest = row;
        }
        if (row->is_peer) {
            peers++;
            spread.mean += (double)time;
            spread.least = time < spread.least ? time : spread.least;
        }
    }
    spread.mean = peers ? spread.mean / peers : (double)spread.most;
    spread.least = peers ? spread.least : spread.most;
    spread.noise = load == LOAD_GPU ? 0 : sampling_noise(report, spread.most);
    return spread;
}

static int compare_spreads(const void *first, const void *second)
{
    const struct spread *one = first;
    const struct spread *other = second;
    if (one->kind != other->kind)
        return one->kind < other->kind ? -1 : 1;
    if (one->encloses_all != other->encloses_all)
        return one->encloses_all ? 1 : -1;
    if (spread_is_beyond_noise(one) != spread_is_beyond_noise(other))
        return spread_is_beyond_noise(one) ? -1 : 1;
    /* An excess within noise says nothing, and would put stray samples before a main function. */
    if (spread_is_beyond_noise(one) && spread_excess(one) != spread_excess(other))
        return spread_excess(one) > spread_excess(other) ? -1 : 1;
    if (one->most != other->most)
        return one->most > other->most ? -1 : 1;
    int order = compare_text(one->name, other->name);
    return order ? order : compare_text(one->scope, other->scope);
}

bool rank_report_build(struct rank_report *report, const struct profile *profile,
                       skopa_error *error)
{
    const skopa_catalog *catalog = profile->catalog;
    uint32_t subjects = skopa_map_count(&profile->ranks.subjects);
    *report = (struct rank_report){.profile = profile};
    if (profile->ranks.is_out_of_order)
        return skopa_fail(error, SKOPA_ERROR_INVALID,
                          "ranks cannot be compared from records that were sorted by time");
    if (!rank_times_settle(&profile->ranks, &report->sums) ||
        !SKOPA_ARRAY_RESIZE(&report->rows, catalog->count(catalog, SKOPA_CATALOG_RANKS)) ||
        !SKOPA_ARRAY_RESERVE(&report->spreads, subjects))
        return skopa_fail_memory(error);
    if (profile->samples.count > 0)
        report->period = (double)profile->samples.weight / (double)profile->samples.count;
    for (uint32_t i = 0; i < report->rows.count; i++) {
        report->rows.items[i] = describe_rank(profile, i + 1);
        note_failure(catalog, i + 1, &report->rows.items[i]);
    }
    choose_peers(report);
    for (enum rank_load load = 0; load < RANK_LOADS; load++)
        report->loads[load] = spread_of_load(report, load);
    if (spread_excess(&report->loads[LOAD_GPU]) > spread_excess(&report->loads[LOAD_WORK]) / 2)
        report->main_load = LOAD_GPU;
    for (uint32_t id = 1; id <= subjects; id++) {
        if (report->sums.subjects.items[id].most > 0)
            report->spreads.items[report->spreads.count++] = rank_report_spread(report, id);
    }
    SKOPA_ARRAY_SORT(&report->spreads, compare_spreads);
    return true;
}

void rank_report_free(struct rank_report *report)
{
    rank_sums_free(&report->sums);
    SKOPA_ARRAY_FREE(&report->rows);
    SKOPA_ARRAY_FREE(&report->spreads);
}

static int compare_loads(const void *first, const void *second, void *load)
{
    const struct rank_row *one = *(const struct rank_row *const *)first;
    const struct rank_row *other = *(const struct rank_row *const *)second;
    /* RANK_UNKNOWN wraps around to the least. */
    uint64_t ones = one->loads[*(enum rank_load *)load] + 1;
    uint64_t others = other->loads[*(enum rank_load *)load] + 1;
    return ones != others ? (ones < others) - (ones > others) : (one > other) - (one < other);
}

bool rank_report_choose(const struct rank_report *report, size_t limit, rank_choice *choice)
{
    enum rank_load load = report->main_load;
    size_t count = report->rows.count;
    if (!SKOPA_ARRAY_RESIZE(choice, count))
        return false;
    const struct rank_row **rows = choice->items;
    for (size_t i = 0; i < count; i++)
        rows[i] = &report->rows.items[i];
    if (count <= limit)
        return true;
    qsort_r((void *)rows, count, SKOPA_ARRAY_ITEM_SIZE(choice), compare_loads, &load);
    while (count > limit && rows[count - 1]->loads[load] == RANK_UNKNOWN)
        count--;
    for (size_t i = limit / 4; i > 0; i--)
        rows[limit - i] = rows[count - i];
    choice->count = limit;
    return true;
}

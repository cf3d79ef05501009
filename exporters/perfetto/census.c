/* A histogram whose buckets double in length until the latest event fits. */
#include "census.h"

#include "facts.h"

/* The UI holds a trace in at most 4 GB in many browsers, and takes hundreds of bytes an event. */
#define MANY_EVENTS 5000000
/* Less, since a part also has what began before it. */
#define EVENTS_IN_A_PART 4000000

void census_add(struct census *census, uint64_t time)
{
    for (; time >> census->shift >= CENSUS_BUCKETS; census->shift++) {
        for (size_t i = 0; i < CENSUS_BUCKETS / 2; i++)
            census->buckets[i] = census->buckets[2 * i] + census->buckets[2 * i + 1];
        memset(census->buckets + CENSUS_BUCKETS / 2, 0, sizeof census->buckets / 2);
    }
    census->buckets[time >> census->shift]++;
    census->total++;
}

/* Until when the events fit in a part, taking those of one bucket to be spread evenly. */
static uint64_t find_cut(const struct census *census)
{
    uint64_t room = EVENTS_IN_A_PART;
    uint64_t index = 0;
    while (census->buckets[index] <= room)
        room -= census->buckets[index++];
    double length = (double)(UINT64_C(1) << census->shift);
    return (index << census->shift) +
           (uint64_t)(length * (double)room / (double)census->buckets[index]);
}

/* As an option takes it, rounded down by no more than `slack`. */
static void add_time(skopa_buffer *out, uint64_t time, uint64_t slack)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    uint64_t step = 1;
    while (step <= slack / 10)
        step *= 10;
    time -= time % step;
    size_t unit = 0;
    for (; unit + 1 < sizeof units / sizeof units[0] && time % 1000 == 0; unit++)
        time /= 1000;
    skopa_buffer_printf(out, "%llu%s", (unsigned long long)time, units[unit]);
}

bool census_warn(const struct census *census, const skopa_catalog *catalog, skopa_error *notice)
{
    if (census->total <= MANY_EVENTS)
        return false;
    uint64_t from = facts_window(catalog).from;
    uint64_t to = find_cut(census);
    to = to > from ? to : from + 1;
    const char *filter = facts_filter(catalog);
    skopa_buffer cut = {0};
    const char *ranks = catalog->find_fact(catalog, "ranks");
    if (ranks)
        skopa_buffer_printf(&cut, "--ranks %s ", ranks);
    skopa_buffer_printf(&cut, "%s%s--from ", filter ? filter : "", filter ? " " : "");
    add_time(&cut, from, 0);
    skopa_buffer_add_text(&cut, " --to ");
    add_time(&cut, to, (to - from) / 20);
    skopa_fail(notice, SKOPA_ERROR_LIMIT,
               "the trace has %.1f million events, which may be too large for the Perfetto UI",
               (double)census->total / 1e6);
    skopa_advise(notice, "Its first part fits: skopa export RUN -e perfetto %s -o part",
                 skopa_buffer_text(&cut));
    skopa_advise(notice, "Other times, %s--process, --thread and --region cut it too.",
                 ranks ? "fewer --ranks, " : "");
    skopa_buffer_free(&cut);
    return true;
}

/* Thinning a call graph in place, so that the usual writers write only what is kept. */
#include "hot_functions.h"

#include "calls/functions.h"
#include "compare.h"

/* So many by their own time, and as many by their total. */
#define FUNCTIONS 2000
#define CALLS 16000
#define LINES 8000

typedef SKOPA_ARRAY(uint64_t) time_list;
typedef SKOPA_ARRAY(const struct function *) function_list;

/* Admits the `room` largest of some times, in whatever order they are then offered. */
struct quota {
    uint64_t least;
    size_t ties; /* how many more that equal `least` are admitted */
};

static int compare_times(const void *first, const void *second)
{
    return compare_falling(*(const uint64_t *)first, *(const uint64_t *)second);
}

/* Empties the list. */
static struct quota quota_make(time_list *times, size_t room)
{
    struct quota quota = {0, SIZE_MAX};
    if (times->count > room) {
        SKOPA_ARRAY_SORT(times, compare_times);
        quota = (struct quota){times->items[room - 1], 0};
        for (size_t i = 0; i < room; i++)
            quota.ties += times->items[i] == quota.least;
    }
    times->count = 0;
    return quota;
}

static bool quota_admits(struct quota *quota, uint64_t time)
{
    if (time != quota->least || quota->ties == 0)
        return time > quota->least;
    quota->ties--;
    return true;
}

static void thin_functions(struct calls *calls, time_list *times)
{
    for (size_t i = 0; i < calls->functions.count; i++)
        times->items[times->count++] = calls->functions.items[i].total_ns;
    struct quota quota = quota_make(times, FUNCTIONS);
    size_t kept = 0;
    for (size_t i = 0; i < calls->functions.count; i++) {
        if (quota_admits(&quota, calls->functions.items[i].total_ns) || i < FUNCTIONS)
            calls->functions.items[kept++] = calls->functions.items[i];
    }
    calls->functions.count = kept;
}

/* A function's callers go by falling time, so those admitted are its first. Returns how many. */
static size_t thin_callers(struct calls *calls, time_list *times)
{
    struct function *functions = calls->functions.items;
    for (size_t i = 0; i < calls->functions.count; i++) {
        for (size_t j = 0; j < functions[i].caller_count; j++)
            times->items[times->count++] = functions[i].callers[j].total_ns;
    }
    struct quota quota = quota_make(times, CALLS);
    size_t all = 0;
    for (size_t i = 0; i < calls->functions.count; i++) {
        size_t kept = 0;
        while (kept < functions[i].caller_count &&
               quota_admits(&quota, functions[i].callers[kept].total_ns))
            kept++;
        functions[i].caller_count = kept;
        all += kept;
    }
    return all;
}

/* A function keeps all its lines or none. Returns how many are kept. */
static size_t thin_lines(struct calls *calls)
{
    size_t all = 0;
    for (size_t i = 0; i < calls->functions.count; i++) {
        struct function *function = &calls->functions.items[i];
        if (function->line_count > LINES - all)
            function->line_count = 0;
        all += function->line_count;
    }
    return all;
}

/* `times` has room for every function or call, and `chosen` for every function. */
static bool write_tables(struct calls *calls, time_list *times, function_list *chosen,
                         struct page *page, skopa_error *error)
{
    size_t function_count = calls->functions.count;
    thin_functions(calls, times);
    for (size_t i = 0; i < calls->functions.count; i++)
        chosen->items[chosen->count++] = &calls->functions.items[i];
    page->row_limit = SIZE_MAX;
    page->withheld = function_count - chosen->count;
    if (!functions_write(calls, SIZE_MAX, &page->sink, error))
        return false;
    page->withheld = calls->callers.count - thin_callers(calls, times);
    if (!functions_write_callers(chosen->items, chosen->count, &page->sink, error))
        return false;
    page->withheld = calls->lines.count - thin_lines(calls);
    return functions_write_lines(chosen->items, chosen->count, &page->sink, error);
}

bool hot_functions_write(const struct profile *profile, struct page *page, skopa_error *error)
{
    struct calls calls;
    time_list times = {0};
    function_list chosen = {0};
    bool good = calls_build(&calls, profile, error) &&
                ((SKOPA_ARRAY_RESERVE(&times, calls.functions.count + calls.callers.count) &&
                  SKOPA_ARRAY_RESERVE(&chosen, calls.functions.count)) ||
                 skopa_fail_memory(error)) &&
                write_tables(&calls, &times, &chosen, page, error);
    SKOPA_ARRAY_FREE(&chosen);
    SKOPA_ARRAY_FREE(&times);
    calls_free(&calls);
    return good;
}

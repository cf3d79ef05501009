/* The limits on memory: those of the control groups, and of ulimit. */
#include "base/memory.h"

#include <skopa/util/file.h>

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#define MAX_TEXT ((size_t)1 << 20)
/* Twice what skopa's own plugins need. */
#define LEAST_FIRST_STACK ((uint64_t)256 << 10)
/* glibc's own two: under the usual `ulimit -s`, and under none. */
#define THREAD_STACK ((size_t)8 << 20)
#define SMALL_THREAD_STACK ((size_t)2 << 20)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A file that is missing or says "max" sets none. */
static uint64_t read_limit(const char *path)
{
    skopa_buffer text = {0};
    skopa_error ignored;
    uint64_t limit = skopa_file_read(path, MAX_TEXT, &text, &ignored)
                         ? strtoull(skopa_buffer_text(&text), NULL, 10)
                         : 0;
    skopa_buffer_free(&text);
    return limit ? limit : UINT64_MAX;
}

/* `group` runs to the end of its line. A container may see its own group at the top of the mount,
 * under a path that is the host's. Going up from that path finds its limit all the same. */
static uint64_t least_above(const char *mount, const char *folder, const char *group,
                            const char *file)
{
    uint64_t limit = UINT64_MAX;
    for (const char *end = strchrnul(group, '\n'); end;
         end = memrchr(group, '/', (size_t)(end - group))) {
        char path[PATH_MAX];
        int length = snprintf(path, sizeof path, "%s%s%.*s/%s", mount, folder, (int)(end - group),
                              group, file);
        if (length > 0 && (size_t)length < sizeof path)
            limit = least(limit, read_limit(path));
    }
    return limit;
}

uint64_t memory_group_limit(const char *groups, const char *mount)
{
    /* Version 1 has a line for each controller. Version 2 has one, which comes last. */
    static const char first[] = ":memory:";
    static const char second[] = "0::";
    const char *line = strstr(groups, first);
    if (line)
        return least_above(mount, "/memory", line + strlen(first), "memory.limit_in_bytes");
    line = strstr(groups, second);
    return line ? least_above(mount, "", line + strlen(second), "memory.max") : UINT64_MAX;
}

/* UINT64_MAX if there is none. */
static uint64_t read_ulimit(int resource)
{
    struct rlimit limit;
    return getrlimit((unsigned)resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static uint64_t space_limit(void)
{
    return least(read_ulimit(RLIMIT_AS), read_ulimit(RLIMIT_DATA));
}

uint64_t memory_limit(void)
{
    uint64_t limit = space_limit();
    long pages = sysconf(_SC_PHYS_PAGES);
    if (pages > 0)
        limit = least(limit, (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE));
    skopa_buffer groups = {0};
    skopa_error ignored;
    if (skopa_file_read("/proc/self/cgroup", MAX_TEXT, &groups, &ignored))
        limit = least(limit, memory_group_limit(skopa_buffer_text(&groups), "/sys/fs/cgroup"));
    skopa_buffer_free(&groups);
    return limit;
}

bool memory_check_stack(skopa_error *error)
{
    uint64_t limit = read_ulimit(RLIMIT_STACK);
    if (limit >= LEAST_FIRST_STACK)
        return true;
    skopa_fail(error, SKOPA_ERROR_LIMIT, "ulimit -s is %u, and skopa needs %u",
               (unsigned)(limit >> 10), (unsigned)(LEAST_FIRST_STACK >> 10));
    return skopa_advise(error,
                        "Raise it, or set it for the program alone: skopa run -- prlimit "
                        "--stack=%u PROGRAM",
                        (unsigned)limit);
}

void memory_fit_limits(void)
{
    bool is_limited = space_limit() != UINT64_MAX;
    /* Else malloc reserves 64 MiB for each thread, and leaves none for debug information. */
    if (is_limited)
        (void)mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    if (pthread_attr_setstacksize(&attributes, is_limited ? SMALL_THREAD_STACK : THREAD_STACK) == 0)
        (void)pthread_setattr_default_np(&attributes);
    (void)pthread_attr_destroy(&attributes);
}

static void advise_on(int resource, char letter, skopa_error *error)
{
    uint64_t limit = read_ulimit(resource);
    if (limit != UINT64_MAX)
        skopa_advise(error, "Memory is limited: ulimit -%c is %llu.", letter,
                     (unsigned long long)limit >> 10);
}

bool memory_advise(skopa_error *error)
{
    advise_on(RLIMIT_AS, 'v', error);
    advise_on(RLIMIT_DATA, 'd', error);
    return false;
}

/* A container may see its own group at the top of the mount, under a path that is the host's. Going
 * up from that path finds its limit all the same. */
#include "base/memory.h"

#include <skopa/util/file.h>

#include <limits.h>
#include <sys/resource.h>

#define MAX_TEXT ((size_t)1 << 20)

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

/* `group` runs to the end of its line. */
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

uint64_t memory_limit(void)
{
    struct rlimit space;
    struct rlimit data;
    uint64_t limit = getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0
                         ? least(space.rlim_cur, data.rlim_cur)
                         : UINT64_MAX;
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

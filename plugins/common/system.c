/* The kernel's settings and the process's limits that bear on perf events. */
#include "common/system.h"

#include "common/ring_plan.h"

#include <skopa/util/file.h>

#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#define MAX_SETTING_SIZE 4096
#define DEFAULT_PARANOID 2
#define DEFAULT_MLOCK_KB 516
/* The part of a host's memory that the rings of all its ranks may take. */
#define MEMORY_DIVISOR 32
/* The inode that the kernel gives it. */
#define HOST_USER_NAMESPACE 0xeffffffdU

int system_read_start(const char *path, char *text, size_t size)
{
    *text = '\0';
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    ssize_t length = read(descriptor, text, size - 1);
    int failure = length < 0 ? errno : 0;
    (void)close(descriptor);
    text[length < 0 ? 0 : length] = '\0';
    return failure;
}

int64_t system_number(const char *path, int64_t otherwise)
{
    skopa_buffer content = {0};
    skopa_error ignored;
    int64_t number = otherwise;
    if (skopa_file_read(path, MAX_SETTING_SIZE, &content, &ignored)) {
        const char *text = skopa_buffer_text(&content);
        char *end;
        long long parsed = strtoll(text, &end, 10);
        number = end == text ? otherwise : parsed;
    }
    skopa_buffer_free(&content);
    return number;
}

int system_paranoid(void)
{
    return (int)system_number("/proc/sys/kernel/perf_event_paranoid", DEFAULT_PARANOID);
}

uint64_t system_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit((unsigned)resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return limit.rlim_cur;
}

bool system_has_capability(unsigned capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capget, &header, sets) == 0 &&
           (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

/* The root of a rootless container has the capability too, but only the host's counts. */
static bool may_lock_any_amount(void)
{
    struct stat users;
    return system_has_capability(CAP_IPC_LOCK) &&
           (stat("/proc/self/ns/user", &users) != 0 || users.st_ino == HOST_USER_NAMESPACE);
}

uint64_t system_cpu_count(void)
{
    static _Atomic long count;
    if (count == 0)
        count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint64_t)count : 1;
}

uint64_t system_tick(void)
{
    struct timespec tick = {0};
    (void)clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec > 0 ? (uint64_t)tick.tv_nsec : 1;
}

uint64_t system_local_ranks(void)
{
    const char *text = getenv("SKOPA_LOCAL_RANKS");
    long count = text ? strtol(text, NULL, 10) : 0;
    return count > 1 ? (uint64_t)count : 1;
}

/* Each user gets perf_event_mlock_kb for every online CPU; the rest is charged to `ulimit -l`. */
static uint64_t share_of_limits(uint64_t ranks)
{
    uint64_t own = system_limit(RLIMIT_MEMLOCK);
    if (own > INT64_MAX || system_paranoid() < 0 || may_lock_any_amount())
        return UINT64_MAX;
    int64_t per_cpu = system_number("/proc/sys/kernel/perf_event_mlock_kb", DEFAULT_MLOCK_KB);
    uint64_t pool = per_cpu > 0 ? (uint64_t)per_cpu * 1024 * system_cpu_count() : 0;
    return ring_plan_share(own, pool, ranks);
}

/* Clusters often set no limit, and a ring for each rank on each CPU would then fill the host. */
uint64_t system_ring_allowance(void)
{
    uint64_t ranks = system_local_ranks();
    uint64_t share = share_of_limits(ranks);
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t most = ranks > 1 ? memory / MEMORY_DIVISOR / ranks : UINT64_MAX;
    return share < most ? share : most;
}

uint64_t system_rings_mapped(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return 0;
    uint64_t total = 0;
    for (char line[256]; fgets(line, sizeof line, maps);) {
        char *dash;
        uint64_t start = strtoull(line, &dash, 16);
        if (*dash == '-' && strstr(line, "anon_inode:[perf_event]"))
            total += strtoull(dash + 1, NULL, 16) - start;
    }
    (void)fclose(maps);
    return total;
}

static struct rlimit raise_limit(unsigned resource)
{
    struct rlimit old = {RLIM_INFINITY, RLIM_INFINITY};
    if (getrlimit(resource, &old) == 0)
        (void)setrlimit(resource, &(struct rlimit){old.rlim_max, old.rlim_max});
    return old;
}

struct system_limits system_raise_limits(void)
{
    return (struct system_limits){raise_limit(RLIMIT_MEMLOCK), raise_limit(RLIMIT_NOFILE)};
}

void system_restore_limits(const struct system_limits *limits)
{
    (void)setrlimit(RLIMIT_MEMLOCK, &limits->locked_memory);
    (void)setrlimit(RLIMIT_NOFILE, &limits->open_files);
}

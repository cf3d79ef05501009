/* The kernel's settings and the process's limits that bear on perf events. */
#include "common/system.h"

#include <skopa/util/file.h>

#include <linux/capability.h>
#include <sys/syscall.h>

#define MAX_SETTING_SIZE 4096
#define DEFAULT_PARANOID 2
#define DEFAULT_MLOCK_KB 516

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

static bool may_lock_any_amount(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective & (1U << CAP_IPC_LOCK));
}

/* Each user gets perf_event_mlock_kb for every online CPU; the rest is charged to `ulimit -l`. */
uint64_t system_ring_allowance(void)
{
    uint64_t own = system_limit(RLIMIT_MEMLOCK);
    if (own > INT64_MAX || system_paranoid() < 0 || may_lock_any_amount())
        return UINT64_MAX;
    int64_t per_cpu = system_number("/proc/sys/kernel/perf_event_mlock_kb", DEFAULT_MLOCK_KB);
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);
    return own + (per_cpu > 0 && cpus > 0 ? (uint64_t)per_cpu * 1024 * (uint64_t)cpus : 0);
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

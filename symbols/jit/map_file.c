/* No descriptor is kept: a program may have more processes than skopa may have files. */
#include "jit/map_file.h"

#include "base/clock.h"

#include <skopa/util/proc.h>

#include <signal.h>
#include <sys/stat.h>

#define PATH_SIZE 64
#define TICK (10 * SKOPA_MILLISECOND) /* by which a file's time may lag */

struct map_owner map_owner_assume(int32_t pid, int32_t parent, uint64_t time)
{
    return (struct map_owner){pid, pid, parent, geteuid(), time};
}

/* The last number on a line of /proc/PID/status. */
static long last_number(skopa_buffer *status, const char *key, long otherwise)
{
    const char *line = strstr(skopa_buffer_text(status), key);
    const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;
    return tab ? strtol(tab, NULL, 10) : otherwise;
}

void map_owner_learn(struct map_owner *owner)
{
    skopa_proc_stat stat;
    skopa_buffer status = {0};
    if (skopa_proc_is_ours() && skopa_proc_read_stat(owner->pid, 0, &stat) &&
        (owner->start == 0 || stat.start_time <= owner->start + TICK) &&
        skopa_proc_read(owner->pid, 0, "status", &status)) {
        owner->start = stat.start_time;
        owner->inner_pid = (int32_t)last_number(&status, "\nNSpid:", owner->pid);
        owner->user = (uid_t)last_number(&status, "\nUid:", owner->user);
    }
    skopa_buffer_free(&status);
}

static bool is_stale(const struct map_owner *owner, const struct stat *status)
{
    uint64_t started = skopa_clock_read(CLOCK_REALTIME) - (clock_now() - owner->start);
    uint64_t lag = status->st_mtim.tv_nsec == 0 ? SKOPA_SECOND : TICK;
    return skopa_from_timespec(status->st_mtim) + lag < started;
}

/* As the process sees /tmp; once it has ended, as its parent does, or else skopa. */
static void locate(const struct map_owner *owner, char path[PATH_SIZE])
{
    const int32_t viewers[] = {owner->pid, owner->parent};
    int length = 0;
    for (size_t i = 0; length == 0 && i < SKOPA_COUNT_OF(viewers) && skopa_proc_is_ours(); i++) {
        length = snprintf(path, PATH_SIZE, "/proc/%d/root", viewers[i]);
        length = access(path, X_OK) == 0 ? length : 0;
    }
    (void)snprintf(path + length, PATH_SIZE - (size_t)length, "/tmp/perf-%d.map", owner->inner_pid);
}

static int open_at(const struct map_owner *owner, const char *path, bool *is_foreign)
{
    struct stat named;
    struct stat opened;
    if (lstat(path, &named) != 0 || is_stale(owner, &named))
        return -1;
    *is_foreign = !S_ISREG(named.st_mode) || named.st_nlink != 1 || named.st_uid != owner->user;
    int descriptor = *is_foreign ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0 || (fstat(descriptor, &opened) == 0 && opened.st_ino == named.st_ino &&
                           opened.st_uid == named.st_uid))
        return descriptor;
    (void)close(descriptor);
    return -1;
}

int map_file_open(const struct map_owner *owner, bool *is_foreign)
{
    char path[PATH_SIZE];
    locate(owner, path);
    int descriptor = open_at(owner, path, is_foreign);
    if (descriptor >= 0 || *is_foreign)
        return descriptor;
    /* The process may have ended just then. */
    locate(owner, path);
    return open_at(owner, path, is_foreign);
}

bool map_file_remove(const struct map_owner *owner, const char *prefix)
{
    /* In our /tmp, a number from another pid namespace may be any process's. */
    if (owner->inner_pid != owner->pid)
        return true;
    if (kill(owner->pid, 0) == 0 || errno != ESRCH)
        return false;
    char path[PATH_SIZE];
    char start[128] = "";
    bool is_foreign;
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", owner->inner_pid);
    int descriptor = open_at(owner, path, &is_foreign);
    if (descriptor < 0)
        return true;
    /* A forked child that has called nothing leaves an empty one. */
    ssize_t size = read(descriptor, start, sizeof start - 1);
    int name = 0;
    (void)sscanf(start, "%*s %*s %n", &name);
    if (size == 0 || (name > 0 && strncmp(start + name, prefix, strlen(prefix)) == 0))
        (void)unlink(path);
    (void)close(descriptor);
    return true;
}

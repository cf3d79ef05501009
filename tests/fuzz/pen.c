/* These take the place of libc's functions, for the plugins and the libraries too. Outside the pen,
 * where libFuzzer does its own work, they change nothing. */
#include "pen.h"

#include "fuzz.h"

#include <skopa/plugin.h>
#include <skopa/stream.h>

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))
#define PENNED(path) pen_path(path, (char[PATH_MAX]){""})

static char scratch[PATH_MAX];
static char stage[PATH_MAX];
static int outside = -1;
static bool is_inside;
static uint64_t now;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    (void)nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void build(void)
{
    char made[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(made, sizeof made, "%s/skopa-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    EXPECT(mkdtemp(made) && realpath(made, scratch) && atexit(remove_scratch) == 0);
    /* From STAGE/tests/fuzz/NAME. */
    EXPECT(realpath("/proc/self/exe", stage));
    for (int level = 0; level < 3; level++)
        *strrchr(stage, '/') = '\0';
    outside = open(".", O_PATH | O_CLOEXEC);
    EXPECT(outside >= 0 && clearenv() == 0 && setenv("HOME", "/home", 1) == 0);
}

void pen_enter(void)
{
    if (outside < 0)
        build();
    EXPECT(chdir(scratch) == 0);
    now = PEN_START_TIME;
    is_inside = true;
}

void pen_leave(void)
{
    is_inside = false;
    EXPECT(fchdir(outside) == 0);
}

void pen_let_time_pass(uint64_t nanoseconds)
{
    now += nanoseconds;
}

static bool is_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* Gives "", which names no file, for a path that might lead out. */
static const char *pen_path(const char *path, char room[PATH_MAX])
{
    if (is_inside && strstr(path, ".."))
        return "";
    if (!is_inside || path[0] != '/' || is_below(path, scratch) || is_below(path, stage))
        return path;
    return snprintf(room, PATH_MAX, ".%s", path) < PATH_MAX ? room : "";
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

SKOPA_EXPORT int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, PENNED(path), flags, mode);
}

SKOPA_EXPORT int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, PENNED(path), status, 0);
}

SKOPA_EXPORT int lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, PENNED(path), status, AT_SYMLINK_NOFOLLOW);
}

SKOPA_EXPORT int access(const char *path, int mode)
{
    return faccessat(AT_FDCWD, PENNED(path), mode, 0);
}

SKOPA_EXPORT DIR *opendir(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopendir(descriptor);
}

SKOPA_EXPORT int scandir(const char *path, struct dirent ***entries,
                         int (*choose)(const struct dirent *),
                         int (*compare)(const struct dirent **, const struct dirent **))
{
    return scandirat(AT_FDCWD, PENNED(path), entries, choose, compare);
}

SKOPA_EXPORT char *realpath(const char *path, char *resolved)
{
    return NEXT(realpath)(PENNED(path), resolved);
}

SKOPA_EXPORT void *dlopen(const char *path, int flags)
{
    bool is_allowed = !is_inside || !path || (is_below(path, stage) && !strstr(path, ".."));
    return NEXT(dlopen)(is_allowed ? path : "./absent.so", flags);
}

SKOPA_EXPORT struct passwd *getpwnam(const char *name)
{
    (void)name;
    return NULL;
}

SKOPA_EXPORT int kill(pid_t pid, int signal)
{
    if (!is_inside)
        return (int)syscall(SYS_kill, pid, signal);
    if (pid >= PEN_FIRST_PID && pid % 2 == 0)
        return 0;
    errno = ESRCH;
    return -1;
}

SKOPA_EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!is_inside || clock != SKOPA_CLOCK_ID)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){(time_t)(now / 1000000000), (long)(now % 1000000000)};
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

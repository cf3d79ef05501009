/* Turns the C library's calls on some of the machine's files to a rig's copies of them. Only
 * absolute paths are turned. What the C library opens for itself, as in glob and realpath, is not.
 */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The C library gives its parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

struct place {
    const char *path;
    bool is_device;
    struct device device;
    char buffer[PATH_MAX];
};

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static bool is_ours(const char *path)
{
    for (const char *const *ours = redirection.paths; *ours; ours++) {
        if (is_within(path, *ours))
            return true;
    }
    return false;
}

/* Gives the path to use. */
static const char *locate(struct place *place, const char *path)
{
    place->is_device = false;
    place->path = path;
    const char *machine = path && is_ours(path) ? getenv(redirection.variable) : NULL;
    if (machine) {
        snprintf(place->buffer, sizeof place->buffer, "%s%s", machine, path);
        place->path = place->buffer;
        place->is_device =
            is_within(path, "/dev") && redirection.device_read(place->path, &place->device);
    }
    return place->path;
}

static int open_place(int folder, const char *path, int flags, mode_t mode)
{
    struct place place;
    locate(&place, path);
    if (place.is_device)
        return redirection.device_open(&place.device, flags);
    return NEXT(openat)(folder, place.path, flags, mode);
}

static bool takes_mode(int flags)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

EXPORT int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_place(AT_FDCWD, path, flags, mode);
}

EXPORT int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = takes_mode(flags) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return open_place(folder, path, flags, mode);
}

/* On a 64-bit machine, the large-file form of a function is the same function. */
ALSO(open64, open);
ALSO(__open_2, open);
ALSO(__open64_2, open);
ALSO(openat64, openat);
ALSO(__openat_2, openat);
ALSO(__openat64_2, openat);

EXPORT FILE *fopen(const char *path, const char *mode)
{
    struct place place;
    locate(&place, path);
    if (!place.is_device)
        return NEXT(fopen)(place.path, mode);
    int flags = strchr(mode, '+') ? O_RDWR : mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    int descriptor = redirection.device_open(&place.device, flags | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopen(descriptor, mode);
}

ALSO(fopen64, fopen);

EXPORT DIR *opendir(const char *path)
{
    struct place place;
    return NEXT(opendir)(locate(&place, path));
}

EXPORT int scandir(const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
                   int (*compare)(const struct dirent **, const struct dirent **))
{
    struct place place;
    return NEXT(scandir)(locate(&place, path), entries, filter, compare);
}

ALSO(scandir64, scandir);

EXPORT ssize_t readlink(const char *path, char *target, size_t size)
{
    struct place place;
    return NEXT(readlink)(locate(&place, path), target, size);
}

ALSO(__readlink_chk, readlink);

EXPORT int fstatat(int folder, const char *path, struct stat *status, int flags)
{
    struct place place;
    int result = NEXT(fstatat)(folder, locate(&place, path), status, flags);
    if (result == 0 && place.is_device) {
        status->st_uid = place.device.owner;
        status->st_gid = place.device.group;
        status->st_mode = S_IFCHR | place.device.mode;
    }
    return result;
}

EXPORT int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

EXPORT int lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

ALSO(fstatat64, fstatat);
ALSO(stat64, stat);
ALSO(lstat64, lstat);

EXPORT int statx(int folder, const char *path, int flags, unsigned mask, struct statx *status)
{
    struct place place;
    int result = NEXT(statx)(folder, locate(&place, path), flags, mask, status);
    if (result == 0 && place.is_device) {
        status->stx_uid = place.device.owner;
        status->stx_gid = place.device.group;
        status->stx_mode = (uint16_t)(S_IFCHR | place.device.mode);
    }
    return result;
}

static int device_access(const struct device *device, int mode)
{
    int error = !redirection.device_permits(device, mode) ? EACCES
                : mode == F_OK                            ? 0
                                                          : device->open_error;
    if (error)
        errno = error;
    return error ? -1 : 0;
}

EXPORT int faccessat(int folder, const char *path, int mode, int flags)
{
    struct place place;
    locate(&place, path);
    return place.is_device ? device_access(&place.device, mode)
                           : NEXT(faccessat)(folder, place.path, mode, flags);
}

EXPORT int access(const char *path, int mode)
{
    struct place place;
    locate(&place, path);
    return place.is_device ? device_access(&place.device, mode) : NEXT(access)(place.path, mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

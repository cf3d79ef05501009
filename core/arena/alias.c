/* The loader splits LD_PRELOAD at spaces and colons, and knows no quoting. The link stays when
 * skopa ends, since a process that outlives it may still exec. Later runs use the same one. */
#include "arena/alias.h"

#include <skopa/util/map.h>

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEPARATORS ": "
#define MAX_FOLDER 1024

/* In a folder that is shared and not sticky, others could put a folder of theirs in place of ours.
 */
static bool can_hold_links(const char *base)
{
    struct stat status;
    return base && *base == '/' && !strpbrk(base, SEPARATORS) && strlen(base) <= MAX_FOLDER / 2 &&
           stat(base, &status) == 0 &&
           (!(status.st_mode & (S_IWGRP | S_IWOTH)) || (status.st_mode & S_ISVTX));
}

/* Whoever could change the link could run code in the program. */
static bool make_own_folder(char folder[MAX_FOLDER], skopa_error *error)
{
    const char *base = getenv("TMPDIR");
    if (!can_hold_links(base))
        base = "/tmp";
    (void)snprintf(folder, MAX_FOLDER, "%s/skopa-links-%u", base, geteuid());
    struct stat status;
    if ((mkdir(folder, 0755) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        return skopa_fail_errno(error, errno, "cannot make %s", folder);
    return (S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
            !(status.st_mode & (S_IWGRP | S_IWOTH))) ||
           skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a folder that only you can change",
                      folder);
}

static bool make_link(const char *path, char alias[PATH_MAX], skopa_error *error)
{
    char folder[MAX_FOLDER];
    if (!make_own_folder(folder, error))
        return false;
    (void)snprintf(alias, PATH_MAX, "%s/%08" PRIx32 "-%.255s", folder,
                   skopa_map_hash(path, strlen(path)), strrchr(path, '/') + 1);
    if (symlink(path, alias) != 0 && errno != EEXIST)
        return skopa_fail_errno(error, errno, "cannot make %s", alias);
    /* Or a cleaner of old files might take an earlier run's link from under this one. */
    (void)utimensat(AT_FDCWD, alias, NULL, AT_SYMLINK_NOFOLLOW);
    char target[PATH_MAX] = "";
    return (readlink(alias, target, sizeof target - 1) > 0 && strcmp(target, path) == 0) ||
           skopa_fail(error, SKOPA_ERROR_INVALID, "%s leads to another file", alias);
}

bool alias_for_preload(const char *path, char alias[PATH_MAX], skopa_error *error)
{
    (void)snprintf(alias, PATH_MAX, "%s", path);
    if (!strpbrk(path, SEPARATORS) || make_link(path, alias, error))
        return true;
    skopa_advise(error, "LD_PRELOAD needs a link to %s, whose path has a space or a colon.", path);
    return skopa_advise(error, "Set TMPDIR to a folder of your own, or move that file's install.");
}

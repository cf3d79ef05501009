/* Judges entries by their owner and by the mode of their folder. */
#include "base/trust.h"

#include <skopa/util/file.h>

#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

static bool judge(const char *path, bool links_only, skopa_error *error)
{
    struct stat entry, folder;
    if (lstat(path, &entry) != 0 || entry.st_uid == geteuid() || entry.st_uid == 0 ||
        (links_only && !S_ISLNK(entry.st_mode)))
        return true;
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    if (stat(dirname(copy), &folder) == 0 &&
        (!(folder.st_mode & S_IWOTH) || folder.st_uid == entry.st_uid))
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID,
               "%s is another user's (uid %u), in a folder where anyone can write", path,
               entry.st_uid);
    return skopa_advise(error, "Use a folder of your own.");
}

static bool judge_parts(const char *path, size_t start, bool links_only, skopa_error *error)
{
    char part[PATH_MAX];
    (void)snprintf(part, sizeof part, "%s", path);
    size_t length = strlen(part);
    for (size_t end = start + 1; end < length; end++) {
        if (part[end] != '/')
            continue;
        part[end] = '\0';
        if (!judge(part, links_only, error))
            return false;
        part[end] = '/';
    }
    return judge(path, links_only, error);
}

bool trust_entry(const char *path, skopa_error *error)
{
    return judge(path, false, error);
}

bool trust_below(const char *folder, const char *path, skopa_error *error)
{
    return judge_parts(path, strlen(folder), false, error);
}

bool trust_links(const char *path, skopa_error *error)
{
    return judge_parts(path, 0, true, error);
}

bool trust_output(const char *path, skopa_error *error)
{
    if (!trust_links(path, error))
        return false;
    skopa_error ignored;
    int descriptor = skopa_file_create(path, &ignored);
    if (descriptor < 0)
        return trust_entry(path, error);
    (void)close(descriptor);
    return true;
}

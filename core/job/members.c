/* Finding the ranks in a job's folder, by their names alone: a stat costs a parallel file system a
 * round trip. */
#include "job/members.h"

#include "capture/format.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* False at the end, or with errno set. "rank-07" is somebody's copy, and no rank's. */
static bool next_member(DIR *folder, uint32_t *rank)
{
    const size_t length = strlen(RANK_FOLDER_PREFIX);
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0) {
        const char *name = entry->d_name;
        if (strncmp(name, RANK_FOLDER_PREFIX, length) == 0 && rank_parse(name + length, rank) &&
            (name[length] != '0' || !name[length + 1]))
            return true;
    }
    return false;
}

static bool lacks_capture(const char *folder)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/" CAPTURE_FILE_NAME, folder);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool members_are_in(const char *path)
{
    DIR *folder = opendir(path);
    /* A job must not pass for one run. Whoever lists it next names the cause. */
    if (!folder)
        return (errno == ENOMEM || errno == EMFILE) && lacks_capture(path);
    uint32_t rank;
    bool is_job =
        faccessat(dirfd(folder), CAPTURE_FILE_NAME, F_OK, 0) != 0 && next_member(folder, &rank);
    (void)closedir(folder);
    return is_job;
}

static int compare_ranks(const void *one, const void *other)
{
    return (int)*(const uint32_t *)one - (int)*(const uint32_t *)other;
}

bool members_list(const char *path, rank_list *ranks, skopa_error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return skopa_fail_errno(error, errno, "cannot open %s", path);
    bool good = true;
    for (uint32_t rank; good && next_member(folder, &rank);) {
        uint32_t *added = SKOPA_ARRAY_PUSH(ranks);
        if (added)
            *added = rank;
        good = added || skopa_fail_memory(error);
    }
    good = good && (errno == 0 || skopa_fail_errno(error, errno, "cannot list %s", path));
    (void)closedir(folder);
    if (ranks->count > 0)
        qsort(ranks->items, ranks->count, sizeof *ranks->items, compare_ranks);
    return good;
}

char *members_capture(const char *folder, uint32_t rank)
{
    skopa_buffer path = {0};
    size_t length = strlen(folder);
    skopa_buffer_printf(&path, "%s%s" RANK_FOLDER_PREFIX "%u/" CAPTURE_FILE_NAME, folder,
                        length > 0 && folder[length - 1] == '/' ? "" : "/", rank);
    return skopa_buffer_take(&path);
}

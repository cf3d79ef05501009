/* Merging folders by renaming. A rename is atomic, and fails on a folder that has entries: of those
 * who race to bring a folder one succeeds, and the others bring what is in theirs. */
#include "export/merge.h"

#include "export/folder.h"

#include <skopa/util/file.h>

#include <dirent.h>
#include <sys/stat.h>

#define SHARED_FILE_LIMIT (16 << 20)

static int is_real_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

typedef bool entry_visitor(const char *path, const char *name, const char *other,
                           skopa_error *error);

/* Lists first, since a visit may change the folder. */
static bool visit_entries(const char *folder, entry_visitor *visit, const char *other,
                          skopa_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_real_entry, NULL);
    if (count < 0)
        return errno == ENOENT || skopa_fail_errno(error, errno, "cannot list %s", folder);
    bool good = true;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        good = good && folder_join(path, folder, entries[i]->d_name, error) &&
               visit(path, entries[i]->d_name, other, error);
        free(entries[i]);
    }
    free((void *)entries);
    return good;
}

static bool check_same(const char *part, const char *whole, skopa_error *error)
{
    skopa_buffer ours = {0};
    skopa_buffer theirs = {0};
    bool good = skopa_file_read(part, SHARED_FILE_LIMIT, &ours, error) &&
                skopa_file_read(whole, SHARED_FILE_LIMIT, &theirs, error);
    if (good && (ours.size != theirs.size ||
                 (ours.size > 0 && memcmp(ours.data, theirs.data, ours.size) != 0))) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "another rank wrote a different %s", whole);
        good = skopa_advise(error, "Ranks that recorded with different versions of a plugin need "
                                   "an export each: skopa export JOB --ranks LIST -o DIR");
    }
    skopa_buffer_free(&ours);
    skopa_buffer_free(&theirs);
    return good;
}

static bool merge_entry(const char *path, const char *name, const char *whole, skopa_error *error)
{
    char target[PATH_MAX];
    struct stat status;
    if (!folder_join(target, whole, name, error))
        return false;
    if (lstat(path, &status) != 0)
        return skopa_fail_errno(error, errno, "cannot read %s", path);
    if (S_ISDIR(status.st_mode))
        return merge_folder(path, target, error);
    if (lstat(target, &status) == 0)
        return check_same(path, target, error) && folder_remove_tree(path, error);
    return rename(path, target) == 0 || skopa_fail_errno(error, errno, "cannot create %s", target);
}

bool merge_folder(const char *part, const char *whole, skopa_error *error)
{
    if (rename(part, whole) == 0)
        return true;
    if (errno != ENOTEMPTY && errno != EEXIST)
        return skopa_fail_errno(error, errno, "cannot create %s", whole);
    return visit_entries(part, merge_entry, whole, error) && folder_remove_tree(part, error);
}

/* Not through a link: the folder may have come from someone else. */
static bool remove_below(const char *path, const char *name, const char *partition,
                         skopa_error *error)
{
    (void)name;
    struct stat status;
    return lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) ||
           folder_remove(path, partition, error);
}

bool merge_remove_rank(const char *whole, uint32_t rank, skopa_error *error)
{
    char partition[32];
    (void)snprintf(partition, sizeof partition, "rank=%u", rank);
    struct stat status;
    return lstat(whole, &status) != 0 || !S_ISDIR(status.st_mode) ||
           visit_entries(whole, remove_below, partition, error);
}

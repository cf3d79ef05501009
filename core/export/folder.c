/* The output folder, and the list in it of what skopa wrote: one name a line. */
#include "export/folder.h"

#include "base/trust.h"
#include "capture/format.h"

#include <skopa/util/file.h>

#include <dirent.h>
#include <ftw.h>
#include <sys/stat.h>

#define LIST_NAME ".skopa-outputs"
#define LIST_LIMIT (1 << 20)

bool folder_join(char path[PATH_MAX], const char *folder, const char *name, skopa_error *error)
{
    bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    return snprintf(path, PATH_MAX, "%s%s%s", folder, has_slash ? "" : "/", name) < PATH_MAX ||
           skopa_fail_errno(error, ENAMETOOLONG, "cannot use the folder %.200s", folder);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_create(const char *folder, skopa_error *error)
{
    char path[PATH_MAX];
    if (!folder_join(path, folder, "", error))
        return false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int failure = mkdir(path, 0777) == 0 ? 0 : errno;
        if (failure && !trust_links(path, error))
            return false;
        if (failure && !is_folder(path)) {
            skopa_fail_errno(error, failure == EEXIST ? ENOTDIR : failure,
                             "cannot create the folder %s", path);
            return *error->remedy ? false : skopa_advise(error, "Choose another with -o.");
        }
        *slash = '/';
    }
    return true;
}

bool folder_clear_link(const char *path, bool force, skopa_error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return true;
    if (force)
        return unlink(path) == 0 || skopa_fail_errno(error, errno, "cannot remove %s", path);
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s is a link, and skopa writes through none there",
               path);
    return skopa_advise(error, "Replace it with --force, or choose another folder with -o.");
}

static bool has_entry(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    skopa_error ignored;
    return folder_join(path, folder, name, &ignored) && lstat(path, &status) == 0;
}

bool folder_holds_run(const char *folder)
{
    return has_entry(folder, CAPTURE_FILE_NAME) || has_entry(folder, LIST_NAME);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool folder_remove_tree(const char *path, skopa_error *error)
{
    /* The first way needs no memory and no descriptor. */
    return remove(path) == 0 ||
           nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 || errno == ENOENT ||
           skopa_fail_errno(error, errno, "cannot remove %s", path);
}

bool folder_remove(const char *folder, const char *name, skopa_error *error)
{
    char path[PATH_MAX];
    return folder_join(path, folder, name, error) && folder_remove_tree(path, error);
}

/* Reads the list as C strings, end to end. Without a list nothing is ours, nor with a planted one,
 * which could name the user's own files. */
static bool read_list(const char *folder, skopa_buffer *list, skopa_error *error)
{
    char path[PATH_MAX];
    struct stat status;
    skopa_error ignored;
    if (!folder_join(path, folder, LIST_NAME, &ignored) || lstat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || !trust_entry(path, &ignored))
        return true;
    if (!skopa_file_read(path, LIST_LIMIT, list, error))
        return false;
    (void)skopa_buffer_text(list);
    for (size_t i = 0; i < list->size; i++) {
        if (list->data[i] == '\n')
            list->data[i] = '\0';
    }
    return true;
}

static bool find_claim(const char *folder, const char *name, bool *found, skopa_error *error)
{
    skopa_buffer list = {0};
    bool good = read_list(folder, &list, error);
    *found = false;
    for (size_t at = 0; good && at < list.size && !*found; at += strlen(list.data + at) + 1)
        *found = strcmp(list.data + at, name) == 0;
    skopa_buffer_free(&list);
    return good;
}

/* Those of exports that were killed: hidden, and perhaps large. */
static void remove_workspaces(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    skopa_error ignored;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (strncmp(entry->d_name, WORKSPACE_PREFIX, strlen(WORKSPACE_PREFIX)) == 0)
            (void)folder_remove(folder, entry->d_name, &ignored);
    }
    (void)closedir(entries);
}

bool folder_remove_run(const char *folder, skopa_error *error)
{
    remove_workspaces(folder);
    skopa_buffer list = {0};
    bool good = folder_remove(folder, CAPTURE_FILE_NAME, error) && read_list(folder, &list, error);
    for (size_t at = 0; at < list.size && good; at += strlen(list.data + at) + 1) {
        /* The folder may have come from someone else, so a name must stay inside it. */
        const char *name = list.data + at;
        if (*name && *name != '.' && !strchr(name, '/'))
            good = folder_remove(folder, name, error);
    }
    skopa_buffer_free(&list);
    return good && folder_remove(folder, LIST_NAME, error);
}

bool folder_may_replace(const char *folder, const char *name, bool any_file, skopa_error *error)
{
    char path[PATH_MAX];
    if (!folder_join(path, folder, name, error))
        return false;
    if (!has_entry(folder, name) || (any_file && !is_folder(path)))
        return true;
    bool is_claimed;
    if (!find_claim(folder, name, &is_claimed, error))
        return false;
    if (is_claimed)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s already has a %s that skopa did not write", folder,
               name);
    return skopa_advise(error, "Move it away, or choose another folder with -o.");
}

bool folder_claim(const char *folder, const char *name, skopa_error *error)
{
    char path[PATH_MAX];
    bool is_claimed;
    if (!find_claim(folder, name, &is_claimed, error))
        return false;
    if (is_claimed)
        return true;
    if (!folder_join(path, folder, LIST_NAME, error) || !trust_entry(path, error))
        return false;
    int descriptor =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        skopa_fail_errno(error, errno, "cannot write in %s", folder);
        return *error->remedy ? false : skopa_advise(error, "Choose another folder with -o.");
    }
    skopa_buffer line = {0};
    skopa_buffer_printf(&line, "%s\n", name);
    bool good = skopa_file_drain(descriptor, path, &line, error);
    skopa_buffer_free(&line);
    if (good)
        return skopa_file_close(descriptor, path, error);
    (void)close(descriptor);
    return false;
}

bool folder_install(const char *folder, const char *name, const char *finished, skopa_error *error)
{
    char path[PATH_MAX];
    if (!folder_join(path, folder, name, error))
        return false;
    /* A file takes another's place in one step; a folder cannot. */
    if ((is_folder(path) || is_folder(finished)) &&
        !(folder_may_replace(folder, name, false, error) && folder_remove_tree(path, error)))
        return false;
    /* Claimed first: a folder that is in place and not on the list would bar the next export. */
    return folder_claim(folder, name, error) &&
           (rename(finished, path) == 0 ||
            skopa_fail_errno(error, errno, "cannot create %s", path));
}

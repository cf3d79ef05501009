/* Links are never resolved: on a cluster the name that the user wrote holds on every node. */
#include "config/path.h"

#include <dirent.h>
#include <limits.h>
#include <pwd.h>
#include <unistd.h>

const char *path_expand_home(struct pool *pool, const char *path, skopa_error *error)
{
    size_t length = strcspn(path, "/");
    if (path[0] != '~' || length > LOGIN_NAME_MAX)
        return path;
    const char *home = length == 1 ? getenv("HOME") : NULL;
    if (!home || !*home) {
        char name[LOGIN_NAME_MAX];
        (void)snprintf(name, sizeof name, "%.*s", (int)length - 1, path + 1);
        const struct passwd *user = length == 1 ? getpwuid(getuid()) : getpwnam(name);
        home = user ? user->pw_dir : NULL;
    }
    return home ? pool_printf(pool, error, "%s%s", home, path + length) : path;
}

const char *path_resolve(struct pool *pool, const char *folder, const char *path,
                         skopa_error *error)
{
    path = path_expand_home(pool, path, error);
    if (!path || path[0] == '/')
        return path;
    char working[PATH_MAX];
    if (!folder && !(folder = getcwd(working, sizeof working))) {
        skopa_fail_errno(error, errno, "cannot find the working directory, where %s starts", path);
        return NULL;
    }
    while (path[0] == '.' && (path[1] == '/' || !path[1]))
        path += 1 + strspn(path + 1, "/");
    return pool_printf(pool, error, "%s%s%s", folder, *path && folder[1] ? "/" : "", path);
}

const char **path_list_names(struct pool *pool, const char *folder, const char *suffix,
                             skopa_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    const char **names =
        pool_allocate(pool, count > 0 ? (size_t)count + 1 : 1, sizeof *names, error);
    for (int i = 0, found = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *end = strrchr(name, '.');
        if (names && name[0] != '.' && end && strcmp(end, suffix) == 0) {
            names[found] = pool_keep(pool, strndup(name, (size_t)(end - name)), error);
            names = names[found++] ? names : NULL;
        }
        free(entries[i]);
    }
    free((void *)entries);
    return names;
}

/* From a plugin's name to its file. A name cannot be a path, and every folder is absolute. */
#include "loader/loader.h"

#include "base/suggest.h"
#include "base/trust.h"
#include "config/path.h"
#include "loader/descriptor.h"
#include "loader/install.h"

#include <sys/stat.h>
#include <unistd.h>

/* Appends the plugin folder of another prefix, if there is one and the list lacks it. */
static bool add_prefix(const char **folders, const char *prefix, struct pool *pool,
                       skopa_error *error)
{
    const char *folder = pool_printf(pool, error, "%s/" INSTALL_PLUGINS, prefix);
    struct stat added, listed;
    if (!folder || stat(folder, &added) != 0)
        return folder != NULL;
    for (; *folders; folders++) {
        if (stat(*folders, &listed) == 0 && listed.st_dev == added.st_dev &&
            listed.st_ino == added.st_ino)
            return true;
    }
    *folders = folder;
    return true;
}

/* HOME may be another user's, as under `sudo -E`, or anyone's, as with HOME=/tmp in a container.
 * What lies there would run with this user's rights, unasked if it adds itself to a preset. */
static bool is_another_users(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid != geteuid() && status.st_uid != 0;
}

/* ~/.local, or "" with no home. */
static const char *name_home_prefix(struct pool *pool, skopa_error *error)
{
    const char *home = getenv("HOME");
    return home && *home == '/' ? pool_printf(pool, error, "%s/.local", home) : "";
}

/* Where people install plugins who cannot, or should not, write to skopa's own prefix. These come
 * last, since they may hold the bundled plugins of another version of skopa. */
static bool add_other_prefixes(const char **folders, const char *own, struct pool *pool,
                               skopa_error *error)
{
    const char *prefix = name_home_prefix(pool, error);
    if (!prefix ||
        (*prefix && !is_another_users(prefix) && !add_prefix(folders, prefix, pool, error)))
        return false;
    return strcmp(own, "/usr/" INSTALL_PLUGINS) != 0 ||
           add_prefix(folders, "/usr/local", pool, error);
}

const char **loader_folders(const struct config *config, struct pool *pool, skopa_error *error)
{
    size_t count = 0;
    while (config->plugin_path && config->plugin_path[count])
        count++;
    const char **folders = pool_allocate(pool, count + 4, sizeof *folders, error);
    char *own = folders ? install_path(INSTALL_PLUGINS, error) : NULL;
    if (!own || !(folders[count] = pool_keep(pool, own, error)))
        return NULL;
    for (size_t i = 0; i < count; i++)
        folders[i] = config->plugin_path[i];
    return add_other_prefixes(folders, own, pool, error) ? folders : NULL;
}

const char **loader_names(const struct config *config, struct pool *pool, skopa_error *error)
{
    SKOPA_ARRAY(const char *) names = {0};
    const char **folder = loader_folders(config, pool, error);
    bool good = folder && (SKOPA_ARRAY_PUSH(&names) || skopa_fail_memory(error));
    for (; good && *folder; folder++) {
        const char **name = path_list_names(pool, *folder, ".so", error);
        for (good = name != NULL; good && *name; name++) {
            size_t at = 0;
            while (names.items[at] && strcmp(names.items[at], *name) != 0)
                at++;
            if (names.items[at] || !descriptor_is_name(*name, "-_"))
                continue;
            names.items[at] = *name;
            good = SKOPA_ARRAY_PUSH(&names) || skopa_fail_memory(error);
        }
    }
    if (good)
        return pool_keep(pool, (void *)names.items, error);
    SKOPA_ARRAY_FREE(&names);
    return NULL;
}

static void explain_absence(const struct config *config, const char *name, const char **folders,
                            struct pool *pool, skopa_error *error)
{
    const char **names = loader_names(config, pool, error);
    if (!names)
        return;
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "there is no plugin '%.200s'", name);
    if (strchr(name, '/') || strstr(name, ".so")) {
        skopa_advise(error, "Give a plugin's name without .so, and its folder in plugin_path.");
        return;
    }
    suggest_among(name, names, "plugins", error);
    for (; *folders; folders++) {
        const char *problem = access(*folders, X_OK) == 0 ? NULL : strerror(errno);
        skopa_advise(error, "Looked in %s%s%s", *folders, problem ? ": " : "",
                     problem ? problem : "");
    }
    const char *prefix = name_home_prefix(pool, error);
    if (prefix && is_another_users(prefix))
        skopa_advise(error, "Ignored %s: it is another user's.", prefix);
    for (const char *at = getenv(CONFIG_PLUGIN_PATH_VARIABLE); at && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        if (length > 0 && *at != '/')
            skopa_advise(error, "Ignored '%.*s' in %s: it is not an absolute path.", (int)length,
                         at, CONFIG_PLUGIN_PATH_VARIABLE);
        at += length;
    }
}

const char *loader_find(const struct config *config, const char *name, struct pool *pool,
                        skopa_error *error)
{
    const char **folders = loader_folders(config, pool, error);
    if (!folders)
        return NULL;
    for (size_t i = 0; descriptor_is_name(name, "-_") && folders[i]; i++) {
        const char *path = pool_printf(pool, error, "%s/%s.so", folders[i], name);
        struct stat status;
        if (!path || lstat(path, &status) == 0)
            return path && trust_entry(path, error) ? path : NULL;
    }
    explain_absence(config, name, folders, pool, error);
    return NULL;
}

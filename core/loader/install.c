/* The prefix is the nearest folder above the executable that holds INSTALL_PLUGINS. For bin/skopa
 * that is the folder above bin; looking further up lets other programs under the prefix link this.
 */
#include "loader/install.h"

#include <skopa/util/buffer.h>

#include <limits.h>
#include <unistd.h>

#define MAX_LEVELS 2

static char *join(const char *folder, const char *relative)
{
    skopa_buffer path = {0};
    skopa_buffer_printf(&path, "%s/%s", folder, relative);
    return skopa_buffer_take(&path);
}

static void go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

static bool is_prefix(const char *folder)
{
    char plugins[PATH_MAX];
    return snprintf(plugins, sizeof plugins, "%s/%s", folder, INSTALL_PLUGINS) < PATH_MAX &&
           access(plugins, F_OK) == 0;
}

char *install_path(const char *relative, skopa_error *error)
{
    char prefix[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", prefix, sizeof prefix - 1);
    if (length < 0) {
        skopa_fail_errno(error, errno, "cannot find skopa's own files through /proc/self/exe");
        skopa_advise(error, "skopa needs /proc to be mounted.");
        return NULL;
    }
    prefix[length] = '\0';
    go_up(prefix);
    char executable_folder[PATH_MAX];
    memcpy(executable_folder, prefix, sizeof prefix);
    for (int level = 0; level < MAX_LEVELS; level++) {
        go_up(prefix);
        if (!is_prefix(prefix))
            continue;
        char *path = join(prefix, relative);
        if (!path)
            skopa_fail_memory(error);
        return path;
    }
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "cannot find skopa's own files at %s/../%s",
               executable_folder, INSTALL_PLUGINS);
    skopa_advise(error,
                 "Move the whole install together, or link to bin/skopa instead of copying it.");
    return NULL;
}

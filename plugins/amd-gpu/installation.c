/* Looks where the loader would, and then where ROCm installs itself, since its programs have that
 * folder built in. */
#include "installation.h"

#include <skopa/util/file.h>

#include <glob.h>
#include <libgen.h>

#define LIBRARY "/" RUNTIME_NAME ".so.1"
#define AQLPROFILE "libhsa-amd-aqlprofile64.so"
#define ROCM_5_MINOR 5
#define MAX_CACHE_SIZE ((size_t)16 << 20)

/* Each of these gives the path with its links followed. `folders` may be NULL. */
static bool find_in(const char *folders, const char *file, char found[static PATH_MAX])
{
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        char path[PATH_MAX];
        length = strcspn(folders, ":");
        if (snprintf(path, sizeof path, "%.*s%s", length ? (int)length : 1, length ? folders : ".",
                     file) < PATH_MAX &&
            realpath(path, found))
            return true;
    }
    return false;
}

/* The loader's cache ends with whole paths, each with a zero byte after it. */
static bool find_in_cache(const char *file, char found[static PATH_MAX])
{
    skopa_buffer cache = {0};
    skopa_error ignored;
    const char *path = NULL;
    if (skopa_file_read("/etc/ld.so.cache", MAX_CACHE_SIZE, &cache, &ignored))
        path = memmem(skopa_buffer_text(&cache), cache.size, file, strlen(file) + 1);
    while (path && path > cache.data && path[-1])
        path--;
    bool exists = path && realpath(path, found);
    skopa_buffer_free(&cache);
    return exists;
}

static bool find_in_opt(char found[static PATH_MAX])
{
    glob_t matches = {0};
    bool exists = glob("/opt/rocm*/lib" LIBRARY, 0, NULL, &matches) == 0 &&
                  realpath(matches.gl_pathv[matches.gl_pathc - 1], found);
    globfree(&matches);
    return exists;
}

bool installation_is_before(const char *path, unsigned minor)
{
    const char *version = strstr(path, LIBRARY ".");
    if (!version)
        return false;
    char *end;
    version += strlen(LIBRARY ".");
    return strtoul(version, &end, 10) < minor && end != version;
}

bool installation_is_too_old(const char *path)
{
    return installation_is_before(path, ROCM_5_MINOR);
}

bool installation_find(const skopa_host *host, char found[static PATH_MAX])
{
    return find_in(host->variable(host, "LD_LIBRARY_PATH"), LIBRARY, found) ||
           find_in_cache(LIBRARY, found) ||
           find_in(host->variable(host, "ROCM_PATH"), "/lib" LIBRARY, found) ||
           find_in(host->variable(host, "CONDA_PREFIX"), "/lib" LIBRARY, found) ||
           find_in("/opt/rocm", "/lib" LIBRARY, found) || find_in_opt(found);
}

bool installation_check(const skopa_host *host, skopa_error *why)
{
    char path[PATH_MAX];
    if (!installation_find(host, path)) {
        skopa_fail(why, SKOPA_ERROR_NOT_FOUND, "no ROCm runtime (" RUNTIME_NAME ") is installed");
        skopa_advise(why, "That is fine for a program that brings its own, as PyTorch does.");
        return skopa_advise(why, "For others install ROCm, or on a cluster try: module load rocm");
    }
    if (!installation_is_too_old(path))
        return true;
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "the runtime %.800s is from before ROCm 5", path);
    return skopa_advise(why, "A program that uses it may not be traced. Put the lib folder of ROCm "
                             "5.2 or later in LD_LIBRARY_PATH.");
}

void installation_explain_no_aqlprofile(skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_NOT_FOUND,
               "hardware counters need AMD's " AQLPROFILE ", which the runtime cannot find");
    skopa_advise(why, "Install ROCm's package hsa-amd-aqlprofile, or put the folder that holds the "
                      "library in LD_LIBRARY_PATH.");
}

/* The runtime opens it by its bare name, and has its own folder among those to search. */
bool installation_check_aqlprofile(const skopa_host *host, skopa_error *why)
{
    char runtime[PATH_MAX], path[PATH_MAX];
    const char *beside = installation_find(host, runtime) ? dirname(runtime) : NULL;
    if (find_in(host->variable(host, "LD_LIBRARY_PATH"), "/" AQLPROFILE, path) ||
        find_in(beside, "/" AQLPROFILE, path) || find_in_cache("/" AQLPROFILE, path))
        return true;
    installation_explain_no_aqlprofile(why);
    return false;
}

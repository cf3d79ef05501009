/* It only looks at files: starting the driver takes seconds, and would hold a GPU's memory. */
#include "machine.h"

#include "troubles.h"

#include <skopa/util/file.h>

#include <dirent.h>
#include <dlfcn.h>
#include <unistd.h>

#define CONTROL_DEVICE "/dev/nvidiactl"

static bool has_cupti_in(const char *root, const char *folder, char path[PATH_MAX])
{
    return root && snprintf(path, PATH_MAX, "%s%s/" CUPTI_LIBRARY, root, folder) < PATH_MAX &&
           path[0] == '/' && access(path, R_OK) == 0;
}

bool machine_find_cupti(const skopa_host *host, char path[PATH_MAX])
{
    const skopa_setting *named = host->setting(host, "cupti");
    if (named->present)
        return has_cupti_in(named->text, "", path) ||
               (snprintf(path, PATH_MAX, "%s", named->text) < PATH_MAX && strstr(path, ".so") &&
                access(path, R_OK) == 0);
    const char *toolkits[] = {host->variable(host, "CUDA_HOME"), host->variable(host, "CUDA_PATH"),
                              "/usr/local/cuda", ("/usr/local/cuda-" CUPTI_MAJOR_VERSION),
                              "/opt/cuda"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(toolkits); i++) {
        if (has_cupti_in(toolkits[i], "/lib64", path) || has_cupti_in(toolkits[i], "/lib", path) ||
            has_cupti_in(toolkits[i], "/extras/CUPTI/lib64", path))
            return true;
    }
    return false;
}

static bool check_driver(skopa_error *why)
{
    if (access(CONTROL_DEVICE, R_OK | W_OK) == 0)
        return true;
    if (errno != ENOENT) {
        skopa_fail_errno(why, errno, "cannot open " CONTROL_DEVICE);
        return skopa_advise(why, "Ask to be added to the group that owns it, or in a batch job "
                                 "ask for a GPU: srun --gpus=1");
    }
    if (access(DRIVER_FOLDER, F_OK) != 0) {
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "this machine has no NVIDIA driver");
        return skopa_advise(why, "Run on a node with an NVIDIA GPU.");
    }
    skopa_fail(why, SKOPA_ERROR_NOT_FOUND,
               "NVIDIA's driver is loaded, but there is no " CONTROL_DEVICE);
    return skopa_advise(why, "In Docker add: --gpus all. In Apptainer add: --nv. "
                             "On a host, running nvidia-smi once creates it.");
}

static bool check_injection(const skopa_host *host, skopa_error *why)
{
    const char *other = host->variable(host, INJECTION_VARIABLE);
    if (!other || !*other)
        return true;
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, INJECTION_VARIABLE " gives CUDA to %s", other);
    return skopa_advise(why, "CUDA serves one tool at a time. Run skopa outside that tool, or "
                             "unset the variable.");
}

static bool loader_finds_cupti(void)
{
    void *library = dlopen(CUPTI_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    return library && dlclose(library) == 0;
}

static bool sampling_is_for_administrators(void)
{
    skopa_buffer parameters = {0};
    skopa_error unused;
    bool is_so = geteuid() != 0 &&
                 skopa_file_read(DRIVER_FOLDER "/params", 1 << 20, &parameters, &unused) &&
                 strstr(skopa_buffer_text(&parameters), "RmProfilingAdminOnly: 1");
    skopa_buffer_free(&parameters);
    return is_so;
}

uint32_t machine_probe(const skopa_host *host, skopa_error *why)
{
    char cupti[PATH_MAX];
    bool has_cupti = machine_find_cupti(host, cupti);
    const skopa_setting *named = host->setting(host, "cupti");
    if (named->present && !has_cupti) {
        skopa_fail(why, SKOPA_ERROR_NOT_FOUND, "there is no " CUPTI_LIBRARY " at %s", named->text);
        skopa_advise(why, "The option cupti names that file, or its folder.");
        return SKOPA_UNAVAILABLE;
    }
    if (!check_driver(why) || !check_injection(host, why))
        return SKOPA_UNAVAILABLE;
    /* A program may bring its own CUPTI, or have a capability. The module finds that out. */
    if (host->is_for_run)
        return SKOPA_AVAILABLE;
    if (!has_cupti && !loader_finds_cupti())
        trouble_explain(TROUBLE_NO_CUPTI, "only a program that brings its own can be traced", why);
    else if (host->setting(host, "pc_sampling")->integer && sampling_is_for_administrators())
        trouble_explain(TROUBLE_SAMPLING_DENIED, "RmProfilingAdminOnly is 1", why);
    else
        return SKOPA_AVAILABLE;
    return SKOPA_DEGRADED;
}

bool machine_number_gpu(const char *address, uint32_t *number, uint32_t *count)
{
    bool is_listed = false;
    *number = *count = 0;
    DIR *folder = opendir(DRIVER_FOLDER "/gpus");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        int order = strcmp(entry->d_name, address);
        is_listed |= order == 0;
        *number += order < 0;
        ++*count;
    }
    if (folder)
        (void)closedir(folder);
    return is_listed;
}

/* Follows the runtime's own start: the driver's list, then /dev/kfd, then each GPU's render node.
 */
#include "devices.h"

#include "denial.h"

#include <skopa/util/file.h>

#include <dirent.h>
#include <limits.h>

#define PCI_DEVICES "/sys/bus/pci/devices"
#define VENDOR_AMD 0x1002

enum { CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };

struct card {
    char address[NAME_MAX + 1]; /* empty if there is none */
    char driver[NAME_MAX + 1];  /* the same */
};

static unsigned long read_pci_number(const char *address, const char *file)
{
    char path[PATH_MAX];
    skopa_buffer content = {0};
    skopa_error ignored;
    (void)snprintf(path, sizeof path, PCI_DEVICES "/%s/%s", address, file);
    (void)skopa_file_read(path, 64, &content, &ignored);
    unsigned long number = strtoul(skopa_buffer_text(&content), NULL, 16);
    skopa_buffer_free(&content);
    return number;
}

static bool is_amd_gpu(const char *address)
{
    if (read_pci_number(address, "vendor") != VENDOR_AMD)
        return false;
    unsigned long class = read_pci_number(address, "class") >> 16;
    return class == CLASS_DISPLAY || class == CLASS_ACCELERATOR;
}

/* The one with the lowest address. */
static struct card find_card(void)
{
    struct card card = {"", ""};
    DIR *folder = opendir(PCI_DEVICES);
    if (!folder)
        return card;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if ((!*card.address || strcmp(entry->d_name, card.address) < 0) &&
            is_amd_gpu(entry->d_name))
            (void)snprintf(card.address, sizeof card.address, "%s", entry->d_name);
    }
    (void)closedir(folder);
    char path[PATH_MAX];
    char link[PATH_MAX] = "";
    (void)snprintf(path, sizeof path, PCI_DEVICES "/%s/driver", card.address);
    if (*card.address && readlink(path, link, sizeof link - 1) > 0)
        (void)snprintf(card.driver, sizeof card.driver, "%.*s", NAME_MAX, basename(link));
    return card;
}

/* The driver lists no GPU. */
static bool explain_no_gpu(skopa_error *why)
{
    struct card card = find_card();
    if (!*card.address) {
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "this machine has no AMD GPU");
        return skopa_advise(why, "On a cluster, run on a node that has one: srun --gpus=1");
    }
    if (!*card.driver) {
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "the AMD GPU at %s has no driver", card.address);
        return skopa_advise(why, "On the host ask for: modprobe amdgpu. If it is loaded, dmesg "
                                 "says why it left this GPU alone.");
    }
    if (strcmp(card.driver, "amdgpu") != 0) {
        skopa_fail(why, SKOPA_ERROR_UNSUPPORTED, "the AMD GPU at %s has the driver %s, not amdgpu",
                   card.address, card.driver);
        return skopa_advise(why, "On the host ask for: driverctl set-override %s amdgpu",
                            card.address);
    }
    skopa_fail(why, SKOPA_ERROR_UNSUPPORTED,
               "the driver does not offer the AMD GPU at %s for computing", card.address);
    return skopa_advise(why, "ROCm may not support it, or the kernel lacks CONFIG_HSA_AMD. On the "
                             "host see: dmesg | grep kfd");
}

static bool list_gpus(struct topology *all, skopa_error *why)
{
    int failure = topology_read(all);
    if (!failure || (failure == ENOENT && access(KFD_DEVICE, F_OK) != 0))
        return all->count > 0 || explain_no_gpu(why);
    skopa_fail_errno(why, failure, "cannot read the driver's list of GPUs in " TOPOLOGY_FOLDER);
    return skopa_advise(why, "The runtime needs it too. In a container, leave /sys mounted.");
}

/* Returns 0, or the errno that an open would give. The kernel asks the device cgroup here too. */
static int try_device(const char *path)
{
    return access(path, R_OK | W_OK) == 0 ? 0 : errno;
}

/* The runtime passes over a GPU whose node is absent or denied by the cgroup, which is how a job or
 * a container is given some GPUs and not others. Any other failure keeps it from starting. */
static uint32_t keep_usable(struct topology *gpus, skopa_error *why)
{
    size_t count = gpus->count;
    bool has_reason = false;
    bool lacks_node = false;
    gpus->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!gpus->gpus[i].is_described)
            continue;
        char path[32];
        (void)snprintf(path, sizeof path, "/dev/dri/renderD%u", gpus->gpus[i].render_minor);
        int failure = try_device(path);
        bool is_fatal = failure && failure != ENOENT && failure != EPERM;
        if (!failure)
            gpus->gpus[gpus->count++] = gpus->gpus[i];
        else if (is_fatal || !has_reason || (failure == ENOENT && !lacks_node))
            has_reason = !denial_report(path, failure, why);
        if (is_fatal)
            return SKOPA_UNAVAILABLE;
        lacks_node |= failure == ENOENT;
    }
    if (gpus->count == 0 && !has_reason)
        denial_report("/dev/dri/renderD*", EPERM, why);
    if (gpus->count == 0)
        return SKOPA_UNAVAILABLE;
    return lacks_node && container_find() == CONTAINER_UNKNOWN ? SKOPA_DEGRADED : SKOPA_AVAILABLE;
}

uint32_t devices_find(struct topology *usable, skopa_error *why)
{
    if (!list_gpus(usable, why))
        return SKOPA_UNAVAILABLE;
    int failure = try_device(KFD_DEVICE);
    if (failure) {
        denial_report(KFD_DEVICE, failure, why);
        return SKOPA_UNAVAILABLE;
    }
    return keep_usable(usable, why);
}

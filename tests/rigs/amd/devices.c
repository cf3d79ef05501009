/* Who may open a device. An ordinary user can make no device node and give no file away, so a plain
 * file stands for each. It is empty for a device that is open to all, or else holds
 *
 *   OWNER GROUP MODE ERRNO
 *
 * with the mode in octal. An ERRNO other than 0 fails what the mode lets through. */
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool device_read(const char *file, struct device *device)
{
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char text[64] = "";
    ssize_t length = read(descriptor, text, sizeof text - 1);
    close(descriptor);
    *device = (struct device){.mode = 0666};
    if (length > 0) {
        char *rest = text;
        device->owner = (uid_t)strtoul(rest, &rest, 10);
        device->group = (gid_t)strtoul(rest, &rest, 10);
        device->mode = (mode_t)strtoul(rest, &rest, 8);
        device->open_error = (int)strtol(rest, &rest, 10);
    }
    return length >= 0;
}

static bool device_permits(const struct device *device, int access_mode)
{
    if (geteuid() == 0)
        return true;
    mode_t granted = device->mode;
    if (geteuid() == device->owner)
        granted >>= 6;
    else if (getegid() == device->group || group_member(device->group))
        granted >>= 3;
    return ((mode_t)access_mode & ~granted) == 0;
}

static int device_open(const struct device *device, int flags)
{
    int wanted =
        ((flags & O_ACCMODE) != O_WRONLY ? R_OK : 0) | ((flags & O_ACCMODE) != O_RDONLY ? W_OK : 0);
    int error = device_permits(device, wanted) ? device->open_error : EACCES;
    if (error) {
        errno = error;
        return -1;
    }
    return memory_open(flags & O_CLOEXEC);
}

static const char *const paths[] = {"/dev/kfd",
                                    "/dev/dri",
                                    "/proc/modules",
                                    "/sys/devices/virtual/kfd",
                                    "/sys/class/kfd",
                                    "/sys/class/drm",
                                    "/sys/bus/pci/devices",
                                    "/sys/module/amdgpu",
                                    NULL};

const struct redirection redirection = {"AMD_RIG_MACHINE", paths, device_read, device_permits,
                                        device_open};

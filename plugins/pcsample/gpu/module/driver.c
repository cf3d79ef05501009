#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* kfd_ioctl_pc_sample_args of amdgpu-dkms. With the rest 0 it asks how many methods there are. */
struct query {
    uint64_t methods;
    uint32_t method_count;
    uint32_t operation;
    uint32_t gpu_id;
    uint32_t session;
    uint32_t flags;
    uint32_t revision;
};

#define PC_SAMPLE _IOWR('K', 0x85, struct query)

uint32_t driver_revision(uint32_t gpu_id)
{
    int saved_errno = errno;
    struct query query = {.gpu_id = gpu_id};
    int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    if (driver >= 0) {
        (void)ioctl(driver, PC_SAMPLE, &query);
        (void)close(driver);
    }
    errno = saved_errno;
    return query.revision;
}
